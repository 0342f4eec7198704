//! The board, which has a card for each issue.

use super::project::Step;
use super::{MEMBERS, OWNER};
use crate::{EventType, Issue, ItemContent, Repo, State, User};

pub(super) const TO_DO: &str = "Todo";
pub(super) const IN_PROGRESS: &str = "In progress";
pub(super) const DONE: &str = "Done";
const FIELD: &str = "Status";

pub(super) fn create(state: &mut State) {
    state.owner(OWNER).add_project(|project| {
        project.title = "Roadmap".into();
        let statuses = [TO_DO, IN_PROGRESS, DONE].map(String::from);
        project.add_field(FIELD, "SINGLE_SELECT").choices = statuses.into();
    });
}

/// Puts each card where its last move has left it.
pub(super) fn update(state: &mut State, names: &[String]) {
    let mut cards = Vec::new();
    for name in names {
        cards.extend(state.repo(name).issues.flat_map(|issue| {
            let content = ItemContent::Numbered(name.clone(), issue.number);
            status(issue).map(|status| (issue.created_at, content, status.to_owned()))
        }));
    }
    cards.sort_by_key(|(created_at, ..)| *created_at);
    let board = &mut state.owner(OWNER).projects[0];
    board.items.clear();
    for (created_at, content, status) in cards {
        board.add_item(|it| {
            (it.created_at, it.content) = (created_at, content);
            it.values = vec![(FIELD.into(), status)];
        });
    }
}

pub(super) fn status(issue: &Issue) -> Option<&str> {
    let last =
        issue.events.iter().rfind(|it| it.event_type == EventType::ProjectV2ItemStatusChanged);
    last?.value.as_deref()
}

/// A day's work: the oldest card in progress is finished, and the oldest that waits is begun.
pub(super) fn work(repo: &Repo) -> Vec<(u64, Step)> {
    let oldest = |wanted| {
        repo.issues.current.values().find(|it| status(it) == Some(wanted)).map(|it| it.number)
    };
    let finished = oldest(IN_PROGRESS).map(|it| (it, Step::Close("COMPLETED")));
    let begun = oldest(TO_DO).map(|it| (it, Step::Assign(User::numbered(it % MEMBERS))));
    finished.into_iter().chain(begun).collect()
}
