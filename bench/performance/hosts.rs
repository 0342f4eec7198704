//! One measured read, in a fresh process so that its peak memory is its own.

use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, fs, thread};

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use fake_github::TOKEN;
use pz_github_tests::pz::{Grants, Process, Pz};
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::client::Plugin;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::TempDir;
use xtask::Artifacts;

pub(crate) const REPOSITORY: &str = "bench/repo";

#[derive(Clone, Copy)]
pub(crate) enum Route {
    Shim,
    Library,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) shim: PathBuf,
    pub(crate) library: PathBuf,
    pub(crate) url: String,
    pub(crate) cache_dir: Option<PathBuf>,
    pub(crate) spec: ReadSpec,
    pub(crate) pause_per_row: Duration,
    pub(crate) first_batch_only: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Measured {
    pub(crate) rows: u32,
    /// From opening the read on a configured connection.
    pub(crate) time: Duration,
    /// Resident memory: of the shim, or of the library together with this program.
    pub(crate) peak_bytes: u64,
    /// All that the server had seen when the last batch was taken.
    pub(crate) requests: u64,
}

impl Measured {
    pub(crate) fn memory_and_time(&self) -> [String; 2] {
        [
            format!("{:.1} MB", self.peak_bytes as f64 / 1e6),
            format!("{:.2} s", self.time.as_secs_f64()),
        ]
    }
}

impl Job {
    pub(crate) fn new(artifacts: &Artifacts, url: &str) -> Self {
        Self {
            shim: artifacts.shim.clone(),
            library: artifacts.plugin.clone(),
            url: url.into(),
            cache_dir: None,
            spec: spec(&format!("{REPOSITORY}/pulls")),
            pause_per_row: Duration::ZERO,
            first_batch_only: false,
        }
    }

    fn options(&self) -> Value {
        json!({"url": self.url, "token": TOKEN, "cache_dir": self.cache_dir})
    }
}

impl Route {
    pub(crate) const ALL: [Self; 2] = [Self::Shim, Self::Library];

    pub(crate) fn read(self, job: &Job) -> Measured {
        match self {
            Self::Shim => {
                let pz = Pz::attach(start_shim(&job.shim), &job.options());
                let (pz, started) = (pz.with_channel(Grants::AtOnce), Instant::now());
                let batches = StreamReader::try_new(pz.begin(&job.spec).1, None).unwrap();
                consume(job, batches.map(Result::unwrap), started, pz.process.id())
            }
            Self::Library => {
                let mut host = Command::new(env::current_exe().unwrap());
                host.args(["--host", &serde_json::to_string(job).unwrap()])
                    .stderr(Stdio::inherit());
                serde_json::from_slice(&host.output().unwrap().stdout).unwrap()
            }
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shim => "the shim",
            Self::Library => "the library",
        })
    }
}

pub(crate) fn start_shim(program: &Path) -> Process {
    Process::spawn_program(program, TempDir::new().unwrap(), None, &[])
}

/// Reads through the loaded library, and prints what it measured.
#[expect(unsafe_code, reason = "loads the library")]
pub(crate) fn serve(job: &Job) {
    // SAFETY: it is this workspace's plugin.
    let plugin = unsafe { Plugin::load(&job.library) }.unwrap();
    let connection = plugin.configure(&job.options()).unwrap();
    let started = Instant::now();
    let batches = connection.open(&job.spec).unwrap().map(Result::unwrap);
    println!("{}", json!(consume(job, batches, started, process::id())));
}

/// With the batch sizes that pz asks for.
pub(crate) fn spec(entity: &str) -> ReadSpec {
    let mut spec = ReadSpec::named(entity);
    (spec.batch_rows, spec.batch_bytes) = (Some(122_880), Some(32 << 20));
    spec
}

fn consume(
    job: &Job,
    mut batches: impl Iterator<Item = RecordBatch>,
    started: Instant,
    reading_process: u32,
) -> Measured {
    let mut rows = 0;
    for batch in batches.by_ref().take(if job.first_batch_only { 1 } else { usize::MAX }) {
        let taken = u32::try_from(batch.num_rows()).unwrap();
        thread::sleep(job.pause_per_row * taken);
        rows += taken;
    }
    let (time, peak_bytes) = (started.elapsed(), peak_bytes(reading_process).unwrap());
    Measured { rows, time, peak_bytes, requests: requests_seen(&job.url) }
}

/// The server charges a request as it arrives, and this one is free.
fn requests_seen(url: &str) -> u64 {
    let request = ureq::get(format!("{url}/rate_limit"));
    let mut answer = request.header("authorization", format!("Bearer {TOKEN}")).call().unwrap();
    let limits: Value = serde_json::from_reader(answer.body_mut().as_reader()).unwrap();
    limits["rate"]["used"].as_u64().unwrap()
}

/// Linux only.
pub(crate) fn peak_bytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() * 1024)
}
