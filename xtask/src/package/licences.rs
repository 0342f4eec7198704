//! Our licence, and those of the crates that are linked in, which ask to be passed on.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Platform;
use super::contents::{Contents, read};
use crate::artifacts::{COMMAND_LINE, EMBEDDED, cargo, output_of};

pub(super) const NAMES: [&str; 2] = ["LICENSE", "THIRD-PARTY-LICENSES"];
const OURS: &str = include_str!("../../../LICENSE");
const FILE_PREFIXES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

pub(super) struct Licences {
    third_party: String,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Crate>,
}

#[derive(Deserialize)]
struct Crate {
    name: String,
    version: String,
    license: Option<String>,
    repository: Option<String>,
    /// None for our own.
    source: Option<String>,
    manifest_path: PathBuf,
}

impl Licences {
    pub(super) fn collect(platforms: &[Platform]) -> Result<Self> {
        let mut list = "These programs hold Rust's standard library (MIT OR Apache-2.0) and code \
                        from these crates.\n\n"
            .to_owned();
        let mut users = BTreeMap::<_, BTreeSet<_>>::new();
        for linked in linked_crates(platforms)? {
            let Crate { name, version, license, repository, .. } = &linked;
            let license = license.as_ref().with_context(|| format!("{name} names no licence"))?;
            writeln!(
                list,
                "{name} {version}, {license}, {}",
                repository.as_deref().unwrap_or("-")
            )?;
            for text in linked.licence_texts()? {
                users.entry(text).or_default().insert(name.clone());
            }
        }
        for (text, names) in users {
            write!(list, "\n==== {}\n\n{text}\n", Vec::from_iter(names).join(", "))?;
        }
        Ok(Self { third_party: list })
    }

    /// `folder` is empty or ends in a slash.
    pub(super) fn add_to(&self, contents: &mut Contents, folder: &str) {
        for (name, text) in NAMES.iter().zip([OURS, &self.third_party]) {
            contents.add(format!("{folder}{name}"), text);
        }
    }
}

/// `cargo tree` knows which are linked, and `cargo metadata` where they are.
fn linked_crates(platforms: &[Platform]) -> Result<Vec<Crate>> {
    let (mut tree, mut metadata) = (cargo(), cargo());
    tree.args(["tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]);
    tree.args(COMMAND_LINE).args(EMBEDDED);
    metadata.args(["metadata", "--locked", "--format-version=1"]);
    for platform in platforms {
        tree.args(["--target", platform.target()]);
        metadata.args(["--filter-platform", platform.target()]);
    }
    let tree = output_of(tree)?;
    let linked: BTreeSet<Vec<_>> = tree.lines().map(|it| it.split(' ').take(2).collect()).collect();
    let Metadata { mut packages } = serde_json::from_str(&output_of(metadata)?)?;
    packages.retain(|it| {
        it.source.is_some() && linked.contains(&vec![&*it.name, &format!("v{}", it.version)])
    });
    packages.sort_by(|a, b| (&a.name, &a.version).cmp(&(&b.name, &b.version)));
    Ok(packages)
}

impl Crate {
    fn licence_texts(&self) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for file in fs::read_dir(self.manifest_path.with_file_name(""))? {
            let file = file?;
            let name = file.file_name().to_string_lossy().to_uppercase();
            if FILE_PREFIXES.iter().any(|it| name.starts_with(it)) && file.path().is_file() {
                texts.push(String::from_utf8_lossy(&read(&file.path())?).trim_end().to_owned());
            }
        }
        Ok(texts)
    }
}
