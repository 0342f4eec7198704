//! What reads: the plugin, unless a test puts something worse in its place.

use pz_plugin_abi::client::Reader;
use pz_plugin_abi::{Error, PartOutcome, ReadSpec, ReadState};
use serde_json::Value;

use super::history::child_key;
use super::{Fact, Key, Scenario, Subject};
use crate::{Outcome, REPO, Rig};

pub type Client = fn(&Rig, &Scenario, &ReadSpec) -> Delivery;

#[derive(Debug, Default)]
pub struct Delivery {
    pub rows: Vec<(Key, Fact)>,
    pub error: Option<Error>,
    /// After each batch and at the end: how many rows had come, and the reader's state.
    pub states: Vec<(usize, ReadState)>,
    /// Whether a value that the server has came as null, with no word that it is unknown.
    pub has_false_null: bool,
    pub has_unknown_marker: bool,
    /// How many partitions were opened.
    pub partitions: usize,
}

/// A reader's word that it has given all children of a parent.
pub(super) struct Completion {
    /// Its place among the states.
    pub(super) state: usize,
    pub(super) parent: Key,
}

/// Reads through the C table, on a new connection as each of pz's runs does.
pub fn plugin(rig: &Rig, scenario: &Scenario, spec: &ReadSpec) -> Delivery {
    let connection = rig.connect().unwrap();
    let mut delivery = Delivery::default();
    match connection.plan(spec, scenario.most_partitions) {
        Ok(partitions) => {
            for partition in partitions {
                delivery.drain(rig, scenario.subject, &connection.open(&partition).unwrap());
                if delivery.error.is_some() {
                    break;
                }
            }
        }
        Err(error) => delivery.error = Some(error),
    }
    delivery
}

impl Delivery {
    pub(super) fn completed(&self) -> impl Iterator<Item = Completion> {
        self.states.iter().enumerate().flat_map(|(state, (_, reported))| {
            reported.completed_parents.iter().map(move |key| Completion {
                state,
                parent: (key[0].as_u64().unwrap(), key[1].to_string()),
            })
        })
    }

    pub(super) fn incomplete(&self) -> impl Iterator<Item = Key> {
        let parents = self.states.iter().flat_map(|(_, state)| &state.incomplete_parents);
        parents.map(|parent| (parent.key[0].as_u64().unwrap(), parent.key[1].to_string()))
    }

    /// The repositories with this outcome.
    pub(super) fn parts(&self, outcome: PartOutcome) -> impl Iterator<Item = u64> {
        let parts = self.states.iter().flat_map(|(_, state)| &state.parts);
        parts.filter(move |part| part.outcome == outcome).map(|part| part.id)
    }

    fn drain(&mut self, rig: &Rig, subject: &Subject, reader: &Reader) {
        let mut outcome = Outcome::default();
        for batch in reader.clone() {
            match batch {
                Ok(batch) => {
                    let unknown = reader.state().unwrap().unknown_columns;
                    self.has_unknown_marker |= unknown.iter().any(|it| it == subject.marker);
                    let is_unknown = unknown.iter().any(|it| it == "author");
                    let authors = batch.column_by_name("author").filter(|_| !is_unknown);
                    self.has_false_null |= authors.is_some_and(|it| it.null_count() > 0);
                    outcome.batches.push(batch);
                }
                Err(error) => self.error = Some(error),
            }
            self.states.push((self.rows.len() + outcome.rows(), reader.state().unwrap()));
        }
        self.states.push((self.rows.len() + outcome.rows(), reader.state().unwrap()));
        self.partitions += 1;

        let repositories = match reader.schema().column_with_name("repo_id") {
            Some(_) => outcome.column("repo_id"),
            None => vec![rig.server.state().repo(REPO).id().into(); outcome.rows()],
        };
        let (keys, markers) = (outcome.column(subject.key), outcome.column(subject.marker));
        let parents = subject.family.as_ref().map(|family| outcome.column(family.column));
        let times: Vec<_> = subject.times.iter().map(|name| outcome.column(name)).collect();
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.rows.extend((0..keys.len()).map(|row| {
            let times = times.iter().map(|column| column[row].as_i64()).collect();
            let key = match &parents {
                Some(parents) => child_key(parents[row].as_u64().unwrap(), &text(&keys[row])),
                None => text(&keys[row]),
            };
            (
                (repositories[row].as_u64().unwrap(), key),
                Fact { marker: text(&markers[row]), times },
            )
        }));
    }
}
