//! The life of the process: it serves until pz says Shutdown or is gone, and never ends earlier.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;
use std::{io, thread};

use pz_plugin_abi::client::Plugin;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep_until, timeout};

use crate::control::{self, Connector};
use crate::socket::{self, Sockets};
use crate::{data, text};

/// Nothing else ends a connector whose pz was killed.
const FIRST_CONNECTION_LIMIT: Duration = Duration::from_secs(30);
const RECONNECTION_LIMIT: Duration = Duration::from_secs(5);
/// Time for the reply to Shutdown to leave. pz waits for the exit at the end of every node.
const FAREWELL_LIMIT: Duration = Duration::from_secs(1);

enum Ending {
    ShutDown,
    Orphaned,
    NeverConnected,
}

/// Serves `plugin` to pz at `socket`, and returns the exit status that pz expects.
pub fn run(plugin: pz_plugin_abi::Result<Plugin>, socket: &Path) -> ExitCode {
    match start(plugin, socket) {
        Ok(Ending::ShutDown | Ending::Orphaned) => ExitCode::SUCCESS,
        Ok(Ending::NeverConnected) => {
            text::report("pz never connected");
            ExitCode::from(3)
        }
        Err(error) => {
            text::report(&error.to_string());
            ExitCode::FAILURE
        }
    }
}

fn start(plugin: pz_plugin_abi::Result<Plugin>, socket: &Path) -> Result<Ending, Box<dyn Error>> {
    // Never dropped: closing the plugin's handles may block, and the exit must not.
    let connector = Box::leak(Box::new(Connector::new(plugin?)?));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ending = runtime.block_on(serve(connector, socket));
    // Dropping the runtime would wait for table calls that are still blocked.
    runtime.shutdown_background();
    Ok(ending?)
}

async fn serve(connector: &'static Connector, socket: &Path) -> io::Result<Ending> {
    socket::outlive_interrupts()?;
    let sockets = Sockets::listen(socket)?;
    let mut connections = JoinSet::new();
    let (mut deadline, mut if_alone) =
        (Instant::now() + FIRST_CONNECTION_LIMIT, Ending::NeverConnected);
    let ending = loop {
        tokio::select! {
            stream = sockets.accept_control() => {
                connections.spawn(control::serve(stream?, connector));
            }
            stream = sockets.accept_data() => {
                let stream = stream?;
                // A thread of its own, since both the table and a busy pz block it.
                thread::Builder::new().spawn(move || data::serve(stream, &connector.reads))?;
            }
            Some(_) = connections.join_next() => {
                (deadline, if_alone) = (Instant::now() + RECONNECTION_LIMIT, Ending::Orphaned);
            }
            () = sleep_until(deadline), if connections.is_empty() => break if_alone,
            () = connector.stopping.cancelled() => break Ending::ShutDown,
        }
    };
    let closed = spawn_blocking(|| connector.close());
    drop(timeout(FAREWELL_LIMIT, async { tokio::join!(closed, connections.join_all()) }).await);
    Ok(ending)
}
