//! The server's side of a simulation: time passes, rows change and requests fail.

use fake_github::{Caller, DAY, Fault, HOUR, Request, Resource, Secondary, State, Time};
use fastrand::Rng;

use super::faults::{Class, FAULTS, Mishap, Strike, Target};
use super::history::History;
use super::kinds::{Change, Edit};
use super::{Scenario, Tally, one_in, pick};
use crate::REPO;

/// Far from any machine's own clock, so that it cannot matter what that says.
pub(super) const BEGINNING: Time = 1_600_000_000;

#[derive(Debug)]
pub(super) struct World {
    pub(super) scenario: Scenario,
    pub(super) rng: Rng,
    pub(super) history: History,
    pub(super) tally: Tally,
    /// All that has happened, in order.
    pub(super) journal: Vec<String>,
    pub(super) start_date: Option<Time>,
    /// Nothing changes or fails any more.
    pub(super) is_calm: bool,
    pub(super) trouble: Trouble,
    caller: Caller,
    weather: Weather,
    limited_until: Time,
}

/// What one read is in for.
#[derive(Debug, Default)]
struct Weather {
    /// Chances for each request, in percent.
    change_rate: u32,
    fault_rate: u32,
    /// A quiet spell follows, which a list in no order needs.
    changes_left: u32,
    /// A fault that goes on, and for how many requests.
    lasting: Option<(&'static Mishap, u32)>,
    bearable_page: usize,
}

/// What one read has been through.
#[derive(Debug, Default)]
pub(super) struct Trouble {
    /// An entry for each request.
    pub(super) faults: Vec<Option<Class>>,
    pub(super) changes: Vec<&'static Change>,
}

impl World {
    /// Gives the repository a past, all of which has settled.
    pub(super) fn new(scenario: Scenario, caller: Caller, state: &mut State) -> Self {
        let mut world = Self {
            rng: scenario.rng.clone(),
            scenario,
            history: History::default(),
            tally: Tally::default(),
            journal: Vec::new(),
            start_date: None,
            is_calm: false,
            trouble: Trouble::default(),
            caller,
            weather: Weather::default(),
            limited_until: 0,
        };
        state.clock.set(BEGINNING);
        state.repo(REPO).run_index_lag = world.scenario.run_index_lag;
        let (rows, changes) = (world.scenario.first_rows, world.scenario.subject.changes);
        let start_row = one_in(&mut world.rng, 4).then(|| world.rng.usize(..=rows));
        for row in 0..rows {
            state.clock.advance(pick(&mut world.rng, &[0, 0, 0, 1, 1, 2, 60, HOUR, 12 * HOUR]));
            if start_row == Some(row) {
                world.start_date = Some(state.clock.now());
            }
            let choices = if one_in(&mut world.rng, 5) { changes.len() } else { 1 };
            let change = &changes[world.rng.usize(..choices)];
            world.apply(state, change, 0);
        }
        world.record(state);
        state.clock.advance(world.scenario.settle_seconds + 3);
        world
    }

    pub(super) fn note(&mut self, group: &'static str, name: &'static str) {
        self.tally.add(group, name, 1);
        self.journal.push(format!("{group}: {name}"));
    }

    /// Rolls the dice for an option of the next read, and counts it if they say yes.
    pub(super) fn chooses(&mut self, option: &'static str, chances: u32) -> bool {
        let is_chosen = one_in(&mut self.rng, chances);
        if is_chosen {
            self.note("option", option);
        }
        is_chosen
    }

    /// Lets the time between two syncs pass.
    pub(super) fn before_read(&mut self, state: &mut State) {
        // A new connection cannot know what the last one was told.
        let spent = state.usage(&self.caller, Resource::Core).filter(|it| it.remaining() == 0);
        let free_at = self.limited_until.max(spent.map_or(0, |usage| usage.reset));
        state.clock.set(free_at.max(state.clock.now()));
        self.weather = Weather::default();
        if !self.is_calm {
            let lag = self.scenario.listing_lag;
            let longest = pick(&mut self.rng, &[1, lag / 4, lag, HOUR, DAY]);
            for _ in 0..self.rng.u32(..8) {
                state.clock.advance(self.rng.i64(0..=longest));
                self.change(state);
            }
            state.clock.advance(pick(&mut self.rng, &[0, 0, 1, 2, lag, lag + 2, 2 * HOUR]));
            let Scenario { has_faults, changes_during_reads, per_page, .. } = self.scenario;
            self.weather = Weather {
                change_rate: pick(&mut self.rng, &[0, 25, 60, 100]),
                fault_rate: if has_faults { pick(&mut self.rng, &[0, 5, 15, 30]) } else { 0 },
                changes_left: if changes_during_reads { self.rng.u32(1..20) } else { 0 },
                lasting: None,
                bearable_page: self.rng.usize(1..=per_page),
            };
            if per_page <= 10 && one_in(&mut self.rng, 8) {
                self.bury_a_change(state);
            }
        }
        self.trouble = Trouble::default();
    }

    /// The server's hook.
    pub(super) fn before_request(&mut self, state: &mut State, request: &Request) -> Option<Fault> {
        if !self.is_calm {
            state.clock.advance(pick(&mut self.rng, &[0, 0, 0, 0, 1, 1, 2, 15]));
        }
        if self.weather.changes_left > 0 && self.rng.u32(..100) < self.weather.change_rate {
            self.weather.changes_left -= 1;
            self.change(state);
        }
        let (class, fault) = self.strike(state, request).unzip();
        self.trouble.faults.push(class);
        self.journal.push(format!("{} {} {}", state.clock.now(), request.method, request.target));
        fault.flatten()
    }

    fn change(&mut self, state: &mut State) {
        if one_in(&mut self.rng, 40) {
            let name = format!("{REPO}-{}", self.journal.len());
            state.store.rename(REPO, &name);
            return self.note("change", "repository renamed");
        }
        let lag = self.scenario.listing_lag;
        let some_lag = self.rng.i64(0..=lag);
        let delay = pick(&mut self.rng, &[0, 0, some_lag, lag]);
        self.change_a_row(state, delay);
    }

    /// A late change under a page of newer rows, and none after it: the first page never shows it.
    fn bury_a_change(&mut self, state: &mut State) {
        self.change_a_row(state, self.scenario.listing_lag);
        for _ in 0..self.scenario.per_page {
            self.apply(state, &self.scenario.subject.changes[0], 0);
        }
        self.record(state);
        self.note("change", "buried under a page");
        self.weather.changes_left = 0;
    }

    fn change_a_row(&mut self, state: &mut State, delay: Time) {
        let changes = self.scenario.subject.changes;
        let change = &changes[self.rng.usize(..changes.len())];
        if self.apply(state, change, delay) {
            self.note("change", change.name);
            if delay > 0 {
                self.note("change", "listed late");
            }
            self.trouble.changes.push(change);
            self.record(state);
        }
    }

    fn apply(&mut self, state: &mut State, change: &Change, delay: Time) -> bool {
        let now = state.clock.now();
        let mut repo = state.repo(REPO);
        let mut edit = Edit {
            repo: repo.listed_after(delay),
            rng: &mut self.rng,
            scenario: &self.scenario,
            now,
            start_date: self.start_date,
        };
        (change.apply)(&mut edit).is_some()
    }

    fn record(&mut self, state: &State) {
        let rows = state.store.repos().flat_map(|repo| {
            let rows = (self.scenario.subject.truth)(repo).into_iter();
            rows.map(|(key, row)| ((repo.id(), key), row))
        });
        self.history.record(state.clock.now(), rows.collect());
    }

    fn strike(&mut self, state: &mut State, request: &Request) -> Option<(Class, Option<Fault>)> {
        let Self { weather, rng, caller, .. } = self;
        if weather.lasting.is_none() && rng.u32(..100) < weather.fault_rate {
            // Most pass at once. The longest outlast the retries.
            let requests = if one_in(rng, 5) { pick(rng, &[2, 2, 3, 4, 7, 8, 16]) } else { 1 };
            weather.lasting = Some((&FAULTS[rng.usize(..FAULTS.len())], requests));
        }
        let (mishap, left) = weather.lasting?;
        weather.lasting = (left > 1).then_some((mishap, left - 1));
        let mut target =
            Target { state, request, caller, rng, bearable_page: weather.bearable_page };
        let fault = match (mishap.strike)(&mut target) {
            Strike::Reply(fault) => Some(fault),
            Strike::State => None,
            Strike::Miss => return None,
        };
        let limited_for = match fault {
            Some(Fault::PrimaryLimit { reset_in, .. }) => reset_in,
            Some(Fault::SecondaryLimit { form: Secondary::RetryAfter(seconds), .. }) => seconds,
            Some(Fault::SecondaryLimit { .. }) => 60,
            _ => 0,
        };
        self.limited_until = self.limited_until.max(state.clock.now() + limited_for);
        self.note("fault", mishap.name);
        Some((mishap.class, fault))
    }
}
