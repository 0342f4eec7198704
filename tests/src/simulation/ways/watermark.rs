//! Watermarks and windows, by pz's rules. A watermark passes neither the ceiling nor a change that
//! was not delivered.

use std::collections::BTreeSet;

use fake_github::{format_time, parse_time};

use super::{Pipeline, Read, ReadSpec, Table, Time, Verdict, World};
use crate::simulation::history::Truth;
use crate::simulation::oracle::{check_complete, check_deletions};
use crate::simulation::world::BEGINNING;
use crate::simulation::{Fact, Promise, pick};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// As declared in YAML: the first run has a cursor and no bound.
    Strict,
    /// As declared in SQL with `>=`, and 1970 in place of a first watermark.
    Inclusive,
    Window,
}

struct Watermark {
    style: Style,
    /// Among the subject's times.
    column: usize,
    initial: Option<Time>,
    value: Option<Time>,
    upper: Option<Time>,
    merged: Table,
    /// The repositories that every sync so far has covered.
    followed: Option<BTreeSet<u64>>,
}

impl Style {
    pub(super) fn begin(self, world: &mut World) -> Box<dyn Pipeline> {
        let columns = world.scenario.subject.times.len();
        let column = if columns > 1 && world.chooses("another cursor", 3) {
            world.rng.usize(1..columns)
        } else {
            0
        };
        let initial = match self {
            Self::Strict => None,
            Self::Inclusive => Some(0),
            Self::Window => Some(BEGINNING + world.rng.i64(-2..2)),
        };
        let (merged, followed) = Default::default();
        Box::new(Watermark {
            style: self,
            column,
            initial,
            value: initial,
            upper: None,
            merged,
            followed,
        })
    }
}

/// pz writes six fraction digits and no offset.
fn format_bound(time: Time) -> String {
    format_time(time).replace('Z', ".000000")
}

pub(in crate::simulation) fn parse_bound(text: &str) -> Option<Time> {
    parse_time(&format!("{text}Z"))
}

impl Pipeline for Watermark {
    fn next(&mut self, world: &mut World, mut spec: ReadSpec, now: Time) -> ReadSpec {
        self.upper = self.value.filter(|_| self.style == Style::Window).map(|lower| {
            if world.is_calm || world.chooses("until: now", 3) {
                now
            } else if world.chooses("window into the future", 4) {
                now + pick(&mut world.rng, &[1, 4, 10, 10_000])
            } else {
                world.rng.i64(lower..=now)
            }
        });
        spec.cursor = Some(world.scenario.subject.times[self.column].to_owned());
        spec.lower_bound = self.value.map(format_bound);
        spec.lower_inclusive = self.style == Style::Inclusive;
        spec.upper_bound = self.upper.map(format_bound);
        spec
    }

    fn commit(&mut self, world: &mut World, read: &Read) -> Verdict {
        let cursor = |fact: &Fact| fact.times[self.column];
        let after = self.value.map(|value| value - Time::from(self.style == Style::Inclusive));
        let upper = self.upper.unwrap_or(Time::MAX);
        let rows = read.rows();
        let is_in_bounds =
            |fact: &Fact| (after.is_none() || cursor(fact) > after) && cursor(fact) <= Some(upper);
        if let Some(row) = rows.iter().find(|(_, fact)| !is_in_bounds(fact)) {
            return Promise::OnlyRowsAskedFor.broken(format_args!("{row:?} is out of bounds"));
        }

        let next = rows.values().filter_map(cursor).max().or(self.upper);
        let (least, most) = read.ceiling(world);
        if next > Some(most) {
            return Promise::WatermarkBelowCeiling.broken(format_args!("{next:?} is above {most}"));
        }
        // A window that ends by now has waited for its end to settle.
        let settled = next.into_iter().chain(self.upper.filter(|upper| *upper <= read.start));
        let ceiling = settled.fold(least, Time::max);
        let floor = after.filter(|_| self.column == 0);
        let scope = read.scope(world);
        check_complete(world, &rows, &scope, ceiling, floor, |versions| {
            versions.iter().all(|Truth { fact, .. }| {
                is_in_bounds(fact) && cursor(fact).is_some_and(|time| time <= ceiling)
            })
        })?;

        self.merged.merge(&read.delivery);
        let followed = self.followed.get_or_insert_with(|| scope.clone());
        followed.retain(|id| scope.contains(id));
        self.value = next.or(self.value);
        // Every change moves `updated_at`, and none sets it back. So all syncs together must hold
        // the version that each row had at the watermark, unless it has changed since.
        let is_update_time = world.scenario.subject.times[self.column].ends_with("updated_at");
        let Some(value) = self.value.filter(|_| is_update_time) else { return Ok(()) };
        let is_passed = |fact: &Fact| cursor(fact) > self.initial && cursor(fact) <= Some(value);
        check_complete(world, &self.merged.rows, followed, value, None, |versions| {
            versions.iter().all(|row| is_passed(&row.fact))
        })?;
        check_deletions(world, &self.merged.rows, followed, value, is_passed)
    }
}
