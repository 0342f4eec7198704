//! The command line of `cargo xtask`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xtask::{Build, Platform};

/// The project's commands.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Read from a fake GitHub through the shared library and the command line, and sync a folder
    Demo,
    /// Sync a fake organisation, build the tables of examples/dbt, and chart its weeks
    Models(xtask::ModelsSettings),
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
        /// Give every seed to this kind
        #[arg(long)]
        kind: Option<String>,
    },
    /// Write include/pz_plugin.h, docs/kinds.md and docs/options.md
    Generate {
        /// Write nothing, and fail if a file is out of date
        #[arg(long)]
        check: bool,
    },
    /// Write the .nupkg, the wheel and the archive to target/package/, and print their paths
    Package {
        /// Which build to pack
        #[arg(long, value_enum, default_value = "release")]
        profile: xtask::Profile,
        /// Build as for a release, and write to target/package/PLATFORM/. Linux needs cargo-zigbuild
        #[arg(long, value_enum)]
        platform: Option<Platform>,
    },
    /// Join the packages of all four platforms in target/package/release/, or fail
    Release {
        /// The tag that is released, which must be `v` and the version
        tag: String,
    },
}

fn main() -> ExitCode {
    let outcome = run(Task::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Demo => xtask::demo()?,
        Task::Models(settings) => xtask::models(&settings)?,
        Task::Bench(settings) => xtask::bench(&settings)?,
        Task::Simulate { seeds, first, kind } => xtask::simulate(first, seeds, kind.as_deref())?,
        Task::Generate { check } => xtask::generate(check)?,
        Task::Package { profile, platform: None } => {
            list(&xtask::package(&Build::native(profile)?, &packages()?)?);
        }
        Task::Package { profile, platform: Some(platform) } => {
            let folder = packages()?.join(platform.to_string());
            list(&xtask::package(&Build::portable(platform, profile)?, &folder)?);
        }
        Task::Release { tag } => {
            let parts = packages()?;
            list(&xtask::release(&tag, &parts, &parts.join("release"))?);
        }
    }
    Ok(())
}

fn packages() -> Result<PathBuf> {
    Ok(xtask::target_dir()?.join("package"))
}

fn list(files: &[PathBuf]) {
    files.iter().for_each(|file| println!("{}", file.display()));
}
