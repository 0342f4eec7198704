//! The one integration-test binary: each module pins what crosses one boundary.

// Tells clippy that helper functions may unwrap, as the tests do.
#![cfg(test)]

mod cli;
mod ffi;
mod git;
mod plugin;
mod regressions;
mod shim;
mod simulation;
