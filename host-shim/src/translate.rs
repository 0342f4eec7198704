//! pz's messages to and from the table's.

use std::collections::BTreeMap;

use prost_types::Struct;
use prost_types::value::Kind;
use pz_plugin_abi::{Description, Error, ReadSpec, Stats};
use serde_json::{Map, Number, Value};

use crate::messages::{
    BatchOptions, ConnectorInfo, ConnectorStats, DatasetSpec, ErrorDetail, Hello, PROTOCOL_MAJOR,
    ReadHints,
};
use crate::text::printable;

/// The capabilities that the shim can carry, with pz's bit for each.
const CAPABILITIES: [(&str, i64); 5] = [
    ("ColumnPruning", 1),
    ("BoundedWindow", 128),
    ("InclusiveWatermarkBound", 1024),
    ("SyncState", 2048),
    ("GatedOperations", 4096),
];

pub(crate) fn hello(plugin: Description) -> Hello {
    let declared = |name| plugin.capabilities.iter().any(|declared| declared == name);
    let schema = |schema: &Value| if schema.is_null() { String::new() } else { schema.to_string() };
    Hello {
        capabilities: CAPABILITIES.iter().filter(|(name, _)| declared(name)).map(|c| c.1).sum(),
        connection_config_schema: schema(&plugin.connection_options),
        dataset_config_schema: schema(&plugin.read_options),
        transports: vec!["pipe".to_owned()],
        info: Some(ConnectorInfo {
            name: plugin.name,
            version: plugin.version,
            protocol_major: PROTOCOL_MAJOR,
        }),
    }
}

pub(crate) fn options(options: Option<Struct>) -> Map<String, Value> {
    let fields = options.unwrap_or_default().fields;
    fields.into_iter().map(|(name, value)| (name, json(value))).collect()
}

fn json(value: prost_types::Value) -> Value {
    match value.kind {
        None | Some(Kind::NullValue(_)) => Value::Null,
        Some(Kind::BoolValue(flag)) => flag.into(),
        // JSON has no NaN or infinity. As text they are refused; as null they would go unnoticed.
        Some(Kind::NumberValue(number)) => {
            Number::from_f64(number).map_or_else(|| number.to_string().into(), Value::Number)
        }
        Some(Kind::StringValue(text)) => text.into(),
        Some(Kind::ListValue(list)) => list.values.into_iter().map(json).collect(),
        Some(Kind::StructValue(object)) => options(Some(object)).into(),
    }
}

pub(crate) fn read_spec(dataset: Option<DatasetSpec>) -> ReadSpec {
    let dataset = dataset.unwrap_or_default();
    let mut spec = ReadSpec::named(dataset.dataset);
    spec.options = options(dataset.options);
    spec.cursor = dataset.watermark_cursor;
    spec.lower_bound = dataset.watermark_value;
    spec.lower_inclusive = dataset.watermark_lower_inclusive;
    spec.upper_bound = dataset.watermark_upper_bound;
    spec.prior_token = dataset.prior_sync_state;
    spec
}

pub(crate) fn with_hints(mut spec: ReadSpec, hints: Option<ReadHints>) -> ReadSpec {
    let hints = hints.unwrap_or_default();
    spec.columns = (hints.columns_set && !hints.columns.is_empty()).then_some(hints.columns);
    spec.limit = hints.limit.and_then(positive);
    spec
}

pub(crate) fn with_batch_sizes(mut spec: ReadSpec, sizes: Option<BatchOptions>) -> ReadSpec {
    let sizes = sizes.unwrap_or_default();
    spec.batch_rows = positive(sizes.max_rows_per_batch.into());
    spec.batch_bytes = positive(sizes.target_batch_bytes.into());
    spec
}

fn positive(number: i64) -> Option<u64> {
    u64::try_from(number).ok().filter(|&number| number > 0)
}

pub(crate) fn error_detail(error: &Error) -> ErrorDetail {
    ErrorDetail {
        message: printable(&error.message),
        is_transient: error.transient,
        retry_after_ms: error.retry_after.map_or(0, |wait| int64(wait.as_millis())),
        hint: printable(error.hint.as_deref().unwrap_or_default()),
    }
}

pub(crate) fn stats(stats: &Stats) -> ConnectorStats {
    ConnectorStats {
        requests: int64(stats.requests),
        wire_bytes: int64(stats.wire_bytes),
        remote_ms: int64(stats.remote_ms),
        throttled: int64(stats.throttled),
        cost_units: stats.charged_requests as f64,
        cost_unit: "requests".to_owned(),
        extras: BTreeMap::from([
            ("read.points".to_owned(), stats.points as f64),
            ("read.retries".to_owned(), stats.retries as f64),
            ("read.skipped".to_owned(), stats.skipped as f64),
            ("read.waited_ms".to_owned(), stats.waited_ms as f64),
        ]),
    }
}

pub(crate) fn int64(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_stay_doubles_and_those_that_json_lacks_become_text() {
        let fields = [("a", 100.0), ("b", f64::NAN), ("c", f64::INFINITY)];
        let fields = fields.map(|(name, number)| (name.to_owned(), number.into())).into();
        let options = Value::from(options(Some(Struct { fields })));
        assert_eq!(options, json!({"a": 100.0, "b": "NaN", "c": "inf"}));
    }

    #[test]
    fn an_empty_hint_and_a_size_of_zero_ask_for_nothing() {
        let hints = ReadHints { columns: vec![], columns_set: true, limit: Some(-1) };
        let spec = with_hints(ReadSpec::default(), Some(hints));
        assert_eq!(with_batch_sizes(spec, Some(BatchOptions::default())), ReadSpec::default());
    }

    #[test]
    fn a_capability_that_the_shim_cannot_carry_is_not_announced() {
        let mut plugin = Description::default();
        plugin.capabilities = vec!["SyncState".to_owned(), "PartitionedRead".to_owned()];
        assert_eq!(hello(plugin).capabilities, 2048);
    }
}
