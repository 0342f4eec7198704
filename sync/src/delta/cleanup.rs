//! Checkpoints, and the removal of what no reader can need any more. Nobody else does either.

use std::collections::HashSet;

use chrono::TimeDelta;

use super::data_file::DATA_PREFIX;
use super::log::{self, CHECKPOINT};
use super::snapshot::{SNAPSHOT_PREFIX, Snapshot, new_name, version_in};
use crate::Result;
use crate::bucket::{Bucket, Object};

pub(super) const COMMITS_PER_CHECKPOINT: u64 = 10;
/// A list of the data files that were out of use when it was written. A file's own time says only
/// when it came into use.
const LIST_PREFIX: &str = "_pz-github/replaced-";
const BETWEEN_LISTS: TimeDelta = TimeDelta::days(1);
/// These two are Delta's defaults.
const KEEP_FILES: TimeDelta = TimeDelta::days(7);
const KEEP_LOG: TimeDelta = TimeDelta::days(30);
const KEEP_SNAPSHOTS: TimeDelta = TimeDelta::hours(1);

/// Follows the commit of `version`. Whatever is named for a later one is another writer's.
/// ClickHouse's own parser follows a change of columns only from a checkpoint.
pub(super) fn run(
    table: &Bucket,
    version: u64,
    snapshot: &Snapshot,
    has_new_columns: bool,
) -> Result<()> {
    let objects = table.list()?;
    let entries = || objects.iter().filter_map(|it| Some((log::entry(&it.name)?, it)));
    let own = entries().find(|(entry, _)| *entry == (version, "json"));
    // Only the store's clock counts.
    let Some(now) = own.map(|(_, commit)| commit.written_at) else { return Ok(()) };
    let is_older = |object: &Object, age| now - object.written_at > age;
    let named = |prefix: &'static str, last: u64| {
        objects.iter().filter(move |it| version_in(&it.name, prefix).is_some_and(|it| it <= last))
    };

    let live: HashSet<_> = snapshot.files.iter().map(|file| file.name.as_str()).collect();
    let data = named(DATA_PREFIX, version).map(|it| it.name.as_str());
    let mut replaced = Vec::from_iter(data.filter(|name| !live.contains(name)));
    let checkpoints = || entries().filter(|((_, extension), _)| *extension == CHECKPOINT);
    let last = checkpoints().map(|((version, _), _)| version).max().unwrap_or_default();
    if has_new_columns || version >= last + COMMITS_PER_CHECKPOINT {
        log::checkpoint(table, version, snapshot, &replaced)?;
    }

    for list in named(LIST_PREFIX, version).filter(|it| is_older(it, KEEP_FILES)) {
        let bytes = table.get(&list.name)?.unwrap_or_default();
        let listed: HashSet<String> = serde_json::from_slice(&bytes).unwrap_or_default();
        table.delete(replaced.extract_if(.., |name| listed.contains(*name)))?;
        table.delete([list.name.as_str()])?;
    }
    if !replaced.is_empty() && named(LIST_PREFIX, version).all(|it| is_older(it, BETWEEN_LISTS)) {
        table.put(
            &new_name(LIST_PREFIX, version, "json"),
            serde_json::json!(replaced).to_string(),
        )?;
    }

    let expired = checkpoints().filter(|(_, it)| is_older(it, KEEP_LOG));
    let first_kept =
        expired.map(|((version, _), _)| version).max().unwrap_or_default().min(version);
    let old_log = entries().filter(|((version, _), _)| *version < first_kept).map(|(_, it)| it);
    // A reader may just have found the snapshot before this one.
    let old_snapshots =
        version.checked_sub(2).into_iter().flat_map(|last| named(SNAPSHOT_PREFIX, last));
    let old_snapshots = old_snapshots.filter(|it| is_older(it, KEEP_SNAPSHOTS));
    table.delete(old_log.chain(old_snapshots).map(|it| it.name.as_str()))
}
