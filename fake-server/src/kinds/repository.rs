//! Repositories, what describes them, and their traffic.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Entry, Kind, Paging, Row};
use crate::{DAY, RepoMut, Time};

kinds!(
    Repos("-/repos") = Entry::of_owner(|store, owner| {
        (store.repos_of(&owner.account.login).filter(|it| !it.settings.hidden))
            .map(|it| Row::new(it.id, it.created_at, it.updated_at(), &it.full_name()))
            .collect()
    }),
    Languages("languages") = Entry::of_repo(
        |repo| Row::entries(&repo.inventory.languages),
        |it| it.named("language", |it, name| it.inventory.languages.insert(name, 100)),
    ),
    Properties("properties/values") = Entry::of_repo(
        |repo| Row::entries(&repo.inventory.properties),
        |it| it.named("property", |it, name| it.inventory.properties.insert(name, "set".into())),
    )
    .served("metadata", Paging::None),
    Views("traffic/views") = Entry::of_repo(
        |repo| Row::entries(&repo.inventory.views),
        |it| add_earlier_day(it.now, &mut it.inventory.views),
    ),
    Clones("traffic/clones") = Entry::of_repo(
        |repo| Row::entries(&repo.inventory.clones),
        |it| add_earlier_day(it.now, &mut it.inventory.clones),
    ),
    Referrers("traffic/referrers") = Entry::stored("/referrer", "/count", |new| json!({
        "referrer": format!("{}.example.com", new.name), "count": 9, "uniques": 4,
    }))
    .served("administration", Paging::None)
    .at("traffic/popular/referrers")
    .to_pushers("Must have push access to repository"),
    Paths("traffic/paths") = Entry::stored("/path", "/title", |new| json!({
        "path": format!("/{}/{}", new.holder, new.name), "title": new.name,
        "count": 9, "uniques": 4,
    }))
    .served("administration", Paging::None)
    .at("traffic/popular/paths")
    .to_pushers("Must have push access to repository"),
);

fn add_earlier_day(now: Time, days: &mut BTreeMap<Time, u64>) {
    days.insert(days.keys().next().map_or(now - now % DAY, |first| first - DAY), 5);
}

pub(crate) fn sample(repo: &mut RepoMut) {
    repo.settings.homepage = Some("https://example.com".into());
    repo.settings.updated_at = Some(repo.created_at + DAY);
    let (day, inventory) = (repo.created_at, &mut repo.inventory);
    inventory.languages = [("Rust".into(), 5_000_000_000), ("C++".into(), 120)].into();
    inventory.properties =
        [("tier".into(), json!("gold")), ("regions".into(), json!(["eu", "us"]))].into();
    inventory.views = [(day, 12), (day + DAY, 0), (day + 2 * DAY, 7)].into();
    inventory.clones = [(day, 3)].into();
}
