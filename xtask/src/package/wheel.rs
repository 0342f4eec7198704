//! The Python wheel: `python/pz_github/`, with the library inside it, and the program.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use flate2::Compression;
use ring::digest::{SHA256, digest};
use serde::Deserialize;
use walkdir::WalkDir;

use super::contents::{Contents, read};
use super::licences::{self, Licences};
use super::platform::Glibc;
use super::{Binaries, CLI, Package, Platform, VERSION};
use crate::workspace_root;

const PACKAGE: &str = "pz_github";
const SOURCES: [&str; 3] = ["py", "pyi", "typed"];

#[derive(Deserialize)]
struct PyProject {
    project: Project,
}

/// A key that would not reach the wheel is refused.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Project {
    name: String,
    version: String,
    description: String,
    license: String,
    requires_python: String,
    dependencies: Vec<String>,
    optional_dependencies: BTreeMap<String, Vec<String>>,
}

pub(super) fn name(platform: Platform, glibc: Option<Glibc>) -> String {
    format!("{PACKAGE}-{VERSION}-{}.whl", tag(platform, glibc))
}

/// The library is no extension module, so any Python 3 can load it.
fn tag(platform: Platform, glibc: Option<Glibc>) -> String {
    format!("py3-none-{}", platform.wheel_tag(glibc))
}

pub(super) fn pack(
    platform: Platform,
    Binaries { cli, library, .. }: &Binaries,
    licences: &Licences,
    effort: Compression,
) -> Result<Package> {
    let mut contents = sources()?;
    contents.add_executable(format!("{PACKAGE}/{}", platform.library()), &library.bytes);
    let program = format!("{PACKAGE}-{VERSION}.data/scripts/{}", platform.program(CLI));
    contents.add_executable(program, &cli.bytes);
    let glibc = library.glibc.max(cli.glibc);

    let (info, tag) = (format!("{PACKAGE}-{VERSION}.dist-info"), tag(platform, glibc));
    let wheel =
        format!("Wheel-Version: 1.0\nGenerator: xtask\nRoot-Is-Purelib: false\nTag: {tag}\n");
    contents.add(format!("{info}/WHEEL"), wheel);
    contents.add(format!("{info}/METADATA"), metadata().context("pyproject.toml")?);
    licences.add_to(&mut contents, &format!("{info}/licenses/"));

    let mut record = String::new();
    for (name, bytes) in contents.files() {
        let hash = BASE64.encode(digest(&SHA256, bytes));
        writeln!(record, "{name},sha256={hash},{}", bytes.len())?;
    }
    contents.add(format!("{info}/RECORD"), format!("{record}{info}/RECORD,,\n"));
    Ok(Package { name: name(platform, glibc), bytes: contents.zip(effort)? })
}

fn sources() -> Result<Contents> {
    let (root, mut contents) = (workspace_root().join("python"), Contents::default());
    for file in WalkDir::new(root.join(PACKAGE)) {
        let path = file?.into_path();
        if path.extension().is_some_and(|end| SOURCES.iter().any(|source| end == *source)) {
            let name = path.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            contents.add(name, read(&path)?);
        }
    }
    Ok(contents)
}

fn metadata() -> Result<String> {
    let file = read(&workspace_root().join("pyproject.toml"))?;
    let PyProject { project } = toml::from_slice(&file)?;
    ensure!(project.version == VERSION, "its version must be Cargo.toml's, {VERSION}");
    let fields = [
        ("Metadata-Version", "2.4"),
        ("Name", &project.name),
        ("Version", VERSION),
        ("Summary", &project.description),
        ("License-Expression", &project.license),
        ("Requires-Python", &project.requires_python),
    ];
    let files = licences::NAMES.map(|name| ("License-File", name));
    let needs = project.dependencies.iter().map(|it| ("Requires-Dist", it.as_str()));
    let fields = fields.into_iter().chain(files).chain(needs);
    let mut text: String = fields.map(|(name, value)| format!("{name}: {value}\n")).collect();
    for (extra, needs) in &project.optional_dependencies {
        writeln!(text, "Provides-Extra: {extra}")?;
        needs
            .iter()
            .try_for_each(|it| writeln!(text, "Requires-Dist: {it}; extra == '{extra}'"))?;
    }
    Ok(text)
}
