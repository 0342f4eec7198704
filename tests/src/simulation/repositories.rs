//! What can happen to the repositories themselves.

use fake_github::{DAY, Repo, State};

use super::world::World;
use crate::REPO;

pub(super) const OWNER: &str = "acme";
const MOST_REPOSITORIES: usize = 6;

pub(super) struct Upheaval {
    pub(super) name: &'static str,
    /// None if there was no repository for it.
    pub(super) apply: fn(&mut World, &mut State) -> Option<()>,
}

/// Only the first happens without a wildcard.
pub(super) static UPHEAVALS: &[Upheaval] = &[
    Upheaval { name: "repository renamed", apply: rename },
    Upheaval { name: "repository added with a past", apply: add_with_a_past },
    Upheaval { name: "repository hidden", apply: |world, state| set_hidden(world, state, true) },
    Upheaval {
        name: "repository shown again",
        apply: |world, state| set_hidden(world, state, false),
    },
];

/// Gives its name.
pub(super) fn add(state: &mut State) -> String {
    let name = format!("{OWNER}/repo-{}", state.store.repos().count());
    state.create_repo(&name).settings.has_discussions = true;
    name
}

/// The name of any of those that are eligible.
pub(super) fn any(
    world: &mut World,
    state: &State,
    is_eligible: impl Fn(&Repo) -> bool,
) -> Option<String> {
    let repos: Vec<_> = state.store.repos().filter(|repo| is_eligible(repo)).collect();
    world.rng.choice(repos).map(Repo::full_name)
}

fn rename(world: &mut World, state: &mut State) -> Option<()> {
    let name = any(world, state, |_| true)?;
    state.store.rename(&name, &format!("{REPO}-{}", world.journal.len())).then_some(())
}

/// As after a transfer: its rows are older than any position or watermark.
fn add_with_a_past(world: &mut World, state: &mut State) -> Option<()> {
    let name = (state.store.repos().count() < MOST_REPOSITORIES).then(|| add(state))?;
    let time = state.clock.now() - world.rng.i64(0..10 * DAY);
    for _ in 0..world.rng.u32(..6) {
        world.apply(state.repo(&name), time, &world.scenario.subject.changes[0]);
    }
    world.record(state);
    Some(())
}

fn set_hidden(world: &mut World, state: &mut State, hidden: bool) -> Option<()> {
    let name = any(world, state, |repo| repo.settings.hidden != hidden)?;
    let mut repo = state.repo(&name);
    repo.settings.hidden = hidden;
    world.trouble.visible.remove(&repo.id());
    world.trouble.has_hidden |= hidden;
    Some(())
}
