//! A full read has every row that existed from `settle_seconds` before its start to its end.

use super::{Pipeline, Read, ReadSpec, Table, Time, Verdict, World};
use crate::simulation::oracle::{check_complete, check_deletions};

struct Full(Table);

pub(super) fn begin(_: &mut World) -> Box<dyn Pipeline> {
    Box::new(Full(Table::default()))
}

impl Pipeline for Full {
    fn next(&mut self, _: &mut World, spec: ReadSpec, _: Time) -> ReadSpec {
        spec
    }

    fn commit(&mut self, world: &mut World, read: &Read) -> Verdict {
        // The start's own second may end during the read.
        let since = read.start - world.scenario.settle_seconds.max(1);
        let scope = read.scope(world);
        check_complete(world, &read.rows(), &scope, since, None, |_| true)?;
        self.0.merge(&read.delivery);
        check_deletions(world, &self.0.rows, &scope, since, |_| true)
    }
}
