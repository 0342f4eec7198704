//! A C function table for sources of Arrow batches, with both of its sides in safe Rust.
//!
//! | Module | For |
//! |---|---|
//! | [`table`] | The `repr(C)` types. `include/pz_plugin.h` is generated from them. |
//! | [`client`] | Hosts: load a plugin and read from it. |
//! | [`export`] | Plugins: implement three traits and get the table. |
//!
//! The types at the root are what crosses the table, and are the same on both sides.
//!
//! ```no_run
//! use pz_plugin_abi::{ReadSpec, client::Plugin};
//! use serde_json::json;
//!
//! // SAFETY: this library is a plugin that we trust.
//! let plugin = unsafe { Plugin::load("libpz_github_plugin.so") }?;
//! let connection = plugin.configure(&json!({"url": "http://127.0.0.1:8080"}))?;
//! for batch in connection.open(&ReadSpec::named("fixture/repo/issues"))? {
//!     println!("{} rows", batch?.num_rows());
//! }
//! # Ok::<(), pz_plugin_abi::Error>(())
//! ```

#![warn(missing_docs)]

#[expect(unsafe_code, reason = "calls through the table")]
pub mod client;
mod error;
#[expect(unsafe_code, reason = "is called through the table")]
pub mod export;
mod host;
mod messages;
#[expect(unsafe_code, reason = "converts the table's pointers")]
mod raw;
#[expect(unsafe_code, reason = "declares the entry symbol")]
pub mod table;

pub use error::{Error, ErrorCode, Result};
pub use host::{Host, LogLevel, Resume, Ticket};
pub use messages::{
    Budget, Check, ColumnInfo, Description, IncompleteParent, KindInfo, Part, PartOutcome,
    Progress, ReadShape, ReadSpec, ReadState, Stats, Validation,
};
