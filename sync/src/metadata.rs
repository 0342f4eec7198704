//! `_status` and `_deletions`. They only repeat the kinds' states, so any run can mend them.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, TimestampMicrosecondArray};
use arrow_schema::DataType::{self, Int64, Utf8};
use arrow_schema::{Field, Schema, TimeUnit};
use pz_github_core::Entity;
use serde::Serialize;

use crate::destination::UTC;
use crate::files::Unwritten;
use crate::keys::{column, conform, keys, project, retain, to_json};
use crate::state::{Source, SourceState, Time};
use crate::store::Store;
use crate::{ChangeSet, Destination, Error, Result, Scope, SyncConfig, TableSpec};

pub(crate) const STATUS: &str = "_status";
const DELETIONS: &str = "_deletions";

/// Those of both tables.
pub(crate) fn specs() -> [TableSpec; 2] {
    let keys: [(_, &[_]); 2] =
        [(STATUS, &["kind", "repo", "repo_id"]), (DELETIONS, &["kind", "repo", "repo_id", "key"])];
    keys.map(|(name, key)| TableSpec {
        name: name.to_owned(),
        kind: None,
        is_by_repository: false,
        key,
        anchor: None,
    })
}

/// The rows of both tables for some kinds. Other kinds keep their deletions.
#[derive(Default)]
pub(crate) struct Metadata {
    kinds: Vec<&'static str>,
    /// The columns for each kind.
    status: Vec<Vec<ArrayRef>>,
    deletions: Vec<Vec<ArrayRef>>,
}

impl Metadata {
    /// A kind, with the reads that it is synced by.
    pub(crate) fn add(&mut self, store: &Store, reads: &[Entity]) {
        self.kinds.push(store.kind.name());
        self.status.push(status(store, reads));
        self.deletions.push(deletions(store));
    }

    pub(crate) fn write(self, destination: &dyn Destination, config: &SyncConfig) -> Result<()> {
        let (synced, [status, deletions]) = (config.chosen_kinds()?, specs());
        let is_added = |kind: &str| self.kinds.contains(&kind);
        let is_outdated = |kind: &str| is_added(kind) || synced.iter().all(|it| it.name() != kind);
        let time = DataType::Timestamp(TimeUnit::Microsecond, Some(UTC.into()));
        let columns = [
            ("rows", Int64),
            ("synced_at", time.clone()),
            ("evidence", Utf8),
            ("read_at", time.clone()),
            ("problem", Utf8),
        ];
        replace(destination, &status, &columns, self.status, is_outdated)?;
        let columns = [("key", Utf8), ("reason", Utf8), ("noticed_at", time)];
        replace(destination, &deletions, &columns, self.deletions, is_added)
    }
}

fn status(store: &Store, reads: &[Entity]) -> Vec<ArrayRef> {
    let (sources, never_synced) = (store.state.sources_of(reads), SourceState::default());
    let state = |source| store.state.sources.get(source).unwrap_or(&never_synced);
    let feeds = reads.iter().filter_map(|it| store.state.feeds.get(&it.target().to_string()));
    let troubled = Vec::from_iter(feeds.filter(|feed| feed.problem.is_some()));
    let problem = |source| {
        let id = Source::repository(source);
        let of_feed = troubled.iter().find(|it| id.is_none_or(|id| it.repositories.contains(&id)));
        Some(state(source).trouble().or_else(|| of_feed?.problem.clone())?.message)
    };
    let states = || sources.iter().map(state);
    let own = [
        Arc::new(Int64Array::from_iter_values(states().map(|it| it.rows.cast_signed()))),
        times(states().map(|it| it.synced_at)),
        texts(states().map(|it| it.evidence().and_then(word))),
        times(states().map(|it| it.read_at)),
        texts(sources.iter().map(problem)),
    ];
    places(store, sources.iter()).into_iter().chain(own).collect()
}

fn deletions(store: &Store) -> Vec<ArrayRef> {
    let mut all = Vec::new();
    if let Some(schema) = store.table.schema() {
        for (source, state) in &store.state.sources {
            let json = |key| to_json(key, store.spec.key, &schema).to_string();
            all.extend(state.deleted.iter().map(|(key, deletion)| (source, json(key), deletion)));
        }
    }
    let own = [
        texts(all.iter().map(|(_, key, _)| Some(key.clone()))),
        texts(all.iter().map(|(.., it)| word(it.reason))),
        times(all.iter().map(|(.., it)| Some(it.noticed_at))),
    ];
    places(store, all.iter().map(|it| it.0)).into_iter().chain(own).collect()
}

/// The columns that both tables begin with.
fn places<'a>(store: &Store, sources: impl Iterator<Item = &'a Source> + Clone) -> [ArrayRef; 3] {
    [
        texts(sources.clone().map(|_| Some(store.kind.name().to_owned()))),
        texts(sources.clone().map(|source| Some(store.state.name(source)))),
        Arc::new(Int64Array::from_iter(sources.map(|it| it.repository().map(u64::cast_signed)))),
    ]
}

fn word(value: impl Serialize) -> Option<String> {
    serde_json::to_value(value).ok()?.as_str().map(str::to_owned)
}

fn texts(values: impl IntoIterator<Item = Option<String>>) -> ArrayRef {
    Arc::new(StringArray::from_iter(values))
}

fn times(values: impl Iterator<Item = Option<Time>>) -> ArrayRef {
    let micros = values.map(|time| time.map(|it| it.timestamp_micros()));
    Arc::new(TimestampMicrosecondArray::from_iter(micros).with_timezone(UTC))
}

/// Makes these the table's rows of the kinds that `is_replaced`. Their `own` columns follow those of
/// [`places`].
fn replace(
    destination: &dyn Destination,
    spec: &TableSpec,
    own: &[(&str, DataType)],
    kinds: Vec<Vec<ArrayRef>>,
    is_replaced: impl Fn(&str) -> bool,
) -> Result<()> {
    let first = [("kind", Utf8), ("repo", Utf8), ("repo_id", Int64)];
    let fields = first.iter().chain(own).map(|(name, it)| Field::new(*name, it.clone(), true));
    let (schema, key) = (Arc::new(Schema::new(Vec::from_iter(fields))), spec.key);
    let batches = kinds.into_iter().map(|columns| RecordBatch::try_new(schema.clone(), columns));
    let batches = batches.collect::<Result<Vec<_>, _>>()?;
    let columns = Vec::from_iter(schema.fields().iter().map(|it| it.name().as_str()));
    let attempt = || {
        let mut table = destination.table(spec)?;
        if table.schema().is_none_or(|stored| stored.fields() != schema.fields()) {
            table.evolve(schema.clone())?;
        }
        let mut new = Unwritten::of(&batches, key)?;
        let mut changes = ChangeSet::default();
        for old in table.scan(&Scope::default(), &columns)? {
            let old = conform(&old?, &schema)?;
            let kinds = column(&old, "kind")?.as_string_opt::<i32>().into_iter().flatten();
            let is_gone = |((row, key), kind): ((usize, String), Option<&str>)| {
                new.meet(&key, &old, row).is_none() && kind.is_none_or(&is_replaced)
            };
            let is_gone = keys(&old, key)?.into_iter().enumerate().zip(kinds).map(is_gone);
            changes.deletes.push(conform(&retain(&old, is_gone)?, &project(&schema, key)?)?);
        }
        changes.upserts = new.rows().collect::<Result<_>>()?;
        changes.deletes.retain(|batch| batch.num_rows() > 0);
        changes.upserts.retain(|batch| batch.num_rows() > 0);
        if changes.deletes.is_empty() && changes.upserts.is_empty() && table.losses().is_empty() {
            return Ok(());
        }
        let mut state = table.state().clone();
        table.commit(changes, &mut state).map(drop)
    };
    match attempt() {
        Err(Error::Damaged(_)) => attempt(),
        result => result,
    }
}
