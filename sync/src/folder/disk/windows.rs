//! Renames on Windows.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

const PATIENCE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);
/// `ERROR_ACCESS_DENIED` and `ERROR_SHARING_VIOLATION`.
const IN_USE: [i32; 2] = [5, 32];

/// A query or a virus scanner that has a file open can bar its renaming, and that of its folder.
pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let started = Instant::now();
    loop {
        let outcome = fs::rename(from, to);
        let code = outcome.as_ref().err().and_then(io::Error::raw_os_error);
        if !code.is_some_and(|code| IN_USE.contains(&code)) || started.elapsed() > PATIENCE {
            return outcome;
        }
        thread::sleep(POLL);
    }
}

/// NTFS journals renames in order, so it keeps no later one without the earlier.
pub(super) fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Windows cannot swap two folders.
pub(super) fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
    Ok(false)
}
