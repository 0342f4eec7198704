//! The command line of `cargo xtask`.

use anyhow::Result;
use clap::Parser;
use xtask::Profile;

/// The project's commands.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the library and print its path
    Demo,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo => println!("{}", xtask::build(Profile::Debug)?.plugin.display()),
    }
    Ok(())
}
