//! The requests of an organisation's first sync, and of its idle nights.

use std::process::{Command, Stdio};

use fake_github::{Clock, Config, DAY, FIXTURE_START, Kind, Server, TOKEN};
use xtask::Artifacts;
use xtask::markdown::table;

/// They are read from a clone, which a generated repository lacks.
const GIT_KINDS: &str = "git/commits,commits/files,commits/authors,pulls/commits/files";
const WEEK: u64 = 7;

pub(crate) fn measure(artifacts: &Artifacts, repositories: u64) -> String {
    let clock = Clock::manual(FIXTURE_START);
    let server =
        Server::start(Config { clock, record: false, budget: None, ..Config::default() }).unwrap();
    server.state().generate_organization("wide", repositories, &Kind::BASIC, 3);
    let folder = tempfile::tempdir().unwrap();
    let night = |arguments: &[&str]| {
        server.state().clock.advance(DAY);
        let mut command = Command::new(&artifacts.cli);
        command
            .args(["sync", "wide/*", "--url", &server.url(), "--to"])
            .arg(folder.path())
            .args(arguments);
        command.env_clear().env("GH_ENTERPRISE_TOKEN", TOKEN).stdin(Stdio::null());
        assert!(command.status().unwrap().success());
        let traffic = std::mem::take(&mut server.state().traffic);
        [traffic.requests, traffic.charged, traffic.points]
    };
    let week = || {
        let sum = |all: [u64; 3], one: [u64; 3]| std::array::from_fn(|at| all[at] + one[at]);
        (0..WEEK).map(|_| night(&[])).fold([0; 3], sum).map(|total| total.div_ceil(WEEK))
    };
    let mut rows = vec![("Default kinds, first", night(&[])), ("Idle", night(&[]))];
    night(&["--set", "recheck_days=7"]);
    rows.push(("Idle with `recheck_days: 7`, the mean of a week", week()));
    night(&["--kinds", "all", "--drop-kinds", GIT_KINDS]);
    rows.push(("The same for all kinds of the API", week()));
    let row = |(name, [requests, charged, points]): (&str, [u64; 3])| {
        [name.to_owned(), requests.to_string(), charged.to_string(), points.to_string()]
    };
    table(["Sync", "Requests", "Charged", "Points"], rows.into_iter().map(row))
}
