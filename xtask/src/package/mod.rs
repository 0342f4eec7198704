//! `cargo xtask package`: one platform's build as a `.nupkg`, a wheel and an archive.

mod archive;
mod binary;
mod build;
mod contents;
mod licences;
mod nupkg;
mod platform;
mod release;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;

pub use build::Build;
pub use platform::Platform;
pub use release::release;

use crate::Profile;
use binary::Binary;
use licences::Licences;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const CLI: &str = "pz-github";
const SHIM: &str = "pz-connector-github";

struct Binaries {
    cli: Binary,
    shim: Binary,
    library: Binary,
}

struct Package {
    name: String,
    bytes: Vec<u8>,
}

/// Writes the three packages to `folder`, which is then a feed for pz and for pip, and names them.
pub fn package(build: &Build, folder: &Path) -> Result<Vec<PathBuf>> {
    let (platform, binaries) = (build.platform, Binaries::checked(build)?);
    let licences = Licences::collect(&[platform])?;
    let effort = match build.profile {
        Profile::Debug => Compression::fast(),
        Profile::Release => Compression::default(),
    };
    let packages = [
        nupkg::pack(&[(platform, &binaries.shim)], &licences, effort)?,
        wheel::pack(platform, &binaries, &licences, effort)?,
        archive::pack(platform, &binaries, &build.folder, &licences, effort)?,
    ];
    write(&packages, folder)
}

impl Binaries {
    fn checked(build: &Build) -> Result<Self> {
        let read = |name: &str| Binary::read(&build.folder.join(name), build.platform);
        let cli = read(&build.platform.program(CLI))?;
        let shim = read(&build.platform.program(SHIM))?;
        let library = read(build.platform.library())?;
        library.check_exports()?;
        if build.is_portable {
            [&cli, &shim, &library].into_iter().try_for_each(Binary::check_glibc)?;
        }
        if build.profile == Profile::Release {
            shim.check_shim_size()?;
        }
        Ok(Self { cli, shim, library })
    }
}

fn write(packages: &[Package], folder: &Path) -> Result<Vec<PathBuf>> {
    let write = |Package { name, bytes }: &Package| {
        let path = folder.join(name);
        let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display())).map(|()| path)
    };
    packages.iter().map(write).collect()
}
