//! The commits that some tips reach, oldest first. A feed takes those that its last tips do not
//! reach, whatever their dates.

use std::collections::{BinaryHeap, HashSet};

use super::Origin;
use super::rows::{self, Facts};
use crate::decode::{BatchBuilder, GitField};
use crate::error::Result;
use crate::git::{Id, Records, Repository, Summary};
use crate::scan::position::Passage;
use crate::scan::{Coverage, Scan};

/// How many commits are sorted in memory. A longer history is listed again for each leg.
const MOST_IN_A_LEG: usize = 100_000;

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
    let mut batch = BatchBuilder::new(&scan.job.decoder);
    loop {
        let leg = next_leg(scan, &clone, &passage, &known).await?;
        let aside = off_default_branch(scan, origin, &clone, &passage.tips, &leg).await?;
        let mut records = Records::new(&clone, &leg, rows::detail(scan.job));
        while let Some(record) = records.next().await? {
            let summary = &record.commit().summary;
            let in_default_branch = !aside.contains(&summary.id);
            rows::push(scan, &mut batch, &record, Facts { in_default_branch, ..Facts::default() });
            if record.is_end() {
                passage.last = Some((summary.committed_at, summary.id));
            }
            if batch.is_full() {
                scan.position.passage = passage.last.is_some().then(|| passage.clone());
                scan.send(batch.take()?, Coverage::default()).await?;
                // No request is left to save, so only time can be a reason to stop.
                if scan.session.terms.max_duration.is_some() {
                    scan.stop_if_spent()?;
                }
            }
        }
        if leg.len() < MOST_IN_A_LEG {
            (scan.position.tips, scan.position.passage) = (passage.tips, None);
            return scan.send(batch.take()?, Coverage::default()).await;
        }
    }
}

/// The oldest wanted commits that the passage has still before it, in order.
async fn next_leg(
    scan: &Scan<'_>,
    clone: &Repository,
    passage: &Passage,
    known: &[Id],
) -> Result<Vec<Id>> {
    let mut oldest = BinaryHeap::new();
    let choose = |commit: Summary| {
        let place = (commit.committed_at, commit.id);
        if Some(place) > passage.last && scan.admit_times(commit.committed_at, commit.authored_at) {
            oldest.push(place);
            if oldest.len() > MOST_IN_A_LEG {
                oldest.pop();
            }
        }
    };
    clone.walk(&passage.tips, known, choose).await?;
    Ok(oldest.into_sorted_vec().into_iter().map(|(_, id)| id).collect())
}

/// Those of `commits` that the default branch does not reach, if a column asks.
async fn off_default_branch(
    scan: &Scan<'_>,
    origin: &mut Origin,
    clone: &Repository,
    tips: &[Id],
    commits: &[Id],
) -> Result<HashSet<Id>> {
    let tip = origin.default_tip();
    if tips == tip.as_slice() || !rows::wants(scan.job, &[GitField::InDefaultBranch]) {
        return Ok(HashSet::new());
    }
    origin.fetch(scan, tip.as_slice()).await?;
    let mut aside: HashSet<_> = commits.iter().copied().collect();
    clone.walk(tip.as_slice(), &[], |commit| _ = aside.remove(&commit.id)).await?;
    Ok(aside)
}
