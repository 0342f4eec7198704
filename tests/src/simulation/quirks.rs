//! Answers that are wrong with status 200, and items that fail for days.

use std::collections::BTreeSet;

use fake_github::{Breakage, Kind, Repo, State, Symptom, node_id};

use super::world::World;
use super::{Key, one_in, pick, repositories};

pub(super) struct Quirk {
    pub(super) name: &'static str,
    /// Takes the repository's name. None if the kind or the repository has nothing for it.
    apply: fn(&mut World, &mut State, &str) -> Option<()>,
}

const FAILURES: [Symptom; 3] = [Symptom::Error, Symptom::NoData, Symptom::BadGateway];
const REFUSALS: [Symptom; 2] = [Symptom::SingleSignOn, Symptom::IpAllowList];

pub(super) static QUIRKS: &[Quirk] = &[
    Quirk { name: "items keep their place by update", apply: misplace },
    Quirk {
        name: "huge diff",
        apply: |world, state, name| {
            let mut repo = state.repo(name);
            let (number, _) = any_item(world, &repo).filter(|_| kind(world) == "pulls/files")?;
            repo.quirks.huge_diffs.insert(number).then_some(())
        },
    },
    Quirk {
        name: "an old since times out",
        apply: |world, state, name| {
            let before = state.clock.now() - world.scenario.settle_seconds - 5;
            // Newest first, no query gets past a cap.
            let is_capped = state.config.caps.comments.rows < 1000;
            state.repo(name).quirks.comments_time_out_before = Some(before).filter(|_| !is_capped);
            matches!(kind(world), "issues/comments" | "pulls/comments").then_some(())
        },
    },
    Quirk {
        name: "an item fails",
        apply: |world, state, name| {
            let (_, id) = any_item(world, &state.repo(name))?;
            let is_rest = !world.scenario.subject.needs_credential;
            let symptom =
                if is_rest { Symptom::BadGatewayInRest } else { pick(&mut world.rng, &FAILURES) };
            // Only REST's list of issues leads past a node that fails whatever is asked of it.
            let can_pass = kind(world).starts_with("pulls/") || kind(world) == "issues/timeline";
            let field = costly_field(kind(world)).filter(|_| !can_pass || world.rng.bool());
            state.broken.insert(id, Breakage { field, symptom });
            Some(())
        },
    },
    Quirk {
        name: "a child fails",
        apply: |world, state, name| {
            let (_, id) = any_child(world, &state.repo(name))?;
            state
                .broken
                .insert(id, Breakage { field: None, symptom: pick(&mut world.rng, &FAILURES) });
            Some(())
        },
    },
    Quirk {
        name: "a child is forbidden",
        apply: |world, state, name| {
            let (number, id) = any_child(world, &state.repo(name))?;
            world.refused.insert((state.repo(name).id(), number.to_string()));
            state
                .broken
                .insert(id, Breakage { field: None, symptom: pick(&mut world.rng, &REFUSALS) });
            Some(())
        },
    },
    Quirk {
        name: "a value fails",
        apply: |world, state, name| {
            let (_, id) = any_child(world, &state.repo(name))?;
            state.broken.insert(id, Breakage { field: Some("author"), symptom: Symptom::Error });
            (!kind(world).ends_with("timeline")).then_some(())
        },
    },
];

fn kind(world: &World) -> &'static str {
    world.scenario.subject.name
}

fn costly_field(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "pulls/stats" => "additions",
        "pulls/reviews" => "reviews",
        "pulls/conversation" | "discussions/comments" => "comments",
        "pulls/commits" => "commits",
        "pulls/files" => "changedFiles",
        "pulls/timeline" | "issues/timeline" => "timelineItems",
        "pulls/threads" => "reviewThreads",
        "pulls/closing-issues" => "closingIssuesReferences",
        "issues/links" => "blockedBy",
        "reactions" => "reactions",
        "discussions" => "title",
        "deployments/statuses" => "statuses",
        _ => return None,
    })
}

/// The handle and the node id of one of the items that the kind's list has.
fn any_item(world: &mut World, repo: &Repo) -> Option<(u64, String)> {
    let of = |prefix, kind| {
        let item = |row: fake_github::Row| (row.handle, node_id(prefix, row.key.parse().unwrap()));
        repo.truth(kind).into_iter().map(item).collect()
    };
    let items: Vec<_> = match kind(world) {
        "pulls/comments" => return None,
        "issues" | "issues/timeline" | "issues/links" | "reactions" => of("I", Kind::Issues),
        "issues/comments" => of("IC", Kind::Comments),
        "releases" => of("RE", Kind::Releases),
        "deployments" | "deployments/statuses" => of("DE", Kind::Deployments),
        kind if kind.starts_with("pulls") => of("PR", Kind::Pulls),
        kind if kind.starts_with("discussions") => of("D", Kind::Discussions),
        _ => return None,
    };
    world.rng.choice(items)
}

/// Its parent's number, and its node id.
fn any_child(world: &mut World, repo: &Repo) -> Option<(u64, String)> {
    let (prefix, children) = match kind(world) {
        "pulls/reviews" => (Some("PRR"), Kind::Reviews),
        "pulls/conversation" => (Some("IC"), Kind::Conversation),
        "pulls/timeline" => (None, Kind::PullTimeline),
        "issues/timeline" => (None, Kind::IssueTimeline),
        _ => return None,
    };
    let row = world.rng.choice(repo.truth(children))?;
    Some((row.parent?, prefix.map_or(row.key.clone(), |it| node_id(it, row.key.parse().unwrap()))))
}

fn misplace(world: &mut World, state: &mut State, name: &str) -> Option<()> {
    let mut repo = state.repo(name);
    let items = [Kind::Issues, Kind::Pulls].into_iter().flat_map(|kind| repo.truth(kind));
    let mut times: Vec<_> = items.map(|row| (row.handle, row.updated_at)).collect();
    let discussions = repo.truth(Kind::Discussions).into_iter();
    times.extend(discussions.map(|row| (row.handle, row.updated_at)));
    times.retain(|_| world.rng.bool());
    let is_any = !times.is_empty();
    repo.quirks.misplaced.extend(times);
    is_any.then_some(())
}

impl World {
    /// Before a troubled sync.
    pub(super) fn stir_quirks(&mut self, state: &mut State) {
        if one_in(&mut self.rng, 3) {
            state.broken.clear();
        }
        for _ in 0..self.rng.u32(..4) {
            let quirk = &QUIRKS[self.rng.usize(..QUIRKS.len())];
            let name = repositories::any(self, state, |_| true).unwrap();
            if (quirk.apply)(self, state, &name).is_some() {
                self.note("quirk", quirk.name);
            }
        }
    }

    /// What was refused comes only with its parent's next change, so each such parent gets one.
    pub(super) fn mend(&mut self, state: &mut State) {
        state.broken.clear();
        let refused: BTreeSet<Key> = std::mem::take(&mut self.refused);
        for (id, number) in refused {
            let name = state.store.repos().find(|repo| repo.id() == id).unwrap().full_name();
            state.repo(&name).edit_issue(number.parse().unwrap(), |_| {});
        }
        self.record(state);
    }
}
