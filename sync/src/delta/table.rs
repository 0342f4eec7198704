//! One Delta table. A commit writes new files for those whose rows change, and then its log.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use bytes::Bytes;
use parking_lot::Mutex;

use super::cleanup::{self, COMMITS_PER_CHECKPOINT};
use super::data_file::{self, DATA_PREFIX, positions};
use super::log;
use super::snapshot::{DataFile, PRIVATE, Snapshot, version_in};
use crate::bucket::Bucket;
use crate::columns::Columns;
use crate::destination::REPO_ID;
use crate::files::{self, merge};
use crate::keys::{conform, integers, project, retain};
use crate::packed::Packed;
use crate::{
    Batches, ChangeSet, Committed, Error, Loss, Result, Scope, Table, TableSpec, TableState,
};

pub(super) struct DeltaTable {
    bucket: Bucket,
    spec: TableSpec,
    next_version: u64,
    /// Without the files that are lost.
    snapshot: Packed<Snapshot>,
    /// Files that the log names, with what is wrong.
    lost: Vec<(DataFile, &'static str)>,
    /// Neighbouring repositories are scanned one after another.
    last_read: Mutex<(String, Bytes)>,
    is_writer: bool,
    has_committed: bool,
    warning: Option<String>,
}

impl DeltaTable {
    pub(super) fn open(bucket: Bucket, spec: &TableSpec, is_writer: bool) -> Result<Self> {
        let objects = bucket.list()?;
        let latest = log::latest(&objects);
        let is_ours =
            |name: &str| name.starts_with(PRIVATE) || version_in(name, DATA_PREFIX).is_some();
        let mut snapshot = match latest {
            Some(version) => log::load(&bucket, version)?,
            None if objects.iter().all(|it| it.size == 0 || is_ours(&it.name)) => {
                Snapshot::default()
            }
            None => return Err(log::not_ours(&bucket)),
        };
        let sizes: HashMap<_, _> = objects.iter().map(|it| (it.name.as_str(), it.size)).collect();
        let mut lost = Vec::new();
        for file in std::mem::take(&mut snapshot.files) {
            version_in(&file.name, DATA_PREFIX).ok_or_else(|| log::not_ours(&bucket))?;
            // A listing can miss what was written while it ran.
            let listed = sizes.get(file.name.as_str()).map(|size| Ok(Some(*size)));
            match listed.unwrap_or_else(|| bucket.size(&file.name))? {
                Some(size) if size == file.size => snapshot.files.push(file),
                Some(_) => lost.push((file, "is not the file that was written")),
                None => lost.push((file, "is missing")),
            }
        }
        if spec.is_by_repository {
            snapshot.state.set_rows(&snapshot.rows());
        }
        let next_version = latest.map_or(0, |it| it.saturating_add(1));
        let (spec, last_read) = (spec.clone(), Mutex::default());
        Ok(Self {
            bucket,
            spec,
            next_version,
            snapshot: snapshot.into(),
            lost,
            last_read,
            is_writer,
            has_committed: false,
            warning: None,
        })
    }

    fn read(&self, file: &DataFile, schema: &SchemaRef) -> Result<Vec<RecordBatch>> {
        let (mut last, place) = (self.last_read.lock(), format!("{}/{}", self.bucket, file.name));
        if last.0 != file.name {
            let missing = || Error::Damaged(format!("{place} is missing"));
            *last = (file.name.clone(), self.bucket.get(&file.name)?.ok_or_else(missing)?);
        }
        match files::read(last.1.clone(), place, schema.clone()).and_then(Iterator::collect) {
            // It is then found missing when the table is opened again.
            Err(error @ Error::Damaged(_)) if self.is_writer => {
                self.set_aside(file).and(Err(error))
            }
            result => result,
        }
    }

    fn set_aside(&self, file: &DataFile) -> Result<()> {
        self.bucket.rename(&file.name, &format!("{PRIVATE}damaged/{}", file.name))
    }

    fn write(&self, anchor: Option<&str>, rows: &[RecordBatch]) -> Result<Vec<DataFile>> {
        data_file::write(&self.bucket, self.next_version, &self.spec, anchor, rows)
    }

    /// The table's files after these changes.
    fn rewrite(
        &self,
        changes: &ChangeSet,
        schema: &SchemaRef,
        total: &mut Committed,
    ) -> Result<Vec<DataFile>> {
        let (old, anchor, identity) =
            (&self.snapshot, self.snapshot.anchor.as_deref(), self.spec.identity());
        let mut shares = files::split(changes, &identity, |batch| {
            Ok(positions(batch, &self.spec, anchor)?
                .into_iter()
                .map(|it| old.file_at(it))
                .collect())
        })?;
        let no_renames = BTreeMap::new();
        let renames = if self.spec.is_by_repository { &changes.renames } else { &no_renames };
        let mut files = Vec::new();
        for index in 0..old.files.len().max(1) {
            let file = old.files.get(index);
            let is_renamed =
                file.is_some_and(|it| renames.keys().any(|id| it.rows.contains_key(id)));
            let Some(share) = shares.remove(&index).or_else(|| is_renamed.then(Default::default))
            else {
                files.extend(file.cloned());
                continue;
            };
            let (stored, mut rows) =
                (file.map(|it| self.read(it, schema)).transpose()?, Vec::new());
            let stored = stored.into_iter().flatten().map(Ok);
            let merged = merge(&identity, stored, &share, (renames, changes.time), |batch| {
                rows.push(conform(&batch, schema)?);
                Ok(())
            })?;
            total.add(None, merged.added, merged.changed, merged.removed);
            match merged.is_different() {
                true => files.extend(self.write(anchor, &rows)?),
                false => files.extend(file.cloned()),
            }
        }
        Ok(files)
    }

    /// The lost files leave the log, and are forgotten.
    fn publish(&mut self, new: Snapshot) -> Result<()> {
        let version = self.next_version;
        let lost = Vec::from_iter(self.lost.iter().map(|(file, _)| file.name.as_str()));
        self.lost.iter().try_for_each(|(file, _)| self.set_aside(file))?;
        log::commit(&self.bucket, version, &self.snapshot, &lost, &new)?;
        let has_new_columns = version > 0 && new.metadata != self.snapshot.metadata;
        (self.next_version, self.snapshot, self.lost) = (version + 1, new.into(), Vec::new());
        let is_due = !std::mem::replace(&mut self.has_committed, true)
            || has_new_columns
            || version.is_multiple_of(COMMITS_PER_CHECKPOINT);
        // The commit stands, and a later one tries again.
        if is_due
            && let Err(error) = cleanup::run(&self.bucket, version, &self.snapshot, has_new_columns)
        {
            self.warning = Some(format!(
                "{error}; the rows are stored, and the next sync tries to clean up again"
            ));
        }
        Ok(())
    }
}

impl Table for DeltaTable {
    fn schema(&self) -> Option<SchemaRef> {
        self.snapshot.columns.clone().map(|Columns(schema)| schema)
    }

    fn state(&self) -> &TableState {
        &self.snapshot.state
    }

    fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    fn losses(&self) -> Vec<Loss> {
        let of_file = |(file, harm): &(DataFile, &str)| {
            let description = format!("{}/{} {harm}", self.bucket, file.name);
            let repositories = file.rows.keys().map(|id| self.spec.is_by_repository.then_some(*id));
            Vec::from_iter(
                repositories
                    .map(|repository| Loss { repository, description: description.clone() }),
            )
        };
        self.lost.iter().flat_map(of_file).collect()
    }

    fn release(&mut self) {
        self.snapshot.pack();
        self.last_read = Mutex::default();
    }

    fn scan(&self, scope: &Scope, columns: &[&str]) -> Result<Batches<'_>> {
        let Some(schema) = self.schema() else { return Ok(Box::new(std::iter::empty())) };
        let (wanted, repository) = (project(&schema, columns)?, scope.repository);
        let to_filter = repository.map(|_| REPO_ID).filter(|it| !columns.contains(it));
        let stored = project(&schema, &Vec::from_iter(columns.iter().copied().chain(to_filter)))?;

        let id = repository.filter(|_| self.spec.is_by_repository);
        let anchors = scope.anchors.as_ref().filter(|_| self.snapshot.anchor.is_some()).zip(id);
        let chosen = anchors.map(|(anchors, id)| {
            let places = anchors.iter().copied().chain([i64::MIN]);
            BTreeSet::from_iter(places.map(|place| self.snapshot.file_at((id, place))))
        });
        let files = self.snapshot.files.iter().enumerate().filter(move |(index, file)| {
            id.is_none_or(|id| file.rows.contains_key(&id))
                && chosen.as_ref().is_none_or(|it| it.contains(index))
        });
        let narrow = move |batch: Result<RecordBatch>| {
            let Some(id) = repository else { return batch };
            let batch = batch?;
            let ids = integers(&batch, REPO_ID)?;
            conform(&retain(&batch, ids.iter().map(|it| it == Some(id.cast_signed())))?, &wanted)
        };
        let read = move |(_, file)| {
            files::flatten(self.read(file, &stored).map(|it| it.into_iter().map(Ok)))
        };
        Ok(Box::new(files.flat_map(read).map(narrow)))
    }

    fn commit(&mut self, changes: ChangeSet, state: &mut TableState) -> Result<Committed> {
        let mut committed = Committed::default();
        // Delta has no table without columns, and without rows there is no position to keep.
        let Some(schema) = self.schema() else { return Ok(committed) };
        let files = self.rewrite(&changes, &schema, &mut committed)?;
        let Snapshot { columns, anchor, metadata, .. } = &*self.snapshot;
        let (columns, anchor, metadata) = (columns.clone(), anchor.clone(), metadata.clone());
        let mut new = Snapshot { columns, anchor, metadata, files, ..Snapshot::default() };
        if self.spec.is_by_repository {
            let (before, after) = (self.snapshot.rows(), new.rows());
            before
                .iter()
                .for_each(|(id, rows)| _ = committed.growth.insert(*id, -rows.cast_signed()));
            after.iter().for_each(|(id, rows)| {
                *committed.growth.entry(*id).or_default() += rows.cast_signed()
            });
            state.set_rows(&after);
        }
        new.state = state.clone();
        self.publish(new).map(|()| committed)
    }

    /// Readers take a column that a file lacks for null, so only a lost or changed one costs a rewrite.
    fn evolve(&mut self, schema: SchemaRef) -> Result<()> {
        if let Some(loss) = self.losses().first() {
            return Err(Error::Storage(format!("{}; sync it first", loss.description)));
        }
        let (mut new, old) = (self.snapshot.clone(), self.schema());
        new.metadata = log::metadata(&new.metadata, &schema)?;
        match old {
            None => new.anchor = self.spec.anchor.map(str::to_owned),
            Some(old)
                if old
                    .fields()
                    .iter()
                    .all(|field| schema.fields().iter().any(|it| it == field)) => {}
            Some(_) => {
                for file in std::mem::take(&mut new.files) {
                    new.files
                        .extend(self.write(new.anchor.as_deref(), &self.read(&file, &schema)?)?);
                }
            }
        }
        self.publish(Snapshot { columns: Some(Columns(schema)), ..new })
    }
}
