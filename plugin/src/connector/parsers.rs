//! The parsers without a server or a git, for fuzzing and benchmarks. This is no stable API.

use arrow_array::RecordBatch;
use pz_plugin_abi::ReadSpec;

use super::options;
use super::read::Read;
use super::token::Token;
use crate::decode::Page;
pub use crate::git::count_records;

/// Those of one read. Each gives None for input that it refuses.
#[derive(Debug)]
pub struct Parsers(Read);

impl Parsers {
    /// The error lists what is wrong with the spec.
    pub fn of(spec: &ReadSpec) -> Result<Self, Vec<String>> {
        let mut given = options::read::given(&spec.options);
        let read = Read::from_options(spec, &mut given);
        read.filter(|_| given.problems.is_empty()).map(Self).ok_or(given.problems)
    }

    /// For a child kind, each item is also its own parent.
    pub fn page(&self, json: String) -> Option<RecordBatch> {
        let (job, shapes) = (&self.0.job, &self.0.job.shapes);
        let parents = if shapes.parent.wanted.is_empty() { "[]" } else { &json }.to_owned();
        let parents = Page::parse(parents, &shapes.parent, job.list.wrapper).ok()?;
        let page = Page::parse(json, &shapes.item, job.list.wrapper).ok()?;
        let mut rows: Vec<_> = page.rows().collect();
        rows.iter_mut().zip(parents.rows()).for_each(|(row, parent)| *row = row.under(parent, 1));
        job.decoder.batch(&rows, None, |_, _| {}).ok()
    }

    /// The token that a run would give back before it has moved.
    pub fn token(&self, text: &str) -> Option<String> {
        let Read { entity, job, .. } = &self.0;
        let prior = Token::decode(text, entity).ok()?;
        prior.resume(entity, job);
        Token::after(Some(&prior), entity, job).encode().ok()
    }
}
