//! One tool's process, under GNU time, since a child inherits the peak memory of a large parent.

use std::ffi::OsStr;
use std::io::BufReader;
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::tools::Stream;

/// With nothing else of the environment, no token leaks in and nothing calls out.
const ENVIRONMENT: [(&str, &str); 4] = [
    ("TZ", "UTC"),
    ("DO_NOT_TRACK", "1"),
    ("OTEL_SDK_DISABLED", "true"),
    ("RUNTIME__DLTHUB_TELEMETRY", "false"),
];

#[derive(Debug, Default)]
pub(crate) struct Run {
    pub(crate) rows: Vec<(Stream, String)>,
    pub(crate) first_row: Duration,
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    pub(crate) peak_bytes: u64,
}

/// Takes the rows of a process as they come.
pub(crate) struct Rows {
    started: Instant,
    run: Run,
}

impl Rows {
    pub(crate) fn push(&mut self, stream: Stream, key: String) {
        if self.run.rows.is_empty() {
            self.run.first_row = self.started.elapsed();
        }
        self.run.rows.push((stream, key));
    }
}

/// Runs `program` in `home`, and gives its output to `read`.
pub(crate) fn measure(
    program: &Path,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    home: &Path,
    read: impl FnOnce(BufReader<ChildStdout>, &mut Rows) -> Result<()>,
) -> Result<Run> {
    let (usage, log) = (home.join("usage"), home.join("log"));
    let mut command = Command::new("time");
    command.args(["--format=%M", "--output"]).args([&usage, program]).args(arguments);
    command.env_clear().envs(ENVIRONMENT).envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", home).current_dir(home);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(fs::File::create(&log)?);

    let mut rows = Rows { started: Instant::now(), run: Run::default() };
    let mut child = command.spawn().context("cannot start GNU time; install the package `time`")?;
    let output = child.stdout.take().context("no output")?;
    let reading = read(BufReader::with_capacity(1 << 20, output), &mut rows);
    let (ended, wall) = (child.wait4()?, rows.started.elapsed());
    let said = fs::read_to_string(log)?;
    ensure!(ended.status.success(), "{} failed ({reading:?}):\n{said}", program.display());
    reading?;

    let kibibytes: u64 = fs::read_to_string(usage)?.trim().parse()?;
    // GNU time would round it to 10 ms. Its own share is about one.
    let (cpu, peak_bytes) = (ended.rusage.utime + ended.rusage.stime, kibibytes * 1024);
    Ok(Run { wall, cpu, peak_bytes, ..rows.run })
}
