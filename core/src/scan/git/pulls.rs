//! The files of pull requests' commits. The GraphQL scan chooses the commits and keeps the checkpoint.

use crate::Outcome;

use super::rows::{self, Facts};
use super::{Origin, Recovery};
use crate::decode::{BatchBuilder, FieldIndex, Row};
use crate::error::{Cause, Result};
use crate::git::{Id, Records};
use crate::scan::checkpoint::Item;
use crate::scan::{Coverage, Scan};

/// Takes the place of delivering `members`, whose commit ids are at `commit`.
pub(in crate::scan) async fn deliver_changes(
    scan: &mut Scan<'_>,
    members: &[Row<'_>],
    commit: FieldIndex,
    mut coverage: Coverage,
) -> Result<()> {
    let fields = &scan.plan.fields;
    let member = |row: &Row<'_>| {
        let id = row.text(commit).and_then(|id| Id::parse(&*id));
        let id = id.ok_or_else(|| Cause::UnexpectedJson("a commit without an id".to_owned()))?;
        let pull_number = fields.parent_number.and_then(|field| row.integer(field));
        Ok((
            id,
            Facts { pull_number, pull_updated_at: row.time(fields.cursor), ..Facts::default() },
        ))
    };
    let mut members = members.iter().map(member).collect::<Result<Vec<_>>>()?;
    let mut batch = BatchBuilder::new(&scan.plan.decoder);
    if !members.is_empty() {
        let mut origin = match scan.origin.take() {
            Some(origin) => origin,
            None => Origin::find(scan).await?,
        };
        let mut recovery = Recovery::new(scan);
        loop {
            let result = diff(scan, &mut origin, &members, &mut batch).await;
            if matches!(result, Err(Cause::CommitGone)) {
                drop_unfetchable(scan, &mut origin, &mut members, &mut coverage).await?;
            } else if recovery.is_over(scan, &mut origin, result)? {
                break;
            }
            batch.take()?;
        }
        scan.origin = Some(origin);
    }
    scan.send(batch.take()?, coverage).await
}

/// Takes out the pull requests with a commit that GitHub lists and git cannot fetch.
async fn drop_unfetchable(
    scan: &mut Scan<'_>,
    origin: &mut Origin,
    members: &mut Vec<(Id, Facts)>,
    coverage: &mut Coverage,
) -> Result<()> {
    let mut unfetchable = Vec::new();
    for commits in members.chunk_by(|(_, one), (_, next)| one.pull_number == next.pull_number) {
        let ids: Vec<_> = commits.iter().map(|(id, _)| *id).collect();
        match (origin.fetch(scan, &ids).await, commits[0].1.pull_number) {
            (Err(error @ Cause::CommitGone), Some(number)) => {
                let error = scan.tolerate(error)?;
                coverage.completed.retain(|other| *other != number);
                coverage.incomplete.push((number, Outcome::Failed, error.to_string()));
                scan.note_unreadable("pull request", Item::new(number), error);
                unfetchable.push(Some(number));
            }
            (result, _) => result.map(|_| scan.note_success())?,
        }
    }
    members.retain(|(_, facts)| !unfetchable.contains(&facts.pull_number));
    Ok(())
}

/// Leaves the last rows in `batch`, since the checkpoint already stands behind all `members`.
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

    let mut records = Records::new(&clone, &ids, rows::detail(scan.plan));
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
