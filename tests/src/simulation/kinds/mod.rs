//! The kinds under test. Each declares its columns, its truth and what can happen to its rows.

mod alerts;
mod artifacts;
mod checks;
mod children;
mod code;
mod deployments;
mod discussions;
mod family;
mod issues;
mod links;
mod logs;
mod runs;

use std::ops::Range;

use fake_github::{Caps, Kind, Repo, RepoMut, Row, Time};
use fastrand::Rng;
use pz_plugin_abi::ReadSpec;

use super::history::{Fact, History, Truth};
use super::{Scenario, one_in};
use family::Family;

pub static SUBJECTS: &[&Subject] = &[
    &issues::ISSUES,
    &issues::PULLS,
    &issues::COMMENTS,
    &code::COMMITS,
    &code::RELEASES,
    &runs::RUNS,
    &issues::REVIEW_COMMENTS,
    &issues::STATS,
    &children::REVIEWS,
    &children::CONVERSATION,
    &children::COMMITS,
    &children::PULL_TIMELINE,
    &children::ISSUE_TIMELINE,
    &deployments::DEPLOYMENTS,
    &deployments::STATUSES,
    &code::BRANCHES,
    &runs::JOBS,
    &runs::ATTEMPTS,
    &checks::CHECK_RUNS,
    &checks::STATUSES,
    &logs::EVENTS,
    &logs::STARGAZERS,
    &children::FILES,
    &discussions::DISCUSSIONS,
    &discussions::COMMENTS,
    &alerts::DEPENDABOT,
    &alerts::CODE,
    &alerts::SECRETS,
    &artifacts::ARTIFACTS,
    &links::THREADS,
    &links::CLOSING_ISSUES,
    &links::LINKS,
    &links::REACTIONS,
];

#[derive(Debug)]
pub struct Subject {
    pub name: &'static str,
    pub key: &'static str,
    /// The column that tells versions apart.
    pub marker: &'static str,
    /// Columns that may be a cursor, the kind's own first. With none, it is only read in full.
    pub times: &'static [&'static str],
    /// Set if the kind's cursor is its parent's.
    pub(super) family: Option<Family>,
    pub(super) needs_credential: bool,
    pub(super) takes_refresh_open: bool,
    pub(super) truth: fn(&Repo) -> Vec<(String, Truth)>,
    /// The first adds a row.
    pub(super) changes: &'static [Change],
    /// Adds the options that only this kind takes.
    pub(super) options: fn(ReadSpec, &Scenario) -> ReadSpec,
    /// Whether no query can get past a cap, given the history of the list's own items, and whether
    /// an outage has outlasted the retries.
    pub(super) is_capped: fn(&Caps, &History, bool) -> bool,
}

impl Subject {
    const PLAIN: Self = Self {
        name: "",
        key: "id",
        marker: "",
        times: &[],
        family: None,
        needs_credential: false,
        takes_refresh_open: false,
        truth: |_| Vec::new(),
        changes: &[],
        options: |spec, _| spec,
        is_capped: |_, _, _| false,
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        SUBJECTS.iter().copied().find(|subject| subject.name == name)
    }

    /// By number, with their update time as the cursor.
    pub(super) fn parents(&self, repo: &Repo) -> Vec<(String, Truth)> {
        let rows = self.family.iter().flat_map(|family| (family.parents.rows)(repo));
        let one = |row: Row| {
            let times = vec![Some(row.updated_at), Some(row.created_at)];
            let fact = Fact { marker: row.marker, times };
            (row.handle.to_string(), fact.into())
        };
        rows.map(one).collect()
    }
}

#[derive(Debug)]
pub(super) struct Change {
    pub(super) name: &'static str,
    /// None if there was no row for it.
    pub(super) apply: fn(&mut Edit<'_>) -> Option<()>,
    /// It can remove what a read is paging, which then ends in a 404.
    pub(super) pulls_the_rug: bool,
}

const fn change(name: &'static str, apply: fn(&mut Edit<'_>) -> Option<()>) -> Change {
    Change { name, apply, pulls_the_rug: false }
}

/// What a change works with.
pub(super) struct Edit<'a> {
    pub(super) repo: RepoMut<'a>,
    pub(super) rng: &'a mut Rng,
    pub(super) scenario: &'a Scenario,
    pub(super) now: Time,
    pub(super) start_date: Option<Time>,
}

impl Edit<'_> {
    /// Changes one of the rows. `change` gets its handle.
    fn any(
        &mut self,
        kind: Kind,
        change: impl FnOnce(&mut RepoMut<'_>, u64) -> bool,
    ) -> Option<()> {
        self.any_of(kind, |_, _| true, change)
    }

    fn any_of(
        &mut self,
        kind: Kind,
        is_eligible: impl Fn(&Repo, &Row) -> bool,
        change: impl FnOnce(&mut RepoMut<'_>, u64) -> bool,
    ) -> Option<()> {
        let mut rows = self.repo.truth(kind);
        rows.retain(|row| is_eligible(&self.repo, row));
        change(&mut self.repo, self.rng.choice(rows)?.handle).then_some(())
    }

    fn add(&mut self, kind: Kind) -> Option<()> {
        self.repo.add(kind);
        Some(())
    }

    /// One row that leaves is made up for by the overlap of two pages. Several are not.
    fn several(&mut self, delete: impl Fn(&mut Self) -> Option<()>) -> Option<()> {
        (0..self.rng.u32(1..=4)).fold(None, |done, _| delete(self).or(done))
    }

    fn delete_some(&mut self, kind: Kind, delete: fn(&mut RepoMut<'_>, u64) -> bool) -> Option<()> {
        self.several(|it| it.any(kind, delete))
    }

    /// Makes a change for more rows than a page holds, all in one second.
    fn more_than_a_page(&mut self, change: fn(&mut Self) -> Option<()>) -> Option<()> {
        // Only now and then, to keep the world small.
        let per_page =
            Some(self.scenario.per_page).filter(|size| *size <= 20 && one_in(self.rng, 3))?;
        (0..per_page + self.rng.usize(1..=4)).try_for_each(|_| change(self))
    }

    /// The earliest creation time within the lookback.
    fn oldest_to_change(&self) -> Time {
        self.now - self.scenario.runs_change_for
    }

    /// Only a feed follows older rows, and only those that its first sweep reaches.
    fn beyond_the_lookback(&self) -> Option<Range<Time>> {
        let reach = self.start_date.map_or(Time::MIN, |date| date - self.scenario.runs_change_for);
        self.scenario.way.is_feed.then(|| reach..self.oldest_to_change())
    }

    /// Whether the reads promise a change to this parent or pull that moves no timestamp.
    fn sees_quiet_changes_to(&self, number: u64) -> bool {
        let family = self.scenario.subject.family.as_ref();
        let is_open = (family.map_or(&family::PULLS, |it| &it.parents).is_open)(&self.repo, number);
        self.scenario.way.is_full() || (self.scenario.refresh_open && is_open)
    }
}

/// The server's rows, with the values of a subject's `times`.
fn truth(
    repo: &Repo,
    kind: Kind,
    times: impl Fn(&Row) -> Vec<Option<Time>>,
) -> Vec<(String, Truth)> {
    let one = |row: Row| {
        let fact = Fact { times: times(&row), marker: row.marker };
        (row.key, fact.into())
    };
    repo.truth(kind).into_iter().map(one).collect()
}

/// The server's rows, with the first `times` of their update time and their creation time.
fn timed_truth(repo: &Repo, kind: Kind, times: usize) -> Vec<(String, Truth)> {
    let one = |row: Row| {
        let times = [Some(row.updated_at), Some(row.created_at)][..times].to_vec();
        (row.key, Fact { marker: row.marker, times }.into())
    };
    repo.truth(kind).into_iter().map(one).collect()
}

fn with_lookback(spec: ReadSpec, scenario: &Scenario) -> ReadSpec {
    spec.option("lookback_days", scenario.lookback_days)
}
