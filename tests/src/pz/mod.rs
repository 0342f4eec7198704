//! pz's side of the protocol, step by step, for a shim that the test starts.

mod connection;
mod requests;
mod socket;

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_select::concat::concat_batches;
use pz_connector_github::messages::{
    ConfigureRequest, ConnectorStats, ErrorDetail, Event, HandshakeRequest, Hello, OpenReadRequest,
    Partition, ReadStateRequest, ReadStateResponse, ReadStatsResponse, ReadStreamTicket,
    StreamFailureRequest, StreamFailureResponse,
};
use pz_plugin_abi::ReadSpec;
use serde_json::Value;
use tempfile::TempDir;
use xtask::{Artifacts, Profile};

pub use connection::{Channel, Connection, Grants, detail};
pub use requests::{config_request, dataset_request};
use socket::Stream;

/// Turns a hang into a failure. No test depends on how long anything takes.
const PATIENCE: Duration = Duration::from_secs(120);

pub fn artifacts() -> &'static Artifacts {
    xtask::build(Profile::Debug).unwrap()
}

/// A shim's process, which is killed when this is dropped.
#[derive(Debug)]
pub struct Process {
    child: Child,
    folder: TempDir,
}

impl Process {
    /// Starts the shim as pz does, with its socket in `folder`.
    pub fn spawn(folder: TempDir, plugin: Option<&Path>) -> Self {
        Self::spawn_program(&artifacts().shim, folder, plugin, &[])
    }

    pub fn spawn_program(
        shim: &Path,
        folder: TempDir,
        plugin: Option<&Path>,
        variables: &[(&str, &str)],
    ) -> Self {
        let output = |name| File::create(folder.path().join(name)).unwrap();
        let mut command = Command::new(shim);
        command.env_clear().envs(variables.iter().copied());
        command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        command.arg("--pz-socket").arg(folder.path().join("control.sock"));
        if let Some(plugin) = plugin {
            command.arg("--plugin").arg(plugin);
        }
        command.stdin(Stdio::piped()).stdout(output("stdout")).stderr(output("stderr"));
        Self { child: command.spawn().unwrap(), folder }
    }

    pub fn shake_hands(&self) -> (Connection, Hello) {
        let socket = eventually(|| socket::connect(&self.path("control.sock")).ok());
        let control = Connection::over(socket);
        let hello = control.call("Handshake", HandshakeRequest { protocol_major: 1 }).unwrap();
        (control, hello)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn output(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn exit_status(&mut self) -> ExitStatus {
        eventually(|| self.child.try_wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(Instant::now() < deadline, "it never happened");
        sleep(Duration::from_millis(1));
    }
}

/// A shim that has shaken hands and is configured.
#[derive(Debug)]
pub struct Pz {
    pub process: Process,
    pub control: Connection,
    pub hello: Hello,
    pub channel: Option<Channel>,
    operations: AtomicU32,
}

/// A read that reached its end marker.
#[derive(Debug)]
pub struct Loaded {
    pub rows: RecordBatch,
    pub batch_sizes: Vec<usize>,
    pub token: Option<String>,
    pub stats: ConnectorStats,
}

/// All that came from the data socket.
#[derive(Debug)]
pub struct Received {
    pub rows: RecordBatch,
    pub batch_sizes: Vec<usize>,
    /// Whether the last bytes were the end marker. Otherwise they were the failure bytes.
    pub complete: bool,
}

impl Pz {
    /// With the built-in plugin, and a reverse channel that grants every request.
    pub fn start(config: &Value) -> Self {
        Self::without_channel(config).with_channel(Grants::AtOnce)
    }

    pub fn without_channel(config: &Value) -> Self {
        Self::attach(Process::spawn(TempDir::new().unwrap(), None), config)
    }

    pub fn attach(process: Process, config: &Value) -> Self {
        let (control, hello) = process.shake_hands();
        let config = config_request(config).config;
        control.call::<()>("Configure", ConfigureRequest { config }).unwrap();
        Self { process, control, hello, channel: None, operations: AtomicU32::new(0) }
    }

    pub fn with_channel(mut self, grants: Grants) -> Self {
        self.channel = Some(self.control.open_channel(grants));
        self
    }

    pub fn channel(&self) -> &Channel {
        self.channel.as_ref().unwrap()
    }

    /// Every step of a load, with the error that pz would show.
    pub fn load(&self, spec: &ReadSpec) -> Result<Loaded, ErrorDetail> {
        let (read, feed) = self.plan(spec)?;
        let received = receive(self.connect(&self.open(&read, spec)?));
        if !received.complete {
            return Err(self.failure(&read).unwrap());
        }
        assert_eq!(self.failure(&read), None);
        let token = if feed { self.token(&read) } else { None };
        let Received { rows, batch_sizes, .. } = received;
        Ok(Loaded { rows, batch_sizes, token, stats: self.stats(&read).unwrap() })
    }

    /// The one partition, and whether it is a feed.
    pub fn plan(&self, spec: &ReadSpec) -> Result<(ReadStateRequest, bool), ErrorDetail> {
        let op_id = format!("{:032x}", self.operations.fetch_add(1, Ordering::Relaxed));
        let planned = self.control.list("PlanRead", requests::plan_request(&op_id, spec));
        let [Partition { partition_id, sync_state }] = planned.map_err(detail)?.try_into().unwrap();
        Ok((ReadStateRequest { op_id, partition_id }, sync_state))
    }

    pub fn open(&self, read: &ReadStateRequest, spec: &ReadSpec) -> Result<Vec<u8>, ErrorDetail> {
        let ReadStateRequest { op_id, partition_id } = read.clone();
        let request = OpenReadRequest { op_id, partition_id, options: requests::sizes(spec) };
        let reply: ReadStreamTicket =
            self.control.call("OpenReadStream", request).map_err(detail)?;
        Ok(reply.ticket)
    }

    pub fn connect(&self, ticket: &[u8]) -> Stream {
        let mut socket = socket::connect(&self.process.path("control.sock.data")).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.write_all(ticket).unwrap();
        socket
    }

    /// Plans and opens a read, and leaves its stream to the caller.
    pub fn begin(&self, spec: &ReadSpec) -> (ReadStateRequest, Stream) {
        let (read, _) = self.plan(spec).unwrap();
        let socket = self.connect(&self.open(&read, spec).unwrap());
        (read, socket)
    }

    pub fn failure(&self, read: &ReadStateRequest) -> Option<ErrorDetail> {
        let request = StreamFailureRequest { read: Some(read.clone()) };
        self.control.call::<StreamFailureResponse>("GetStreamFailure", request).unwrap().failure
    }

    pub fn stats(&self, read: &ReadStateRequest) -> Option<ConnectorStats> {
        self.control.call::<ReadStatsResponse>("GetReadStats", read.clone()).unwrap().stats
    }

    pub fn token(&self, read: &ReadStateRequest) -> Option<String> {
        self.control.call::<ReadStateResponse>("GetReadState", read.clone()).unwrap().token
    }

    /// Ends the process in order, and returns the events that were not yet taken.
    pub fn shut_down(&mut self) -> Vec<Event> {
        self.control.call::<()>("Shutdown", ()).unwrap();
        assert_eq!(self.process.exit_status().code(), Some(0));
        assert_eq!(self.process.output("stdout"), "");
        self.channel.iter().flat_map(|channel| std::iter::from_fn(|| channel.next())).collect()
    }
}

pub fn receive(mut socket: Stream) -> Received {
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes).unwrap();
    let (stream, ending) = bytes.split_last_chunk().unwrap();
    let complete = match ending {
        b"\xff\xff\xff\xff\x00\0\0\0" => true,
        b"\xff\xff\xff\xff\x10\0\0\0" => false,
        other => panic!("the stream ends with {other:x?}"),
    };
    let reader = StreamReader::try_new(stream, None).unwrap();
    let schema = reader.schema();
    let batches: Vec<_> = reader.map(Result::unwrap).collect();
    let batch_sizes = batches.iter().map(RecordBatch::num_rows).collect();
    Received { rows: concat_batches(&schema, &batches).unwrap(), batch_sizes, complete }
}
