//! Ctrl-C and SIGTERM. The first stops the work cleanly, and a second ends the process.

use anyhow::Result;
use pz_github_sync::Cancel;

use crate::exit::Exit;

/// Once in a process.
pub(crate) fn cancel_on_signal(cancel: Cancel) -> Result<()> {
    let stop = move || {
        if cancel.is_cancelled() {
            std::process::exit(Exit::Interrupted.number().into());
        }
        cancel.cancel();
    };
    // ctrlc takes SIGTERM only together with SIGHUP, which would undo `nohup`.
    #[cfg(unix)]
    {
        let mut signals = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM])?;
        let stop = stop.clone();
        std::thread::Builder::new().spawn(move || signals.forever().for_each(|_| stop()))?;
    }
    Ok(ctrlc::set_handler(stop)?)
}
