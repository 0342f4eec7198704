//! The two sockets that pz connects to. All that is particular to Unix is here.
//!
//! Rust starts with SIGPIPE ignored, so a write to a socket that pz has closed is a plain error.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

pub(crate) type ControlStream = tokio::net::UnixStream;
/// Its reads and writes block.
pub(crate) type DataStream = std::os::unix::net::UnixStream;

pub(crate) struct Sockets {
    control: Listener,
    data: Listener,
}

impl Sockets {
    pub(crate) fn listen(control: &Path) -> io::Result<Self> {
        // pz takes the control socket as the sign that both are there.
        let data = Listener::bind(control.with_added_extension("data"))?;
        Ok(Self { control: Listener::bind(control.to_owned())?, data })
    }

    pub(crate) async fn accept_control(&self) -> io::Result<ControlStream> {
        Ok(self.control.socket.accept().await?.0)
    }

    pub(crate) async fn accept_data(&self) -> io::Result<DataStream> {
        let stream = self.data.socket.accept().await?.0.into_std()?;
        stream.set_nonblocking(false)?;
        Ok(stream)
    }
}

/// A terminal's Ctrl-C reaches pz too, which then cancels and shuts down in order. Dying first
/// would look like a crash that is worth a retry.
pub(crate) fn outlive_interrupts() -> io::Result<()> {
    signal(SignalKind::interrupt()).map(drop)
}

struct Listener {
    socket: UnixListener,
    path: PathBuf,
}

impl Listener {
    fn bind(path: PathBuf) -> io::Result<Self> {
        // If a stale file stays, binding says so.
        drop(fs::remove_file(&path));
        let bound = UnixListener::bind(&path).and_then(|socket| {
            fs::set_permissions(&path, Permissions::from_mode(0o600)).map(|()| socket)
        });
        match bound {
            Ok(socket) => Ok(Self { socket, path }),
            Err(cause) => {
                Err(io::Error::other(format!("cannot listen on {}: {cause}", path.display())))
            }
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.path));
    }
}
