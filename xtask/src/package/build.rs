//! The build that is packed: this machine's own, or one that runs on other machines too.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::platform::{GLIBC, MACOS, System};
use super::{Platform, SHIM};
use crate::Profile;
use crate::artifacts::{COMMAND_LINE, EMBEDDED, built_files, cargo};

/// What there is to pack.
#[derive(Debug)]
pub struct Build {
    /// Where cargo put the programs and the library.
    pub folder: PathBuf,
    pub platform: Platform,
    pub profile: Profile,
    /// Whether it is for other machines too, and so may not need this one's glibc.
    pub is_portable: bool,
}

impl Build {
    /// What `cargo build` makes here. It needs no other tool.
    pub fn native(profile: Profile) -> Result<Self> {
        let folder = match profile {
            Profile::Debug => parent(&crate::build(profile)?.shim)?,
            // `pip install` comes here, and need not wait for the fake server and the benchmarks.
            Profile::Release => products(|packages| {
                let mut cargo = cargo();
                cargo.args(["build", "--release"]).args(packages);
                cargo
            })?,
        };
        let platform = Platform::here()?;
        Ok(Self { folder, platform, profile, is_portable: false })
    }

    /// For Linux it needs `cargo-zigbuild`, which can link against an older glibc than is here.
    pub fn portable(platform: Platform, profile: Profile) -> Result<Self> {
        // Panic messages hold the paths of dependencies, which differ from one machine to the next.
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or_else(|| Some(env::home_dir()?.join(".cargo"))).context("no home")?;
        let flag = format!("--remap-path-prefix={}=cargo", home.display());
        let (target, flags) = (platform.target(), serde_json::to_string(&[flag])?);
        let folder = products(|packages| {
            let mut cargo = cargo();
            match platform.system() {
                System::Linux => cargo.args(["zigbuild", "--target", &format!("{target}.{GLIBC}")]),
                System::MacOs | System::Windows => cargo.args(["build", "--target", target]),
            };
            cargo.arg("--locked").args(packages).env("MACOSX_DEPLOYMENT_TARGET", MACOS);
            cargo.args((profile == Profile::Release).then_some("--release"));
            cargo.args(["--config", &format!("target.{target}.rustflags={flags}")]);
            cargo
        })?;
        Ok(Self { folder, platform, profile, is_portable: true })
    }
}

/// Builds what is shipped, with the command for some packages, and gives its folder.
fn products(command: impl Fn(&[&str]) -> Command) -> Result<PathBuf> {
    built_files(command(COMMAND_LINE))?;
    parent(built_files(command(EMBEDDED))?.get(SHIM).context("cargo built no shim")?)
}

fn parent(file: &Path) -> Result<PathBuf> {
    Ok(file.parent().context("cargo named no folder")?.to_owned())
}
