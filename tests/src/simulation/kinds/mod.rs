//! The kinds under test. Each declares its columns, its truth and what can happen to its rows.

mod code;
mod issues;
mod runs;

use fake_github::{Caps, Kind, Repo, RepoMut, Row, Time};
use fastrand::Rng;
use pz_plugin_abi::ReadSpec;

use super::history::{Fact, History, Truth};
use super::{Scenario, one_in};

pub(super) static SUBJECTS: &[&Subject] = &[
    &issues::ISSUES,
    &issues::PULLS,
    &issues::COMMENTS,
    &code::COMMITS,
    &code::RELEASES,
    &runs::RUNS,
];

#[derive(Debug)]
pub struct Subject {
    pub name: &'static str,
    pub key: &'static str,
    /// The column that tells versions apart.
    pub marker: &'static str,
    /// Columns that may be a cursor, the kind's own first.
    pub times: &'static [&'static str],
    pub(super) truth: fn(&Repo) -> Vec<(String, Truth)>,
    /// The first adds a row.
    pub(super) changes: &'static [Change],
    /// Adds the options that only this kind takes.
    pub(super) options: fn(ReadSpec, &Scenario) -> ReadSpec,
    /// Whether no query can get past a cap, given whether an outage has outlasted the retries.
    pub(super) is_capped: fn(&Caps, &History, bool) -> bool,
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
    fn delete_some(&mut self, kind: Kind, delete: fn(&mut RepoMut<'_>, u64) -> bool) -> Option<()> {
        (0..self.rng.u32(1..=4)).fold(None, |done, _| self.any(kind, delete).or(done))
    }

    /// Makes a change for more rows than a page holds, all in one second.
    fn more_than_a_page(&mut self, change: fn(&mut Self) -> Option<()>) -> Option<()> {
        // Only now and then, to keep the world small.
        let per_page =
            Some(self.scenario.per_page).filter(|size| *size <= 20 && one_in(self.rng, 3))?;
        (0..per_page + self.rng.usize(1..=4)).try_for_each(|_| change(self))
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
        (row.key, Truth { fact, hidden_by_floor: None })
    };
    repo.truth(kind).into_iter().map(one).collect()
}
