//! The short lists of a repository: what describes it, who has access, and its traffic.

use std::collections::BTreeMap;

use super::paging::Page;
use super::render::{self, Json, array, object, time};
use super::{Answer, Call};
use crate::{DAY, Reply, Repo, Time};

pub(super) fn labels(call: &Call, repo: &Repo) -> Answer {
    let (page, renderer) = (Page::uncapped(call, &repo.inventory.labels)?, call.renderer(repo));
    Ok(page.reply(call, |label| renderer.listed_label(label)))
}

pub(super) fn milestones(call: &Call, repo: &Repo) -> Answer {
    let closed = call.is_closed_param()?;
    let mut rows = Vec::from_iter(&repo.inventory.milestones);
    rows.retain(|it| closed.is_none_or(|closed| closed == it.closed_at.is_some()));
    let (page, renderer) = (Page::uncapped(call, &rows)?, call.renderer(repo));
    Ok(page.reply(call, |milestone| renderer.listed_milestone(milestone)))
}

pub(super) fn teams(call: &Call, repo: &Repo) -> Answer {
    let page = Page::uncapped(call, &repo.teams)?;
    Ok(page.reply(call, |team| render::team(call.api, &repo.owner, team)))
}

pub(super) fn collaborators(call: &Call, repo: &Repo) -> Answer {
    require_push_access(call, repo, "Must have push access to view repository collaborators.")?;
    let page = Page::uncapped(call, &repo.settings.collaborators)?;
    Ok(page.reply(call, |login| render::collaborator(call.api, login)))
}

pub(super) fn languages(repo: &Repo) -> Answer {
    Ok(Reply::value(200, &serde_json::json!(repo.inventory.languages)))
}

pub(super) fn properties(repo: &Repo) -> Answer {
    Ok(render::reply(property_values(repo)))
}

pub(super) fn property_values(repo: &Repo) -> impl Json {
    array(repo.inventory.properties.iter().map(|(name, value)| {
        object(move |o| {
            o.put("property_name", name);
            o.put("value", value);
        })
    }))
}

/// `name` is `views` or `clones`.
pub(super) fn traffic(call: &Call, repo: &Repo, name: &str, days: &BTreeMap<Time, u64>) -> Answer {
    require_push_access(call, repo, "Must have push access to repository")?;
    let start = if call.config.traffic_window { call.now - 14 * DAY } else { 0 };
    let within = |(day, count): (&Time, &u64)| {
        let seconds = u64::try_from((day + DAY - start).min(DAY)).ok().filter(|it| *it > 0)?;
        Some((*day, count * seconds / DAY as u64))
    };
    let days: BTreeMap<_, _> = days.iter().filter_map(within).collect();
    let uniques = |count: &u64| count.div_ceil(2);
    let rows = days.iter().map(|(day, count)| {
        object(move |o| {
            o.put("timestamp", time(*day));
            o.put("count", *count);
            o.put("uniques", uniques(count));
        })
    });
    Ok(render::reply(object(|o| {
        o.put("count", days.values().sum::<u64>());
        o.put("uniques", days.values().map(uniques).max().unwrap_or(0));
        o.put(name, array(rows));
    })))
}

fn require_push_access(call: &Call, repo: &Repo, refusal: &str) -> Result<(), Reply> {
    call.require_credential()?;
    if repo.settings.is_read_only { Err(Reply::error(403, refusal)) } else { Ok(()) }
}
