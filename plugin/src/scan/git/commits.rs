//! The commits that some tips reach, oldest first. A feed takes those that its last tips do not
//! reach, whatever their dates.

use super::Origin;
use super::rows::{self, Facts};
use crate::decode::{BatchBuilder, GitField};
use crate::error::Result;
use crate::git::{Id, Records, Repository};
use crate::scan::Scan;
use crate::scan::position::Passage;

pub(super) async fn read(scan: &mut Scan<'_>, origin: &mut Origin, tips: &[Id]) -> Result<()> {
    if let Some(passage) = scan.position.passage.clone() {
        // It cannot be finished if a force push has taken its tips away.
        if origin.recall(scan, &passage.tips).await? == passage.tips {
            pass(scan, origin, passage).await?;
        }
        scan.position.passage = None;
    }
    if tips.iter().any(|tip| scan.position.tips.binary_search(tip).is_err()) {
        return pass(scan, origin, Passage { tips: tips.to_vec(), last: None }).await;
    }
    scan.position.tips = tips.to_vec();
    scan.save().await
}

/// Delivers the rest of a passage, and makes its tips the feed's.
async fn pass(scan: &mut Scan<'_>, origin: &mut Origin, mut passage: Passage) -> Result<()> {
    let Some(clone) = origin.fetch(scan, &passage.tips).await? else { return Ok(()) };
    let known = origin.recall(scan, &scan.position.tips).await?;
    let mut chosen = Vec::new();
    clone
        .walk(&passage.tips, &known, |commit| {
            let place = (commit.committed_at, commit.id);
            if Some(place) > passage.last
                && scan.admit_times(commit.committed_at, commit.authored_at)
            {
                chosen.push(place);
            }
        })
        .await?;
    chosen.sort_unstable();
    let default_branch = default_branch(scan, origin, &clone, &passage.tips).await?;

    let ids = chosen.into_iter().map(|(_, id)| id).collect();
    let mut records = Records::new(&clone, ids, rows::detail(scan.job));
    let mut batch = BatchBuilder::new(&scan.job.decoder);
    while let Some(record) = records.next().await? {
        let summary = &record.commit().summary;
        let in_default_branch =
            default_branch.as_ref().is_none_or(|ids| ids.binary_search(&summary.id).is_ok());
        rows::push(scan, &mut batch, &record, Facts { in_default_branch, ..Facts::default() });
        if record.is_end() {
            passage.last = Some((summary.committed_at, summary.id));
        }
        if batch.is_full() {
            scan.position.passage = passage.last.is_some().then(|| passage.clone());
            scan.send(batch.take()?, Vec::new()).await?;
            // No request is left to save, so only time can be a reason to stop.
            if scan.session.terms.max_duration.is_some() {
                scan.stop_if_spent()?;
            }
        }
    }
    (scan.position.tips, scan.position.passage) = (passage.tips, None);
    scan.send(batch.take()?, Vec::new()).await
}

/// Its commits, in order. None if they are all that is read, or if no column asks.
async fn default_branch(
    scan: &Scan<'_>,
    origin: &mut Origin,
    clone: &Repository,
    tips: &[Id],
) -> Result<Option<Vec<Id>>> {
    let tip = origin.default_tip();
    if tips == tip.as_slice() || !rows::wants(scan.job, &[GitField::InDefaultBranch]) {
        return Ok(None);
    }
    origin.fetch(scan, tip.as_slice()).await?;
    let mut ids = Vec::new();
    clone.walk(tip.as_slice(), &[], |commit| ids.push(commit.id)).await?;
    ids.sort_unstable();
    Ok(Some(ids))
}
