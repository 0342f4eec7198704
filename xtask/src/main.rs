//! The command line of `cargo xtask`.

use std::ffi::OsString;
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
    /// Sync a fake organisation, build the tables of examples/dbt, and write their report
    Models,
    /// Measure memory, speed and start-up, and print the figures as Markdown
    Bench(Passed),
    /// Run the seeded simulation on all cores, and count its faults, changes and reads
    Simulate(Passed),
    /// Write include/pz_plugin.h, and the pages of commands, kinds and options in docs/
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

// The arguments of a program in `bench/`, which parses them and gives the help.
#[derive(Debug, clap::Args)]
#[command(disable_help_flag = true)]
struct Passed {
    #[arg(allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

impl Passed {
    fn start(self, example: &str) -> Result<()> {
        // With --package, cargo would pick other features than for the tests, and build anew.
        xtask::run(xtask::cargo().args(["run", "--example", example, "--"]).args(self.arguments))
    }
}

fn main() -> ExitCode {
    let outcome = run(Task::parse()).inspect_err(|error| eprintln!("error: {error:#}"));
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Demo => xtask::demo()?,
        Task::Models => xtask::models()?,
        Task::Bench(passed) => passed.start("performance")?,
        Task::Simulate(passed) => passed.start("simulate")?,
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
