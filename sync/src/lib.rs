//! Keeps a copy of GitHub's data equal to GitHub: one current row per key, for little of the API
//! budget.
//!
//! ```no_run
//! use pz_github_core::{Client, ClientOptions};
//! use pz_github_sync::{Folder, RunOptions, SyncConfig, sync};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::new(&ClientOptions::new().token(std::env::var("GH_TOKEN")?))?;
//! let config = SyncConfig::new(["acme/*".parse()?]);
//! let report = sync(&client, &Folder::new("lake"), &config, &RunOptions::default(), &())?;
//! for kind in &report.kinds {
//!     println!("{}: {} rows added", kind.kind, kind.added);
//! }
//! # Ok(()) }
//! ```
//!
//! It prints nothing and reads no environment. The copy can be in a [`Folder`], in [`Delta`] tables
//! or in [`Postgres`]. To keep it somewhere new, implement [`Destination`] and [`Table`].

#![warn(missing_docs)]

mod bucket;
mod columns;
mod config;
mod copy;
mod delta;
mod destination;
mod error;
mod estimate;
mod files;
mod folder;
mod forget;
mod keys;
mod manifest;
mod metadata;
mod observer;
mod packed;
mod postgres;
mod problem;
mod report;
mod run;
mod state;
mod status;
mod store;
mod text;
mod verify;

pub use bucket::Upload;
pub use config::{Options, SyncConfig};
pub use copy::copy;
pub use delta::Delta;
pub use destination::{
    Batches, ChangeSet, Committed, Destination, Loss, Scope, Table, TableSpec, Variables,
};
pub use error::{Error, Result};
pub use estimate::{Estimate, KindEstimate, estimate};
pub use files::ParquetWriter;
pub use folder::{Folder, StagedFile};
pub use forget::{Forget, ForgottenKind};
pub use observer::{Cancel, Event, Observer};
pub use postgres::Postgres;
pub use problem::{Problem, ProblemKind};
pub use report::{KindReport, KindState, Requests, SyncReport};
pub use run::{RunOptions, sync};

/// Named for each connection, so that none has to be installed for the whole process.
fn crypto() -> std::sync::Arc<rustls::crypto::CryptoProvider> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is small and builds anywhere"
    )]
    rustls::crypto::ring::default_provider().into()
}
pub use state::{Evidence, TableState};
pub use status::{KindStatus, Status, status};
pub use verify::{Difference, KindVerification, Rows, Verification, VerifyOptions, verify};
