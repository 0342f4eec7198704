//! The project's commands, run as `cargo xtask`. The tests and benchmarks share [`build`].

mod artifacts;
mod demo;
mod fake_server;
mod generate;
pub mod markdown;
mod models;
mod package;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use artifacts::{Artifacts, Profile, build, cargo, target_dir};
pub use demo::demo;
pub use fake_server::FakeServer;
pub use generate::generate;
pub use models::models;
pub use package::{Build, Platform, package, release};

/// The folder that holds the workspace's `Cargo.toml`.
pub fn workspace_root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().unwrap_or(package)
}

/// Runs a program with this process's own output, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed");
    Ok(())
}
