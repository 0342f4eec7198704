//! `_status` and `_deletions`. They only repeat the kinds' states, so any run can mend them.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, TimestampMicrosecondArray};
use arrow_schema::{Field, Schema};
use pz_github_core::Entity;
use serde::Serialize;

use crate::destination::UTC;
use crate::files::is_same;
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

type Place<'a> = (&'a Store, &'a Source);

/// Each store comes with the reads that it is synced by. Other kinds keep their deletions.
pub(crate) fn write<'a>(
    destination: &dyn Destination,
    config: &SyncConfig,
    stores: impl Iterator<Item = (&'a Store, Vec<Entity>)>,
) -> Result<()> {
    let (stores, never_synced) = (Vec::from_iter(stores), SourceState::default());
    let is_open = |kind: &str| stores.iter().any(|(store, _)| store.kind.name() == kind);
    let synced = config.chosen_kinds()?;

    let sources = Vec::from_iter(stores.iter().map(|(store, reads)| store.state.sources_of(reads)));
    let (mut places, mut states, mut problems) = (Vec::new(), Vec::new(), Vec::new());
    for ((store, reads), sources) in stores.iter().zip(&sources) {
        let feeds = reads.iter().filter_map(|it| store.state.feeds.get(&it.target().to_string()));
        let troubled = Vec::from_iter(feeds.filter(|feed| feed.problem.is_some()));
        for source in sources {
            let state = store.state.sources.get(source).map_or(&never_synced, |it| it);
            let of_feed = troubled
                .iter()
                .find(|it| source.repository().is_none_or(|id| it.repositories.contains(&id)));
            let trouble = state.trouble().or_else(|| of_feed?.problem.clone());
            places.push((*store, source));
            states.push(state);
            problems.push(trouble.map(|it| it.message));
        }
    }
    let status = batch(
        &places,
        [
            (
                "rows",
                Arc::new(Int64Array::from_iter_values(
                    states.iter().map(|it| it.rows.cast_signed()),
                )) as _,
            ),
            ("synced_at", times(states.iter().map(|it| it.synced_at))),
            ("evidence", texts(states.iter().map(|it| it.evidence().and_then(word)))),
            ("read_at", times(states.iter().map(|it| it.read_at))),
            ("problem", texts(problems)),
        ],
    )?;
    let is_outdated = |kind: &str| is_open(kind) || synced.iter().all(|it| it.name() != kind);
    let [status_spec, deletions_spec] = specs();
    replace(destination, &status_spec, &status, is_outdated)?;

    let (mut places, mut keys, mut all) = (Vec::new(), Vec::new(), Vec::new());
    for (store, schema) in stores.iter().filter_map(|(it, _)| Some((*it, it.table.schema()?))) {
        for (source, state) in &store.state.sources {
            for (key, deletion) in &state.deleted {
                places.push((store, source));
                keys.push(Some(to_json(key, store.spec.key, &schema).to_string()));
                all.push(deletion);
            }
        }
    }
    let deletions = batch(
        &places,
        [
            ("key", texts(keys)),
            ("reason", texts(all.iter().map(|it| word(it.reason)))),
            ("noticed_at", times(all.iter().map(|it| Some(it.noticed_at)))),
        ],
    )?;
    replace(destination, &deletions_spec, &deletions, is_open)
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

fn batch<const N: usize>(
    places: &[Place<'_>],
    others: [(&str, ArrayRef); N],
) -> Result<RecordBatch> {
    let ids = places.iter().map(|(_, source)| source.repository().map(u64::cast_signed));
    let first = [
        ("kind", texts(places.iter().map(|(store, _)| Some(store.kind.name().to_owned())))),
        ("repo", texts(places.iter().map(|(store, source)| Some(store.state.name(source))))),
        ("repo_id", Arc::new(Int64Array::from_iter(ids))),
    ];
    let field = |(name, values): (&str, ArrayRef)| {
        (Field::new(name, values.data_type().clone(), true), values)
    };
    let (fields, columns): (Vec<_>, _) = first.into_iter().chain(others).map(field).unzip();
    Ok(RecordBatch::try_new(Schema::new(fields).into(), columns)?)
}

/// Makes these the table's rows of the kinds that `is_replaced`.
fn replace(
    destination: &dyn Destination,
    spec: &TableSpec,
    rows: &RecordBatch,
    is_replaced: impl Fn(&str) -> bool,
) -> Result<()> {
    let (schema, key) = (rows.schema(), spec.key);
    let columns = Vec::from_iter(schema.fields().iter().map(|it| it.name().as_str()));
    let attempt = || {
        let mut table = destination.table(spec)?;
        if table.schema().is_none_or(|stored| stored.fields() != schema.fields()) {
            table.evolve(schema.clone())?;
        }
        let places = keys(rows, key)?.into_iter().enumerate();
        let mut new: HashMap<_, _> = places.map(|(place, key)| (key, place)).collect();
        let mut changes = ChangeSet::default();
        for old in table.scan(&Scope::default(), &columns)? {
            let old = conform(&old?, &schema)?;
            let kinds = column(&old, "kind")?.as_string_opt::<i32>().into_iter().flatten();
            let is_gone = |((row, key), kind): ((usize, String), Option<&str>)| match new.get(&key)
            {
                Some(&place) if is_same(&old, row, rows, place) => new.remove(&key).is_none(),
                found => found.is_none() && kind.is_none_or(&is_replaced),
            };
            let is_gone = keys(&old, key)?.into_iter().enumerate().zip(kinds).map(is_gone);
            changes.deletes.push(conform(&retain(&old, is_gone)?, &project(&schema, key)?)?);
        }
        let mut is_new = vec![false; rows.num_rows()];
        new.into_values().for_each(|place| is_new[place] = true);
        changes.upserts.push(retain(rows, is_new)?);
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
