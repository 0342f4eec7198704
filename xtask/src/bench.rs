//! Starts the benchmarks: `tests/benches/performance`, which shares the tests' stand-in for pz, and
//! `bench/peers`.

use std::process::Command;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::artifacts::cargo;
use crate::{Profile, run};

const ALL_WORK: &str = "cost,latency,requests,losses";

/// What to measure.
#[derive(Debug, clap::Args, Serialize, Deserialize)]
pub struct BenchSettings {
    /// The build of the library, the shim and the server
    #[arg(long, value_enum, default_value = "release")]
    pub profile: Profile,
    /// Measure only `pz-github sync`, with this many issues
    #[arg(long, value_name = "ROWS")]
    pub sync: Option<u64>,
    /// Only run beside Meltano, Airbyte and dlt: any of cost, latency, requests and losses
    #[arg(long, value_name = "WORK", num_args = 0..=1, default_missing_value = ALL_WORK)]
    pub peers: Option<String>,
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
    if settings.peers.is_none() {
        // `cargo bench` would rebuild the release library with the tests' features.
        let arguments = ["test", "--workspace", "--bench", "performance", "--", "measure"];
        run(cargo().args(arguments).arg(serde_json::to_string(settings)?))?;
    }
    if settings.sync.is_none() && settings.git.is_empty() {
        let built = crate::build(settings.profile)?;
        let mut peers = Command::new(built.named("peers")?);
        peers.args([&built.cli, built.named("floor")?, &built.target_dir.join("peers")]);
        peers.args(settings.pulls.iter().map(|rows| format!("--rows={rows}")));
        run(peers.args(["--work", settings.peers.as_deref().unwrap_or(ALL_WORK)]))?;
    }
    Ok(())
}
