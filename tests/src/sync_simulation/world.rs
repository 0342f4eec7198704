//! What happens on GitHub.

use std::collections::BTreeSet;

use fake_github::{
    Breakage, EventType, Fault, GraphqlFault, Kind, Secondary, State, Symptom, Transfer, node_id,
};
use fastrand::Rng;

/// The second is private.
pub(super) const REPOS: [&str; 2] = ["acme/app", "acme/site"];

pub(super) const HIDDEN: &str = "a repository is hidden";

/// Kinds that are synced together.
pub(super) const GROUPS: &[&[Kind]] = &[
    &[Kind::Issues, Kind::Pulls, Kind::Comments],
    &[Kind::Issues, Kind::Comments, Kind::IssueTimeline],
    &[Kind::Pulls, Kind::Reviews, Kind::ReviewComments],
    &[Kind::Pulls, Kind::PullStats, Kind::Conversation],
    &[Kind::Discussions, Kind::DiscussionComments],
    &[Kind::Deployments, Kind::DeploymentStatuses],
    &[Kind::Releases, Kind::Stargazers, Kind::Repos],
    &[Kind::Commits, Kind::Labels, Kind::Tags],
];

pub(super) struct World {
    pub(super) rng: Rng,
    pub(super) kinds: &'static [Kind],
    /// Issues, pull requests and comments that are hidden now: the repository, and a number or an id.
    hidden: Vec<(&'static str, Kind, u64)>,
    /// Since the last sync that ended well: where rows have left, and where they came with old dates.
    departures: BTreeSet<&'static str>,
    arrivals: BTreeSet<&'static str>,
    /// Where the counts are off, and no sync could know yet. That can cancel a deletion too.
    miscounted: BTreeSet<&'static str>,
    /// Something has happened that only a reading can tell.
    pub(super) needs_reading: bool,
    pub(super) events: Vec<&'static str>,
    pub(super) journal: Vec<String>,
}

/// Takes a repository's name. None if it has nothing for it.
type Event = (&'static str, fn(&mut World, &mut State, &'static str) -> Option<()>);

static CHANGES: &[Event] = &[
    ("a row is added", |world, state, name| {
        let kind = world.rng.choice(world.kinds).filter(|it| !it.is_of_owner())?;
        let delay = if world.rng.u8(..4) == 0 { 30 } else { 0 };
        match *kind {
            Kind::Comments => {
                let (_, number) = world.any(state, name, &[Kind::Issues, Kind::Pulls])?;
                state.repo(name).listed_after(delay).add_comment(number, |_| {});
            }
            kind => state.repo(name).listed_after(delay).add(kind),
        }
        Some(())
    }),
    ("an item is edited", |world, state, name| {
        let (kind, handle) = world.any(
            state,
            name,
            &[Kind::Issues, Kind::Pulls, Kind::Comments, Kind::Discussions],
        )?;
        let mut repo = state.repo(name);
        done(match kind {
            Kind::Comments => repo.edit_comment(handle, |_| {}),
            Kind::Discussions => repo.edit_discussion(handle, |_| {}),
            _ => repo.edit_issue(handle, |_| {}),
        })
    }),
    ("an old item gets a child", |world, state, name| {
        let (kind, number) = world.any(state, name, &[Kind::Issues, Kind::Pulls])?;
        let mut repo = state.repo(name);
        repo.add_comment(number, |_| {});
        repo.add_event(number, EventType::Labeled, |_| {})?;
        (kind == Kind::Pulls)
            .then(|| (repo.add_review(number, |_| {}), repo.add_review_comment(number, |_| {})));
        Some(())
    }),
    ("an item is deleted", |world, state, name| {
        let kinds = [
            Kind::Issues,
            Kind::Pulls,
            Kind::Discussions,
            Kind::Releases,
            Kind::Deployments,
            Kind::Stargazers,
        ];
        let (kind, handle) = world.any(state, name, &kinds)?;
        world.departures.insert(name);
        done(delete(state, name, kind, handle))
    }),
    ("all items are deleted", |world, state, name| {
        let (kind, _) = world
            .any(state, name, &[Kind::Issues, Kind::Releases, Kind::Deployments])
            .filter(|_| world.rng.bool())?;
        world.departures.insert(name);
        done(state.repo(name).truth(kind).iter().all(|row| delete(state, name, kind, row.handle)))
    }),
    ("a child is deleted", |world, state, name| {
        let kind = *world.rng.choice(world.kinds)?;
        let row = world.rng.choice(state.repo(name).truth(kind))?;
        // Nothing tells of it without the parents' kind.
        world.needs_reading |=
            kind == Kind::Comments && !world.has_parent_of(state, name, row.handle);
        let mut repo = state.repo(name);
        done(match kind {
            Kind::Comments | Kind::Conversation => repo.delete_comment(row.key.parse().ok()?),
            Kind::ReviewComments => repo.delete_review_comment(row.handle),
            Kind::Reviews => repo.delete_review(row.parent?, row.key.parse().ok()?),
            _ => false,
        })
    }),
    ("a label or a tag is deleted", |world, state, name| {
        let mut repo = state.repo(name);
        let tag = world.rng.choice(repo.truth(Kind::Tags)).filter(|_| world.rng.bool());
        done(match tag {
            Some(tag) => repo.delete_tag(&tag.key),
            None => repo.inventory.labels.pop().is_some(),
        })
    }),
    ("a force push", |world, state, name| {
        let mut repo = state.repo(name);
        let kept = world.rng.choice(repo.log("main").into_iter().skip(1).collect::<Vec<_>>())?;
        repo.set_branch("main", &kept.sha);
        world.rng.bool().then(|| repo.add_commit("main", |_| {}));
        (world.rng.bool() && repo.truth(Kind::Tags).is_empty()).then(|| repo.collect_garbage());
        Some(())
    }),
    ("an issue is transferred", |world, state, name| {
        let (_, number) = world.any(state, name, &[Kind::Issues])?;
        let [moves_updated_at, old_id_resolves, keeps_child_ids] =
            [(); 3].map(|()| world.rng.bool());
        let to = REPOS[usize::from(name == REPOS[0])];
        state.transfer_issue(
            name,
            number,
            to,
            Transfer { moves_updated_at, old_id_resolves, keeps_child_ids },
        )?;
        world.departures.insert(name);
        world.arrivals.extend((!moves_updated_at).then_some(to));
        Some(())
    }),
    ("an item is hidden", |world, state, name| {
        let (kind, handle) =
            world.any(state, name, &[Kind::Issues, Kind::Pulls, Kind::Comments])?;
        let mut repo = state.repo(name);
        world.needs_reading |= kind == Kind::Comments || repo.quirks.counts_include_hidden;
        world.departures.insert(name);
        world.hidden.push((name, kind, handle));
        done(if kind == Kind::Comments {
            repo.hide_comment(handle)
        } else {
            repo.hide_issue(handle)
        })
    }),
    ("an item returns", |world, state, _| {
        let (name, kind, handle) = world.hidden.pop()?;
        world.arrivals.insert(name);
        let mut repo = state.repo(name);
        done(if kind == Kind::Comments {
            repo.show_comment(handle)
        } else {
            repo.show_issue(handle)
        })
    }),
];

/// Each lasts for one night.
static QUIRKS: &[Event] = &[
    ("issues are off, and their list is empty", |world, state, name| {
        let mut repo = state.repo(name);
        repo.settings.has_issues = false;
        (repo.quirks.issues_off_answers_200, repo.quirks.off_hides_nodes) =
            (true, world.rng.bool());
        Some(())
    }),
    ("a list is empty for no reason", |world, state, name| {
        let lists = [
            Kind::Issues,
            Kind::Pulls,
            Kind::Comments,
            Kind::Releases,
            Kind::Deployments,
            Kind::Labels,
        ];
        let kind = world.rng.choice(world.kinds).filter(|it| lists.contains(it))?;
        // A feed passes over what changed that night.
        world.needs_reading |= !matches!(*kind, Kind::Labels | Kind::Releases);
        done(state.repo(name).quirks.empty_lists.insert(kind.path()))
    }),
    (HIDDEN, |_, state, name| {
        done(!std::mem::replace(&mut state.repo(name).settings.hidden, true))
    }),
    ("a repository is disabled", |_, state, name| {
        done(!std::mem::replace(&mut state.repo(name).settings.disabled, true))
    }),
    ("an item keeps its place by update", |world, state, name| {
        let (_, number) = world.any(state, name, &[Kind::Issues, Kind::Pulls])?;
        let time = state.repo(name).issue(number)?.updated_at;
        done(state.repo(name).quirks.misplaced.insert(number, time).is_none())
    }),
    ("an item fails", |world, state, name| {
        let (_, number) = world.any(state, name, &[Kind::Pulls])?;
        let (id, symptom) = (
            state.repo(name).issue(number)?.id,
            world.rng.choice([Symptom::Error, Symptom::BadGateway])?,
        );
        done(state.broken.insert(node_id("PR", id), Breakage { field: None, symptom }).is_none())
    }),
];

fn done(is_done: bool) -> Option<()> {
    is_done.then_some(())
}

fn delete(state: &mut State, name: &str, kind: Kind, handle: u64) -> bool {
    let mut repo = state.repo(name);
    match kind {
        Kind::Discussions => repo.delete_discussion(handle),
        Kind::Releases => repo.delete_release(handle),
        Kind::Deployments => repo.delete_deployment(handle),
        Kind::Stargazers => repo.unstar(handle),
        _ => repo.delete_issue(handle),
    }
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    CHANGES.iter().chain(QUIRKS).map(|(name, _)| *name).chain(super::run::TROUBLES)
}

impl World {
    pub(super) fn new(seed: u64, state: &mut State) -> Self {
        let (mut rng, kinds) = (Rng::with_seed(seed), GROUPS[seed as usize % GROUPS.len()]);
        let mut miscounted = BTreeSet::new();
        for name in REPOS {
            state.create_repo(name).private = name == REPOS[1];
            let mut repo = state.repo(name);
            (repo.settings.has_discussions, repo.quirks.counts_include_hidden) =
                (true, rng.u8(..6) == 0);
            if rng.u8(..4) == 0 {
                let lists = ["issues", "pullRequests", "releases", "deployments", "discussions"];
                miscounted.insert(name);
                repo.quirks.count_errors.extend(lists.map(|list| (list, rng.i64(1..=2))));
            }
            for _ in 0..if rng.u8(..12) == 0 { 25 } else { rng.u8(..5) } {
                kinds
                    .iter()
                    .filter(|it| !it.is_of_owner())
                    .for_each(|kind| state.repo(name).add(*kind));
                state.clock.advance(7);
            }
        }
        let (hidden, departures, arrivals, events, journal) = Default::default();
        Self {
            rng,
            kinds,
            hidden,
            departures,
            arrivals,
            miscounted,
            needs_reading: false,
            events,
            journal,
        }
    }

    pub(super) fn note(&mut self, event: &'static str, place: &str) {
        self.events.push(event);
        self.journal.push(format!("{event} {place}"));
    }

    fn any(&mut self, state: &mut State, name: &str, among: &[Kind]) -> Option<(Kind, u64)> {
        let kind =
            self.rng.choice(Vec::from_iter(among.iter().filter(|it| self.kinds.contains(it))))?;
        Some((*kind, self.rng.choice(state.repo(name).truth(*kind))?.handle))
    }

    fn has_parent_of(&self, state: &mut State, name: &str, comment: u64) -> bool {
        self.kinds.contains(&Kind::Pulls)
            || state.repo(name).comment(comment).is_some_and(|it| !it.on_pull)
    }

    fn happen(&mut self, state: &mut State, among: &[Event]) {
        for _ in 0..8 {
            let ((event, apply), name) =
                (among[self.rng.usize(..among.len())], REPOS[self.rng.usize(..2)]);
            if apply(self, state, name).is_some() {
                // Two errors of a count cancel.
                self.needs_reading |=
                    !self.departures.is_disjoint(&(&self.arrivals | &self.miscounted));
                return self.note(event, name);
            }
        }
    }

    pub(super) fn change(&mut self, state: &mut State) {
        self.happen(state, CHANGES);
    }

    pub(super) fn misbehave(&mut self, state: &mut State) {
        self.happen(state, QUIRKS);
    }

    pub(super) fn behave(state: &mut State) {
        state.broken.clear();
        state.clear_hook();
        for name in REPOS {
            let mut repo = state.repo(name);
            (repo.settings.has_issues, repo.settings.hidden, repo.settings.disabled) =
                (true, false, false);
            repo.quirks.empty_lists.clear();
        }
    }

    /// A sync has ended well. `has_counted` says that it had each count, and rows to compare it with.
    pub(super) fn settle(&mut self, has_counted: bool) {
        self.miscounted.retain(|_| !has_counted);
        self.departures.clear();
        self.arrivals.clear();
    }

    pub(super) fn fault(&mut self, is_query: bool) -> Fault {
        match self.rng.u8(..if is_query { 8 } else { 6 }) {
            0 => Fault::html(502),
            1 => Fault::Reset,
            2 => Fault::HalfJson,
            3 => Fault::SecondaryLimit { status: 403, form: Secondary::RetryAfter(30) },
            4 => Fault::PrimaryLimit { status: 403, reset_in: 600 },
            5 => Fault::EmptyBody,
            6 => GraphqlFault::ResourceLimits { above_nodes: 1 }.into(),
            _ => GraphqlFault::NullConnection { field: "issues", error_type: None }.into(),
        }
    }
}
