//! Sockets and Ctrl-C on Windows.
//!
//! pz uses `AF_UNIX` here too, which neither std nor tokio offers. A connected socket behaves like
//! one of TCP as long as nobody asks for its address, so it is given those types. pz makes the
//! sockets' folder private.

use std::path::Path;
use std::{io, thread};

use socket2::{Domain, SockAddr, Socket, Type};
use tokio::signal::windows::{CtrlC, ctrl_c};
use tokio::sync::{Mutex, mpsc};

pub(crate) type ControlStream = tokio::net::TcpStream;
/// Its reads and writes block.
pub(crate) type DataStream = std::net::TcpStream;

const BACKLOG: i32 = 128;

pub(super) struct Listener(Mutex<mpsc::Receiver<io::Result<Socket>>>);

impl Listener {
    /// tokio's `accept` would ask for the address, so a thread does it, until the process exits.
    pub(super) fn bind(path: &Path) -> io::Result<Self> {
        let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        socket.bind(&SockAddr::unix(path)?)?;
        socket.listen(BACKLOG)?;
        let (sender, accepted) = mpsc::channel(1);
        thread::Builder::new().spawn(move || {
            while sender.blocking_send(socket.accept().map(|(stream, _)| stream)).is_ok() {}
        })?;
        Ok(Self(Mutex::new(accepted)))
    }

    pub(super) async fn accept(&self) -> io::Result<ControlStream> {
        let socket = self.0.lock().await.recv().await.ok_or(io::ErrorKind::BrokenPipe)??;
        socket.set_nonblocking(true)?;
        ControlStream::from_std(socket.into())
    }
}

pub(super) fn catch_interrupts() -> io::Result<CtrlC> {
    ctrl_c()
}
