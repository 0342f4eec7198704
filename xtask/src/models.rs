//! `cargo xtask models`: from a fake organisation to the tables of `examples/dbt` and their report.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use crate::{Artifacts, FakeServer, Profile, build, workspace_root};

/// Where the fake organisation's clock stands.
const NOW: &str = "2026-07-05 23:00:00";

/// Leaves a synced folder, the database, the exports and the report in `target/models/`.
pub fn models() -> Result<()> {
    let artifacts = build(Profile::Debug)?;
    let project = workspace_root().join("examples/dbt");
    let programs = install(&artifacts.target_dir.join("models-venv"), &project)?;

    // A folder belongs to one server, and each run starts a new one.
    let home = artifacts.target_dir.join("models");
    if home.exists() {
        fs::remove_dir_all(&home)?;
    }
    fs::create_dir(&home)?;
    sync(artifacts, &home)?;

    let (database, report) = (home.join("github.duckdb"), home.join("report.html"));
    let variables = json!({"lake": home.join("lake"), "database": database, "now": NOW});
    let mut dbt = Command::new(programs.join("dbt"));
    dbt.args(["build", "--warn-error", "--vars", &variables.to_string()]);
    dbt.env("DBT_PROJECT_DIR", &project).env("DBT_PROFILES_DIR", &project);
    dbt.env("DBT_TARGET_PATH", home.join("dbt")).env("DBT_LOG_PATH", home.join("dbt"));
    run("Building and testing the tables", &mut dbt)?;

    let mut python = Command::new(programs.join("python"));
    python.arg(project.join("report.py")).arg(&database).arg("--output").arg(&report);
    run("Writing the report", &mut python)?;

    println!("\nReport:  {}", report.display());
    println!("Tables:  {}", database.display());
    println!("Exports: {}", home.join("export").display());
    Ok(())
}

/// Returns the folder of the environment's programs.
fn install(venv: &Path, project: &Path) -> Result<PathBuf> {
    let mut python = Command::new(if cfg!(windows) { "python" } else { "python3" });
    run("Making a Python environment", python.args(["-m", "venv"]).arg(venv))?;
    let programs = venv.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let mut pip = Command::new(programs.join("pip"));
    pip.args(["install", "--quiet", "--disable-pip-version-check", "-r"]);
    run("Installing dbt", pip.arg(project.join("requirements.txt")))?;
    Ok(programs)
}

fn sync(artifacts: &Artifacts, home: &Path) -> Result<()> {
    let server =
        FakeServer::start(artifacts, &["--lifelike", &home.join("git").to_string_lossy()])?;
    let mut sync = Command::new(&artifacts.cli);
    sync.args(["sync", "acme/*", "--to", "lake", "--kinds", "models", "--url", &server.url]);
    sync.args(["--set", "pulls/commits/files:merges=true", "--set", "cache_dir=clones"]);
    sync.args(["--set", "pulls/stats:extra_columns=all,author_email"]);
    sync.current_dir(home).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    run("Syncing acme from a fake GitHub", sync.env("GH_ENTERPRISE_TOKEN", FakeServer::TOKEN))
}

fn run(step: &str, command: &mut Command) -> Result<()> {
    println!("\n== {step}");
    crate::run(command)
}
