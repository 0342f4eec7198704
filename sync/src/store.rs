//! A kind's table, and the state that its next commit will store.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet};

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use chrono::Utc;
use pz_github_core::{Kind, Parents};

use crate::destination::OWNER;
use crate::keys::{Key, column, integers, keys, project, retain};
use crate::packed::Packed;
use crate::state::{Removal, Source, TableState, Time};
use crate::{ChangeSet, Committed, Destination, Result, Scope, Table, TableSpec};

pub(crate) struct Store {
    pub(crate) kind: &'static Kind,
    pub(crate) parents: Option<Parents>,
    /// Set if the kind has children.
    pub(crate) number_column: Option<&'static str>,
    /// The latest `synced_at` of any kind of children, when the run began.
    pub(crate) children_synced_at: BTreeMap<Source, Time>,
    pub(crate) spec: TableSpec,
    pub(crate) table: Box<dyn Table>,
    pub(crate) state: Packed<TableState>,
    /// Of all its commits.
    pub(crate) committed: Committed,
}

impl Store {
    /// Writes nothing. The state has whatever was lost read again.
    pub(crate) fn open(destination: &dyn Destination, kind: &'static Kind) -> Result<Self> {
        let spec = TableSpec::of(kind);
        let table = destination.table(&spec)?;
        let mut state = table.state().clone();
        for loss in table.losses() {
            let sources = match loss.repository {
                Some(id) => vec![Source::Repository(id)],
                None => state.sources.keys().cloned().collect(),
            };
            for source in &sources {
                let state = state.source(source);
                state.read_again(Removal::AsConfigured);
                (state.read_at, state.revision) = (None, state.revision + 1);
                // The reading finds those that are still stored, and could never confirm the others.
                state.missing.clear();
            }
        }
        let (parents, number_column) = (kind.parents(), kind.number_column());
        Ok(Self {
            kind,
            parents,
            number_column,
            children_synced_at: BTreeMap::new(),
            spec,
            table,
            state: state.into(),
            committed: Committed::default(),
        })
    }

    pub(crate) fn has_column(&self, name: &str) -> bool {
        self.table.schema().is_some_and(|schema| schema.index_of(name).is_ok())
    }

    /// Hands over these columns of the source's rows, with each row's key. With `anchors`, other
    /// rows may be left out.
    pub(crate) fn scan(
        &self,
        source: &Source,
        anchors: Option<BTreeSet<i64>>,
        columns: &[&str],
        mut take: impl FnMut(RecordBatch, Vec<Key>) -> Result<()>,
    ) -> Result<()> {
        let owner = matches!(source, Source::Owner(_)).then_some(OWNER);
        let mut wanted = self.spec.key.to_vec();
        for name in columns.iter().copied().chain(owner) {
            wanted.extend((!wanted.contains(&name)).then_some(name));
        }
        for batch in
            self.table.scan(&Scope { repository: source.repository(), anchors }, &wanted)?
        {
            let mut batch = batch?;
            if let Source::Owner(login) = source {
                let owners = column(&batch, OWNER)?.as_string_opt::<i32>().into_iter().flatten();
                batch = retain(
                    &batch,
                    owners.map(|it| it.is_some_and(|it| it.eq_ignore_ascii_case(login))),
                )?;
            }
            let keys = keys(&batch, self.spec.key)?;
            take(batch, keys)?;
        }
        Ok(())
    }

    /// The source's rows that are chosen by key, as [`ChangeSet::deletes`] takes them.
    pub(crate) fn locate(
        &self,
        source: &Source,
        is_chosen: impl Fn(&Key) -> bool,
    ) -> Result<Vec<RecordBatch>> {
        let (locator, mut found) = (self.spec.locator(), Vec::new());
        self.scan(source, None, &locator, |batch, keys| {
            let rows = retain(&batch, keys.iter().map(&is_chosen))?;
            let rows = crate::keys::conform(&rows, &project(&rows.schema(), &locator)?)?;
            found.extend(Some(rows).filter(|rows| rows.num_rows() > 0));
            Ok(())
        })?;
        Ok(found)
    }

    /// Hands over each of the source's rows that is not known to be deleted: its key, and these
    /// integer or timestamp columns, a time in microseconds.
    pub(crate) fn scan_numbers<const N: usize>(
        &self,
        source: &Source,
        anchors: Option<BTreeSet<i64>>,
        columns: [&str; N],
        mut take: impl FnMut(Key, [Option<i64>; N]),
    ) -> Result<()> {
        let deleted = self.state.sources.get(source).map(|it| &it.deleted);
        self.scan(source, anchors, &columns, |batch, keys| {
            let values = columns.iter().map(|name| integers(&batch, name));
            let values = values.collect::<Result<Vec<_>>>()?;
            for (row, key) in keys.into_iter().enumerate() {
                if deleted.is_none_or(|deleted| !deleted.contains_key(&key)) {
                    take(
                        key,
                        from_fn(|at| values[at].is_valid(row).then(|| values[at].value(row))),
                    );
                }
            }
            Ok(())
        })
    }

    /// One text column of the source's rows that are chosen by key. Nulls are left out.
    pub(crate) fn texts(
        &self,
        source: &Source,
        anchors: Option<BTreeSet<i64>>,
        name: &str,
        is_chosen: impl Fn(&Key, &str) -> bool,
    ) -> Result<Vec<(Key, String)>> {
        let mut found = Vec::new();
        self.scan(source, anchors, &[name], |batch, keys| {
            let texts = column(&batch, name)?.as_string_opt::<i32>().into_iter().flatten();
            let rows = keys.into_iter().zip(texts).filter_map(|(key, text)| Some((key, text?)));
            let rows = rows.filter(|(key, text)| is_chosen(key, text));
            found.extend(rows.map(|(key, text)| (key, text.to_owned())));
            Ok(())
        })?;
        Ok(found)
    }

    /// A table counts only the rows of repositories.
    pub(crate) fn count_rows_of_owner(&mut self, source: &Source) -> Result<()> {
        let mut rows = 0;
        if source.repository().is_none() {
            self.scan(source, None, &[], |_, keys| {
                rows += keys.len() as u64;
                Ok(())
            })?;
            self.state.source(source).rows = rows;
        }
        Ok(())
    }

    /// Frees most of its memory until its next use.
    pub(crate) fn release(&mut self) {
        self.state.pack();
        self.table.release();
    }

    /// After an error, only what the table has stored counts.
    pub(crate) fn commit(&mut self, changes: ChangeSet) -> Result<()> {
        let is_idle =
            changes.upserts.is_empty() && changes.deletes.is_empty() && changes.renames.is_empty();
        if is_idle && *self.state == *self.table.state() && self.table.losses().is_empty() {
            return Ok(());
        }
        let _span = tracing::info_span!("commit", table = self.spec.name).entered();
        let Committed { added, changed, removed, .. } =
            self.table.commit(ChangeSet { time: Utc::now(), ..changes }, &mut self.state)?;
        tracing::debug!(added, changed, removed, "committed");
        self.committed.add(None, added, changed, removed);
        Ok(())
    }
}
