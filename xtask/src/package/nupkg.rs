//! The `.nupkg` that `pz restore` installs: the manifest, and the shim of each platform.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use serde_json::{Map, Value};
use zip::ZipArchive;

use super::binary::Binary;
use super::contents::Contents;
use super::licences::Licences;
use super::{Package, Platform, VERSION};

const ID: &str = "PzGithub";
const MANIFEST: &str = include_str!("../../../pz.connector.json");

pub(super) fn name() -> String {
    format!("{ID}.{VERSION}.nupkg")
}

pub(super) fn pack(
    shims: &[(Platform, &Binary)],
    licences: &Licences,
    effort: Compression,
) -> Result<Package> {
    let (mut contents, mut entrypoints) = (Contents::default(), Map::new());
    for (platform, shim) in shims {
        contents.add_executable(place(*platform)?, &shim.bytes);
        entrypoints.insert(platform.to_string(), entrypoint(*platform)?.into());
    }
    // So that pz says which platform is missing, and not which file.
    let mut manifest: Value = serde_json::from_str(MANIFEST)?;
    manifest["entrypoints"] = entrypoints.into();
    contents.add("pz.connector.json", serde_json::to_vec_pretty(&manifest)?);
    contents.add(format!("{ID}.nuspec"), nuspec());
    licences.add_to(&mut contents, "");
    Ok(Package { name: name(), bytes: contents.zip(effort)? })
}

pub(super) fn shim_in(package: &Path, platform: Platform) -> Result<Binary> {
    let (place, mut bytes) = (place(platform)?, Vec::new());
    let name = format!("{place} in {}", package.display());
    let mut extract = || -> Result<usize> {
        Ok(ZipArchive::new(File::open(package)?)?.by_name(&place)?.read_to_end(&mut bytes)?)
    };
    extract().with_context(|| format!("cannot read {name}"))?;
    Binary::new(name, bytes, platform)
}

/// Where the shim is once pz has restored the package.
fn entrypoint(platform: Platform) -> Result<String> {
    let manifest: Value = serde_json::from_str(MANIFEST)?;
    let path = manifest["entrypoints"][platform.to_string()].as_str();
    Ok(path.with_context(|| format!("pz.connector.json lacks {platform}"))?.to_owned())
}

fn place(platform: Platform) -> Result<String> {
    Ok(format!("runtimes/{platform}/{}", entrypoint(platform)?))
}

fn nuspec() -> String {
    let license = env!("CARGO_PKG_LICENSE");
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd">
  <metadata>
    <id>{ID}</id>
    <version>{VERSION}</version>
    <authors>The pz-github authors</authors>
    <license type="expression">{license}</license>
    <licenseUrl>https://licenses.nuget.org/{license}</licenseUrl>
    <description>A GitHub source for PipelineZ.</description>
    <tags>pipelinez-connector github</tags>
  </metadata>
</package>
"#
    )
}
