//! The project's commands, run as `cargo xtask`. The tests share [`build`].

mod artifacts;
mod bench;
mod demo;
mod fake_server;
mod generate;
pub mod markdown;
mod models;
mod package;
mod simulate;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use artifacts::{Artifacts, Profile, build, target_dir};
pub use bench::{BenchSettings, bench};
pub use demo::demo;
pub use fake_server::FakeServer;
pub use generate::generate;
pub use models::{ModelsSettings, models};
pub use package::{Build, Platform, package, release};
pub use simulate::simulate;

/// The folder that holds the workspace's `Cargo.toml`.
pub fn workspace_root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().unwrap_or(package)
}

/// With this process's own output.
fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed");
    Ok(())
}
