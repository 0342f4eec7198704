//! The catalogue and the options, as a host sees them.

use pz_plugin_abi::{ColumnInfo, Description, KindInfo};

use super::options::{self, json_schema};
use crate::catalog::{KINDS, Kind, Offer};
use crate::decode::{Column, Source};

/// Not `PartitionedRead`, with which pz refuses feeds. Not `StablePartitionIds`: a partition kept
/// from an earlier attempt would miss changes that the new watermark then passes.
const CAPABILITIES: &[&str] =
    &["ColumnPruning", "BoundedWindow", "InclusiveWatermarkBound", "SyncState", "GatedOperations"];

pub(super) fn description() -> Description {
    let mut description = Description::default();
    description.name = "github".to_owned();
    description.version = env!("CARGO_PKG_VERSION").to_owned();
    description.capabilities = strings(CAPABILITIES);
    description.connection_options = json_schema(options::connection::SETTINGS);
    description.read_options = json_schema(options::read::SETTINGS);
    description.kinds = KINDS.iter().copied().map(kind).collect();
    description
}

fn kind(kind: &Kind) -> KindInfo {
    let settings = options::read::SETTINGS.iter().filter(|it| options::read::applies(it, kind));
    let mut info = KindInfo::default();
    info.name = kind.name.to_owned();
    info.summary = kind.summary.to_owned();
    info.source = format!("GET /repos/{{owner}}/{{repo}}/{}", kind.list.path);
    info.key = strings(kind.key);
    info.cursor = Some(kind.cursor.to_owned());
    info.options = settings.map(|setting| setting.name.to_owned()).collect();
    info.expires = kind.expires;
    info.permission = kind.permission.to_owned();
    info.cost = kind.list.method.cost().to_owned();
    info.columns = kind.offers().map(column).collect();
    info
}

fn column((column, offer): (Column, Offer)) -> ColumnInfo {
    let (path, note) = match column.source {
        Source::Item("") => (None, Some("the whole item; by name only")),
        Source::Item(path) => (Some(path), column.rule.map(|rule| rule.note)),
        Source::RepositoryName => (None, Some("`owner/name`, as GitHub spells it")),
        Source::RepositoryId => (None, Some("the repository's id, which survives a rename")),
    };
    let mut info = ColumnInfo::default();
    info.name = column.name.to_owned();
    info.data_type = column.data_type.name().to_owned();
    info.path = path.map(str::to_owned);
    info.note = note.map(str::to_owned);
    info.opt_in = offer != Offer::Always;
    info
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}
