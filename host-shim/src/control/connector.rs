//! What each of pz's calls asks of the plugin. Any of these may block.

use std::sync::Arc;

use parking_lot::Mutex;
use prost::Message;
use prost_types::Struct;
use pz_plugin_abi::client::{Connection, Plugin};
use pz_plugin_abi::{Error, ErrorCode};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;
use tonic::metadata::MetadataValue;
use tonic::{Code, Status};

use crate::channel::Channel;
use crate::messages::{
    CancelRequest, ConfigRequest, ConfigureRequest, ConnectionCheck, DatasetRequest, DatasetSchema,
    ERROR_TRAILER, HandshakeRequest, Hello, NativeScanResponse, NaturalReadShapeResponse,
    OpenReadRequest, Partition, PlanReadRequest, ReadStateRequest, ReadStateResponse,
    ReadStatsResponse, ReadStreamTicket, StreamFailureRequest, StreamFailureResponse,
    ValidationResult,
};
use crate::reads::{Outcome, PlannedRead, Reads};
use crate::text::printable;
use crate::{data, translate};

type Reply<T> = Result<T, Status>;

pub(crate) struct Connector {
    plugin: Plugin,
    hello: Hello,
    configured: Mutex<Configured>,
    pub(crate) reads: Reads,
    pub(crate) channel: Arc<Channel>,
    /// Cancelled by Shutdown.
    pub(crate) stopping: CancellationToken,
}

/// pz wants Configure to accept anything, so the plugin sees the options only when they are used.
#[derive(Default)]
struct Configured {
    options: Map<String, Value>,
    connection: Option<Connection>,
}

impl Connector {
    pub(crate) fn new(plugin: Plugin) -> Result<Self, Error> {
        Ok(Self {
            plugin,
            hello: translate::hello(plugin.describe()?),
            configured: Mutex::default(),
            reads: Reads::default(),
            channel: Arc::new(Channel::new()),
            stopping: CancellationToken::new(),
        })
    }

    pub(super) fn handshake(&self, _: HandshakeRequest) -> Reply<Hello> {
        Ok(self.hello.clone())
    }

    pub(super) fn configure(&self, request: ConfigureRequest) -> Reply<()> {
        let options = translate::options(request.config);
        *self.configured.lock() = Configured { options, connection: None };
        Ok(())
    }

    pub(super) fn validate(&self, request: ConfigRequest) -> Reply<ValidationResult> {
        let options = translate::options(request.config).into();
        let verdict = self.plugin.validate(&options).map_err(failed)?;
        let lines = |texts: &[String]| texts.iter().map(|text| printable(text)).collect();
        Ok(ValidationResult { errors: lines(&verdict.errors), warnings: lines(&verdict.warnings) })
    }

    pub(super) fn check(&self, request: ConfigRequest) -> Reply<ConnectionCheck> {
        let (ok, message) = match self.connection_for(request.config).and_then(|to| to.check()) {
            Ok(check) => (check.ok, check.message),
            Err(error) => (false, error.message),
        };
        Ok(ConnectionCheck { ok, message: Some(printable(&message)) })
    }

    pub(super) fn schema(&self, request: DatasetRequest) -> Reply<DatasetSchema> {
        let spec = translate::read_spec(request.spec);
        let schema = self.connection().and_then(|to| to.schema(&spec)).map_err(failed)?;
        Ok(DatasetSchema { arrow_schema_ipc: data::encode_schema(&schema).map_err(failed)? })
    }

    /// There is never a native scan, but this is the first call that may refuse a bad dataset.
    pub(super) fn native_scan(&self, request: DatasetRequest) -> Reply<NativeScanResponse> {
        self.schema(request).map(|_| NativeScanResponse { found: false })
    }

    /// A bad dataset counts as a full read here, and is refused by the next call.
    pub(super) fn read_shape(&self, request: DatasetRequest) -> Reply<NaturalReadShapeResponse> {
        let spec = translate::read_spec(request.spec);
        let shape = self.connection().and_then(|to| to.read_shape(&spec));
        Ok(NaturalReadShapeResponse { feed: shape.is_ok_and(|shape| shape.feed) })
    }

    pub(super) fn plan(&self, request: PlanReadRequest) -> Reply<Vec<Partition>> {
        let spec = translate::with_hints(translate::read_spec(request.spec), request.hints);
        let connection = self.connection().map_err(failed)?;
        let feed = connection.read_shape(&spec).map_err(failed)?.feed;
        let partitions = connection.plan(&spec, 1).map_err(failed)?;
        Ok(self.reads.add_plan(request.op_id, partitions, feed))
    }

    pub(super) fn open(&self, request: OpenReadRequest) -> Reply<ReadStreamTicket> {
        let read = self.planned(&request.op_id, &request.partition_id)?;
        let spec = translate::with_batch_sizes(read.spec.clone(), request.options);
        let reader = self.connection().and_then(|to| to.open(&spec)).map_err(failed)?;
        let ticket = self.reads.issue_ticket(&read, reader).map_err(failed)?;
        Ok(ReadStreamTicket { ticket: ticket.into() })
    }

    pub(super) fn stream_failure(
        &self,
        request: StreamFailureRequest,
    ) -> Reply<StreamFailureResponse> {
        let error = request.read.and_then(|read| self.outcome(&read)?.token.err());
        Ok(StreamFailureResponse { failure: error.as_ref().map(translate::error_detail) })
    }

    pub(super) fn read_stats(&self, request: ReadStateRequest) -> Reply<ReadStatsResponse> {
        let stats = self.outcome(&request).map(|outcome| translate::stats(&outcome.stats));
        Ok(ReadStatsResponse { stats })
    }

    /// Only a stream that reached its end has a token.
    pub(super) fn read_state(&self, request: ReadStateRequest) -> Reply<ReadStateResponse> {
        let read = self.planned(&request.op_id, &request.partition_id)?;
        if !read.feed {
            return Err(refused(Code::FailedPrecondition, "only a feed has a sync state"));
        }
        Ok(ReadStateResponse { token: read.outcome().and_then(|outcome| outcome.token.ok()?) })
    }

    pub(super) fn cancel(&self, request: CancelRequest) -> Reply<()> {
        self.reads.cancel(&request.op_id);
        Ok(())
    }

    pub(super) fn shut_down(&self, (): ()) -> Reply<()> {
        self.stopping.cancel();
        Ok(())
    }

    pub(super) fn refuse_write(&self, (): ()) -> Reply<()> {
        let name = self.hello.info.as_ref().map_or("", |info| &info.name);
        let message = format!("{name}: this connector only reads; write to another connection");
        Err(refused(Code::FailedPrecondition, &message))
    }

    /// Stops whatever the plugin has under way, before the process exits.
    pub(crate) fn close(&self) {
        if let Some(connection) = self.configured.lock().connection.take() {
            connection.cancel();
        }
    }

    fn connection(&self) -> Result<Connection, Error> {
        let mut configured = self.configured.lock();
        if let Some(connection) = &configured.connection {
            return Ok(connection.clone());
        }
        let connection = self.connect(configured.options.clone())?;
        Ok(configured.connection.insert(connection).clone())
    }

    /// A connection with the options that came in a request, if any did.
    fn connection_for(&self, config: Option<Struct>) -> Result<Connection, Error> {
        match config {
            Some(_) => self.connect(translate::options(config)),
            None => self.connection(),
        }
    }

    fn connect(&self, options: Map<String, Value>) -> Result<Connection, Error> {
        self.plugin.configure_with_host(&options.into(), self.channel.host())
    }

    fn planned(&self, op: &str, partition: &str) -> Reply<Arc<PlannedRead>> {
        let unknown = || refused(Code::NotFound, "no such partition was planned in this process");
        self.reads.find(op, partition).ok_or_else(unknown)
    }

    fn outcome(&self, read: &ReadStateRequest) -> Option<Outcome> {
        self.reads.find(&read.op_id, &read.partition_id)?.outcome()
    }
}

/// The plugin's error.
fn failed(error: Error) -> Status {
    status(if error.transient { Code::Unavailable } else { Code::FailedPrecondition }, &error)
}

/// The shim's own error.
fn refused(code: Code, message: &str) -> Status {
    status(code, &Error::new(ErrorCode::InvalidArgument, message))
}

/// pz reads the trailer alone, and takes a status without it as a broken protocol.
fn status(code: Code, error: &Error) -> Status {
    let mut status = Status::new(code, format!("see {ERROR_TRAILER}"));
    let detail = translate::error_detail(error).encode_to_vec();
    status.metadata_mut().insert_bin(ERROR_TRAILER, MetadataValue::from_bytes(&detail));
    status
}
