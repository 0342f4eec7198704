//! Lists commits, cheaply. Dates never cut the walk short: an old commit can hide newer ones.

use super::process::Process;
use super::{Id, Repository, failure};
use crate::error::Result;
use crate::time::Time;

/// The fields of a [`Summary`], none of which can hold a line break.
pub(super) const SUMMARY_FORMAT: &str = "%H%n%ct%n%at%n%ae%n%an";
/// The end of the year 9999, beyond which hosts cannot hold a time.
const LAST_SECOND: i64 = 253_402_300_799;

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub(crate) id: Id,
    /// None if the commit has no date that can be read.
    pub(crate) committed_at: Option<Time>,
    pub(crate) authored_at: Option<Time>,
    pub(crate) author_email: String,
    pub(crate) author_name: String,
}

impl Summary {
    pub(super) fn parse<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        let time = |field: &str| {
            field.parse().ok().filter(|seconds| *seconds <= LAST_SECOND).map(Time::from_seconds)
        };
        Some(Self {
            id: Id::parse(fields.next()?)?,
            committed_at: time(fields.next()?),
            authored_at: time(fields.next()?),
            author_email: fields.next()?.to_owned(),
            author_name: fields.next()?.to_owned(),
        })
    }
}

impl Repository {
    /// Visits each commit that `tips` reach and `known` do not. Where dates run backwards, git
    /// may add some that `known` do reach.
    pub(crate) async fn walk(
        &self,
        tips: &[Id],
        known: &[Id],
        mut visit: impl FnMut(Summary),
    ) -> Result<()> {
        if tips.is_empty() {
            return Ok(());
        }
        let revisions =
            tips.iter().map(Id::to_string).chain(known.iter().map(|id| format!("^{id}")));
        let log = ["log", "--stdin", "-z", &format!("--format={SUMMARY_FORMAT}")];
        let mut output = Process::start(self.fed(&log, revisions)?)?;
        while let Some(text) = output.text(0).await? {
            let summary = Summary::parse(&mut text.split('\n'));
            visit(summary.ok_or_else(|| failure::unreadable("a commit's fields"))?);
        }
        Ok(())
    }
}
