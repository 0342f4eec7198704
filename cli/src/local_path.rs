//! Paths that people type, where an address would silently become a folder's name.

use std::path::Path;

use anyhow::Result;

use crate::exit::usage;

/// The error quotes only the scheme, since an address can hold a password.
pub(crate) fn refuse_address(flag: &str, path: &Path) -> Result<()> {
    let text = path.to_string_lossy();
    let is_scheme = |scheme: &&str| {
        // One letter is a drive.
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:_".contains(c))
    };
    match text.trim_start().split_once(":/").map(|(scheme, _)| scheme).filter(is_scheme) {
        Some(scheme) => {
            Err(usage!("{flag} takes a path on this machine, and cannot write to {scheme}://"))
        }
        None => Ok(()),
    }
}
