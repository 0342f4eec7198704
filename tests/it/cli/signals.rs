//! What a scheduler or a closing terminal sends.

use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::Duration;

use fake_github::{Fault, Kind};

use super::folder::files;
use super::{Ran, Shell, program};

const SYNC: &str = "sync acme/app --to lake --kinds issues --set per_page=3";

/// Returns once the program has read a few pages and waits for the next, which never comes.
fn hanging(shell: &Shell, mut command: Command) -> Child {
    let (hung, hanging) = mpsc::channel();
    shell.rig.server.state().set_hook(move |state, _| {
        (state.traffic.requests > 7).then(|| hung.send(()).map(|()| Fault::Hang).ok()).flatten()
    });
    let child = command.spawn().unwrap();
    hanging.recv_timeout(Duration::from_mins(2)).unwrap();
    shell.rig.server.state().clear_hook();
    child
}

fn send(signal: &str, child: &Child) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn sigterm_commits_what_a_sync_has_read() {
    let shell = Shell::with_rows(&[Kind::Issues], 30);
    let child = hanging(&shell, shell.command(SYNC));
    send("TERM", &child);
    Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert!((1..30).contains(&shell.issues().len()));
    let stopped = files(&shell.path("lake"));

    shell.ok("sync --to lake");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
    assert_eq!(
        Vec::from_iter(stopped.iter().filter(|path| !path.exists())),
        [""; 0].map(Path::new)
    );
}

#[test]
fn sigterm_leaves_no_part_of_a_reads_file() {
    let shell = Shell::with_rows(&[Kind::Issues], 30);
    let child = hanging(&shell, shell.command("read acme/app/issues --set per_page=3 -o a.csv"));
    send("TERM", &child);
    Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(files(shell.home.path()), [""; 0].map(Path::new));
}

#[test]
fn under_nohup_a_sync_outlives_its_terminal() {
    let shell = Shell::with_rows(&[Kind::Issues], 30);
    let mut command = shell.command_of(Path::new("nohup"));
    command.arg(program()).args(shell.arguments(SYNC)).args(["--set", "timeout_seconds=2"]);
    let child = hanging(&shell, command);
    send("HUP", &child);
    Ran::from(child.wait_with_output().unwrap()).exits(0);
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}
