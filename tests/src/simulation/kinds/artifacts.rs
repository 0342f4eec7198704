//! Artifacts, which are listed by creation and expire.

use fake_github::{Kind, parse_time};

use super::{Subject, change, truth, with_lookback};

pub(super) static ARTIFACTS: Subject = Subject {
    name: "actions/artifacts",
    marker: "name",
    times: &["updated_at", "created_at"],
    truth: |repo| {
        truth(repo, Kind::Artifacts, |row| {
            let stored = repo.lists.of(Kind::Artifacts).iter().find(|it| it["id"] == row.handle);
            vec![stored.and_then(|it| parse_time(it["created_at"].as_str()?)); 2]
        })
    },
    changes: &[
        change("artifact uploaded", |it| it.add(Kind::Artifacts)),
        change("artifacts tied over a page", |it| {
            it.more_than_a_page(|it| it.add(Kind::Artifacts))
        }),
        change("artifacts deleted", |it| {
            it.delete_some(Kind::Artifacts, |repo, id| {
                repo.lists.of_mut(Kind::Artifacts).retain(|it| it["id"] != id);
                true
            })
        }),
    ],
    options: with_lookback,
    ..Subject::PLAIN
};
