//! The one integration-test binary: each module pins what crosses one boundary.

// Tells clippy that helper functions may unwrap, as the tests do.
#![cfg(test)]

#[cfg(unix)]
mod cli;
mod destinations;
// The C hosts run under LeakSanitizer.
#[cfg(target_os = "linux")]
mod ffi;
mod git;
mod package;
mod plugin;
mod regressions;
mod shim;
mod simulation;
mod sizes;
