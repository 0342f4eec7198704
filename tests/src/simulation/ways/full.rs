//! A full read has every row that existed from `settle_seconds` before its start to its end.

use super::{Pipeline, Read, ReadSpec, Time, Verdict, World};
use crate::simulation::oracle::check_complete;

struct Full;

pub(super) fn begin(_: &mut World) -> Box<dyn Pipeline> {
    Box::new(Full)
}

impl Pipeline for Full {
    fn next(&mut self, _: &mut World, spec: ReadSpec, _: Time) -> ReadSpec {
        spec
    }

    fn commit(&mut self, world: &mut World, read: &Read) -> Verdict {
        // The start's own second may end during the read.
        let since = read.start - world.scenario.settle_seconds.max(1);
        check_complete(world, &read.rows(), since, None, |_| true)
    }
}
