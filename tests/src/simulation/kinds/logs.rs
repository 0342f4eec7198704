//! Issue events and stars: rows that are added at the front, and never change.

use fake_github::{EventType, Kind, User};

use super::{Edit, Subject, change, timed_truth};

/// Few enough that one who has left comes back.
const ADMIRERS: u64 = 300;

pub(super) static EVENTS: Subject = Subject {
    name: "issues/events",
    marker: "node_id",
    times: &["created_at"],
    truth: |repo| timed_truth(repo, Kind::Events, 1),
    changes: &[
        change("event added", add_event),
        change("events tied over a page", |it| it.more_than_a_page(add_event)),
        change("issue deleted with its events", |it| {
            it.any(Kind::Issues, |repo, number| repo.delete_issue(number))
        }),
    ],
    ..Subject::PLAIN
};

fn add_event(edit: &mut Edit<'_>) -> Option<()> {
    let known = edit.rng.choice(edit.repo.truth(Kind::Issues)).filter(|_| edit.rng.bool());
    let number = known.map_or_else(|| edit.repo.add_issue(|_| {}), |row| row.handle);
    edit.repo.add_event(number, EventType::Labeled, |_| {}).map(drop)
}

pub(super) static STARGAZERS: Subject = Subject {
    name: "stargazers",
    key: "user_id",
    marker: "login",
    times: &["starred_at"],
    needs_credential: true,
    truth: |repo| timed_truth(repo, Kind::Stargazers, 1),
    changes: &[
        change("starred", star),
        change("stars tied over a page", |it| it.more_than_a_page(|it| star(it).or(Some(())))),
        change("stars taken back", |it| {
            it.several(|it| it.any_of(Kind::Stargazers, |_, _| true, |repo, id| repo.unstar(id)))
        }),
    ],
    ..Subject::PLAIN
};

fn star(edit: &mut Edit<'_>) -> Option<()> {
    edit.repo.star(User::numbered(edit.rng.u64(..ADMIRERS))).then_some(())
}
