//! The catalogue and the options, as a host sees them.

use pz_github_core::{ClientOptions, Kind, OptionSpec, ReadOptions};
use pz_plugin_abi::{ColumnInfo, Description, KindInfo};
use serde_json::{Map, Value, json};

use crate::spec::OWN_OPTIONS;

/// Not `PartitionedRead`, with which pz refuses feeds. Not `StablePartitionIds`: a partition kept
/// from an earlier attempt would miss changes that the new watermark then passes.
const CAPABILITIES: &[&str] =
    &["ColumnPruning", "BoundedWindow", "InclusiveWatermarkBound", "SyncState", "GatedOperations"];

pub(crate) fn description() -> Description {
    let mut description = Description::default();
    description.name = "github".to_owned();
    description.version = env!("CARGO_PKG_VERSION").to_owned();
    description.capabilities = strings(CAPABILITIES);
    description.connection_options = json_schema(ClientOptions::SPECS);
    description.read_options = json_schema(ReadOptions::SPECS);
    for (name, help) in OWN_OPTIONS {
        description.read_options["properties"][name] =
            json!({"type": ["string", "number"], "description": help});
    }
    description.wildcard_options = strings(ReadOptions::FOR_WILDCARDS);
    description.kinds = Kind::all().map(kind).collect();
    description
}

fn json_schema(specs: &[OptionSpec]) -> Value {
    let properties: Map<_, _> =
        specs.iter().map(|it| (it.name.to_owned(), it.json_schema())).collect();
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn kind(kind: &Kind) -> KindInfo {
    let options = ReadOptions::SPECS.iter().map(|spec| spec.name).filter(|name| kind.takes(name));
    let mut info = KindInfo::default();
    info.name = kind.name().to_owned();
    info.summary = kind.summary().to_owned();
    info.source = kind.source();
    info.parent_key =
        kind.parent_column().map(|name| strings(&["repo_id", name])).unwrap_or_default();
    info.key = strings(kind.key());
    info.cursor = kind.cursor().map(str::to_owned);
    info.anchor = kind.anchor().map(str::to_owned);
    info.needs_credential = kind.needs_credential();
    info.options = OWN_OPTIONS.iter().map(|it| it.0).chain(options).map(str::to_owned).collect();
    info.expires = kind.expires();
    info.permission = kind.permission().to_owned();
    info.cost = kind.cost();
    info.columns = kind.columns().map(column).collect();
    info.table = kind.table_name();
    info.is_default = kind.is_in("default");
    info
}

fn column(column: pz_github_core::ColumnInfo) -> ColumnInfo {
    let mut info = ColumnInfo::default();
    (info.name, info.data_type) = (column.name.to_owned(), column.data_type.to_owned());
    (info.path, info.note, info.opt_in) =
        (column.path, column.note.map(str::to_owned), column.opt_in);
    info
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}
