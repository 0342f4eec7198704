//! Syncs of every kind that are killed, or lose their server, each in a new empty working folder.

use std::os::unix::process::ExitStatusExt;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use fake_github::{Config, DAY, HOUR, Kind, State};
use fastrand::Rng;
use pz_github_tests::servers::Store;
use pz_github_tests::{Draft, GitHistory, NOW};
use tempfile::TempDir;

use crate::cli::{Ran, Shell};

const REPOSITORY: &str = "sample/repo";

#[test]
#[ignore = "needs PostgreSQL"]
fn psql_finds_every_kind_after_kills() {
    let mut store = Store::postgres();
    let address = store.address.clone();
    live_through(Shell::with_sample().with_store(&store), &address, Some(&mut store), &["psql"]);
}

#[test]
#[ignore = "needs MinIO, deltalake and chdb"]
fn delta_readers_find_every_kind_in_s3_after_kills() {
    let mut store = Store::minio();
    let shell = Shell::with_sample().with_store(&store);
    live_through(shell, "s3://lake/github", Some(&mut store), &["deltalake", "clickhouse"]);
}

#[test]
#[ignore = "needs Azurite and deltalake"]
fn delta_readers_find_every_kind_in_azure_after_kills() {
    let store = Store::azurite();
    live_through(Shell::with_sample().with_store(&store), "az://lake/github", None, &["deltalake"]);
}

#[test]
#[ignore = "needs deltalake and chdb"]
fn delta_readers_find_every_kind_on_disk_after_kills() {
    let shell = Shell::with_sample();
    let address = shell.path("delta").display().to_string();
    live_through(shell, &address, None, &["deltalake", "clickhouse"]);
}

impl Shell {
    fn with_sample() -> Self {
        let shell = Self::serving(Config::enterprise());
        shell.rig.server.state().config.slim = false;
        shell.rig.server.state().add_sample();
        shell
    }
}

/// Every fifth time, it is the server that is killed.
fn live_through(shell: Shell, address: &str, mut store: Option<&mut Store>, readers: &[&str]) {
    let history = GitHistory::default();
    let root = history.import([Draft::on("main", NOW - 90 * DAY).put("a", "1\n")]);
    history.import([Draft::on("refs/pull/1/head", NOW - DAY).after(&[&root]).put("b", "2\n")]);
    shell.rig.server.state().create_repo("sample/code").serve_git(history.path()).unwrap();
    let kinds = Vec::from_iter(pz_github_core::Kind::all().map(|kind| kind.name()));
    let of_git = pz_github_core::Kind::all().filter(|kind| kind.source() == "git");
    let options = String::from_iter(of_git.map(|it| format!(" --set {}:repos=code", it.name())));
    let kinds_and_options =
        format!("{}{options} --set releases/assets:repos=repo", kinds.join(","));
    let sync = format!("sync sample/* --kinds {kinds_and_options} --to");
    let line = format!(
        "{sync} {address} {}",
        if address.starts_with('/') { "--format delta" } else { "" }
    );
    let wanted = std::env::var("KILLS").map_or(10, |it| it.parse().unwrap());
    let (mut rng, mut kills) = (Rng::with_seed(1), 0);
    while kills < wanted {
        (0..3).for_each(|_| change(&mut shell.rig.server.state(), &mut rng));
        let victim = store.as_deref_mut().filter(|_| kills % 5 == 4);
        kills += u32::from(sync_until_killed(&shell, &line, victim, &mut rng));
    }
    shell.rig.advance(2 * HOUR);
    shell.ok(&line);
    shell.ok(&format!("status {address}"));
    shell.ok(&format!("verify {address} --deep"));

    shell.ok(&format!("{sync} lake"));
    let id = shell.rig.server.state().repo(REPOSITORY).id().to_string();
    // The other repository has broken text, which the truth shows as it is.
    let [stored, truth] = [shell.issues(), shell.truth(Kind::Issues)]
        .map(|it| Vec::from_iter(it.into_iter().filter(|((own, _), _)| *own == id)));
    assert_eq!(stored, truth);
    for reader in readers {
        let (tables, rows) = shell.compare(reader, address);
        assert!(tables == kinds.len() && rows > tables, "{reader}: {tables} tables, {rows} rows");
    }
}

/// The kill follows a chosen request by a chosen delay, so that many land in a commit. False if
/// the sync ended first.
fn sync_until_killed(shell: &Shell, line: &str, server: Option<&mut Store>, rng: &mut Rng) -> bool {
    let ((reached, point), mut requests_left) = (mpsc::channel(), rng.i32(1..60));
    shell.rig.server.state().set_hook(move |_, _| {
        requests_left -= 1;
        _ = (requests_left == 0).then(|| reached.send(()));
        None
    });
    let empty = TempDir::new().unwrap();
    let mut child =
        shell.command(line).current_dir(&empty).env("HOME", empty.path()).spawn().unwrap();
    while point.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout)
        && child.try_wait().unwrap().is_none()
    {}
    thread::sleep(Duration::from_micros(rng.u64(0..50_000)));
    let has_lost_server = server.map(Store::restart).is_some();
    if !has_lost_server {
        child.kill().unwrap();
    }
    let output = child.wait_with_output().unwrap();
    shell.rig.server.state().clear_hook();
    match output.status.code() {
        None => assert_eq!(output.status.signal(), Some(9)),
        Some(1) if has_lost_server => _ = Ran::from(output).says("run it again"),
        Some(_) => {
            Ran::from(output).exits(0);
            return has_lost_server;
        }
    }
    true
}

fn change(state: &mut State, rng: &mut Rng) {
    // All within one day, since a new folder lacks the snapshots of earlier ones.
    state.clock.advance(rng.i64(1..60));
    let mut repo = state.repo(REPOSITORY);
    let issue = rng.choice(repo.truth(Kind::Issues)).unwrap();
    match rng.u8(0..4) {
        0 => _ = repo.edit_issue(issue.handle, |_| {}),
        1 => _ = repo.add_issue(|issue| issue.body = Some("a\0b".to_owned())),
        2 => repo.add(Kind::Releases),
        _ => repo.add(Kind::Reviews),
    }
}
