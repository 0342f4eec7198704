//! Builds the workspace's programs and libraries, which cargo does not do for another package.

use std::collections::HashMap;
use std::env::{self, consts::DLL_EXTENSION};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use pz_plugin_abi::client::Plugin;
use serde::Deserialize;

use crate::workspace_root;

/// The crates that are shipped, as arguments for two runs of cargo. One run would give the shim and
/// the library the features that the command line needs of their dependencies.
pub(crate) const COMMAND_LINE: &[&str] = &["--package=pz-github"];
pub(crate) const EMBEDDED: &[&str] =
    &["--package=pz-connector-github", "--package=pz-github-plugin"];

/// Which of cargo's profiles to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Profile {
    /// What `cargo test --workspace` builds, with the examples.
    Debug,
    /// The products of `cargo build --release`.
    Release,
}

/// The files of one build.
#[derive(Debug)]
pub struct Artifacts {
    /// `libpz_github_plugin.so`
    pub plugin: PathBuf,
    /// `pz-connector-github`
    pub shim: PathBuf,
    /// `pz-github`
    pub cli: PathBuf,
    /// `fake-github`
    pub fake_server: PathBuf,
    /// Cargo's target folder.
    pub target_dir: PathBuf,
    others: HashMap<String, PathBuf>,
}

impl Artifacts {
    /// Loads the shared library, as any host would.
    #[expect(unsafe_code, reason = "loading a library runs its code")]
    pub fn load_plugin(&self) -> Result<Plugin> {
        // SAFETY: it is this workspace's plugin.
        Ok(unsafe { Plugin::load(&self.plugin) }?)
    }

    /// Any other program or shared library, by the name of its cargo target.
    pub fn named(&self, target: &str) -> Result<&Path> {
        self.others.get(target).map(PathBuf::as_path).with_context(|| not_built(target))
    }
}

/// Builds the workspace, once for each process and profile.
pub fn build(profile: Profile) -> Result<&'static Artifacts> {
    static BUILDS: [OnceLock<Result<Artifacts>>; 2] = [const { OnceLock::new() }; 2];
    let outcome = BUILDS[profile as usize].get_or_init(|| run_cargo(profile));
    outcome.as_ref().map_err(|error| anyhow!("{error:#}"))
}

fn run_cargo(profile: Profile) -> Result<Artifacts> {
    let mut cargo = cargo();
    cargo.args(["build", "--workspace"]);
    match profile {
        // Examples bring in the dev-dependencies' features, as tests do. With any other set, cargo
        // would compile the dependencies again and replace the library under running tests.
        Profile::Debug => cargo.args(["--lib", "--bins", "--examples"]),
        Profile::Release => {
            let left_out = ["xtask", "pz-github-tests", "pz-connector-github", "pz-github-plugin"];
            cargo.arg("--release").args(left_out.map(|it| format!("--exclude={it}")))
        }
    };
    let mut others = built_files(cargo)?;
    if profile == Profile::Release {
        let mut apart = self::cargo();
        apart.args(["build", "--release"]).args(EMBEDDED);
        others.extend(built_files(apart)?);
    }
    let mut take = |target| others.remove(target).with_context(|| not_built(target));
    let (plugin, cli) = (take("pz_github_plugin")?, take("pz-github")?);
    let (shim, fake_server) = (take("pz-connector-github")?, take("fake-github")?);
    let target_dir = shim.ancestors().nth(2).context("cargo named no target folder")?.to_owned();
    Ok(Artifacts { plugin, shim, cli, fake_server, target_dir, others })
}

/// Cargo, as a shell in the workspace would run it.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(workspace_root());
    // These describe the running package. Build scripts such as ring's rerun when they change.
    let inherited = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_", "CARGO_CRATE_", "OUT_DIR"];
    for (name, _) in env::vars_os() {
        if inherited.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Cargo's target folder, without building anything.
pub fn target_dir() -> Result<PathBuf> {
    let mut cargo = cargo();
    cargo.args(["metadata", "--no-deps", "--format-version=1"]);
    let mut metadata: serde_json::Value = serde_json::from_str(&output_of(cargo)?)?;
    Ok(serde_json::from_value(metadata["target_directory"].take())?)
}

pub(crate) fn output_of(mut cargo: Command) -> Result<String> {
    let output = cargo.stderr(Stdio::inherit()).output().context("cannot start cargo")?;
    let task = cargo.get_args().next().unwrap_or_default();
    ensure!(output.status.success(), "`cargo {}` failed", task.display());
    Ok(String::from_utf8(output.stdout)?)
}

/// Runs a build, and gives its programs and shared libraries by the names of their targets.
pub(crate) fn built_files(mut cargo: Command) -> Result<HashMap<String, PathBuf>> {
    cargo.arg("--message-format=json-render-diagnostics");
    Ok(output_of(cargo)?.lines().filter_map(built_file).collect())
}

/// The target and the file, if this message of cargo's announces a program or a shared library.
fn built_file(message: &str) -> Option<(String, PathBuf)> {
    #[derive(Deserialize)]
    struct Built {
        target: Target,
        executable: Option<PathBuf>,
        filenames: Vec<PathBuf>,
    }
    #[derive(Deserialize)]
    struct Target {
        name: String,
    }

    let Built { target, executable, filenames } = serde_json::from_str(message).ok()?;
    let is_library = |file: &PathBuf| file.extension().is_some_and(|end| end == DLL_EXTENSION);
    Some((target.name, executable.or_else(|| filenames.into_iter().find(is_library))?))
}

fn not_built(target: &str) -> String {
    format!("cargo built no program or shared library named {target}")
}
