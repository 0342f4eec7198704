//! Starting and ending.

use std::fs;
use std::process::Command;

use fake_github::{Fault, Server};
use tempfile::TempDir;

use super::pz::{Process, Pz, artifacts, eventually};
use super::{config, fixture, start};

const SOCKETS: [&str; 2] = ["control.sock", "control.sock.data"];

#[test]
fn the_sockets_replace_stale_files_are_private_and_are_removed() {
    let (server, folder) = (Server::with_fixture().unwrap(), TempDir::new().unwrap());
    fs::write(folder.path().join(SOCKETS[0]), "stale").unwrap();
    #[cfg(unix)]
    drop(std::os::unix::net::UnixListener::bind(folder.path().join(SOCKETS[1])).unwrap());
    let mut pz = Pz::attach(Process::spawn(folder, None), &config(&server));
    let sockets = SOCKETS.map(|name| pz.process.path(name));
    #[cfg(unix)]
    for socket in &sockets {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    pz.shut_down();
    assert!(!sockets.iter().any(|socket| socket.exists()));
}

#[test]
fn shutdown_does_not_wait_for_a_request() {
    let (server, mut pz) = start();
    server.state().queue_fault(Fault::Hang);
    let _stream = pz.begin(&fixture("issues"));
    eventually(|| (server.state().traffic.requests > 0).then_some(()));
    pz.shut_down();
    assert!(!pz.process.output("stderr").contains("panicked"));
}

#[test]
fn an_orphan_exits_by_itself() {
    let (_server, Pz { mut process, control, .. }) = start();
    drop(control);
    assert_eq!(process.exit_status().code(), Some(0));
}

#[test]
#[cfg(unix)]
fn ctrl_c_is_left_to_pz() {
    let (_server, mut pz) = start();
    let interrupt = format!("kill -INT {}", pz.process.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    assert_eq!(pz.load(&fixture("issues")).unwrap().rows.num_rows(), 27);
    pz.shut_down();
}

#[test]
fn bad_arguments_give_status_2_and_the_usage() {
    let output = Command::new(&artifacts().shim).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &b""[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--pz-socket"));
}

#[test]
fn a_plugin_that_cannot_be_loaded_is_named() {
    let folder = TempDir::new().unwrap();
    let missing = folder.path().join("missing.so");
    let mut process = Process::spawn(folder, Some(&missing));
    assert_eq!(process.exit_status().code(), Some(1));
    assert!(process.output("stderr").contains("missing.so"));
}
