//! A plugin that panics in all but `configure` and `open`, which the real one cannot be made to do.

#![expect(clippy::panic, reason = "it is what this plugin is for")]

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use pz_plugin_abi::export::{Connection, Plugin, Reader};
use pz_plugin_abi::{
    Check, Description, Host, ReadShape, ReadSpec, ReadState, Result, Stats, Validation,
};
use serde_json::{Map, Value};

pz_plugin_abi::export_plugin!(Panicking);

struct Panicking;

impl Plugin for Panicking {
    fn describe() -> Description {
        panic!("in describe")
    }

    fn validate(_: &Map<String, Value>) -> Validation {
        panic!("in validate")
    }

    fn configure(_: &Map<String, Value>, _: Arc<dyn Host>) -> Result<Box<dyn Connection>> {
        Ok(Box::new(Self))
    }
}

impl Connection for Panicking {
    fn check(&self) -> Result<Check> {
        panic!("in check")
    }

    fn read_shape(&self, _: &ReadSpec) -> Result<ReadShape> {
        panic!("in read_shape")
    }

    fn schema(&self, _: &ReadSpec) -> Result<SchemaRef> {
        panic!("in schema")
    }

    fn plan(&self, _: &ReadSpec, _: u32) -> Result<Vec<ReadSpec>> {
        panic!("in plan")
    }

    fn open(&self, _: &ReadSpec) -> Result<Box<dyn Reader>> {
        Ok(Box::new(Self))
    }

    fn cancel(&self) {
        panic!("in cancel")
    }
}

impl Reader for Panicking {
    fn schema(&self) -> SchemaRef {
        Arc::new(Schema::empty())
    }

    fn next_batch(&self) -> Result<Option<RecordBatch>> {
        panic!("in next_batch\0after a NUL")
    }

    fn state(&self) -> Result<ReadState> {
        panic!("in state")
    }

    fn stats(&self) -> Stats {
        panic!("in stats")
    }

    fn cancel(&self) {
        panic!("in cancel")
    }
}

impl Drop for Panicking {
    fn drop(&mut self) {
        panic!("in drop")
    }
}
