//! `cargo xtask release`: the packages of all platforms, joined into what is published.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use ring::digest::{SHA256, digest};

use super::binary::Binary;
use super::contents::read;
use super::licences::Licences;
use super::{Package, Platform, VERSION, archive, nupkg, wheel, write};

/// `parts` has a folder for each platform. Unless all are whole, nothing is written to `folder`.
pub fn release(tag: &str, parts: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    ensure!(
        tag == format!("v{VERSION}"),
        "the tag is {tag}, but Cargo.toml's version is {VERSION}"
    );
    let (mut packages, mut shims) = (Vec::new(), Vec::new());
    for platform in Platform::RELEASED {
        let part = take(&parts.join(platform.to_string()), platform, &mut packages);
        shims.push(part.with_context(|| {
            format!("a release needs all that `cargo xtask package --platform {platform}` writes")
        })?);
    }
    let shims: Vec<_> = Platform::RELEASED.into_iter().zip(&shims).collect();
    let licences = Licences::collect(&Platform::RELEASED)?;
    packages.push(nupkg::pack(&shims, &licences, Compression::default())?);

    let mut sums = String::new();
    for Package { name, bytes } in &packages {
        writeln!(sums, "{}  {name}", hex::encode(digest(&SHA256, bytes)))?;
    }
    packages.push(Package { name: "SHA256SUMS".to_owned(), bytes: sums.into() });
    write(&packages, folder)
}

/// Adds one platform's wheel and archive to `packages`, and gives its shim.
fn take(part: &Path, platform: Platform, packages: &mut Vec<Package>) -> Result<Binary> {
    for name in [wheel::name(platform, None), archive::name(platform)] {
        packages.push(Package { bytes: read(&part.join(&name))?, name });
    }
    let shim = nupkg::shim_in(&part.join(nupkg::name()), platform)?;
    shim.check_glibc()?;
    shim.check_shim_size()?;
    Ok(shim)
}
