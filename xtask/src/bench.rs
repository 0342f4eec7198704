//! Starts the benchmark in `tests/benches/performance`, which shares the tests' stand-in for pz.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::Profile;
use crate::artifacts::cargo;

/// What to measure.
#[derive(Debug, clap::Args, Serialize, Deserialize)]
pub struct BenchSettings {
    /// The build of the library, the shim and the server
    #[arg(long, value_enum, default_value = "release")]
    pub profile: Profile,
    /// Measure only `pz-github sync`, with this many issues
    #[arg(long, value_name = "ROWS")]
    pub sync: Option<u64>,
    /// The number of pulls in each read
    #[arg(long, value_delimiter = ',', default_value = "5000,50000")]
    pub pulls: Vec<u32>,
    /// The number of repositories in each organisation
    #[arg(long, value_delimiter = ',', default_value = "100,1000")]
    pub repositories: Vec<u32>,
    /// Measure `commits/files` instead, on histories of this many commits, beside git and PyDriller
    #[arg(long, value_name = "COMMITS", value_delimiter = ',')]
    pub git: Vec<u32>,
    /// How many times to start the shim
    #[arg(long, default_value = "100")]
    pub starts: std::num::NonZeroUsize,
}

/// Prints the figures as Markdown.
pub fn bench(settings: &BenchSettings) -> Result<()> {
    // `cargo bench` would rebuild the release library with the tests' features.
    let arguments = ["test", "--workspace", "--bench", "performance", "--", "measure"];
    let status = cargo().args(arguments).arg(serde_json::to_string(settings)?).status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}
