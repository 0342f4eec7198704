//! The `.nupkg` that `pz restore` installs: a zip of the manifest and this platform's program.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

const ID: &str = "PzGithub";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MANIFEST: &str = include_str!("../../pz.connector.json");
const LICENSE: &str = include_str!("../../LICENSE");

/// Packs the shim at `program` into `folder`, which is then a feed for pz, and names the file.
pub fn package(program: &Path, folder: &Path) -> Result<PathBuf> {
    let runtime = runtime_identifier()?;
    let manifest: Value = serde_json::from_str(MANIFEST)?;
    let entrypoint = manifest["entrypoints"][&runtime].as_str();
    let entrypoint = entrypoint.with_context(|| format!("pz.connector.json lacks {runtime}"))?;
    let program = fs::read(program).with_context(|| program.display().to_string())?;

    fs::create_dir_all(folder)?;
    let path = folder.join(format!("{ID}.{VERSION}.nupkg"));
    let mut archive = ZipWriter::new(File::create(&path)?);
    // pz's lock file pins the package's hash, so the same program must give the same bytes.
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT);
    for (name, content) in [
        (format!("{ID}.nuspec"), nuspec().as_bytes()),
        ("pz.connector.json".to_owned(), MANIFEST.as_bytes()),
        ("LICENSE".to_owned(), LICENSE.as_bytes()),
        (format!("runtimes/{runtime}/{entrypoint}"), &program),
    ] {
        archive.start_file(name, options)?;
        archive.write_all(content)?;
    }
    archive.finish()?;
    Ok(path)
}

/// This platform, as .NET names it.
fn runtime_identifier() -> Result<String> {
    let system = if OS == "macos" { "osx" } else { OS };
    match ARCH {
        "x86_64" => Ok(format!("{system}-x64")),
        "aarch64" => Ok(format!("{system}-arm64")),
        other => bail!("pz does not run on {other}"),
    }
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
    <description>A GitHub source for PipelineZ.</description>
    <tags>pipelinez-connector github</tags>
  </metadata>
</package>
"#
    )
}
