//! pz-github: the command line where a process is measured, and feeds where a state is kept.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use arrow_array::RecordBatch;
use arrow_cast::display::array_value_to_string;
use arrow_ipc::reader::StreamReader;
use fake_github::TOKEN;
use pz_github_plugin::GitHub;
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::client::Plugin;
use serde_json::json;

use crate::process::{Run, measure};
use crate::tools::{Stream, Task};

/// Of the task's first stream.
pub(crate) fn read(cli: &Path, task: &Task<'_>, home: &Path) -> Result<Run> {
    let stream = task.streams[0];
    let entity = format!("{}/{}", task.repositories, stream.kind());
    let arguments = ["read", &entity, "--format", "arrow", "--url", task.url];
    measure(cli, arguments, home, |output, rows| {
        for batch in StreamReader::try_new(output, None)? {
            keys(stream, &batch?)?.into_iter().for_each(|key| rows.push(stream, key));
        }
        Ok(())
    })
}

pub(crate) fn feed(task: &Task<'_>, home: &Path) -> Result<Run> {
    let options = json!({"url": task.url, "token": TOKEN});
    let (connection, mut run) = (Plugin::linked::<GitHub>().configure(&options)?, Run::default());
    for &stream in task.streams {
        let (entity, state) = (format!("{}/{}", task.repositories, stream.kind()), stream.name());
        let mut spec = ReadSpec::named(entity).option("feed", true);
        spec.prior_token = fs::read_to_string(home.join(state)).ok();
        let reader = connection.open(&spec)?;
        for batch in reader.clone() {
            run.rows.extend(keys(stream, &batch?)?.into_iter().map(|key| (stream, key)));
        }
        fs::write(home.join(state), reader.state()?.token.context("no token")?)?;
    }
    Ok(run)
}

fn keys(stream: Stream, batch: &RecordBatch) -> Result<Vec<String>> {
    let name = if stream == Stream::Commits { "sha" } else { "id" };
    let column = batch.column_by_name(name).context("no key")?;
    (0..batch.num_rows()).map(|row| Ok(array_value_to_string(column, row)?)).collect()
}
