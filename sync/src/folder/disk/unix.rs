//! Renames on Linux and macOS.

use std::fs::File;
use std::io;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;

pub(super) use std::fs::rename;

pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Swaps two folders in one step. False if the file system cannot, as NFS.
pub(super) fn exchange(a: &Path, b: &Path) -> io::Result<bool> {
    match renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE) {
        Err(Errno::INVAL | Errno::NOTSUP | Errno::NOSYS) => Ok(false),
        outcome => Ok(outcome.map(|()| true)?),
    }
}
