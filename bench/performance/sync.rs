//! A first sync of many issues, a sync of ten changes to them, and an idle one.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use fake_github::{Config, Kind, Server, TOKEN};
use xtask::Artifacts;
use xtask::markdown::table;

use crate::hosts::peak_bytes;

const REPOSITORY: &str = "bench/issues";
const CHANGES: u64 = 10;
/// Linux reports CPU time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;

/// The server runs in this process, since only the library can change its rows.
pub(crate) fn measure(artifacts: &Artifacts, rows: u64, to: Option<String>) -> String {
    let config = Config { gzip: false, record: false, budget: None, ..Config::default() };
    let server = Server::start(config).unwrap();
    server.state().generate(REPOSITORY, &[Kind::Issues], rows);
    let folder = tempfile::tempdir().unwrap();
    let to = to.map_or_else(|| folder.path().to_owned(), Into::into);
    let run = |name: &str| sync(name, &artifacts.cli, &server, &to);

    let first = run(&format!("{rows} issues"));
    for change in 0..CHANGES {
        // Spread out, so that each is in a file of its own.
        assert!(server.state().repo(REPOSITORY).edit_issue(1 + change * rows / CHANGES, |_| {}));
    }
    let runs = [first, run(&format!("{CHANGES} of them changed")), run("Nothing changed")];
    table(["Sync", "Peak memory", "Time", "CPU time", "Requests"], runs)
}

fn sync(name: &str, program: &Path, server: &Server, to: &Path) -> [String; 5] {
    let mut command = Command::new(program);
    command.args(["sync", REPOSITORY, "--kinds", "issues", "--url", &server.url(), "--to"]);
    let is_of_store =
        |name: &str| ["AWS_", "AZURE_", "GOOGLE_", "PG"].iter().any(|it| name.starts_with(it));
    command.arg(to).env_clear().envs(std::env::vars().filter(|(name, _)| is_of_store(name)));
    command.env("GH_ENTERPRISE_TOKEN", TOKEN).stdin(Stdio::null());
    let (started, mut child, mut peak) = (Instant::now(), command.spawn().unwrap(), 0);
    // The peak that `wait4` reports would include this process's, which holds the server's rows.
    while let Some(bytes) = peak_bytes(child.id()) {
        peak = bytes;
        thread::sleep(Duration::from_millis(2));
    }
    let (time, cpu_seconds) = (started.elapsed(), cpu_seconds(child.id()));
    assert!(child.wait().unwrap().success());
    [
        name.to_owned(),
        format!("{:.1} MB", peak as f64 / 1e6),
        format!("{:.2} s", time.as_secs_f64()),
        format!("{cpu_seconds:.2} s"),
        std::mem::take(&mut server.state().traffic).requests.to_string(),
    ]
}

fn cpu_seconds(process: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let user_and_system = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
    user_and_system.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_PER_SECOND
}
