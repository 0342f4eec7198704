//! The files of pull requests' commits. The GraphQL scan chooses the commits and keeps the position.

use super::rows::{self, Facts};
use super::{Origin, Recovery};
use crate::decode::{BatchBuilder, Row, Slot};
use crate::error::{Error, Result};
use crate::git::{Id, Records};
use crate::scan::Scan;

/// Takes the place of delivering `members`, whose commit ids are at `commit`.
pub(in crate::scan) async fn deliver_changes(
    scan: &mut Scan<'_>,
    members: &[Row<'_>],
    commit: Slot,
    completed: Vec<i64>,
) -> Result<()> {
    let slots = &scan.job.slots;
    let member = |row: &Row<'_>| {
        let id = row.text(commit).and_then(|id| Id::parse(&*id));
        let id = id.ok_or_else(|| Error::UnexpectedJson("a commit without an id".to_owned()))?;
        let pull_number = slots.parent_number.and_then(|slot| row.integer(slot));
        Ok((id, Facts { pull_number, pull_updated_at: row.time(slots.cursor), ..Facts::default() }))
    };
    let members = members.iter().map(member).collect::<Result<Vec<_>>>()?;
    let mut batch = BatchBuilder::new(&scan.job.decoder);
    if !members.is_empty() {
        let mut origin = match scan.origin.take() {
            Some(origin) => origin,
            None => Origin::find(scan).await?,
        };
        let mut recovery = Recovery::new(scan);
        loop {
            let result = diff(scan, &mut origin, &members, &mut batch).await;
            if recovery.is_over(scan, &mut origin, result)? {
                break;
            }
            batch.take()?;
        }
        scan.origin = Some(origin);
    }
    scan.send(batch.take()?, completed).await
}

/// Leaves the last rows in `batch`, since the position already stands behind all `members`.
async fn diff(
    scan: &Scan<'_>,
    origin: &mut Origin,
    members: &[(Id, Facts)],
    batch: &mut BatchBuilder<'_>,
) -> Result<()> {
    // Each pull request's last commit nearly always reaches its others.
    let pulls = members.chunk_by(|(_, one), (_, next)| one.pull_number == next.pull_number);
    let heads: Vec<_> = pulls.filter_map(|commits| Some(commits.last()?.0)).collect();
    origin.fetch(scan, &heads).await?;
    let ids: Vec<_> = members.iter().map(|(id, _)| *id).collect();
    let Some(clone) = origin.fetch(scan, &ids).await? else { return Ok(()) };

    let mut records = Records::new(&clone, &ids, rows::detail(scan.job));
    for (_, facts) in members {
        while let Some(record) = records.next().await?.filter(|record| !record.is_end()) {
            if scan.admit_times(facts.pull_updated_at, record.commit().summary.committed_at) {
                rows::push(scan, batch, &record, *facts);
            }
            if batch.is_full() {
                scan.send_ahead(batch.take()?).await?;
            }
        }
    }
    Ok(())
}
