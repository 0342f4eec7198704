//! The command line of `cargo xtask`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// The project's commands.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Read from a fake GitHub through the shared library and the command line, and sync a folder
    Demo,
    /// Measure memory, speed and start-up, and print the figures as Markdown
    Bench(xtask::BenchSettings),
    /// Run the seeded simulation on all cores, and count its faults, changes and reads
    Simulate {
        /// How many seeds to run. A single one also prints all that happened in it
        #[arg(long)]
        seeds: u64,
        /// The seed to start with
        #[arg(long, default_value_t = 0)]
        first: u64,
    },
    /// Write include/pz_plugin.h, docs/kinds.md and docs/options.md
    Generate {
        /// Write nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// Write this platform's package for pz to target/package/, and print its path
    Package {
        /// Which build to pack
        #[arg(long, value_enum, default_value = "release")]
        profile: xtask::Profile,
    },
}

fn main() -> ExitCode {
    let outcome = run(Task::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Demo => xtask::demo()?,
        Task::Bench(settings) => xtask::bench(&settings)?,
        Task::Simulate { seeds, first } => xtask::simulate(first, seeds)?,
        Task::Generate { check } => xtask::generate(check)?,
        Task::Package { profile } => {
            let built = xtask::build(profile)?;
            let package = xtask::package(&built.shim, &built.target_dir.join("package"))?;
            println!("{}", package.display());
        }
    }
    Ok(())
}
