//! The parsers without a server or a git, for fuzzing and benchmarks. This is no stable API.

use arrow_array::RecordBatch;

use super::resolve::Read;
use super::{Checkpoint, Entity, ReadOptions};
use crate::decode::Page;
pub use crate::git::count_records;

/// Those of one read. Each gives None for input that it refuses.
#[derive(Debug)]
pub struct Parsers(Read);

impl Parsers {
    /// The error lists what is wrong with the options.
    pub fn of(entity: &Entity, options: &ReadOptions) -> Result<Self, Vec<String>> {
        let (read, problems) = Read::from_options(entity, options);
        if problems.is_empty() { Ok(Self(read)) } else { Err(problems) }
    }

    /// For a child kind, each item is also its own parent.
    pub fn page(&self, json: String) -> Option<RecordBatch> {
        let (plan, projections) = (&self.0.plan, &self.0.plan.projections);
        let parents = if projections.parent.wanted.is_empty() { "[]" } else { &json }.to_owned();
        let parents = Page::parse(parents, &projections.parent, plan.list.wrapper).ok()?;
        let page = Page::parse(json, &projections.item, plan.list.wrapper).ok()?;
        let mut rows: Vec<_> = page.rows().collect();
        rows.iter_mut().zip(parents.rows()).for_each(|(row, parent)| *row = row.under(parent, 1));
        plan.decoder.batch(&rows, None, |_, _| {}).ok()
    }

    /// The token that a run would give back before it has moved.
    pub fn token(&self, text: &str) -> Option<String> {
        let Read { entity, plan, .. } = &self.0;
        let prior =
            text.parse::<Checkpoint>().ok().filter(|it| it.require_kind(entity.kind).is_ok())?;
        prior.resume(entity, plan);
        Some(Checkpoint::after(Some(&prior), entity, plan).to_string())
    }
}
