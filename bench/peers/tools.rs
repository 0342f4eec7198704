//! How each tool is installed and started, with its best settings, and how its rows are read.

use std::fs;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fake_github::TOKEN;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::ours;
use crate::process::{Run, measure};

const PACKAGES: [(Tool, &str, &str); 3] = [
    (Tool::Meltano, "meltano", "meltanolabs-tap-github==1.30.1"),
    (Tool::Airbyte, "airbyte", "airbyte-source-github==2.7.1"),
    (Tool::Dlt, "dlt", "dlt==1.31.0"),
];
const DLT_SOURCE: &str = include_str!("dlt_source.py");
const STATE: &str = "state.json";
/// Its default.
const AIRBYTE_WORKERS: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Tool {
    Ours,
    Meltano,
    Airbyte,
    Dlt,
}

/// Named as the peers name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stream {
    #[serde(rename = "pull_requests")]
    Pulls,
    Issues,
    Reviews,
    #[serde(rename = "pull_request_commits")]
    Commits,
}

pub(crate) struct Task<'a> {
    pub(crate) url: &'a str,
    /// `owner/name` or `owner/*`.
    pub(crate) repositories: &'a str,
    /// How many `owner/*` stands for. They are named `repo-1` and so on.
    pub(crate) count: u64,
    pub(crate) streams: &'a [Stream],
    /// Go on from the last run in the same folder.
    pub(crate) is_incremental: bool,
}

pub(crate) struct Tools {
    pub(crate) chosen: Vec<Tool>,
    cli: PathBuf,
    floor: PathBuf,
    environments: PathBuf,
}

/// A line of Singer's protocol, which the dlt script speaks too, or of Airbyte's.
#[derive(Deserialize)]
struct Message {
    stream: Option<Stream>,
    record: Option<Record>,
    value: Option<Value>,
    state: Option<Value>,
    trace: Option<Value>,
}

/// Airbyte's has the stream, and the row in `data`.
#[derive(Deserialize)]
struct Record {
    stream: Option<Stream>,
    data: Option<Box<Record>>,
    id: Option<u64>,
    sha: Option<String>,
}

impl Tool {
    pub(crate) fn name(self) -> &'static str {
        ["pz-github", "Meltano", "Airbyte", "dlt"][self as usize]
    }
}

impl Stream {
    pub(crate) fn name(self) -> &'static str {
        ["pull_requests", "issues", "reviews", "pull_request_commits"][self as usize]
    }

    pub(crate) fn kind(self) -> &'static str {
        ["pulls", "issues", "pulls/reviews", "pulls/commits"][self as usize]
    }
}

impl Tools {
    pub(crate) fn install(
        chosen: Vec<Tool>,
        cli: PathBuf,
        floor: PathBuf,
        environments: PathBuf,
    ) -> Result<Self> {
        let run = |command: &mut Command| {
            ensure!(command.status()?.success(), "{command:?} failed");
            Ok(())
        };
        for (_, name, package) in PACKAGES.into_iter().filter(|it| chosen.contains(&it.0)) {
            let folder = environments.join(name);
            run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
            let install = ["install", "--quiet", "--disable-pip-version-check", package];
            run(Command::new(folder.join("bin/pip")).args(install))?;
        }
        Ok(Self { chosen, cli, floor, environments })
    }

    /// `home` holds the tool's settings, and its state between runs.
    pub(crate) fn run(&self, tool: Tool, task: &Task<'_>, home: &Path) -> Result<Run> {
        match tool {
            Tool::Ours if task.is_incremental => ours::feed(task, home),
            Tool::Ours => ours::read(&self.cli, task, home),
            Tool::Meltano => self.meltano(task, home),
            Tool::Airbyte => self.airbyte(task, home),
            Tool::Dlt => {
                let arguments = ["-c", DLT_SOURCE, task.url, TOKEN, task.repositories];
                let arguments =
                    arguments.into_iter().chain(task.streams.iter().map(|it| it.name()));
                listen(&self.environments.join("dlt/bin/python"), arguments.collect(), home)
            }
        }
    }

    /// Also gives the number of items that it passed.
    pub(crate) fn floor(&self, task: &Task<'_>, home: &Path) -> Result<(Run, usize)> {
        let (url, repository, list) = (task.url, task.repositories, task.streams[0].kind());
        let first = format!("{url}/repos/{repository}/{list}?state=all&per_page=100");
        let mut count = String::new();
        let read = |mut output: std::io::BufReader<_>, _: &mut _| {
            output.read_line(&mut count)?;
            Ok(())
        };
        Ok((measure(&self.floor, [first], home, read)?, count.trim().parse()?))
    }

    /// It gets no token, which it would check against github.com whatever its URL.
    fn meltano(&self, task: &Task<'_>, home: &Path) -> Result<Run> {
        let program = self.environments.join("meltano/bin/tap-github");
        // Its streams for an organisation include no pulls, so it is told the names.
        let names = (1..=task.count).map(|n| task.repositories.replace('*', &format!("repo-{n}")));
        let names = Vec::from_iter(names);
        let config =
            json!({"api_url_base": task.url, "repositories": names, "skip_parent_streams": true});
        fs::write(home.join("config.json"), config.to_string())?;
        let mut catalog = Value::Null;
        measure(&program, ["--config", "config.json", "--discover"], home, |output, _| {
            catalog = serde_json::from_reader(output)?;
            Ok(())
        })?;
        for stream in catalog["streams"].as_array_mut().context("no streams")? {
            let is_selected = task.streams.iter().any(|it| stream["stream"] == it.name());
            let entries = stream["metadata"].as_array_mut().into_iter().flatten();
            for entry in entries.filter(|entry| entry["breadcrumb"] == json!([])) {
                entry["metadata"]["selected"] = is_selected.into();
            }
        }
        fs::write(home.join("catalog.json"), catalog.to_string())?;
        listen(&program, with_files(None, home), home)
    }

    fn airbyte(&self, task: &Task<'_>, home: &Path) -> Result<Run> {
        let config = json!({
            "api_url": task.url,
            "repositories": [task.repositories],
            "credentials": {"personal_access_token": TOKEN},
            "page_size_for_large_streams": 100,
            "num_workers": AIRBYTE_WORKERS,
        });
        let configured = |stream: &Stream| {
            let mode = if *stream == Stream::Commits { "full_refresh" } else { "incremental" };
            json!({
                "stream": {"name": stream.name(), "json_schema": {}, "supported_sync_modes": [mode]},
                "sync_mode": mode,
                "destination_sync_mode": "append",
            })
        };
        let catalog = json!({"streams": Vec::from_iter(task.streams.iter().map(configured))});
        fs::write(home.join("config.json"), config.to_string())?;
        fs::write(home.join("catalog.json"), catalog.to_string())?;
        let program = self.environments.join("airbyte/bin/source-github");
        listen(&program, with_files(Some("read"), home), home)
    }
}

fn with_files<'a>(command: Option<&'a str>, home: &Path) -> Vec<&'a str> {
    let state = home.join(STATE).exists().then_some(["--state", STATE]);
    let files = ["--config", "config.json", "--catalog", "catalog.json"];
    command.into_iter().chain(files).chain(state.into_iter().flatten()).collect()
}

/// Takes a peer's rows, and saves its last state.
fn listen(program: &Path, arguments: Vec<&str>, home: &Path) -> Result<Run> {
    let (mut state, mut by_stream) = (None, serde_json::Map::new());
    let run = measure(program, arguments, home, |output, rows| {
        for line in output.lines() {
            let message: Message = serde_json::from_str(&line?)?;
            if let Some(record) = message.record {
                let stream = message.stream.or(record.stream).context("a row of no stream")?;
                let Record { id, sha, .. } = record.data.as_deref().unwrap_or(&record);
                let key = id.map(|id| id.to_string()).or(sha.clone()).unwrap_or_default();
                rows.push(stream, key);
            } else if let Some(part) = message.state {
                by_stream.insert(part["stream"]["stream_descriptor"].to_string(), part);
            } else if let Some(error) = message.trace.as_ref().and_then(|it| it.get("error")) {
                eprintln!("{error}");
            }
            state = message.value.or(state.take());
        }
        Ok(())
    })?;
    fs::write(home.join(STATE), state.unwrap_or(by_stream.into_values().collect()).to_string())?;
    Ok(run)
}
