//! One kind's share of the folder: its data files, and the state that goes with them.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use serde::{Deserialize, Serialize};

use super::data_file::{self, Writer};
use super::inventory::{self, Entry, Inventory, SCHEMA_FILE};
use super::{Paths, disk};
use crate::error::{Context, Error, Result, parse};
use crate::files::{FileChanges, FileKey, Layout, flatten, merge, split};
use crate::keys::project;
use crate::packed::Packed;
use crate::{Batches, ChangeSet, Committed, Loss, Scope, Table, TableSpec, TableState};

const ANCHOR_METADATA: &str = "pz-github.anchor";

pub(super) struct FolderTable {
    paths: Paths,
    spec: TableSpec,
    path: PathBuf,
    is_writer: bool,
    /// The columns, and the anchor that the files are split by.
    shape: Option<(SchemaRef, Layout)>,
    has_schema_file: bool,
    state: Packed<TableState>,
    inventory: Inventory,
}

/// The state's file. Its parts are read apart, since serde cannot flatten a map with numbers as keys.
#[derive(Serialize, Deserialize)]
struct Record<S: Default> {
    #[serde(flatten, skip_deserializing)]
    state: S,
    files: Option<BTreeMap<FileKey, Entry>>,
}

impl FolderTable {
    pub(super) fn open(paths: &Paths, spec: &TableSpec, is_writer: bool) -> Result<Self> {
        let mut table = Self {
            paths: paths.clone(),
            spec: spec.clone(),
            path: paths.0.join(&spec.name),
            is_writer,
            shape: None,
            has_schema_file: false,
            state: Packed::default(),
            inventory: Inventory::default(),
        };
        let [state_path, journal_path] = ["json", "journal"].map(|it| table.state_path(it));
        let (text, was_recorded) = loop {
            let journal = || disk::read_text(&journal_path).map(Option::unwrap_or_default);
            let text = disk::read_text(&state_path)?;
            let fix = "delete it, and the kind is read again";
            let record = text
                .as_ref()
                .map(|it| parse::<Record<()>>(it, state_path.display(), fix))
                .transpose()?;
            let (files, in_doubt) = (record.and_then(|it| it.files), journal()?);
            let was_recorded = files.is_some();
            table.inventory =
                Inventory::take(&table.path, files, &in_doubt.lines().map(Into::into).collect())?;
            // Without the lock, a commit between those steps can look like a loss.
            if is_writer
                || table.inventory.lost.is_empty()
                || (journal()? == in_doubt && disk::read_text(&state_path)? == text)
            {
                break (
                    text.map(|it| parse(&it, state_path.display(), fix)).transpose()?,
                    was_recorded,
                );
            }
        };
        table.read_shape()?;
        // With no record of its files, only this shows that the kind's folder was deleted.
        *table.state = text.filter(|_| was_recorded || table.has_schema_file).unwrap_or_default();
        table.state.set_rows(&table.inventory.rows());
        Ok(table)
    }

    /// From the schema's file, or if that is lost from a data file.
    fn read_shape(&mut self) -> Result<()> {
        let path = self.path.join(SCHEMA_FILE);
        let own = match path.exists().then(|| data_file::open(&path)).transpose() {
            Err(Error::Damaged(_)) => None,
            own => own?,
        };
        self.has_schema_file = own.is_some();
        let anchor = match &own {
            Some(file) => file.schema().metadata().get(ANCHOR_METADATA).cloned(),
            None => self.spec.anchor.map(str::to_owned),
        };
        let first =
            self.inventory.files.keys().next().map(|file| inventory::path(&self.path, file));
        let file = own.map(Ok).or_else(|| first.map(|path| data_file::open(&path))).transpose()?;
        self.shape = file.map(|file| {
            let schema = Arc::new(Schema::new(file.schema().fields().clone()));
            (schema.clone(), Layout::new(&self.spec, anchor.as_deref(), &schema))
        });
        Ok(())
    }

    fn state_path(&self, extension: &str) -> PathBuf {
        self.paths.private("state").join(format!("{}.{extension}", self.spec.name))
    }

    /// Comes after the data files that it speaks of.
    fn write_record(&self, state: &TableState) -> Result<()> {
        let (path, journal) = (self.state_path("json"), self.state_path("journal"));
        let record = Record { state: Some(state), files: Some(self.inventory.to_record()) };
        let text = serde_json::to_string(&record).or_cannot("write", path.display())?;
        disk::put(&path, &text, &self.paths.staging())?;
        disk::if_present(fs::remove_file(&journal)).map(drop).or_cannot("write", journal.display())
    }

    /// Notes the files that are about to change, so that a crash does not make them look damaged.
    fn announce(&self, names: impl Iterator<Item = String>) -> Result<()> {
        let path = self.state_path("journal");
        let names: String = names.map(|name| name + "\n").collect();
        if names.is_empty() {
            return Ok(());
        }
        disk::put(
            &path,
            &(disk::read_text(&path)?.unwrap_or_default() + &names),
            &self.paths.staging(),
        )
    }

    /// Moves a file to where no query finds it, and a person can.
    fn set_aside(&self, path: &Path) -> Result<()> {
        let name = path.strip_prefix(&self.paths.0).unwrap_or(path);
        let time = chrono::Utc::now().format("%Y%m%dT%H%M%S%.6f");
        let aside =
            self.paths.private("damaged").join(name).with_extension(format!("{time}.damaged"));
        disk::create_parents(&aside)
            .and_then(|()| disk::rename(path, &aside))
            .or_cannot("move", path.display())
    }

    /// A writer sets a file aside whose rows are damaged, and so finds it missing when it opens the
    /// table again.
    fn read(
        &self,
        file: &FileKey,
        schema: SchemaRef,
    ) -> impl Iterator<Item = Result<RecordBatch>> + use<'_> {
        let path = inventory::path(&self.path, file);
        let batches =
            self.inventory.files.contains_key(file).then(|| data_file::read(&path, schema));
        flatten(batches.transpose().map(|it| it.into_iter().flatten())).map(
            move |batch| match batch {
                Err(error @ Error::Damaged(_)) if self.is_writer => {
                    // The record may list it as in doubt, or not yet at all.
                    self.write_record(&self.state)?;
                    self.set_aside(&path).and(Err(error))
                }
                batch => batch,
            },
        )
    }

    fn rewrite(
        &mut self,
        file: FileKey,
        changes: &FileChanges,
        all: &ChangeSet,
        total: &mut Committed,
    ) -> Result<()> {
        let (schema, path, staging) =
            (self.shape()?.0.clone(), inventory::path(&self.path, &file), self.paths.staging());
        let own = all.renames.iter().filter(|(id, _)| file.repository == Some(**id));
        let renames = (&own.map(|(id, name)| (*id, name.clone())).collect(), all.time);
        let mut writer = Writer::new(&path, &staging, schema.clone());
        let merged = merge(self.spec.key, self.read(&file, schema), changes, renames, |it| {
            writer.write(it)
        })?;
        total.add(file.repository, merged.added, merged.changed, merged.removed);
        match writer.rows {
            _ if !merged.is_different() => {}
            0 => {
                self.announce([inventory::removal(&file)].into_iter())?;
                fs::remove_file(&path)
                    .and_then(|()| disk::sync_parent(&path))
                    .or_cannot("write", path.display())?;
                self.inventory.files.remove(&file);
            }
            rows => {
                writer.publish()?;
                self.inventory.files.insert(file, inventory::entry(&path, rows)?);
            }
        }
        Ok(())
    }

    fn shape(&self) -> Result<&(SchemaRef, Layout)> {
        self.shape.as_ref().ok_or("it has no columns yet").or_cannot("use", self.path.display())
    }

    fn write_schema(&self, folder: &Path, schema: &Schema, layout: &Layout) -> Result<()> {
        let anchor = layout.anchor().map(|name| (ANCHOR_METADATA.to_owned(), name.to_owned()));
        let schema = Schema::new_with_metadata(schema.fields().clone(), HashMap::from_iter(anchor));
        Writer::new(&folder.join(SCHEMA_FILE), &self.paths.staging(), schema.into()).publish()
    }

    /// Takes the damaged files out of the way, and writes a lost schema's file anew.
    fn mend(&mut self) -> Result<()> {
        let schema_path = self.path.join(SCHEMA_FILE);
        let damaged = self.inventory.lost.iter().filter(|(.., is_there)| *is_there);
        let damaged = damaged.map(|(file, ..)| inventory::path(&self.path, file));
        let schema = Some(schema_path).filter(|_| !self.has_schema_file);
        damaged
            .chain(schema)
            .filter(|path| path.exists())
            .try_for_each(|path| self.set_aside(&path))?;
        if let Some((schema, layout)) = self.shape.as_ref().filter(|_| !self.has_schema_file) {
            self.write_schema(&self.path, schema, layout)?;
            self.has_schema_file = true;
        }
        Ok(())
    }
}

impl Table for FolderTable {
    fn schema(&self) -> Option<SchemaRef> {
        self.shape.as_ref().map(|(schema, _)| schema.clone())
    }

    fn state(&self) -> &TableState {
        &self.state
    }

    fn losses(&self) -> Vec<Loss> {
        let loss = |(file, description, _): &(FileKey, String, bool)| Loss {
            repository: file.repository,
            description: description.clone(),
        };
        self.inventory.lost.iter().map(loss).collect()
    }

    fn release(&mut self) {
        self.state.pack();
        self.inventory.files.pack();
    }

    fn scan(&self, scope: &Scope, columns: &[&str]) -> Result<Batches<'_>> {
        let Some((schema, layout)) = &self.shape else { return Ok(Box::new(std::iter::empty())) };
        let (schema, is_wanted) = (project(schema, columns)?, layout.filter(scope));
        let files = self.inventory.files_of(scope.repository).filter(move |file| is_wanted(file));
        Ok(Box::new(files.flat_map(move |file| self.read(file, schema.clone()))))
    }

    fn commit(&mut self, changes: ChangeSet, state: &mut TableState) -> Result<Committed> {
        self.mend()?;
        let mut files = match &self.shape {
            Some((_, layout)) => split(&changes, self.spec.key, |it| layout.files(it))?,
            None => BTreeMap::new(),
        };
        for file in changes.renames.keys().flat_map(|id| self.inventory.files_of(Some(*id))) {
            files.entry(file.clone()).or_default();
        }
        self.announce(files.keys().map(FileKey::to_string))?;
        let mut committed = Committed::default();
        files
            .into_iter()
            .try_for_each(|(file, own)| self.rewrite(file, &own, &changes, &mut committed))?;
        state.set_rows(&self.inventory.rows());
        self.inventory.lost.clear();
        self.write_record(state)?;
        self.state = state.clone().into();
        Ok(committed)
    }

    /// Changes the columns of all files at once, since a query fails on a mixture.
    fn evolve(&mut self, schema: SchemaRef) -> Result<()> {
        self.mend()?;
        let anchor = self.shape.as_ref().map_or(self.spec.anchor, |(_, layout)| layout.anchor());
        let (layout, staging) = (Layout::new(&self.spec, anchor, &schema), self.paths.staging());
        // The state comes first: without a record, that of a deleted folder must not come back.
        self.write_record(&self.state)?;
        if self.inventory.files.is_empty() {
            self.write_schema(&self.path, &schema, &layout)?;
        } else {
            let folder = tempfile::tempdir_in(&staging).or_cannot("write", staging.display())?;
            let (staged, mut files) = (folder.path().join("table"), BTreeMap::new());
            self.write_schema(&staged, &schema, &layout)?;
            for (file, Entry(rows, ..)) in &*self.inventory.files {
                let path = inventory::path(&staged, file);
                let mut writer = Writer::new(&path, &staging, schema.clone());
                self.read(file, schema.clone()).try_for_each(|batch| writer.write(batch?))?;
                writer.publish()?;
                files.insert(file.clone(), inventory::entry(&path, *rows)?);
            }
            self.announce(files.keys().map(FileKey::to_string))?;
            let waiting = self.paths.private("reshaped").join(&self.spec.name);
            disk::replace_folder(&self.path, &staged, &waiting)
                .or_cannot("write", self.path.display())?;
            self.inventory.files = files.into();
            self.write_record(&self.state)?;
        }
        (self.shape, self.has_schema_file) = (Some((schema, layout)), true);
        Ok(())
    }
}
