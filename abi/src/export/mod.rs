//! The plugin's side: implement [`Plugin`], [`Connection`] and [`Reader`], and name the first in
//! [`export_plugin!`](crate::export_plugin). Pointers, JSON and panics are handled here.

mod functions;
mod handles;
mod host;
mod stream;

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use serde_json::{Map, Value};

use crate::table::{PZ_ABI_VERSION, PzPlugin};
use crate::{Check, Description, Host, ReadShape, ReadSpec, ReadState, Result, Stats, Validation};

pub(crate) use functions::table;

/// A source, before it is configured.
pub trait Plugin {
    /// What it is and offers.
    fn describe() -> Description;
    /// Judges a connection's options.
    fn validate(options: &Map<String, Value>) -> Validation;
    /// Makes a connection, without a request.
    fn configure(options: &Map<String, Value>, host: Arc<dyn Host>) -> Result<Box<dyn Connection>>;
}

/// A configured source. Dropping it cancels its readers and ends its threads.
pub trait Connection: Send + Sync {
    /// Tries the connection, with no retry or wait.
    fn check(&self) -> Result<Check>;
    /// How a read behaves.
    fn read_shape(&self, spec: &ReadSpec) -> Result<ReadShape>;
    /// The schema of a read's batches.
    fn schema(&self, spec: &ReadSpec) -> Result<SchemaRef>;
    /// Splits a read into at most `max_partitions`, which is at least 1.
    fn plan(&self, spec: &ReadSpec, max_partitions: u32) -> Result<Vec<ReadSpec>>;
    /// Opens a read, without a request.
    fn open(&self, spec: &ReadSpec) -> Result<Box<dyn Reader>>;
    /// Cancels the calls under way and the open readers.
    fn cancel(&self);
}

/// One read. Dropping it stops the read.
pub trait Reader: Send + Sync {
    /// The schema of its batches.
    fn schema(&self) -> SchemaRef;
    /// Blocks for the next batch. It is not called again after an error or a panic.
    fn next_batch(&self) -> Result<Option<RecordBatch>>;
    /// Where a feed stands after the batches taken so far.
    fn state(&self) -> Result<ReadState>;
    /// What the read has cost so far.
    fn stats(&self) -> Stats;
    /// Makes a blocked or later `next_batch` fail as cancelled.
    fn cancel(&self);
}

/// The body of the entry symbol.
pub fn entry<P: Plugin>(abi_version: u32) -> *const PzPlugin {
    if abi_version == PZ_ABI_VERSION { table::<P>() } else { std::ptr::null() }
}

/// Defines the entry symbol, `pz_plugin_entry`, for a type that implements
/// [`Plugin`](crate::export::Plugin).
#[macro_export]
macro_rules! export_plugin {
    ($plugin:ty) => {
        /// Returns the plugin's table, or NULL for an ABI version that it does not offer.
        #[unsafe(no_mangle)]
        pub extern "C" fn pz_plugin_entry(abi_version: u32) -> *const $crate::table::PzPlugin {
            $crate::export::entry::<$plugin>(abi_version)
        }
    };
}
