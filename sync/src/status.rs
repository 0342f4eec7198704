//! What a copy says of itself.

use std::time::Duration;

use chrono::{DateTime, Utc};
use pz_github_core::Kind;
use serde::Serialize;

use crate::error::usage;
use crate::problem::Advice;
use crate::state::{Source, Trouble};
use crate::store::Store;
use crate::{Destination, Evidence, KindState, Problem, ProblemKind, Result, SyncConfig};

/// What a copy holds, how fresh and how well checked that is, and what is wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// That of the kind that fares worst.
    pub state: KindState,
    /// Those that it is a copy of.
    pub targets: Vec<String>,
    /// In the catalogue's order.
    pub kinds: Vec<KindStatus>,
    /// Kinds that have a table and are no longer synced.
    pub dropped_kinds: Vec<&'static str>,
    /// Also those that need no attention.
    pub problems: Vec<Problem>,
}

/// One kind of a copy, in the repositories that are synced.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KindStatus {
    /// The kind's name.
    pub kind: &'static str,
    /// How far it is from GitHub.
    pub state: KindState,
    /// Or owners.
    pub repositories: u64,
    /// Stored rows.
    pub rows: u64,
    /// Those of them that are gone from GitHub.
    pub deleted: u64,
    /// GitHub's time up to which all that can be read is caught up.
    pub synced_at: Option<DateTime<Utc>>,
    /// The weakest of any repository. None if one has none.
    pub evidence: Option<Evidence>,
}

/// Looks at a copy. It sends no request, takes no lock and reads no rows. What was last synced over
/// `max_age` ago is a problem.
pub fn status(destination: &dyn Destination, max_age: Option<Duration>) -> Result<Status> {
    let (config, tables) = (require_config(destination)?, destination.tables()?);
    let (mut kinds, advice) = (config.chosen_kinds()?, Advice::new(destination, &config));
    let has_table = |kind: &Kind| tables.contains(&kind.table_name());
    let dropped = Kind::all().filter(|it| has_table(it) && !kinds.contains(it)).map(Kind::name);
    let mut status = Status {
        targets: config.targets.clone(),
        dropped_kinds: dropped.collect(),
        ..Status::default()
    };
    // A sync without a credential leaves these out.
    kinds.retain(|kind| has_table(kind) || !(config.kinds.is_empty() && kind.needs_credential()));
    let of_kinds = |kinds: &[&'static Kind]| {
        Vec::from_iter(
            kinds.iter().map(|kind| of_kind(destination, &config, &advice, kind, max_age)),
        )
    };
    // Most of the time is spent waiting for the storage.
    let found = std::thread::scope(|scope| {
        let parts = kinds.chunks(kinds.len().div_ceil(4).max(1));
        let threads = Vec::from_iter(parts.map(|part| scope.spawn(|| of_kinds(part))));
        Vec::from_iter(
            threads
                .into_iter()
                .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        )
    });
    for found in found {
        let Some((kind, problems)) = found? else { continue };
        status.state = status.state.max(kind.state);
        status.kinds.push(kind);
        status.problems.extend(problems);
    }
    Ok(status)
}

pub(crate) fn require_config(destination: &dyn Destination) -> Result<SyncConfig> {
    destination.config()?.ok_or_else(|| {
        usage!("{destination} holds no copy; make one with `pz-github sync owner/repo --to {destination}`")
    })
}

fn of_kind(
    destination: &dyn Destination,
    config: &SyncConfig,
    advice: &Advice<'_>,
    kind: &'static Kind,
    max_age: Option<Duration>,
) -> Result<Option<(KindStatus, Vec<Problem>)>> {
    let (reads, mut status) =
        (config.entities(kind)?, KindStatus { kind: kind.name(), ..KindStatus::default() });
    let Some(first) = reads.first() else { return Ok(None) };
    let store = match Store::open(destination, kind) {
        Ok(store) => store,
        Err(error) => {
            let problems = vec![Problem::of_table(kind.name(), &error)];
            return Ok(Some((KindStatus { state: KindState::Failed, ..status }, problems)));
        }
    };
    let mut problems = store.state.problems(&reads, advice);
    for loss in store.table.losses() {
        let repo = loss.repository.map(|id| store.state.name(&Source::Repository(id)));
        problems.retain(|it| it.problem != ProblemKind::Behind || it.repo_id != loss.repository);
        let trouble = Trouble {
            kind: ProblemKind::Damaged,
            message: format!("has lost rows: {}", loss.description),
        };
        problems.push(advice.problem(
            first,
            repo.unwrap_or(first.target().to_string()),
            loss.repository,
            trouble,
        ));
    }
    let sources = store.state.sources_of(&reads);
    let states = Vec::from_iter(sources.iter().filter_map(|it| store.state.sources.get(it)));
    // Those that cannot be read have a problem of their own, or no rows to check.
    let readable =
        states.iter().filter(|it| it.problem.as_ref().is_none_or(|it| it.kind.is_readable()));
    status.repositories = sources.len() as u64;
    status.rows = states.iter().map(|it| it.rows).sum();
    status.deleted = states.iter().map(|it| it.kept_rows()).sum();
    status.synced_at = readable.clone().map(|it| it.synced_at).min().flatten();
    status.evidence = readable.map(|it| it.evidence()).min().flatten();
    let attempted_at = || store.state.feeds.get(&first.target().to_string())?.attempted_at;
    let age =
        status.synced_at.or_else(attempted_at).and_then(|time| (Utc::now() - time).to_std().ok());
    if age.zip(max_age).is_some_and(|(age, most)| age > most) {
        let trouble = Trouble {
            kind: ProblemKind::Stale,
            message: "is older than --max-age allows".to_owned(),
        };
        problems.push(advice.problem(first, config.targets.join(" "), None, trouble));
    }
    Ok(Some((KindStatus { state: KindState::of(&problems), ..status }, problems)))
}
