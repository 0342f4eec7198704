//! One sync in a process of its own, which has the server's clock moved where `pz-github sync` would
//! sleep. It prints the seconds of each wait and goes on at the answer; its last line is its peak memory.

use std::collections::BTreeMap;
use std::future::ready;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use pz_github_core::{Client, ClientOptions, Deferred, Hooks, Kind, Wait};
use pz_github_sync::{Folder, KindState, RunOptions, SyncConfig, sync};
use serde::{Deserialize, Serialize};
use wait4::Wait4;

/// They are read from a clone, which a generated repository lacks.
const GIT_KINDS: [&str; 4] =
    ["git/commits", "commits/files", "commits/authors", "pulls/commits/files"];
const PEAK: &str = "VmHWM:";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Job {
    target: String,
    folder: PathBuf,
    connection: BTreeMap<String, String>,
    pub(crate) has_all_kinds: bool,
    pub(crate) recheck_days: usize,
}

impl Job {
    pub(crate) fn new(target: String, folder: &Path, url: String) -> Self {
        let (folder, connection) = (folder.to_owned(), [("url".to_owned(), url)].into());
        Self { target, folder, connection, has_all_kinds: false, recheck_days: 0 }
    }

    pub(crate) fn connect_with(&mut self, name: &str, value: impl ToString) {
        self.connection.insert(name.to_owned(), value.to_string());
    }

    /// Gives the CPU time, and the peak memory in bytes.
    pub(crate) fn run(&self, skip_seconds: impl Fn(i64)) -> Result<(Duration, u64)> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["--host", &serde_json::to_string(self)?]).env_clear();
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut kibibytes = 0;
        for line in BufReader::new(output).lines() {
            let line = line?;
            if let Some(peak) = line.strip_prefix(PEAK) {
                kibibytes = peak.trim_end_matches("kB").trim().parse()?;
            } else {
                skip_seconds(line.parse()?);
                writeln!(input)?;
            }
        }
        let ended = child.wait4()?;
        ensure!(ended.status.success(), "the sync has failed");
        Ok((ended.rusage.utime + ended.rusage.stime, kibibytes * 1024))
    }
}

struct SkipWaits;

impl Hooks for SkipWaits {
    fn wait(&self, duration: Duration, _: &str) -> Deferred<Wait> {
        println!("{}", duration.as_secs_f64().ceil());
        let is_over = io::stdin().read_line(&mut String::new()).is_ok_and(|bytes| bytes > 0);
        Box::pin(ready(if is_over { Wait::Over } else { Wait::Cancel }))
    }
}

pub(crate) fn serve(job: &Job) -> Result<()> {
    let mut options = ClientOptions::new();
    job.connection.iter().for_each(|(name, value)| options.set(name, &**value));
    let mut config = SyncConfig::new([job.target.parse()?]);
    if job.has_all_kinds {
        let names = Kind::all().map(Kind::name).filter(|name| !GIT_KINDS.contains(name));
        config.kinds = names.map(str::to_owned).collect();
    }
    config.options.read.insert("recheck_days".to_owned(), job.recheck_days.to_string());
    let client = Client::with_hooks(&options, Arc::new(SkipWaits))?;
    let report = sync(&client, &Folder::new(&job.folder), &config, &RunOptions::default(), &())?;
    let problem = report.problems.iter().max_by_key(|it| it.problem);
    ensure!(report.state == KindState::UpToDate, "{problem:?}");
    // The peak that `wait4` reports would include the parent's, which holds the server's rows.
    let status = fs::read_to_string("/proc/self/status")?;
    println!("{}", status.lines().find(|line| line.starts_with(PEAK)).context("no peak")?);
    Ok(())
}
