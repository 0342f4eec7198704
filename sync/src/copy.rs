//! Moves a copy from one destination to another, with its positions.

use arrow_array::RecordBatch;

use crate::error::usage;
use crate::manifest::for_sharing;
use crate::{
    ChangeSet, Destination, Error, Result, Scope, SyncConfig, Table, TableSpec, TableState,
};

const COMMIT_BYTES: usize = 24 << 20;

/// Copies the configuration and every table, and tells `copied` each table's name and rows. A sync
/// of `to` then goes on where one of `from` would.
///
/// `to` must be empty, or hold a part of the same copy. A table's positions go last, so a copy that
/// was killed or has failed can be run again.
pub fn copy(
    from: &dyn Destination,
    to: &dyn Destination,
    mut copied: impl FnMut(&str, u64),
) -> Result<()> {
    let config =
        from.config()?.ok_or_else(|| usage!("{from} has never been synced; check its name"))?;
    let config = SyncConfig { server: config.known_server(), ..config };
    let occupied = || usage!("{to} holds another copy; name a new or empty destination");
    if from.to_string() == to.to_string()
        || to.config()?.is_some_and(|it| for_sharing(&it) != for_sharing(&config))
    {
        return Err(occupied());
    }
    let mut sources = Vec::new();
    for name in from.tables()? {
        let unknown =
            || Error::Storage(format!("{from} has an unknown table {name}; upgrade pz-github"));
        let spec = TableSpec::named(&name).ok_or_else(unknown)?;
        let (source, target) = (from.table(&spec)?, to.table(&spec)?);
        if let Some(loss) = source.losses().first() {
            return Err(Error::Storage(format!("{}; sync {from} first", loss.description)));
        }
        if has_positions(&*target) && target.state() != source.state() {
            return Err(occupied());
        }
        sources.push((spec, source));
    }

    // `_status` must not speak of rows that are yet to come.
    sources.sort_by_key(|(spec, _)| spec.kind.is_none());
    to.lock()?;
    to.save_config(&config)?;
    for (spec, source) in sources {
        copied(&spec.name, copy_table(&spec, &*source, &mut *to.table(&spec)?)?);
    }
    Ok(())
}

fn has_positions(table: &dyn Table) -> bool {
    !table.state().feeds.is_empty()
}

fn copy_table(spec: &TableSpec, from: &dyn Table, to: &mut dyn Table) -> Result<u64> {
    let Some(schema) = from.schema() else { return Ok(0) };
    let (all, mut changes, mut state) =
        (Scope::default(), ChangeSet::default(), TableState::default());
    let count = |batch: Result<RecordBatch>| batch.map(|it| it.num_rows() as u64);
    if has_positions(to) && to.losses().is_empty() {
        return to.scan(&all, &spec.locator())?.map(count).sum();
    }
    if to.schema().is_some() {
        // The source may have lost some of these since the try that left them.
        let deletes = to.scan(&all, &spec.locator())?.collect::<Result<_>>()?;
        to.commit(ChangeSet { deletes, ..ChangeSet::default() }, &mut state)?;
    }
    to.evolve(schema.clone())?;
    let (mut rows, mut bytes) = (0, 0);
    for batch in
        from.scan(&all, &Vec::from_iter(schema.fields().iter().map(|it| it.name().as_str())))?
    {
        let batch = batch?;
        bytes += batch.get_array_memory_size();
        changes.upserts.push(batch);
        if bytes > COMMIT_BYTES {
            (rows, bytes) = (rows + to.commit(std::mem::take(&mut changes), &mut state)?.added, 0);
        }
    }
    Ok(rows + to.commit(changes, &mut from.state().clone())?.added)
}
