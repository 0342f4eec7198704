//! One kind's share of the folder: its data files, and the state that goes with them.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::iter::repeat_n;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use arrow_array::{ArrayRef, RecordBatch, StringArray, UInt64Array, new_null_array};
use arrow_schema::{FieldRef, Schema, SchemaRef};
use arrow_select::concat::concat_batches;
use arrow_select::take::take;
use arrow_select::zip::zip;
use pz_plugin_abi::KindInfo;

use super::data_file::{Draft, damaged, has_other_name, open_parquet};
use super::layout::{Layout, REPO};
use super::merge::Merge;
use super::{Folder, Key, Place, Seen, State, keys};
use crate::catalog::folder_name;
use crate::disk::{self, cannot_write, if_present};

/// Has no rows. It fixes the columns and the layout, and lets a query of an empty kind succeed.
const SCHEMA_FILE: &str = "schema.parquet";
const ANCHOR_METADATA: &str = "pz-github.anchor";
const EXTENSION: &str = "parquet";
const BATCH_ROWS: usize = 512;

#[derive(Debug)]
pub(crate) struct Shelf<'a> {
    pub(crate) kind: &'a KindInfo,
    pub(crate) schema: SchemaRef,
    pub(crate) layout: Layout,
    pub(crate) state: State,
    pub(crate) seen: Seen,
    folder: &'a Folder,
    path: PathBuf,
    state_path: PathBuf,
}

impl<'a> Shelf<'a> {
    /// A new shelf gets the columns `wanted`, and an old one keeps its own.
    pub(crate) fn open(folder: &'a Folder, kind: &'a KindInfo, wanted: SchemaRef) -> Result<Self> {
        let name = folder_name(&kind.name);
        let mut shelf = Self {
            kind,
            schema: wanted,
            layout: Layout { anchor: kind.anchor.clone() },
            state: State::default(),
            seen: Seen(folder.private("seen").join(&name)),
            folder,
            path: folder.root.join(&name),
            state_path: folder.private("state").join(format!("{name}.json")),
        };
        disk::finish_replacing(&shelf.path, &shelf.reshaped())
            .with_context(|| cannot_write(&shelf.path))?;
        if let Some(file) = open_parquet(&shelf.path.join(SCHEMA_FILE))? {
            shelf.layout.anchor = file.schema().metadata().get(ANCHOR_METADATA).cloned();
            shelf.schema = Arc::new(Schema::new(file.schema().fields().clone()));
            let fix = "delete it, and the kind is read again";
            shelf.state = disk::read_json(&shelf.state_path, fix)?.unwrap_or_default();
        } else {
            // If the kind's folder was deleted, its tokens must go too.
            shelf.save()?;
            shelf.write_schema(&shelf.path)?;
        }
        Ok(shelf)
    }

    /// Comes after the data files that the state speaks of.
    pub(crate) fn save(&self) -> Result<()> {
        self.folder.disk.put_json(&self.state_path, &self.state)
    }

    /// Puts `new` in the place of old rows with the same keys, and drops the old rows that `stale`
    /// marks. Returns how many those were. A file that would not change is left alone.
    pub(crate) fn merge(
        &self,
        place: &Place,
        new: &[RecordBatch],
        stale: impl Fn(&RecordBatch, &[Key]) -> Result<Vec<bool>>,
    ) -> Result<u64> {
        let path = self.path.join(place.path(EXTENSION));
        let mut merge = Merge::new(&self.kind.key, concat_batches(&self.schema, new)?)?;
        let mut draft = Draft::new(&self.folder.disk, &path, self.schema.clone())?;
        for old in self.batches(&path)? {
            draft.write(&merge.sift(&old?, &stale)?)?;
        }
        if let Some(additions) = merge.additions()? {
            draft.write(&additions)?;
            if draft.rows > 0 { draft.publish()? } else { remove(&path)? }
        }
        Ok(merge.dropped)
    }

    /// `new`, with the stored value wherever one of `columns` is null in it.
    pub(crate) fn keep_values(
        &self,
        place: &Place,
        new: &[RecordBatch],
        columns: &BTreeSet<String>,
    ) -> Result<RecordBatch> {
        let mut new = concat_batches(&self.schema, new)?;
        let new_keys = keys(&new, &self.kind.key)?;
        for old in self.batches(&self.path.join(place.path(EXTENSION)))? {
            let (old, mut arrays) = (old?, new.columns().to_vec());
            let rows: HashMap<_, _> = keys(&old, &self.kind.key)?.into_iter().zip(0u64..).collect();
            let rows: UInt64Array = new_keys.iter().map(|key| rows.get(key).copied()).collect();
            for index in columns.iter().filter_map(|name| self.schema.index_of(name).ok()) {
                let stored = take(old.column(index), &rows, None)?;
                let is_null = (0..new.num_rows()).map(|row| Some(arrays[index].is_null(row)));
                arrays[index] = zip(&is_null.collect(), &stored, &arrays[index])?;
            }
            new = RecordBatch::try_new(self.schema.clone(), arrays)?;
        }
        Ok(new)
    }

    /// Gives all of a repository's rows its present name.
    pub(crate) fn rename(&self, repository: u64, name: &str) -> Result<()> {
        let column = self.schema.index_of(REPO)?;
        for place in self.places(Some(repository))? {
            let path = self.path.join(place.path(EXTENSION));
            if has_other_name(&path, name)? {
                self.copy(&path, &path, |batch| {
                    let mut columns = batch.columns().to_vec();
                    let names = repeat_n(name, batch.num_rows());
                    columns[column] = Arc::new(StringArray::from_iter_values(names));
                    Ok(RecordBatch::try_new(batch.schema(), columns)?)
                })?;
            }
        }
        Ok(())
    }

    /// Changes the columns of all files at once, since a query fails on a mixture.
    pub(crate) fn reshape(&mut self, schema: SchemaRef) -> Result<()> {
        self.schema = schema;
        let staging = self.folder.disk.draft_folder()?;
        let staged = staging.path().join("kind");
        self.write_schema(&staged)?;
        let repositories = entries(&self.path)?.into_iter().filter_map(|name| name.parse().ok());
        for repository in repositories.map(Some).chain([None]) {
            for file in self.places(repository)?.iter().map(|place| place.path(EXTENSION)) {
                self.copy(&self.path.join(&file), &staged.join(&file), Ok)?;
            }
        }
        disk::replace_folder(&self.path, &staged, &self.reshaped())
            .with_context(|| cannot_write(&self.path))
    }

    fn reshaped(&self) -> PathBuf {
        self.folder.private("reshaped").join(folder_name(&self.kind.name))
    }

    /// The data files of a repository, or those of a kind that belongs to owners.
    pub(crate) fn places(&self, repository: Option<u64>) -> Result<Vec<Place>> {
        let folder = self.path.join(repository.map(|id| id.to_string()).unwrap_or_default());
        let names = entries(&folder)?.into_iter();
        let place = |name: String| {
            let range = name.strip_suffix(".parquet")?.to_owned();
            (name != SCHEMA_FILE && !name.starts_with('.')).then_some(Place { repository, range })
        };
        Ok(names.filter_map(place).collect())
    }

    fn write_schema(&self, folder: &Path) -> Result<()> {
        let anchor = self.layout.anchor.clone().map(|name| (ANCHOR_METADATA.to_owned(), name));
        let metadata: HashMap<_, _> = anchor.into_iter().collect();
        let schema = Schema::new_with_metadata(self.schema.fields().clone(), metadata);
        Draft::new(&self.folder.disk, &folder.join(SCHEMA_FILE), schema.into())?.publish()
    }

    fn copy(
        &self,
        from: &Path,
        to: &Path,
        edit: impl Fn(RecordBatch) -> Result<RecordBatch>,
    ) -> Result<()> {
        let mut draft = Draft::new(&self.folder.disk, to, self.schema.clone())?;
        self.batches(from)?.try_for_each(|batch| draft.write(&edit(batch?)?))?;
        draft.publish()
    }

    /// A file's rows in the shelf's columns. Those that the file lacks are null.
    fn batches(&self, path: &Path) -> Result<impl Iterator<Item = Result<RecordBatch>>> {
        let reader = open_parquet(path)?.map(|file| file.with_batch_size(BATCH_ROWS).build());
        let reader = reader.transpose().map_err(|error| damaged(path, error))?;
        Ok(reader.into_iter().flatten().map(move |batch| {
            let batch = batch.map_err(|error| damaged(path, error))?;
            let column = |field: &FieldRef| -> Result<ArrayRef> {
                Ok(match batch.column_by_name(field.name()) {
                    Some(column) => arrow_cast::cast(column, field.data_type())?,
                    None => new_null_array(field.data_type(), batch.num_rows()),
                })
            };
            let columns = self.schema.fields().iter().map(column).collect::<Result<_>>()?;
            Ok(RecordBatch::try_new(self.schema.clone(), columns)?)
        }))
    }
}

fn entries(folder: &Path) -> Result<Vec<String>> {
    let entries = if_present(fs::read_dir(folder))?.into_iter().flatten();
    entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).and_then(|()| disk::sync_parent(path)).with_context(|| cannot_write(path))
}
