//! Delta's log in its oldest protocol, which every reader knows: commits and checkpoints. All JSON
//! is compact, since ClickHouse misreads any other.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, TimeUnit};
use bytes::Bytes;
use chrono::Utc;
use serde_json::{Value, json};

use super::snapshot::{DataFile, SNAPSHOT_PREFIX, Snapshot, new_name, random, version_in};
use crate::bucket::{Bucket, Object};
use crate::error::{Context, conflict, parse};
use crate::{Error, ParquetWriter, Result};

const LOG: &str = "_delta_log/";
pub(super) const CHECKPOINT: &str = "checkpoint.parquet";
/// The field of a commit's information that names its snapshot.
const SNAPSHOT_FIELD: &str = "pzGithubState";
pub(super) const START_OVER: &str = "move the table's folder away, and the kind is read again";

/// The version of a file of the log, and its extension.
pub(super) fn entry(name: &str) -> Option<(u64, &str)> {
    let (version, extension) = name.strip_prefix(LOG)?.split_once('.')?;
    Some((version.parse().ok()?, extension))
}

pub(super) fn latest(objects: &[Object]) -> Option<u64> {
    let entries = objects.iter().filter_map(|it| entry(&it.name));
    entries.filter(|(_, extension)| *extension == "json").map(|(version, _)| version).max()
}

fn name(version: u64, extension: &str) -> String {
    format!("{LOG}{version:020}.{extension}")
}

/// Our last snapshot, if what other programs have committed since leaves the same files and columns.
pub(super) fn load(table: &Bucket, latest: u64) -> Result<Snapshot> {
    let mut foreign = Vec::new();
    for version in (0..=latest).rev() {
        let (name, fix) = (name(version, "json"), START_OVER);
        let Some(bytes) = table.get(&name)? else { break };
        let text = String::from_utf8_lossy(&bytes);
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let actions = lines.map(|line| parse::<Value>(line, format_args!("{table}/{name}"), fix));
        let actions = actions.collect::<Result<Vec<_>>>()?;
        let named = actions.iter().find_map(|it| it["commitInfo"][SNAPSHOT_FIELD].as_str());
        let Some(named) = named.filter(|it| version_in(it, SNAPSHOT_PREFIX).is_some()) else {
            foreign.push(actions);
            continue;
        };
        let missing = || Error::Storage(format!("{table}/{named} is missing; {fix}"));
        let bytes = table.get(named)?.ok_or_else(missing)?;
        let mut snapshot =
            parse(&String::from_utf8_lossy(&bytes), format_args!("{table}/{named}"), fix)?;
        return match follow(&mut snapshot, foreign.into_iter().rev().flatten()) {
            true => Ok(snapshot),
            false => Err(Error::Storage(format!(
                "another program has changed {table}; restore its version {version}, or {fix}"
            ))),
        };
    }
    Err(not_ours(table))
}

pub(super) fn not_ours(table: &Bucket) -> Error {
    Error::Storage(format!("{table} is not a table that pz-github wrote; {START_OVER}"))
}

/// Whether a sync can go on after these actions. It keeps comments and properties that they set.
fn follow(snapshot: &mut Snapshot, actions: impl Iterator<Item = Value>) -> bool {
    let own = BTreeSet::from_iter(snapshot.files.iter().map(|file| file.name.clone()));
    let (mut files, before, mut is_plain) = (own.clone(), shape(&snapshot.metadata), true);
    for action in actions {
        files.extend(action["add"]["path"].as_str().map(str::to_owned));
        action["remove"]["path"].as_str().map(|name| files.remove(name));
        if let Some(protocol) = action.get("protocol") {
            is_plain = protocol["minReaderVersion"] == 1 && protocol["minWriterVersion"] == 2;
        }
        if let Some(metadata) = action.get("metaData") {
            snapshot.metadata = metadata.clone();
        }
    }
    is_plain && files == own && shape(&snapshot.metadata) == before
}

/// All in a table's metadata that binds a writer.
fn shape(metadata: &Value) -> Value {
    let schema: Value = serde_json::from_str(metadata["schemaString"].as_str().unwrap_or_default())
        .unwrap_or_default();
    let column = |it: &Value| {
        json!([it["name"], it["type"], it["nullable"], it["metadata"]["delta.invariants"]])
    };
    let columns = Vec::from_iter(schema["fields"].as_array().into_iter().flatten().map(column));
    json!([
        columns,
        metadata["partitionColumns"],
        metadata["configuration"]["delta.appendOnly"] == "true"
    ])
}

/// The table's metadata with these columns.
pub(super) fn metadata(old: &Value, schema: &Schema) -> Result<Value> {
    let field = |field: &Arc<Field>| {
        let name = match field.data_type() {
            DataType::Int32 => "integer",
            DataType::Int64 => "long",
            DataType::Float64 => "double",
            DataType::Boolean => "boolean",
            DataType::Utf8 => "string",
            DataType::Timestamp(TimeUnit::Microsecond, Some(_)) => "timestamp",
            other => return Err(Error::Storage(format!("a Delta table cannot hold {other}"))),
        };
        Ok(json!({"name": field.name(), "type": name, "nullable": true, "metadata": {}}))
    };
    let fields = schema.fields().iter().map(field).collect::<Result<Vec<_>>>()?;
    let mut metadata = Some(old.clone()).filter(Value::is_object).unwrap_or_else(|| {
        let id = format!("{:016x}{:016x}", random(), random());
        json!({
            "id": format!("{}-{}-4{}-8{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..]),
            "format": {"provider": "parquet", "options": {}},
            "partitionColumns": [],
            "configuration": {},
            "createdTime": Utc::now().timestamp_millis(),
        })
    });
    metadata["schemaString"] = json!({"type": "struct", "fields": fields}).to_string().into();
    Ok(metadata)
}

/// Makes `new` the table's `version`. `old` has all files of the version before.
pub(super) fn commit(
    table: &Bucket,
    version: u64,
    old: &Snapshot,
    lost: &[&str],
    new: &Snapshot,
) -> Result<()> {
    let snapshot_name = new_name(SNAPSHOT_PREFIX, version, "json");
    table.put(&snapshot_name, serde_json::to_vec(new).or_cannot("write", table)?)?;

    let now = Utc::now().timestamp_millis();
    let mut actions = vec![json!({"commitInfo": {
        "timestamp": now,
        "operation": if version == 0 { "CREATE TABLE" } else { "MERGE" },
        "operationParameters": {},
        "engineInfo": concat!("pz-github/", env!("CARGO_PKG_VERSION")),
        SNAPSHOT_FIELD: snapshot_name,
    }})];
    actions.extend((version == 0).then(protocol));
    actions.extend((new.metadata != old.metadata).then(|| json!({"metaData": new.metadata})));
    let [had, has] =
        [old, new].map(|it| BTreeSet::from_iter(it.files.iter().map(|it| it.name.as_str())));
    actions.extend(had.difference(&has).chain(lost).map(|name| remove(name, now, true)));
    actions.extend(
        new.files.iter().filter(|it| !had.contains(it.name.as_str())).map(|it| add(it, true)),
    );

    let text = Bytes::from(String::from_iter(actions.iter().map(|action| format!("{action}\n"))));
    let name = name(version, "json");
    match table.create(&name, text.clone())? || table.get(&name)? == Some(text) {
        true => Ok(()),
        false => Err(conflict(table)),
    }
}

/// Spares readers the commits up to `version`. The files that are `replaced` are still there.
pub(super) fn checkpoint(
    table: &Bucket,
    version: u64,
    snapshot: &Snapshot,
    replaced: &[&str],
) -> Result<()> {
    let now = Utc::now().timestamp_millis();
    let mut actions = vec![protocol(), json!({"metaData": snapshot.metadata})];
    actions.extend(snapshot.files.iter().map(|file| add(file, false)));
    actions.extend(replaced.iter().map(|name| remove(name, now, false)));

    let schema = Arc::new(checkpoint_schema());
    let mut decoder = arrow_json::ReaderBuilder::new(schema.clone()).build_decoder()?;
    decoder.serialize(&actions)?;
    let mut file = ParquetWriter::new(Vec::new(), schema).or_cannot("write", table)?;
    decoder.flush()?.iter().try_for_each(|batch| file.write(batch)).or_cannot("write", table)?;
    table.put(&name(version, CHECKPOINT), file.finish().or_cannot("write", table)?)?;
    let last = json!({"version": version, "size": actions.len()});
    table.put(&format!("{LOG}_last_checkpoint"), last.to_string())
}

fn protocol() -> Value {
    json!({"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}})
}

fn add(file: &DataFile, is_change: bool) -> Value {
    json!({"add": {
        "path": file.name,
        "partitionValues": {},
        "size": file.size,
        "modificationTime": file.written_at,
        "dataChange": is_change,
        "stats": file.stats,
    }})
}

fn remove(name: &str, time: i64, is_change: bool) -> Value {
    json!({"remove": {"path": name, "deletionTimestamp": time, "dataChange": is_change}})
}

fn checkpoint_schema() -> Schema {
    let of = |data_type: DataType| move |name: &str| Field::new(name, data_type.clone(), true);
    let [text, long, integer, flag] =
        [DataType::Utf8, DataType::Int64, DataType::Int32, DataType::Boolean].map(of);
    let map = |name| {
        Field::new_map(
            name,
            "key_value",
            text("key").with_nullable(false),
            text("value"),
            false,
            true,
        )
    };
    let group = |name, fields: Vec<Field>| Field::new_struct(name, fields, true);
    Schema::new(vec![
        group("txn", vec![text("appId"), long("version"), long("lastUpdated")]),
        group(
            "add",
            vec![
                text("path"),
                map("partitionValues"),
                long("size"),
                long("modificationTime"),
                flag("dataChange"),
                text("stats"),
            ],
        ),
        group("remove", vec![text("path"), long("deletionTimestamp"), flag("dataChange")]),
        group(
            "metaData",
            vec![
                text("id"),
                text("name"),
                text("description"),
                group("format", vec![text("provider"), map("options")]),
                text("schemaString"),
                Field::new_list("partitionColumns", text("element"), true),
                map("configuration"),
                long("createdTime"),
            ],
        ),
        group("protocol", vec![integer("minReaderVersion"), integer("minWriterVersion")]),
    ])
}
