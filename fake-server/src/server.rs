//! The handle that a test holds, and the thread behind it.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::{Mutex, MutexGuard};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::wire::{self, Shared};
use crate::{Config, State, keys};

/// A running server on 127.0.0.1. Dropping it closes its port and its connections.
#[derive(Debug)]
pub struct Server {
    shared: Arc<Shared>,
    ca_pem: Option<String>,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Starts with no repositories, and with [`TOKEN`](crate::TOKEN) as the only credential.
    pub fn start(config: Config) -> io::Result<Self> {
        // The standard library sets SO_REUSEADDR, so a port can be bound again at once.
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, config.port))?;
        listener.set_nonblocking(true)?;
        let (tls, ca_pem) =
            config.tls.then(keys::tls_identity).transpose().map_err(io::Error::other)?.unzip();
        let shared = Arc::new(Shared {
            address: listener.local_addr()?,
            scheme: if config.tls { "https" } else { "http" },
            state: Mutex::new(State::new(config)),
            in_flight: 0.into(),
        });

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            TcpListener::from_std(listener)?
        };
        runtime.spawn(wire::accept(listener, tls, Arc::clone(&shared)));
        let (stop, stopped) = oneshot::channel();
        // The runtime ends on its own thread, since it may not be dropped inside another.
        let thread = thread::Builder::new()
            .name("fake-github".into())
            .spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self { shared, ca_pem, running: Some((stop, thread)) })
    }

    /// Starts with the default configuration and [`State::add_fixture`].
    pub fn with_fixture() -> io::Result<Self> {
        let server = Self::start(Config::default())?;
        server.state().add_fixture();
        Ok(server)
    }

    /// Locks the state. No request is answered until the guard is dropped.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock()
    }

    /// The API's base URL, with `/api/v3` if that is on, and no trailing slash. Takes the lock.
    pub fn url(&self) -> String {
        format!("{}{}", self.origin(), crate::rest::prefix(&self.state().config))
    }

    /// Scheme, host and port.
    pub fn origin(&self) -> String {
        format!("{}://{}", self.shared.scheme, self.shared.address)
    }

    pub fn address(&self) -> SocketAddr {
        self.shared.address
    }

    /// The certificate that a client must trust, if [`Config::tls`] is on.
    pub fn ca_pem(&self) -> Option<&str> {
        self.ca_pem.as_deref()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
        let hook_panic = self.state().hook_panic.take();
        if let Some(panic) = hook_panic.filter(|_| !thread::panicking()) {
            std::panic::resume_unwind(panic);
        }
    }
}
