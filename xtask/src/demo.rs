//! `cargo demo`: reads from the fake server through the shared library's C table, and then with
//! the command line.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use arrow_array::Array;
use arrow_cast::display::array_value_to_string;
use comfy_table::{Table, presets};
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::client::Connection;
use serde_json::json;

use crate::{Artifacts, FakeServer, Profile, build};

const ROWS_SHOWN: usize = 4;

/// Kinds, each with as many columns as fit a terminal.
const READS: [(&str, &[&str]); 4] = [
    ("issues", &["number", "title", "state", "labels", "updated_at"]),
    ("pulls", &["number", "title", "draft", "head_ref", "merged_at"]),
    ("releases", &["tag_name", "name", "prerelease", "published_at"]),
    ("actions/runs", &["id", "event", "status", "conclusion", "created_at"]),
];

/// Prints the first rows of a few kinds, and leaves a synced folder.
pub fn demo() -> Result<()> {
    let artifacts = build(Profile::Debug)?;
    let server = FakeServer::start(artifacts, &[])?;
    let connection = artifacts.load_plugin()?.configure(&json!({"url": server.url}))?;
    println!("Loaded {}", artifacts.plugin.display());
    println!("Reading from a fake GitHub at {}", server.url);
    READS.into_iter().try_for_each(|(kind, columns)| show(&connection, kind, columns))?;
    show_command_line(artifacts, &server)
}

fn show_command_line(artifacts: &Artifacts, server: &FakeServer) -> Result<()> {
    // A folder belongs to one server, and each demo starts a new one.
    let home = artifacts.target_dir.join("demo");
    if home.exists() {
        fs::remove_dir_all(&home)?;
    }
    fs::create_dir(&home)?;
    for line in [
        "read sample/repo/pulls/reviews --columns pull_number,state,author,submitted_at --format table",
        "sync fixture/repo sample/repo --to lake",
    ] {
        println!("\n$ pz-github {line}");
        let mut command = Command::new(&artifacts.cli);
        command.args(line.split(' ')).args(["--url", &server.url]).current_dir(&home);
        let status = command.env_clear().env("GH_ENTERPRISE_TOKEN", FakeServer::TOKEN).status()?;
        ensure!(status.success(), "pz-github failed");
    }
    let files = home.join("lake/issues/**/*.parquet");
    println!("\nThe folder is ready for queries:");
    println!("duckdb -c \"select repo, state, count(*) from '{}' group by all\"", files.display());
    Ok(())
}

fn show(connection: &Connection, kind: &str, columns: &[&str]) -> Result<()> {
    let mut spec = ReadSpec::named(format!("fixture/repo/{kind}"));
    spec.columns = Some(columns.iter().map(ToString::to_string).collect());
    let reader = connection.open(&spec)?;

    let mut table = Table::new();
    table.load_preset(presets::UTF8_FULL_CONDENSED).set_header(columns);
    while let Some(batch) = reader.next_batch()? {
        for row in 0..batch.num_rows().min(ROWS_SHOWN - table.row_count()) {
            let cells = batch.columns().iter().map(|column| cell(column, row));
            table.add_row(cells.collect::<Result<Vec<_>>>()?);
        }
    }
    let (shown, stats) = (table.row_count(), reader.stats()?);
    println!("\n{}: {shown} of {} rows, requests: {}", spec.name, stats.rows, stats.requests);
    println!("{table}");
    Ok(())
}

/// Anyone can write GitHub's text, and a control character can command the terminal.
fn cell(column: &dyn Array, row: usize) -> Result<String> {
    Ok(array_value_to_string(column, row)?.replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    use arrow_array::StringArray;

    #[test]
    fn no_terminal_escape_reaches_the_screen() {
        let column = StringArray::from(vec!["a\u{1b}[2Jb\u{9b}c\r"]);
        assert_eq!(super::cell(&column, 0).unwrap(), "a [2Jb c ");
    }
}
