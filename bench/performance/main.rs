//! `cargo xtask bench`: builds the products, measures them, and prints the figures as Markdown.

#![expect(clippy::unwrap_used, reason = "any failure ends the benchmark")]

mod git;
mod hosts;
mod reads;
mod sync;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use clap::Parser;
use xtask::{Artifacts, Profile};

const ALL_WORK: &str = "cost,latency,requests,losses";

/// Measure memory, speed and start-up, and print the figures as Markdown
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// The build of the library, the shim and the server
    #[arg(long, value_enum, default_value = "release")]
    profile: Profile,
    /// Measure only `pz-github sync`, with this many issues
    #[arg(long, value_name = "ROWS", group = "only")]
    sync: Option<u64>,
    /// Measure only the nightly syncs of organisations of these sizes, such as 300,3000
    #[arg(long, value_name = "REPOSITORIES", group = "only")]
    nights: Option<String>,
    /// For --sync: an empty bucket or schema, with its credential in the environment
    #[arg(long, value_name = "DEST", requires = "sync")]
    to: Option<String>,
    /// For --to with PostgreSQL: a Python with `dlt[postgres]`, which loads the same rows
    #[arg(long, value_name = "PYTHON", requires = "to")]
    dlt: Option<PathBuf>,
    /// Only run beside Meltano, Airbyte and dlt: any of cost, latency, requests and losses
    #[arg(long, value_name = "WORK", group = "only")]
    #[arg(num_args = 0..=1, default_missing_value = ALL_WORK)]
    peers: Option<String>,
    /// For --peers: which to run
    #[arg(long, default_value = "ours,meltano,airbyte,dlt")]
    tools: String,
    /// The number of pulls in each read
    #[arg(long, value_delimiter = ',', default_value = "5000,50000")]
    pulls: Vec<u32>,
    /// The number of repositories in each organisation
    #[arg(long, value_delimiter = ',', default_value = "100,1000")]
    repositories: Vec<u32>,
    /// Measure `commits/files` instead, on histories of this many commits, beside git and PyDriller
    #[arg(long, value_name = "COMMITS", value_delimiter = ',', group = "only")]
    git: Vec<u32>,
    /// How many times to start the shim
    #[arg(long, default_value = "100")]
    starts: NonZeroUsize,
    /// Makes this program the host of the library, for one job
    #[arg(long, hide = true)]
    host: Option<String>,
}

fn main() -> Result<()> {
    let Arguments {
        profile,
        sync,
        nights,
        to,
        dlt,
        peers,
        tools,
        pulls,
        repositories,
        git,
        starts,
        host,
    } = Arguments::parse();
    if let Some(job) = host {
        hosts::serve(&serde_json::from_str(&job)?);
        return Ok(());
    }
    let artifacts = xtask::build(profile)?;
    if let Some(rows) = sync {
        println!("{}", sync::measure(artifacts, rows, to, dlt.as_deref()));
    } else if let Some(repositories) = nights {
        xtask::run(Command::new(artifacts.named("nights")?).arg(repositories))?;
    } else if !git.is_empty() {
        println!("{}", git::file_changes(artifacts, &git));
    } else if let Some(work) = peers {
        beside_peers(artifacts, &pulls, &work, &tools)?;
    } else {
        reads::print(artifacts, &pulls, &repositories, starts.get());
        beside_peers(artifacts, &pulls, ALL_WORK, &tools)?;
    }
    Ok(())
}

fn beside_peers(artifacts: &Artifacts, sizes: &[u32], work: &str, tools: &str) -> Result<()> {
    let mut peers = Command::new(artifacts.named("peers")?);
    peers.args([&artifacts.cli, artifacts.named("floor")?, &artifacts.target_dir.join("peers")]);
    peers.args(sizes.iter().map(|rows| format!("--rows={rows}")));
    xtask::run(peers.args(["--work", work, "--tools", tools]))
}
