//! The commits that some tips reach, oldest first. A feed takes those that its last tips do not
//! reach, whatever their dates.

use std::collections::{BinaryHeap, HashSet};

use super::Origin;
use super::rows::{self, Facts};
use crate::decode::{BatchBuilder, GitField};
use crate::error::Result;
use crate::git::{Id, Records, Repository, Summary};
use crate::scan::checkpoint::CommitRange;
use crate::scan::{Coverage, Scan};

/// How many commits are sorted in memory. A longer history is listed again for each chunk.
const MAX_IN_A_CHUNK: usize = 100_000;

pub(super) async fn read(scan: &mut Scan<'_>, origin: &mut Origin, tips: &[Id]) -> Result<()> {
    if let Some(range) = scan.checkpoint.range.clone() {
        // It cannot be finished if a force push has taken its tips away.
        match origin.recall(scan, &range.tips).await? == range.tips {
            true => pass(scan, origin, range).await?,
            false => scan.note_rewrite(None),
        }
        scan.checkpoint.range = None;
    }
    if tips.iter().any(|tip| scan.checkpoint.tips.binary_search(tip).is_err()) {
        return pass(scan, origin, CommitRange { tips: tips.to_vec(), last: None }).await;
    }
    if scan.checkpoint.tips != tips {
        note_left_behind(scan, origin, tips).await?;
    }
    scan.checkpoint.tips = tips.to_vec();
    scan.save().await
}

/// Tells of the commits that the feed's tips reach, and these do not. Only a copy needs that.
async fn note_left_behind(scan: &Scan<'_>, origin: &mut Origin, tips: &[Id]) -> Result<()> {
    let former = &scan.checkpoint.tips;
    if scan.plan.set.is_none() || former.is_empty() {
        return Ok(());
    }
    let (known, mut commits) = (origin.recall(scan, former).await?, Vec::new());
    if let Some(clone) = origin.fetch(scan, &[tips, &known].concat()).await? {
        clone.walk(&known, tips, |commit| commits.push(commit.id.to_string())).await?;
    }
    scan.note_rewrite((known == *former && !tips.is_empty()).then_some(commits));
    Ok(())
}

/// Delivers the rest of a range, and makes its tips the feed's.
async fn pass(scan: &mut Scan<'_>, origin: &mut Origin, mut range: CommitRange) -> Result<()> {
    let Some(clone) = origin.fetch(scan, &range.tips).await? else { return Ok(()) };
    let known = origin.recall(scan, &scan.checkpoint.tips).await?;
    note_left_behind(scan, origin, &range.tips).await?;
    let mut batch = BatchBuilder::new(&scan.plan.decoder);
    loop {
        let chunk = next_chunk(scan, &clone, &range, &known).await?;
        let aside = off_default_branch(scan, origin, &clone, &range.tips, &chunk).await?;
        let mut records = Records::new(&clone, &chunk, rows::detail(scan.plan));
        while let Some(record) = records.next().await? {
            let summary = &record.commit().summary;
            let in_default_branch = !aside.contains(&summary.id);
            rows::push(scan, &mut batch, &record, Facts { in_default_branch, ..Facts::default() });
            if record.is_end() {
                range.last = Some((summary.committed_at, summary.id));
            }
            if batch.is_full() {
                scan.checkpoint.range = range.last.is_some().then(|| range.clone());
                scan.send(batch.take()?, Coverage::default()).await?;
                // No request is left to save, so only time can be a reason to stop.
                if scan.session.config.max_duration.is_some() {
                    scan.stop_if_spent()?;
                }
            }
        }
        if chunk.len() < MAX_IN_A_CHUNK {
            (scan.checkpoint.tips, scan.checkpoint.range) = (range.tips, None);
            return scan.send(batch.take()?, Coverage::default()).await;
        }
    }
}

/// The oldest wanted commits that the range has still before it, in order.
async fn next_chunk(
    scan: &Scan<'_>,
    clone: &Repository,
    range: &CommitRange,
    known: &[Id],
) -> Result<Vec<Id>> {
    let mut oldest = BinaryHeap::new();
    let choose = |commit: Summary| {
        let place = (commit.committed_at, commit.id);
        if Some(place) > range.last && scan.admit_times(commit.committed_at, commit.authored_at) {
            oldest.push(place);
            if oldest.len() > MAX_IN_A_CHUNK {
                oldest.pop();
            }
        }
    };
    clone.walk(&range.tips, known, choose).await?;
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
    if tips == tip.as_slice() || !rows::wants(scan.plan, &[GitField::InDefaultBranch]) {
        return Ok(HashSet::new());
    }
    origin.fetch(scan, tip.as_slice()).await?;
    let mut aside: HashSet<_> = commits.iter().copied().collect();
    clone.walk(tip.as_slice(), &[], |commit| _ = aside.remove(&commit.id)).await?;
    Ok(aside)
}
