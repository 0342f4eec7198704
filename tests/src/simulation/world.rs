//! The server's side of a simulation: time passes, rows change and requests fail.

use std::collections::BTreeSet;

use fake_github::{
    Caller, DAY, Fault, HOUR, Repo, RepoMut, Request, Resource, Secondary, State, Time,
};
use fastrand::Rng;

use super::faults::{Class, FAULTS, Mishap, QUERY_FAULTS, Strike, Target};
use super::history::{History, Truth};
use super::kinds::{Change, Edit};
use super::repositories::{self, UPHEAVALS};
use super::scenario::DEAREST_QUERY;
use super::{Key, Scenario, Tally, one_in, pick};
use crate::REPO;

/// Far from any machine's own clock, so that it cannot matter what that says.
pub(super) const BEGINNING: Time = 1_600_000_000;

#[derive(Debug)]
pub(super) struct World {
    pub(super) scenario: Scenario,
    pub(super) rng: Rng,
    pub(super) history: History,
    /// Empty unless the kind has a `Family`.
    pub(super) parents: History,
    pub(super) tally: Tally,
    /// All that has happened, in order.
    pub(super) journal: Vec<String>,
    pub(super) start_date: Option<Time>,
    /// Nothing changes or fails any more.
    pub(super) is_calm: bool,
    pub(super) trouble: Trouble,
    /// The last read may have been told to wait for points although a few were left.
    pub(super) had_a_query_refused: bool,
    /// The parents with a child that was forbidden at some time, and that have not changed for it.
    pub(super) refused: BTreeSet<Key>,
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
    /// The repositories that were there and visible all along.
    pub(super) visible: BTreeSet<u64>,
    pub(super) has_hidden: bool,
    /// How many there were at the start, hidden or not.
    pub(super) repositories: usize,
    pub(super) has_broken_items: bool,
    /// The parents that it has reported as incomplete.
    pub(super) incomplete: BTreeSet<Key>,
}

impl World {
    /// Gives the repositories a past, all of which has settled.
    pub(super) fn new(scenario: Scenario, caller: Caller, state: &mut State) -> Self {
        let mut world = Self {
            rng: scenario.rng.clone(),
            scenario,
            history: History::default(),
            parents: History::default(),
            tally: Tally::default(),
            journal: Vec::new(),
            start_date: None,
            is_calm: false,
            trouble: Trouble::default(),
            had_a_query_refused: false,
            refused: BTreeSet::new(),
            caller,
            weather: Weather::default(),
            limited_until: 0,
        };
        state.clock.set(BEGINNING);
        state.repo(REPO).run_index_lag = world.scenario.run_index_lag;
        state.repo(REPO).settings.has_discussions = true;
        if world.scenario.is_wildcard {
            (0..world.rng.u32(..4)).for_each(|_| drop(repositories::add(state)));
        }
        let has_cursor = !world.scenario.subject.times.is_empty();
        let (rows, changes) = (world.scenario.first_rows, world.scenario.subject.changes);
        let start_row = (has_cursor && one_in(&mut world.rng, 4)).then(|| world.rng.usize(..=rows));
        for row in 0..rows {
            state.clock.advance(pick(&mut world.rng, &[0, 0, 0, 1, 1, 2, 60, HOUR, 12 * HOUR]));
            if start_row == Some(row) {
                world.start_date = Some(state.clock.now());
            }
            let choices = if one_in(&mut world.rng, 5) { changes.len() } else { 1 };
            let change = &changes[world.rng.usize(..choices)];
            let (name, now) = (world.any_repository(state), state.clock.now());
            world.apply(state.repo(&name), now, change);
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
        let budgets = [Resource::Core, Resource::Graphql].map(|it| state.usage(&self.caller, it));
        let spent = budgets.into_iter().flatten().filter(|usage| {
            usage.remaining() == 0
                || (self.had_a_query_refused && usage.remaining() < DEAREST_QUERY)
        });
        let free_at = spent.map(|usage| usage.reset).fold(self.limited_until, Time::max);
        state.clock.set(free_at.max(state.clock.now()));
        self.weather = Weather::default();
        if !self.is_calm {
            let lag = self.scenario.listing_lag;
            if self.scenario.has_faults {
                self.stir_quirks(state);
            }
            let longest = pick(&mut self.rng, &[1, lag / 4, lag, HOUR, DAY]);
            for _ in 0..self.rng.u32(..8) {
                state.clock.advance(self.rng.i64(0..=longest));
                self.change(state, "between syncs");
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
        } else if self.scenario.is_wildcard {
            // Repositories take turns by the second in which they were last visited.
            state.clock.advance(1);
        }
        let visible = state.store.repos().filter(|repo| !repo.settings.hidden);
        self.trouble = Trouble {
            visible: visible.map(Repo::id).collect(),
            repositories: state.store.repos().count(),
            has_broken_items: !state.broken.is_empty()
                || state.store.repos().any(|repo| repo.quirks.comments_time_out_before.is_some()),
            ..Trouble::default()
        };
    }

    /// The server's hook.
    pub(super) fn before_request(&mut self, state: &mut State, request: &Request) -> Option<Fault> {
        if !self.is_calm {
            state.clock.advance(pick(&mut self.rng, &[0, 0, 0, 0, 1, 1, 2, 15]));
        }
        if self.weather.changes_left > 0 && self.rng.u32(..100) < self.weather.change_rate {
            self.weather.changes_left -= 1;
            self.change(state, "during a read");
        }
        let (class, fault) = self.strike(state, request).unzip();
        self.trouble.faults.push(class);
        self.journal.push(format!("{} {} {}", state.clock.now(), request.method, request.target));
        self.journal.extend(request.graphql.as_ref().map(|body| body.variables.to_string()));
        fault.flatten()
    }

    fn change(&mut self, state: &mut State, when: &'static str) {
        let (chances, choices) =
            if self.scenario.is_wildcard { (4, UPHEAVALS.len()) } else { (40, 1) };
        if one_in(&mut self.rng, chances) {
            let upheaval = &UPHEAVALS[self.rng.usize(..choices)];
            if (upheaval.apply)(self, state).is_some() {
                self.note(when, upheaval.name);
            }
            return;
        }
        let lag = self.scenario.listing_lag;
        let some_lag = self.rng.i64(0..=lag);
        let delay = pick(&mut self.rng, &[0, 0, some_lag, lag]);
        let name = self.any_repository(state);
        self.change_a_row(state, &name, delay);
    }

    fn any_repository(&mut self, state: &State) -> String {
        repositories::any(self, state, |_| true).unwrap()
    }

    /// A late change under a page of newer rows, and none after it: the first page never shows it.
    fn bury_a_change(&mut self, state: &mut State) {
        let (name, now) = (self.any_repository(state), state.clock.now());
        self.change_a_row(state, &name, self.scenario.listing_lag);
        for _ in 0..self.scenario.per_page {
            self.apply(state.repo(&name), now, &self.scenario.subject.changes[0]);
        }
        self.record(state);
        self.note("change", "buried under a page");
        self.weather.changes_left = 0;
    }

    fn change_a_row(&mut self, state: &mut State, name: &str, delay: Time) {
        let changes = self.scenario.subject.changes;
        let change = &changes[self.rng.usize(..changes.len())];
        let now = state.clock.now();
        if self.apply(state.repo(name).listed_after(delay), now, change) {
            self.note(self.scenario.subject.name, change.name);
            if delay > 0 {
                self.note("change", "listed late");
            }
            self.trouble.changes.push(change);
            self.record(state);
        }
    }

    pub(super) fn apply(&mut self, mut repo: RepoMut<'_>, now: Time, change: &Change) -> bool {
        let mut edit = Edit {
            repo: repo.at(now),
            rng: &mut self.rng,
            scenario: &self.scenario,
            now,
            start_date: self.start_date,
        };
        (change.apply)(&mut edit).is_some()
    }

    pub(super) fn record(&mut self, state: &State) {
        let everywhere = |truth: &dyn Fn(&Repo) -> Vec<(String, Truth)>| {
            let rows = state
                .store
                .repos()
                .flat_map(|repo| truth(repo).into_iter().map(|(key, row)| ((repo.id(), key), row)));
            rows.collect()
        };
        let (subject, now) = (self.scenario.subject, state.clock.now());
        self.history.record(now, everywhere(&subject.truth));
        self.parents.record(now, everywhere(&|repo| subject.parents(repo)));
    }

    fn strike(&mut self, state: &mut State, request: &Request) -> Option<(Class, Option<Fault>)> {
        let Self { weather, rng, caller, .. } = self;
        if weather.lasting.is_none() && rng.u32(..100) < weather.fault_rate {
            // Most pass at once. The longest outlast the retries.
            let requests = if one_in(rng, 5) { pick(rng, &[2, 2, 3, 4, 7, 8, 16]) } else { 1 };
            let faults =
                if request.graphql.is_some() && rng.bool() { QUERY_FAULTS } else { FAULTS };
            weather.lasting = Some((&faults[rng.usize(..faults.len())], requests));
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
