//! `AF_UNIX` sockets, which on Windows go by the types of TCP.

use std::io;
use std::path::Path;

#[cfg(windows)]
pub(crate) use {std::net::TcpStream as Stream, tokio::net::TcpStream as AsyncStream};
#[cfg(unix)]
pub(crate) use {std::os::unix::net::UnixStream as Stream, tokio::net::UnixStream as AsyncStream};

#[cfg(unix)]
pub(super) fn connect(path: &Path) -> io::Result<Stream> {
    Stream::connect(path)
}

#[cfg(windows)]
pub(super) fn connect(path: &Path) -> io::Result<Stream> {
    let socket = socket2::Socket::new(socket2::Domain::UNIX, socket2::Type::STREAM, None)?;
    socket.connect(&socket2::SockAddr::unix(path)?)?;
    Ok(socket.into())
}
