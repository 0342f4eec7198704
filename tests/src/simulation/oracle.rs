//! The checks that all ways of reading share. They rest on the server's records and the history
//! alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use fake_github::{Record, Time};
use pz_plugin_abi::{Error, ErrorCode, PartOutcome, ReadSpec};

use super::faults::{Class, asks_for_data};
use super::history::{Truth, parent_of};
use super::world::World;
use super::{Delivery, Fact, Key};

/// How often one request is tried through an outage, or through rate limits.
const ATTEMPTS: usize = 7;
const FAILURES_OF_AN_ITEM: usize = 2;
/// Each change or new page size spoils at most two comparisons of passes, and there are nine.
const DISTURBANCES_TO_UNSETTLE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    NoKeyTwice,
    OnlyRowsAskedFor,
    NoRowLost,
    NoStaleRow,
    NoGoodValueOverwritten,
    NoDeletedChildKept,
    CompletedParentsAreWhole,
    WatermarkBelowCeiling,
    NoRequestWhileLimited,
    NoFailureWithoutCause,
    ComesToAnEnd,
}

#[derive(Debug)]
pub struct Breach {
    pub promise: Promise,
    pub detail: String,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.promise, self.detail)
    }
}

pub(super) type Verdict<T = ()> = Result<T, Breach>;

impl Promise {
    pub(super) fn broken<T>(self, detail: impl fmt::Display) -> Verdict<T> {
        Err(Breach { promise: self, detail: detail.to_string() })
    }
}

/// One read, as the host and the server saw it.
#[derive(Debug)]
pub(super) struct Read {
    pub(super) spec: ReadSpec,
    pub(super) start: Time,
    pub(super) end: Time,
    pub(super) is_killed: bool,
    /// Its `max_wait_seconds` is less than a limit may last.
    pub(super) max_wait: Option<Time>,
    pub(super) delivery: Delivery,
    pub(super) records: Vec<Record>,
    /// The repositories that it has warned of skipping.
    pub(super) skipped: BTreeSet<u64>,
}

impl Read {
    /// The requests that got data with no fault, by position.
    fn answered(&self, world: &World) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.records.len()).filter(|index| {
            let record @ Record { request, status, .. } = &self.records[*index];
            let is_spoiled = is_refused_query(record) || world.trouble.faults[*index].is_some();
            !is_spoiled && asks_for_data(request) && matches!(status, Some(200 | 304))
        })
    }

    /// The least and the most that the ceiling may be. A client knows GitHub's clock only from a
    /// `Date`, which may cost it a second, and from no answer that a fault has spoiled.
    pub(super) fn ceiling(&self, world: &World) -> (Time, Time) {
        let first_sent = self.records.first().map_or(self.start, |record| record.time);
        let first_answered =
            self.answered(world).next().map_or(self.end, |it| self.records[it].time);
        let margin = world.scenario.settle_seconds + 1;
        (first_sent - 1 - margin, first_answered - margin)
    }

    /// The repositories whose rows it owes. Skipping one takes both a warning and a cause.
    pub(super) fn scope(&self, world: &World) -> BTreeSet<u64> {
        let is_excused = |id: &u64| self.skipped.contains(id) && has_met_a_404(world);
        // Where each incomplete parent is named, the others are still owed.
        let names_parents = !world.trouble.incomplete.is_empty();
        let partial = self.delivery.parts(PartOutcome::Partial).filter(|_| !names_parents);
        let unread: BTreeSet<_> = partial.chain(self.delivery.parts(PartOutcome::Failed)).collect();
        let owed = world.trouble.visible.iter().copied();
        owed.filter(|id| !is_excused(id) && !unread.contains(id)).collect()
    }

    pub(super) fn rows(&self) -> BTreeMap<Key, Fact> {
        self.delivery.rows.iter().cloned().collect()
    }
}

/// GraphQL says with a 200 that its budget is spent.
pub(super) fn is_refused_query(record: &Record) -> bool {
    record.request.graphql.is_some() && record.points == 0
}

fn has_met_a_404(world: &World) -> bool {
    world.trouble.faults.contains(&Some(Class::NotFound))
        || world.trouble.changes.iter().any(|change| change.pulls_the_rug)
}

/// An item or a repository counts as unreadable only after several failures.
fn can_explain_a_gap(world: &World) -> bool {
    let outages = world.trouble.faults.iter().filter(|it| **it == Some(Class::Outage)).count();
    world.trouble.has_broken_items || outages >= FAILURES_OF_AN_ITEM
}

fn is_withheld(world: &World, key: &Key) -> bool {
    let is_it = |it: Key| world.refused.contains(&it) || world.trouble.incomplete.contains(&it);
    parent_of(key).is_some_and(is_it)
}

/// What holds for any read, however it ends.
pub(super) fn check_any(world: &World, read: &Read) -> Verdict {
    let mut keys = BTreeSet::new();
    for (key, fact) in &read.delivery.rows {
        if !keys.insert(key) {
            return Promise::NoKeyTwice.broken(format_args!("{key:?}"));
        }
        let own: Vec<_> = world.history.versions(key).collect();
        let is_real = match parent_of(key) {
            _ if fact.marker == "null" && read.delivery.has_unknown_marker => true,
            Some(parent) => is_child_among(fact, &own, world.parents.versions(&parent)),
            None => own.contains(&fact),
        };
        if !is_real || fact.cursor().is_some_and(|time| Some(time) < world.start_date) {
            return Promise::OnlyRowsAskedFor.broken(format_args!("{key:?} as {fact:?}"));
        }
    }
    check_completed_parents(world, read)?;
    if read.delivery.has_false_null {
        return Promise::NoGoodValueOverwritten.broken("an author is null");
    }
    let mut gaps = [PartOutcome::Partial, PartOutcome::Failed]
        .into_iter()
        .flat_map(|it| read.delivery.parts(it));
    // REST knows at once of a deleted pull that GraphQL still lists.
    let is_gone = |it: &Record| it.status == Some(404) && it.request.path().ends_with("/files");
    let has_cause = can_explain_a_gap(world)
        || !world.trouble.changes.is_empty()
        || read.records.iter().any(is_gone);
    if let Some(id) = gaps.next().filter(|_| !has_cause && read.delivery.error.is_none()) {
        return Promise::NoFailureWithoutCause.broken(format_args!("{id} is not complete"));
    }
    match read.records.iter().find(|record| record.while_limited) {
        Some(Record { time, request, .. }) => {
            Promise::NoRequestWhileLimited.broken(format_args!("{time} {}", request.target))
        }
        None => Ok(()),
    }
}

/// A follow-up brings a child as it is then, under the time that its parent had when first seen.
fn is_child_among<'a>(
    fact: &Fact,
    own: &[&Fact],
    mut stamped: impl Iterator<Item = &'a Fact>,
) -> bool {
    own.iter().any(|it| it.equals_but_for_cursor(fact))
        && stamped.any(|it| it.cursor() == fact.cursor())
}

/// A host drops the other children of a completed parent, so all must have come by then.
fn check_completed_parents(world: &World, read: &Read) -> Verdict {
    let Delivery { rows, states, .. } = &read.delivery;
    let completed: BTreeMap<_, _> =
        read.delivery.completed().map(|it| (it.parent, states[it.state].0)).collect();
    let places: BTreeMap<_, _> = rows.iter().enumerate().map(|(at, (key, _))| (key, at)).collect();
    let since = read.start - world.scenario.listing_lag.max(1);
    for (key, _) in world.history.lasting_since(since) {
        let rows_by_then = parent_of(key).and_then(|parent| completed.get(&parent));
        if rows_by_then.is_some_and(|rows| places.get(key).is_none_or(|at| at >= rows)) {
            return Promise::CompletedParentsAreWhole.broken(format_args!("{key:?} is missing"));
        }
    }
    Ok(())
}

/// `held` must have no deleted child of a parent that has not changed since that time, if
/// `is_wanted` accepts the parent.
pub(super) fn check_deletions(
    world: &World,
    held: &BTreeMap<Key, Fact>,
    scope: &BTreeSet<u64>,
    since: Time,
    is_wanted: impl Fn(&Fact) -> bool,
) -> Verdict {
    let settled: BTreeSet<_> = (world.parents.lasting_since(since))
        .filter(|(key, versions)| {
            scope.contains(&key.0) && matches!(versions[..], [only] if is_wanted(&only.fact))
        })
        .map(|(key, _)| key)
        .collect();
    let is_settled = |key: &Key| parent_of(key).is_some_and(|parent| settled.contains(&parent));
    match held
        .keys()
        .find(|key| world.history.is_gone(key) && is_settled(key) && !is_withheld(world, key))
    {
        Some(key) => Promise::NoDeletedChildKept.broken(format_args!("{key:?}")),
        None => Ok(()),
    }
}

/// `held` must have each row that has existed in `scope` ever since that time, in a version that
/// it has had since, if `is_wanted` accepts those versions. `floor` is a lower bound on the kind's
/// own cursor.
pub(super) fn check_complete(
    world: &World,
    held: &BTreeMap<Key, Fact>,
    scope: &BTreeSet<u64>,
    since: Time,
    floor: Option<Time>,
    is_wanted: impl Fn(&[&Truth]) -> bool,
) -> Verdict {
    let floor = floor.max(world.start_date.map(|date| date - 1));
    let is_owed = |row: &&Truth| {
        let is_hidden = row.hidden_by_floor.is_some_and(|lowest| Some(lowest) <= floor);
        (floor.is_none() || row.fact.cursor() > floor) && !is_hidden
    };
    for (key, versions) in world
        .history
        .lasting_since(since)
        .filter(|(key, _)| scope.contains(&key.0) && !is_withheld(world, key))
    {
        let facts: Vec<_> = versions.iter().map(|row| &row.fact).collect();
        let is_current = |fact| match parent_of(key) {
            Some(_) => is_child_among(fact, &facts, facts.iter().copied()),
            None => facts.contains(&fact),
        };
        let promise = match held.get(key) {
            _ if !(versions.iter().all(is_owed) && is_wanted(&versions)) => continue,
            Some(fact) if is_current(fact) => continue,
            Some(_) => Promise::NoStaleRow,
            None => Promise::NoRowLost,
        };
        let (held, truth) = (held.get(key), &versions[0].fact);
        return promise.broken(format_args!("{key:?} was {truth:?} at {since}, but is {held:?}"));
    }
    Ok(())
}

/// Names what justifies a failure.
pub(super) fn excuse(world: &World, read: &Read, error: &Error) -> Verdict<&'static str> {
    let (faults, changes) = (&world.trouble.faults, &world.trouble.changes);
    let count =
        |faults: &[Option<Class>], class| faults.iter().filter(|it| **it == Some(class)).count();
    // Faults that a later answer has overcome excuse nothing.
    let tail = read.answered(world).next_back().map_or(0, |last| last + 1);
    let before_lookup = read.answered(world).nth_back(1).map_or(0, |last| last + 1);
    let last = |class| count(&faults[tail..], class);
    let refused =
        |status| read.records[tail..].iter().filter(|it| it.status == Some(status)).count();
    let never_retries = read.max_wait == Some(0);
    let is_hurried = never_retries || read.spec.options.contains_key("max_seconds");
    let server = &world.scenario.server;
    let has_small_budget =
        server.budget.is_some_and(|budget| budget < 100 || server.graphql.budget.is_some());
    let is_capped = || {
        let after_outage = count(faults, Class::Outage) >= ATTEMPTS;
        let subject = world.scenario.subject;
        let listed = if subject.family.is_some() { &world.parents } else { &world.history };
        (subject.is_capped)(&server.caps, listed, after_outage)
    };
    let is_open_window = || {
        let upper = read.spec.upper_bound.as_deref().and_then(super::ways::parse_bound);
        // A partition cannot know whether the others have rows.
        upper > Some(read.start) && (read.delivery.rows.is_empty() || read.delivery.partitions > 1)
    };
    Ok(match error.code {
        ErrorCode::Cancelled if read.is_killed => "killed",
        ErrorCode::Cancelled => return Promise::ComesToAnEnd.broken("a read goes on and on"),
        _ if error.message.contains("does not serve") && can_explain_a_gap(world) => {
            "an item or a repository is unreadable"
        }
        ErrorCode::Unavailable
            if error.message.contains("none of the") && can_explain_a_gap(world) =>
        {
            "every repository has failed"
        }
        ErrorCode::Unavailable if error.message.contains("keeps changing") => {
            if changes.len() + count(faults, Class::Outage) / 2 < DISTURBANCES_TO_UNSETTLE {
                return Promise::NoFailureWithoutCause.broken(error);
            }
            "the list never stood still"
        }
        ErrorCode::Unavailable if last(Class::Outage) >= ATTEMPTS => {
            "an outage outlasted the retries"
        }
        ErrorCode::Unavailable if world.trouble.has_broken_items && is_hurried => {
            "no time to find the item that fails"
        }
        ErrorCode::Unavailable
            if world.trouble.has_broken_items && count(faults, Class::Outage) > 0 =>
        {
            "an item that fails has looked like an outage"
        }
        ErrorCode::Unavailable if world.trouble.has_broken_items && last(Class::NotFound) > 0 => {
            "a spurious 404 has closed the way around an item that fails"
        }
        ErrorCode::Unavailable if last(Class::Outage) > 0 && is_hurried => "no time for an outage",
        ErrorCode::RateLimited if last(Class::Limit) >= ATTEMPTS => "limits outlasted the retries",
        ErrorCode::RateLimited
            if read.max_wait.is_some() && (count(faults, Class::Limit) > 0 || has_small_budget) =>
        {
            "a limit outlasted max_wait_seconds"
        }
        ErrorCode::Unauthorized
            if last(Class::Unauthorized) > 0 && (refused(401) > 1 || never_retries) =>
        {
            "401 with no retry left"
        }
        // The target is looked up after it, to name the cause.
        ErrorCode::NotFound if count(&faults[before_lookup..], Class::NotFound) > 0 => {
            "spurious 404"
        }
        ErrorCode::NotFound
            if error.message.contains("none of the")
                && read.scope(world).is_empty()
                && (world.trouble.has_hidden || has_met_a_404(world)) =>
        {
            "every repository was refused"
        }
        ErrorCode::NotFound if changes.iter().any(|it| it.pulls_the_rug) => {
            "the pinned commit is gone"
        }
        ErrorCode::Rejected
            if faults.last() == Some(&Some(Class::Outage)) && refused(409) + refused(422) > 0 =>
        {
            "a refusal's reason was garbled"
        }
        ErrorCode::Incomplete if is_capped() => "a cap that no query gets past",
        ErrorCode::InvalidConfig if error.message.contains("until: now") && is_open_window() => {
            "an empty window ends in the future"
        }
        code => return Promise::NoFailureWithoutCause.broken(format_args!("{code:?}, {error}")),
    })
}
