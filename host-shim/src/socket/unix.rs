//! Sockets and Ctrl-C on Linux and macOS.
//!
//! Rust starts with SIGPIPE ignored, so a write to a socket that pz has closed is a plain error.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tokio::net::UnixListener;
use tokio::signal::unix::{Signal, SignalKind, signal};

pub(crate) type ControlStream = tokio::net::UnixStream;
/// Its reads and writes block.
pub(crate) type DataStream = std::os::unix::net::UnixStream;

pub(super) struct Listener(UnixListener);

impl Listener {
    pub(super) fn bind(path: &Path) -> io::Result<Self> {
        let socket = UnixListener::bind(path)?;
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        Ok(Self(socket))
    }

    pub(super) async fn accept(&self) -> io::Result<ControlStream> {
        Ok(self.0.accept().await?.0)
    }
}

pub(super) fn catch_interrupts() -> io::Result<Signal> {
    signal(SignalKind::interrupt())
}
