//! One table, and its row of state.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use serde::{Deserialize, Serialize};

use super::session::{Database, Session};
use super::sql::{self, STAGE, Statements};
use super::{STATE_TABLE, not_ours, values};
use crate::columns::Columns;
use crate::destination::{REPO, REPO_ID, SYNCED_AT, plain_name};
use crate::error::{Context, conflict, parse};
use crate::keys::{column, conform, keys, project};
use crate::packed::Packed;
use crate::text::storable;
use crate::{Batches, ChangeSet, Committed, Loss, Result, Scope, Table, TableSpec, TableState};

const FETCH: &str = "fetch 2000 from scan";
const COPY_CHUNK_BYTES: usize = 64 << 10;

pub(super) struct PostgresTable {
    database: Arc<Database>,
    sql: Statements,
    /// Of its row of state. Zero before there is one.
    version: i64,
    record: Packed<Record>,
    state: Packed<TableState>,
    exists: bool,
    /// As [`Record::rows`], but as found. The record keeps its own until a commit notes the losses.
    rows: Packed<BTreeMap<u64, u64>>,
    losses: Vec<Loss>,
}

/// What the row has beside the state.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    columns: Option<Columns>,
    /// Columns that it once had. They are emptied and not dropped, since views may name them.
    retired: BTreeSet<String>,
    /// By repository, or all under 0.
    rows: BTreeMap<u64, u64>,
}

impl PostgresTable {
    pub(super) fn open(database: &Arc<Database>, spec: &TableSpec) -> Result<Self> {
        let (mut session, states) = (database.read()?, database.qualified(STATE_TABLE));
        let sql =
            Statements { spec: spec.clone(), table: database.qualified(&plain_name(&spec.name)) };
        let query = format!("select version, record, state from {states} where name = $1");
        let row = match session.has_relation(&states)? {
            true => session.run(|it| it.query_opt(&query, &[&spec.name]))?,
            false => None,
        };
        let mut table = Self {
            database: database.clone(),
            version: row.as_ref().map_or(0, |row| row.get(0)),
            record: Packed::default(),
            state: Packed::default(),
            exists: session.has_relation(&sql.table)?,
            rows: Packed::default(),
            losses: Vec::new(),
            sql,
        };
        if let Some(row) = row {
            let place = format!("the row '{}' of {states}", spec.name);
            let fix = "delete it and drop its table, and the kind is read again";
            *table.record = parse(row.try_get(1).unwrap_or_default(), &place, fix)?;
            *table.state = parse(row.get(2), &place, fix)?;
        }
        if table.exists && table.record.columns.is_none() {
            return Err(not_ours(&database.address, &plain_name(&spec.name)));
        }
        table.count_rows(&mut session)?;
        Ok(table)
    }

    /// Notices rows that someone else has deleted.
    fn count_rows(&mut self, session: &mut Session) -> Result<()> {
        let counts = self.exists.then(|| session.run(|it| it.query(&self.sql.count(), &[])));
        let counts = counts.transpose()?.unwrap_or_default();
        let found: BTreeMap<_, _> =
            counts.iter().map(|row| (number(row, 0), number(row, 1))).collect();
        for (id, stored) in &self.record.rows {
            let repository = self.sql.spec.is_by_repository.then_some(*id);
            let lost = stored.saturating_sub(found.get(id).copied().unwrap_or_default());
            let whose = repository.map(|id| format!(" of repository {id}")).unwrap_or_default();
            let description =
                format!("{} lacks {lost} of the {stored} rows{whose}", self.sql.table);
            self.losses.extend((lost > 0).then_some(Loss { repository, description }));
        }
        if self.sql.spec.is_by_repository {
            self.state.set_rows(&found);
        }
        self.rows = found.into();
        Ok(())
    }

    /// Raises the version first, so that of two writers the second waits, and then finds it changed.
    fn begin(&self) -> Result<Session> {
        let (mut session, states) = (self.database.write()?, self.database.qualified(STATE_TABLE));
        let statement = format!(
            "insert into {states} as stored values ($1, 1, '{{}}', '{{}}') on conflict (name) \
             do update set version = stored.version + 1 where stored.version = $2"
        );
        if session.run(|it| it.execute(&statement, &[&self.sql.spec.name, &self.version]))? == 0 {
            return Err(conflict(format_args!("{} in {}", self.sql.table, self.database.address)));
        }
        if let Some(schema) = self.schema().filter(|_| !self.exists) {
            session.execute(&self.sql.create(&schema)?)?;
        }
        Ok(session)
    }

    fn end(
        &mut self,
        mut session: Session,
        record: Record,
        state: Option<&TableState>,
    ) -> Result<()> {
        let (states, place) = (self.database.qualified(STATE_TABLE), &self.sql.table);
        let record_text = serde_json::to_string(&record).or_cannot("write", place)?;
        let state_text = state.map(serde_json::to_string).transpose().or_cannot("write", place)?;
        let statement =
            format!("update {states} set record = $2, state = coalesce($3, state) where name = $1");
        session
            .run(|it| it.execute(&statement, &[&self.sql.spec.name, &record_text, &state_text]))?;
        session.commit()?;
        (self.version, self.exists, self.record) =
            (self.version + 1, record.columns.is_some(), record.into());
        Ok(())
    }

    /// Copies the last row of each key to the stage, and runs a statement that counts rows.
    fn apply(
        &self,
        session: &mut Session,
        batches: &[RecordBatch],
        schema: &SchemaRef,
        statement: &str,
    ) -> Result<Vec<(Option<u64>, u64, u64)>> {
        if batches.iter().all(|batch| batch.num_rows() == 0) {
            return Ok(Vec::new());
        }
        let (types, identity) = (self.sql.types(schema)?, self.sql.spec.identity());
        let (mut met, mut bytes) = (HashSet::new(), values::HEADER.to_vec());
        for batch in batches.iter().rev() {
            identity.iter().try_for_each(|name| column(batch, name).map(drop))?;
            let batch = storable(&conform(batch, schema)?, self.sql.spec.kind)?;
            let keys = keys(&batch, &identity)?.into_iter().rev();
            let is_last = Vec::from_iter(keys.map(|key| met.insert(key)));
            for (row, _) in is_last.iter().rev().enumerate().filter(|(_, is_last)| **is_last) {
                values::encode(&batch, &types, row, &mut bytes);
            }
        }
        bytes.extend(values::TRAILER);

        session.execute(&self.sql.create_stage(schema)?)?;
        session.run(|client| {
            let mut copy = client.copy_in(&format!("copy {STAGE} from stdin (format binary)"))?;
            // If a write fails, so does `finish`, and that has the server's reason.
            _ = bytes.chunks(COPY_CHUNK_BYTES).try_for_each(|chunk| copy.write_all(chunk));
            copy.finish()
        })?;
        let counts = session.run(|it| it.query(statement, &[]))?;
        session.execute(&format!("drop table {STAGE}"))?;
        let repository = |row| self.sql.spec.is_by_repository.then(|| number(row, 0));
        Ok(counts.iter().map(|row| (repository(row), number(row, 1), number(row, 2))).collect())
    }

    fn change_rows(
        &self,
        session: &mut Session,
        changes: &ChangeSet,
        schema: &SchemaRef,
    ) -> Result<Committed> {
        let (mut committed, identity) =
            (Committed::default(), project(schema, &self.sql.spec.identity())?);
        let has_null = |name: &str| {
            changes
                .deletes
                .iter()
                .filter_map(|it| it.column_by_name(name))
                .any(|it| it.null_count() > 0)
        };
        let delete = self.sql.delete(schema, has_null)?;
        for (repository, met, _) in self.apply(session, &changes.deletes, &identity, &delete)? {
            committed.add(repository, 0, 0, met);
        }
        let upsert = self.sql.upsert(schema)?;
        for (repository, met, new) in self.apply(session, &changes.upserts, schema, &upsert)? {
            committed.add(repository, new, met - new, 0);
        }
        let time = format!(", {SYNCED_AT} = '{}'", changes.time.to_rfc3339());
        let rename = format!(
            "update {} set {REPO} = $2{} where {REPO_ID} = $1 and {REPO} is distinct from $2",
            self.sql.table,
            schema.index_of(SYNCED_AT).map_or("", |_| &time)
        );
        for (id, name) in changes.renames.iter().filter(|_| self.sql.spec.is_by_repository) {
            session.run(|it| {
                it.execute(&rename, &[&id.cast_signed(), &name.replace('\0', "\u{fffd}")])
            })?;
        }
        Ok(committed)
    }
}

impl Table for PostgresTable {
    fn schema(&self) -> Option<SchemaRef> {
        self.record.columns.clone().map(|Columns(schema)| schema)
    }

    fn state(&self) -> &TableState {
        &self.state
    }

    fn losses(&self) -> Vec<Loss> {
        self.losses.clone()
    }

    fn release(&mut self) {
        self.record.pack();
        self.state.pack();
        self.rows.pack();
    }

    fn scan(&self, scope: &Scope, columns: &[&str]) -> Result<Batches<'_>> {
        let Some(schema) = self.schema().filter(|_| self.exists) else {
            return Ok(Box::new(std::iter::empty()));
        };
        let wanted = project(&schema, columns)?;
        let mut query = format!("declare scan cursor for {} where true", self.sql.select(&wanted)?);
        if let Some(id) = scope.repository {
            query += &format!(" and {REPO_ID} = {id}");
        }
        let is_number =
            |name: &&str| schema.field_with_name(name).is_ok_and(|it| it.data_type().is_integer());
        if let Some((name, numbers)) =
            self.sql.spec.anchor.filter(is_number).zip(scope.anchors.as_ref())
        {
            let numbers = Vec::from_iter(numbers.iter().map(i64::to_string)).join(",");
            query += &format!(" and {} = any('{{{numbers}}}'::bigint[])", sql::name(name));
        }
        let (types, mut session) = (self.sql.types(&wanted)?, self.database.read()?);
        session.execute(&query)?;
        let mut session = Some(session);
        Ok(Box::new(std::iter::from_fn(move || {
            let rows = session.as_mut()?.run(|it| it.query(FETCH, &[]));
            session.take_if(|_| !rows.as_ref().is_ok_and(|rows| !rows.is_empty()));
            let batch = rows.and_then(|rows| values::decode(&rows, &wanted, &types));
            Some(batch).filter(|batch| !batch.as_ref().is_ok_and(|it| it.num_rows() == 0))
        })))
    }

    fn commit(&mut self, changes: ChangeSet, state: &mut TableState) -> Result<Committed> {
        let mut session = self.begin()?;
        let mut record = Record { rows: self.rows.clone(), ..self.record.clone() };
        let committed =
            self.schema().map(|schema| self.change_rows(&mut session, &changes, &schema));
        let committed = committed.transpose()?.unwrap_or_default();
        let mut grow = |id, by| {
            let rows: &mut u64 = record.rows.entry(id).or_default();
            *rows = rows.saturating_add_signed(by);
        };
        if self.sql.spec.is_by_repository {
            committed.growth.iter().for_each(|(id, by)| grow(*id, *by));
            record.rows.retain(|_, rows| *rows > 0);
            state.set_rows(&record.rows);
        } else {
            grow(0, committed.added.cast_signed() - committed.removed.cast_signed());
        }
        self.end(session, record, Some(state))?;
        (self.state, self.rows, self.losses) =
            (state.clone().into(), self.record.rows.clone().into(), Vec::new());
        Ok(committed)
    }

    fn evolve(&mut self, schema: SchemaRef) -> Result<()> {
        let (mut session, mut record, table) =
            (self.begin()?, self.record.clone(), &self.sql.table);
        match self.schema() {
            None => session.execute(&self.sql.create(&schema)?)?,
            Some(old) => {
                for field in schema.fields() {
                    let (name, new_type) =
                        (sql::name(field.name()), self.sql.type_of(field)?.name());
                    match old.field_with_name(field.name()) {
                        Ok(old) if old.data_type() == field.data_type() => {}
                        Ok(_) => session.execute(&format!(
                            "alter table {table} alter {name} type {new_type} using {name}::{new_type}"
                        ))?,
                        Err(_) if record.retired.remove(field.name()) => session.execute(&format!(
                            "alter table {table} add if not exists {name} {new_type}"
                        ))?,
                        Err(_) => session.execute(&self.sql.add_column(field)?)?,
                    }
                }
                for field in old.fields().iter().filter(|it| schema.index_of(it.name()).is_err()) {
                    let name = sql::name(field.name());
                    session.execute(&format!(
                        "update {table} set {name} = null where {name} is not null"
                    ))?;
                    record.retired.insert(field.name().clone());
                }
            }
        }
        self.end(session, Record { columns: Some(Columns(schema)), ..record }, None)
    }
}

/// An id or a count. Null is 0.
fn number(row: &postgres::Row, at: usize) -> u64 {
    row.try_get::<_, i64>(at).unwrap_or_default().cast_unsigned()
}
