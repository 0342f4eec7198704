//! Lists of the REST API: one module for each [`Method`], on a shared pager and walk.

mod children;
mod commit_graph;
mod log;
mod newest_first;
mod pager;
mod repositories;
mod rewrite;
mod since;
mod walk;
mod whole;
mod workflows;

pub(super) use children::deliver_within;
pub(super) use commit_graph::OLD_COMMITS_IN_A_ROW;
pub(crate) use rewrite::Rewrite;

use super::{Method, Scan};
use crate::error::Result;

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    match scan.job.list.method {
        Method::Since => since::read(scan).await,
        Method::NewestFirst => newest_first::by_update(scan).await,
        Method::Lookback { .. } => newest_first::by_creation(scan).await,
        Method::Log => log::read(scan).await,
        Method::CommitGraph => commit_graph::read(scan).await,
        Method::Repositories => repositories::read(scan).await,
        Method::Whole | Method::Graph(_) | Method::Git(_) => whole::read(scan).await,
    }
}
