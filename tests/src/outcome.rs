//! All that a read gave.

use std::collections::BTreeSet;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{Array, RecordBatch};
use arrow_schema::DataType;
use pz_plugin_abi::client::Reader;
use pz_plugin_abi::{Error, ReadState, Stats};
use serde_json::Value;

#[derive(Debug, Default)]
pub struct Outcome {
    pub batches: Vec<RecordBatch>,
    pub error: Option<Error>,
    pub state: ReadState,
    pub stats: Stats,
}

impl Outcome {
    pub fn drain(reader: Result<Reader, Error>) -> Self {
        let mut outcome = Self::default();
        match reader {
            Err(error) => outcome.error = Some(error),
            Ok(reader) => {
                for batch in reader.clone() {
                    batch.map_or_else(|e| outcome.error = Some(e), |b| outcome.batches.push(b));
                }
                (outcome.state, outcome.stats) = (reader.state().unwrap(), reader.stats().unwrap());
            }
        }
        outcome
    }

    #[track_caller]
    #[must_use]
    pub fn ok(self) -> Self {
        assert_eq!(self.error, None);
        self
    }

    #[track_caller]
    pub fn failure(self) -> Error {
        assert!(!self.state.caught_up, "a failed read must not look complete");
        self.error.unwrap_or_else(|| panic!("the read succeeded"))
    }

    #[track_caller]
    pub fn token(&self) -> String {
        self.state.token.clone().unwrap()
    }

    pub fn rows(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// A timestamp is given in whole seconds, as the server keeps it.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<Value> {
        let arrays = self.batches.iter().map(|batch| batch.column_by_name(name).unwrap());
        arrays.flat_map(|array| (0..array.len()).map(|row| value(array, row))).collect()
    }

    /// The key of each row, as the server's truth spells it. None may come twice.
    #[track_caller]
    pub fn keys(&self) -> BTreeSet<String> {
        let has = |name: &&str| self.batches.iter().all(|it| it.column_by_name(name).is_some());
        let name = ["id", "sha", "node_id", "user_id"].into_iter().find(has).unwrap();
        let text = |key: Value| key.as_str().map_or_else(|| key.to_string(), str::to_owned);
        let keys: BTreeSet<_> = self.column(name).into_iter().map(text).collect();
        assert_eq!(keys.len(), self.rows(), "a key came twice");
        keys
    }
}

fn value(array: &dyn Array, row: usize) -> Value {
    match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Int32 => array.as_primitive::<Int32Type>().value(row).into(),
        DataType::Int64 => array.as_primitive::<Int64Type>().value(row).into(),
        DataType::Float64 => array.as_primitive::<Float64Type>().value(row).into(),
        DataType::Boolean => array.as_boolean().value(row).into(),
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::Timestamp(..) => {
            array.as_primitive::<TimestampMicrosecondType>().value(row).div_euclid(1_000_000).into()
        }
        other => panic!("pz cannot stage {other}"),
    }
}
