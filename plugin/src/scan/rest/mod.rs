//! Lists of the REST API: one module for each [`Method`], on a shared pager and walk.

mod commit_graph;
mod newest_first;
mod pager;
mod repositories;
mod since;
mod walk;
mod whole;

use super::{Method, Scan};
use crate::error::Result;

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    match scan.job.list.method {
        Method::Since => since::read(scan).await,
        Method::NewestFirst => newest_first::by_update(scan).await,
        Method::Lookback { .. } => newest_first::by_creation(scan).await,
        Method::CommitGraph => commit_graph::read(scan).await,
        Method::Repositories => repositories::read(scan).await,
        Method::Whole | Method::Graph(_) | Method::Git(_) => whole::read(scan).await,
    }
}
