//! A feed's runs, merged by key, converge on the server's state.

use fake_github::DAY;

use super::{Pipeline, Read, ReadSpec, Table, Time, Verdict, World};
use crate::simulation::oracle::{check_complete, check_deletions};
use crate::simulation::{Promise, pick};

struct Feed {
    stops_early: bool,
    token: Option<String>,
    /// The token is from a run that had not caught up.
    is_midway: bool,
    merged: Table,
}

pub(super) fn begin(stops_early: bool) -> Box<dyn Pipeline> {
    Box::new(Feed { stops_early, token: None, is_midway: false, merged: Table::default() })
}

impl Feed {
    /// Stores the rows and the token of one of the reader's states.
    fn keep(&mut self, read: &Read, place: usize) {
        let (rows, state) = &read.delivery.states[place];
        self.merged.merge_part(&read.delivery, *rows, place + 1);
        self.is_midway = !state.caught_up;
        self.token = state.token.clone().or(self.token.take());
    }
}

impl Pipeline for Feed {
    fn next(&mut self, world: &mut World, mut spec: ReadSpec, _: Time) -> ReadSpec {
        if let Some(date) = world.start_date
            && !world.is_calm
            && world.chooses("start_date moved back", 8)
        {
            world.start_date = Some(date - world.rng.i64(1..DAY));
        }
        if self.stops_early {
            if !world.is_calm && world.chooses("max_seconds", 3) {
                spec = spec.option("max_seconds", pick(&mut world.rng, &[1, 5, 30, 200]));
            } else {
                world.note("option", "max_requests");
                spec = spec.option("max_requests", world.rng.u64(1..10));
            }
        }
        if world.scenario.refresh_open {
            world.note("option", "refresh_open");
            spec = spec.option("refresh_open", true);
        }
        spec.prior_token = self.token.clone();
        spec.option("feed", true)
    }

    fn commit(&mut self, world: &mut World, read: &Read) -> Verdict {
        let end = read.delivery.states.len() - 1;
        // A refresh that goes on from an earlier run does not return to the parents before.
        let resumes_a_refresh = world.scenario.refresh_open && self.is_midway;
        self.keep(read, end);
        if read.delivery.states[end].1.caught_up {
            // A repository that was skipped keeps its place in a refresh.
            self.is_midway =
                resumes_a_refresh && read.scope(world).len() < world.trouble.repositories;
            if resumes_a_refresh { Ok(()) } else { self.check_arrival(world, read) }
        } else if self.stops_early {
            world.note("read", "stopped early");
            Ok(())
        } else {
            Promise::ComesToAnEnd.broken("a feed with no limit has not caught up")
        }
    }

    fn salvage(&mut self, world: &mut World, read: &Read) {
        if world.chooses("token taken from a failed read", 2) {
            self.keep(read, world.rng.usize(..read.delivery.states.len()));
        }
    }

    /// Young rows come at once, so all that was listed when the read began is owed. A row that has
    /// changed since may be left to the next run.
    fn check_arrival(&self, world: &World, read: &Read) -> Verdict {
        let since = read.start - world.scenario.listing_lag.max(1);
        let scope = read.scope(world);
        check_complete(world, &self.merged.rows, &scope, since, None, |versions| {
            versions.iter().all(|row| row.fact == versions[0].fact)
        })?;
        check_deletions(world, &self.merged.rows, &scope, since, |_| true)
    }
}
