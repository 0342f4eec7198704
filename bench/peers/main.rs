//! Runs pz-github beside Meltano, Airbyte and dlt against one fake server, and prints Markdown.
//! `performance` starts it, as a program of its own so that its server is an optimised build.

mod ours;
mod process;
mod tools;
mod work;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use tools::{Tool, Tools};

#[derive(Debug, Parser)]
struct Arguments {
    /// `pz-github`
    cli: PathBuf,
    floor: PathBuf,
    /// Where the peers are installed.
    environments: PathBuf,
    #[arg(long, value_delimiter = ',')]
    rows: Vec<u64>,
    #[arg(long, value_delimiter = ',')]
    work: Vec<Work>,
    #[arg(long, value_delimiter = ',')]
    tools: Vec<Tool>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Work {
    Cost,
    Latency,
    Requests,
    Losses,
}

fn main() -> Result<()> {
    let Arguments { cli, floor, environments, rows, work, tools } = Arguments::parse();
    let tools = Tools::install(tools, cli, floor, environments)?;
    work.into_iter().try_for_each(|work| match work {
        Work::Cost => work::cost(&tools, &rows),
        Work::Latency => work::latency(&tools),
        Work::Requests => work::requests(&tools),
        Work::Losses => work::losses(&tools),
    })
}
