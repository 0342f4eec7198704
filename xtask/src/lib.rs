//! The project's commands, run as `cargo xtask`. The tests share [`build`].

mod artifacts;

use std::path::Path;

pub use artifacts::{Artifacts, Profile, build};

/// The folder that holds the workspace's `Cargo.toml`.
pub fn workspace_root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().unwrap_or(package)
}
