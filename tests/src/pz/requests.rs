//! A read spec as pz would send it, so that one scenario serves the library and the shim.

use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use pz_connector_github::messages::{
    BatchOptions, ConfigRequest, DatasetRequest, DatasetSpec, PlanReadRequest, ReadHints,
};
use pz_plugin_abi::ReadSpec;
use serde_json::{Map, Value};

pub fn config_request(config: &Value) -> ConfigRequest {
    ConfigRequest { config: config.as_object().map(protobuf_struct) }
}

pub fn dataset_request(spec: &ReadSpec) -> DatasetRequest {
    let spec = DatasetSpec {
        dataset: spec.name.clone(),
        options: Some(protobuf_struct(&spec.options)),
        watermark_cursor: spec.cursor.clone(),
        watermark_value: spec.lower_bound.clone(),
        watermark_upper_bound: spec.upper_bound.clone(),
        watermark_lower_inclusive: spec.lower_inclusive,
        prior_sync_state: spec.prior_token.clone(),
    };
    DatasetRequest { spec: Some(spec) }
}

pub(super) fn plan_request(op_id: &str, spec: &ReadSpec) -> PlanReadRequest {
    let hints = ReadHints {
        columns: spec.columns.clone().unwrap_or_default(),
        columns_set: spec.columns.is_some(),
        limit: spec.limit.map(u64::cast_signed),
    };
    PlanReadRequest { op_id: op_id.into(), spec: dataset_request(spec).spec, hints: Some(hints) }
}

pub(super) fn sizes(spec: &ReadSpec) -> Option<BatchOptions> {
    let size = |size: Option<u64>| size.unwrap_or(0).try_into().unwrap();
    Some(BatchOptions {
        target_batch_bytes: size(spec.batch_bytes),
        max_rows_per_batch: size(spec.batch_rows),
    })
}

fn protobuf_struct(object: &Map<String, Value>) -> Struct {
    let fields = object.iter().map(|(name, value)| (name.clone(), protobuf_value(value)));
    Struct { fields: fields.collect() }
}

fn protobuf_value(value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(*flag),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap()),
        Value::String(text) => Kind::StringValue(text.clone()),
        Value::Array(items) => {
            Kind::ListValue(ListValue { values: items.iter().map(protobuf_value).collect() })
        }
        Value::Object(object) => Kind::StructValue(protobuf_struct(object)),
    };
    kind.into()
}
