//! A first sync of many issues, a sync of ten changes to them, and an idle one.

use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use fake_github::{Config, Kind, Server, TOKEN};
use wait4::Wait4;
use xtask::Artifacts;
use xtask::markdown::table;

use crate::hosts::peak_bytes;

const REPOSITORY: &str = "bench/issues";
const DLT_LOAD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/dlt_load.py");
const CHANGES: u64 = 10;

/// The server runs in this process, since only the library can change its rows.
pub(crate) fn measure(
    artifacts: &Artifacts,
    rows: u64,
    to: Option<String>,
    dlt: Option<&Path>,
) -> String {
    let config = Config { gzip: false, record: false, budget: None, ..Config::default() };
    let server = Server::start(config).unwrap();
    server.state().generate(REPOSITORY, &[Kind::Issues], rows);
    let folder = tempfile::tempdir().unwrap();
    let to = to.map_or_else(|| folder.path().to_owned(), Into::into);
    let run = |name: &str| {
        let mut command = Command::new(&artifacts.cli);
        command.args(["sync", REPOSITORY, "--kinds", "issues", "--url", &server.url(), "--to"]);
        cost(name, command.arg(&to), &server)
    };

    let first = run(&format!("{rows} issues"));
    for change in 0..CHANGES {
        // Spread out, so that each is in a file of its own.
        assert!(server.state().repo(REPOSITORY).edit_issue(1 + change * rows / CHANGES, |_| {}));
    }
    let runs = [first, run(&format!("{CHANGES} of them changed")), run("Nothing changed")];
    let beside = dlt.map(|python| {
        let mut command = Command::new(python);
        command.args([DLT_LOAD, "--issues", REPOSITORY, &server.url()]).arg(&to);
        cost("dlt's REST source", command.current_dir(&folder), &server)
    });
    table(["Sync", "Peak memory", "Time", "CPU time", "Requests"], runs.into_iter().chain(beside))
}

fn cost(name: &str, command: &mut Command, server: &Server) -> [String; 5] {
    let is_of_store =
        |name: &str| ["AWS_", "AZURE_", "GOOGLE_", "PG"].iter().any(|it| name.starts_with(it));
    command.env_clear().envs(std::env::vars().filter(|(name, _)| is_of_store(name)));
    command.env("GH_ENTERPRISE_TOKEN", TOKEN).stdin(Stdio::null());
    let (started, child, mut peak) = (Instant::now(), command.spawn().unwrap(), 0);
    // The peak that `wait4` reports would include this process's, which holds the server's rows.
    while let Some(bytes) = peak_bytes(child.id()) {
        peak = bytes;
        thread::sleep(Duration::from_millis(2));
    }
    let (time, ended) = (started.elapsed(), child.wait4().unwrap());
    assert!(ended.status.success());
    [
        name.to_owned(),
        format!("{:.1} MB", peak as f64 / 1e6),
        format!("{:.2} s", time.as_secs_f64()),
        format!("{:.3} s", (ended.rusage.utime + ended.rusage.stime).as_secs_f64()),
        std::mem::take(&mut server.state().traffic).requests.to_string(),
    ]
}
