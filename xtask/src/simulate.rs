//! Starts `tests/benches/simulate.rs`, which shares the tests' simulation.

use anyhow::Result;

use crate::artifacts::cargo;

/// Prints what happened in these seeds, and each that broke a promise.
pub fn simulate(first: u64, seeds: u64, kind: Option<&str>) -> Result<()> {
    let arguments = ["test", "--workspace", "--bench", "simulate", "--"];
    crate::run(cargo().args(arguments).args([first, seeds].map(|it| it.to_string())).args(kind))
}
