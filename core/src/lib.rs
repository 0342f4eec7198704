//! Reads GitHub into Apache Arrow, without losing a row and for little of the API budget.
//!
//! ```no_run
//! use pz_github_core::{Client, ClientOptions, ReadOptions};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::new(&ClientOptions::new().token(std::env::var("GH_TOKEN")?))?;
//! let options = ReadOptions::new().feed(true).extra_columns(["node_id"]);
//! let mut reader = client.read(&"acme/*/pulls".parse()?, &options)?;
//! for batch in &mut reader {
//!     println!("{} rows", batch?.num_rows());
//! }
//! // Store this after the rows, and give it to `ReadOptions::resume` to get what has changed.
//! let checkpoint = reader.checkpoint();
//! # Ok(()) }
//! ```
//!
//! Calls block. Requests run on the client's own thread, so it works inside and outside an async
//! runtime. [`Kind::all`] lists what can be read, [`Hooks`] shows and paces the requests, and
//! `tracing` gets a span for each read and an event for each request.

#![warn(missing_docs)]

mod catalog;
mod client;
mod decode;
mod error;
mod git;
mod github;
mod hooks;
mod outcome;
mod scan;
mod text;
mod time;

pub use catalog::{ColumnInfo, Kind, Parents};
#[cfg(feature = "parsers")]
#[doc(hidden)]
pub use client::parsers;
pub use client::{
    Access, Check, Checkpoint, Client, ClientOptions, Entity, Finding, Inspector, LiveCheck,
    OptionSpec, ReadOptions, Reader, Rows, Target, Update, Verdict,
};
pub use error::{Error, ErrorKind, Remedy};
pub use hooks::{Deferred, Hooks, Level, RateLimit, Wait};
pub use outcome::{Outcome, ParentOutcome, RepoOutcome, Stats};
pub use scan::{Count, Partition, Presence, RepoSet};
pub use text::did_you_mean;
pub use time::parse_time;
