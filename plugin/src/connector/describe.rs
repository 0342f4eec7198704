//! The catalogue and the options, as a host sees them.

use pz_plugin_abi::{ColumnInfo, Description, KindInfo};

use super::options::{self, json_schema};
use crate::catalog::{KINDS, Kind, Offer};
use crate::decode::{Column, Source, path};
use crate::scan::Children;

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
    description.wildcard_options = strings(&options::read::FOR_WILDCARDS.map(|it| it.name));
    description.kinds = KINDS.iter().copied().map(kind).collect();
    description
}

fn kind(kind: &Kind) -> KindInfo {
    let settings = options::read::SETTINGS.iter().filter(|it| options::read::applies(it, kind));
    let mut info = KindInfo::default();
    info.name = kind.name.to_owned();
    info.summary = kind.summary.to_owned();
    info.source = source(kind);
    info.parent_key = strings(&kind.parent_key());
    info.key = strings(kind.key);
    info.cursor = kind.cursor.map(str::to_owned);
    info.anchor = kind.anchor().map(str::to_owned);
    info.needs_credential = kind.needs_credential();
    info.options = settings.map(|setting| setting.name.to_owned()).collect();
    info.expires = kind.expires;
    info.permission = kind.permission.to_owned();
    info.cost = kind.list.cost();
    info.columns = kind.offers(false).map(column).collect();
    info
}

fn source(kind: &Kind) -> String {
    let list = &kind.list;
    if list.method.git().is_some() {
        return "git".to_owned();
    }
    if let Some(graph) = list.method.graph() {
        let (holder, field) = match graph.children {
            Some(children) => (graph.list.node, children.field),
            None => (graph.holder, graph.list.field),
        };
        let inner = graph.grandchildren.map(|(_, it)| format!(".{}", it.field)).unwrap_or_default();
        let via = graph.children.map(|it| it.via).filter(|via| !via.is_empty());
        let via = via.map(|via| format!("{via}.")).unwrap_or_default();
        return format!("GraphQL {holder}.{via}{field}{inner}");
    }
    let root = if kind.is_of_owner() { "orgs/{org}" } else { "repos/{owner}/{repo}" };
    let below = match list.children {
        Some(Children::Listed { name, .. }) => format!("/{{run_id}}/{name}"),
        Some(Children::Versions { name, .. }) => format!("/{{run_id}}/{name}/{{attempt_number}}"),
        Some(Children::Within(_)) | None => String::new(),
    };
    format!("GET /{root}/{}{below}", list.path)
}

fn column((column, offer): (Column, Offer)) -> ColumnInfo {
    let note = match column.source {
        Source::Item("") => Some("the whole item"),
        Source::Item(_) | Source::Edge(_) => column.rule.map(|rule| rule.note),
        Source::Parent(_) => Some("the parent's"),
        Source::Git(field) => Some(field.note()),
        Source::Position => Some("its place in the parent's list, from 1"),
        Source::SubjectName => Some("as GitHub spells it now"),
        Source::SubjectId => Some("the repository's id, which survives a rename"),
    };
    let mut info = ColumnInfo::default();
    info.name = column.name.to_owned();
    info.data_type = column.data_type.name().to_owned();
    info.path = column.source.path().filter(|path| !path.is_empty()).map(path::plain);
    info.note = note.map(str::to_owned);
    info.opt_in = offer != Offer::Always;
    info
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}
