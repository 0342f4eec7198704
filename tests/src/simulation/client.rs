//! What reads: the plugin, unless a test puts something worse in its place.

use pz_plugin_abi::{Error, ReadSpec, ReadState};
use serde_json::Value;

use super::{Fact, Key, Subject};
use crate::{Outcome, REPO, Rig};

pub type Client = fn(&Rig, &Subject, &ReadSpec) -> Delivery;

#[derive(Debug, Default)]
pub struct Delivery {
    pub rows: Vec<(Key, Fact)>,
    pub error: Option<Error>,
    /// After each batch and at the end: how many rows had come, and the reader's state.
    pub states: Vec<(usize, ReadState)>,
}

/// Reads through the C table, on a new connection as each of pz's runs does.
pub fn plugin(rig: &Rig, subject: &Subject, spec: &ReadSpec) -> Delivery {
    let connection = rig.connect().unwrap();
    let reader = connection.open(spec).unwrap();
    let (mut outcome, mut states) = (Outcome::default(), Vec::new());
    for batch in reader.clone() {
        match batch {
            Ok(batch) => outcome.batches.push(batch),
            Err(error) => outcome.error = Some(error),
        }
        states.push((outcome.rows(), reader.state().unwrap()));
    }
    states.push((outcome.rows(), reader.state().unwrap()));

    let repositories = match reader.schema().column_with_name("repo_id") {
        Some(_) => outcome.column("repo_id"),
        None => vec![rig.server.state().repo(REPO).id().into(); outcome.rows()],
    };
    let (keys, markers) = (outcome.column(subject.key), outcome.column(subject.marker));
    let times: Vec<_> = subject.times.iter().map(|name| outcome.column(name)).collect();
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |row: usize| {
        let times = times.iter().map(|column| column[row].as_i64()).collect();
        let key = (repositories[row].as_u64().unwrap(), text(&keys[row]));
        (key, Fact { marker: text(&markers[row]), times })
    };
    Delivery { rows: (0..keys.len()).map(row).collect(), error: outcome.error, states }
}
