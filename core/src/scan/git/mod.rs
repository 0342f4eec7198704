//! Rows from a clone: which commits a read takes, and what it makes of them.

mod authors;
mod commits;
mod origin;
mod pulls;
mod rows;

pub(super) use origin::Origin;
pub(super) use pulls::deliver_changes;

use std::sync::atomic::Ordering;

use super::{Graph, Scan};
use crate::error::{Cause, Result};

/// What a row of a git kind is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum GitRows {
    Commits,
    Files,
    Authors,
    /// The files of the commits that this list has as its children.
    PullFiles(&'static Graph),
}

pub(super) async fn read(scan: &mut Scan<'_>, rows: GitRows) -> Result<()> {
    let mut origin = Origin::find(scan).await?;
    let tips = origin.tips(scan)?;
    let mut recovery = Recovery::new(scan);
    loop {
        let result = match rows {
            GitRows::Authors => authors::read(scan, &mut origin, &tips).await,
            _ => commits::read(scan, &mut origin, &tips).await,
        };
        if recovery.is_over(scan, &mut origin, result)? {
            return Ok(());
        }
    }
}

/// Replaces a damaged clone. The work is done again, once, unless a row of it may have been sent.
struct Recovery {
    rows_before: Option<u64>,
}

impl Recovery {
    fn new(scan: &Scan<'_>) -> Self {
        Self { rows_before: Some(scan.rows_sent.load(Ordering::Relaxed)) }
    }

    fn is_over(
        &mut self,
        scan: &Scan<'_>,
        origin: &mut Origin,
        result: Result<()>,
    ) -> Result<bool> {
        let Err(error @ Cause::DamagedClone(_)) = result else { return result.map(|()| true) };
        origin.abandon_clone()?;
        if self.rows_before.take() != Some(scan.rows_sent.load(Ordering::Relaxed)) {
            return Err(error);
        }
        scan.log(crate::Level::Warning, format_args!("{error}; cloning again"));
        Ok(false)
    }
}
