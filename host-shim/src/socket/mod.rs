//! The two sockets that pz connects to.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub(crate) use system::{ControlStream, DataStream};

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
        self.control.socket.accept().await
    }

    pub(crate) async fn accept_data(&self) -> io::Result<DataStream> {
        let stream = self.data.socket.accept().await?.into_std()?;
        stream.set_nonblocking(false)?;
        Ok(stream)
    }
}

/// A terminal's Ctrl-C reaches pz too, which then cancels and shuts down in order. Dying first
/// would look like a crash that is worth a retry.
pub(crate) fn outlive_interrupts() -> io::Result<()> {
    // On Windows they are caught only while this lives.
    system::catch_interrupts().map(std::mem::forget)
}

struct Listener {
    socket: system::Listener,
    path: PathBuf,
}

impl Listener {
    fn bind(path: PathBuf) -> io::Result<Self> {
        // If a stale file stays, binding says so.
        drop(fs::remove_file(&path));
        match system::Listener::bind(&path) {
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
