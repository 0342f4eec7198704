//! pz's connector protocol, major 1, as it is on the wire.
//!
//! Only the fields in use are declared, since protobuf skips the rest. Names are not on the wire,
//! so requests that agree in those fields share a type.

use std::collections::BTreeMap;

use prost::{Message, Oneof};
use prost_types::Struct;

/// The version of the protocol.
pub const PROTOCOL_MAJOR: i32 = 1;
/// A method's path is this and its name.
pub const SERVICE_PATH: &str = "/pz.connector.v1.PzConnector/";
/// The metadata entry of a failed call that holds its [`ErrorDetail`].
pub const ERROR_TRAILER: &str = "pz-error-bin";

/// Opens every conversation.
#[derive(Clone, PartialEq, Message)]
pub struct HandshakeRequest {
    #[prost(int32, tag = 1)]
    pub protocol_major: i32,
}

/// Answers Handshake. `capabilities` is a sum of bits, and the schemas are JSON Schema text.
#[derive(Clone, PartialEq, Message)]
pub struct Hello {
    #[prost(message, tag = 1)]
    pub info: Option<ConnectorInfo>,
    #[prost(int64, tag = 2)]
    pub capabilities: i64,
    #[prost(string, tag = 3)]
    pub connection_config_schema: String,
    #[prost(string, tag = 4)]
    pub dataset_config_schema: String,
    #[prost(string, repeated, tag = 5)]
    pub transports: Vec<String>,
}

/// Its name must be the manifest's.
#[derive(Clone, PartialEq, Message)]
pub struct ConnectorInfo {
    #[prost(string, tag = 1)]
    pub name: String,
    #[prost(string, tag = 2)]
    pub version: String,
    #[prost(int32, tag = 3)]
    pub protocol_major: i32,
}

/// The options of the process's one connection.
#[derive(Clone, PartialEq, Message)]
pub struct ConfigureRequest {
    #[prost(message, tag = 2)]
    pub config: Option<Struct>,
}

/// The request of Validate and of CheckConnection.
#[derive(Clone, PartialEq, Message)]
pub struct ConfigRequest {
    #[prost(message, tag = 1)]
    pub config: Option<Struct>,
}

/// Answers Validate.
#[derive(Clone, PartialEq, Message)]
pub struct ValidationResult {
    #[prost(string, repeated, tag = 1)]
    pub errors: Vec<String>,
    #[prost(string, repeated, tag = 2)]
    pub warnings: Vec<String>,
}

/// Answers CheckConnection.
#[derive(Clone, PartialEq, Message)]
pub struct ConnectionCheck {
    #[prost(bool, tag = 1)]
    pub ok: bool,
    #[prost(string, optional, tag = 2)]
    pub message: Option<String>,
}

/// What to read. `dataset` is the entity's name in the project.
#[derive(Clone, PartialEq, Message)]
pub struct DatasetSpec {
    #[prost(string, tag = 2)]
    pub dataset: String,
    #[prost(message, tag = 3)]
    pub options: Option<Struct>,
    #[prost(string, optional, tag = 4)]
    pub watermark_cursor: Option<String>,
    #[prost(string, optional, tag = 5)]
    pub watermark_value: Option<String>,
    #[prost(string, optional, tag = 6)]
    pub watermark_upper_bound: Option<String>,
    #[prost(bool, tag = 7)]
    pub watermark_lower_inclusive: bool,
    #[prost(string, optional, tag = 8)]
    pub prior_sync_state: Option<String>,
}

/// The request of GetSchema, TryNativeScan and GetNaturalReadShape.
#[derive(Clone, PartialEq, Message)]
pub struct DatasetRequest {
    #[prost(message, tag = 2)]
    pub spec: Option<DatasetSpec>,
}

/// Answers GetSchema with an IPC stream that has no batch.
#[derive(Clone, PartialEq, Message)]
pub struct DatasetSchema {
    #[prost(bytes, tag = 1)]
    pub arrow_schema_ipc: Vec<u8>,
}

/// Answers TryNativeScan.
#[derive(Clone, PartialEq, Message)]
pub struct NativeScanResponse {
    #[prost(bool, tag = 1)]
    pub found: bool,
}

/// Answers GetNaturalReadShape. The enum of FULL (0) and FEED (1) is encoded like a flag.
#[derive(Clone, PartialEq, Message)]
pub struct NaturalReadShapeResponse {
    #[prost(bool, tag = 1)]
    pub feed: bool,
}

/// What the pipeline needs of a dataset.
#[derive(Clone, PartialEq, Message)]
pub struct ReadHints {
    #[prost(string, repeated, tag = 1)]
    pub columns: Vec<String>,
    #[prost(bool, tag = 2)]
    pub columns_set: bool,
    #[prost(int64, optional, tag = 4)]
    pub limit: Option<i64>,
}

/// Starts a load. Its later calls repeat `op_id`.
#[derive(Clone, PartialEq, Message)]
pub struct PlanReadRequest {
    #[prost(string, tag = 1)]
    pub op_id: String,
    #[prost(message, tag = 2)]
    pub spec: Option<DatasetSpec>,
    #[prost(message, tag = 3)]
    pub hints: Option<ReadHints>,
}

/// One item of PlanRead's answer. `sync_state` marks a feed.
#[derive(Clone, PartialEq, Message)]
pub struct Partition {
    #[prost(string, tag = 1)]
    pub partition_id: String,
    #[prost(bool, tag = 3)]
    pub sync_state: bool,
}

/// Zero means the default.
#[derive(Clone, PartialEq, Message)]
pub struct BatchOptions {
    #[prost(int32, tag = 1)]
    pub target_batch_bytes: i32,
    #[prost(int32, tag = 2)]
    pub max_rows_per_batch: i32,
}

/// Asks for a ticket.
#[derive(Clone, PartialEq, Message)]
pub struct OpenReadRequest {
    #[prost(string, tag = 1)]
    pub op_id: String,
    #[prost(string, tag = 2)]
    pub partition_id: String,
    #[prost(message, tag = 3)]
    pub options: Option<BatchOptions>,
}

/// Good for one connection to the data socket.
#[derive(Clone, PartialEq, Message)]
pub struct ReadStreamTicket {
    #[prost(bytes, tag = 1)]
    pub ticket: Vec<u8>,
}

/// Names a partition, for GetReadState, GetReadStats and GetStreamFailure.
#[derive(Clone, PartialEq, Message)]
pub struct ReadStateRequest {
    #[prost(string, tag = 1)]
    pub op_id: String,
    #[prost(string, tag = 2)]
    pub partition_id: String,
}

/// Answers GetReadState. Without a token, pz keeps the one it has.
#[derive(Clone, PartialEq, Message)]
pub struct ReadStateResponse {
    #[prost(string, optional, tag = 1)]
    pub token: Option<String>,
}

/// Answers GetReadStats.
#[derive(Clone, PartialEq, Message)]
pub struct ReadStatsResponse {
    #[prost(message, tag = 1)]
    pub stats: Option<ConnectorStats>,
}

/// The totals of one stream.
#[derive(Clone, PartialEq, Message)]
pub struct ConnectorStats {
    #[prost(int64, tag = 1)]
    pub requests: i64,
    #[prost(int64, tag = 2)]
    pub wire_bytes: i64,
    #[prost(int64, tag = 3)]
    pub remote_ms: i64,
    #[prost(int64, tag = 4)]
    pub throttled: i64,
    #[prost(double, tag = 5)]
    pub cost_units: f64,
    #[prost(string, tag = 6)]
    pub cost_unit: String,
    #[prost(btree_map = "string, double", tag = 7)]
    pub extras: BTreeMap<String, f64>,
}

/// Asks why a stream tore.
#[derive(Clone, PartialEq, Message)]
pub struct StreamFailureRequest {
    #[prost(message, tag = 1)]
    pub read: Option<ReadStateRequest>,
}

/// Answers GetStreamFailure.
#[derive(Clone, PartialEq, Message)]
pub struct StreamFailureResponse {
    #[prost(message, tag = 1)]
    pub failure: Option<ErrorDetail>,
}

/// Stops the streams of one plan.
#[derive(Clone, PartialEq, Message)]
pub struct CancelRequest {
    #[prost(string, tag = 1)]
    pub op_id: String,
}

/// A failure. A `retry_after_ms` of 0 means none.
#[derive(Clone, PartialEq, Message)]
pub struct ErrorDetail {
    #[prost(string, tag = 2)]
    pub message: String,
    #[prost(bool, tag = 3)]
    pub is_transient: bool,
    #[prost(int64, tag = 4)]
    pub retry_after_ms: i64,
    #[prost(string, tag = 5)]
    pub hint: String,
}

/// From pz, on the reverse channel.
#[derive(Clone, PartialEq, Message)]
pub struct HostChannelDown {
    #[prost(message, tag = 1)]
    pub gate_grant: Option<GateGrant>,
}

/// The request may be sent.
#[derive(Clone, PartialEq, Message)]
pub struct GateGrant {
    #[prost(string, tag = 1)]
    pub request_id: String,
}

/// Asks leave to send a request.
#[derive(Clone, PartialEq, Message)]
pub struct GateAcquire {
    #[prost(string, tag = 1)]
    pub request_id: String,
    #[prost(string, tag = 2)]
    pub op_label: String,
    #[prost(bool, tag = 3)]
    pub idempotent: bool,
}

/// A granted request has ended.
#[derive(Clone, PartialEq, Message)]
pub struct GateComplete {
    #[prost(string, tag = 1)]
    pub request_id: String,
    #[prost(message, tag = 2)]
    pub transient_error: Option<ErrorDetail>,
}

/// With none remaining, pz grants nothing until the reset, or for 15 minutes.
#[derive(Clone, PartialEq, Message)]
pub struct GateBudget {
    #[prost(int32, tag = 1)]
    pub remaining: i32,
    #[prost(int64, tag = 2)]
    pub reset_at_unix_ms: i64,
}

/// Levels run from 0 (trace) to 5 (critical).
#[derive(Clone, PartialEq, Message)]
pub struct LogEvent {
    #[prost(int32, tag = 1)]
    pub level: i32,
    #[prost(string, tag = 2)]
    pub message: String,
}

/// To pz, on the reverse channel.
#[derive(Clone, PartialEq, Message)]
pub struct HostChannelUp {
    #[prost(oneof = "Event", tags = "1, 2, 3, 4")]
    pub event: Option<Event>,
}

/// What the reverse channel tells pz.
#[derive(Clone, PartialEq, Oneof)]
pub enum Event {
    #[prost(message, tag = 1)]
    GateAcquire(GateAcquire),
    #[prost(message, tag = 2)]
    GateComplete(GateComplete),
    #[prost(message, tag = 3)]
    GateBudget(GateBudget),
    #[prost(message, tag = 4)]
    Log(LogEvent),
}
