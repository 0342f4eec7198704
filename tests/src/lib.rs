//! What the tests and the benchmarks share: a fake GitHub whose clock the plugin's waits move,
//! reads against it, and pz's side of the shim's protocol.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a failure here is a failed test")]

pub mod conformance;
mod git_history;
mod host;
pub mod night_simulation;
mod outcome;
pub mod pz;
mod rig;
#[cfg(unix)]
pub mod servers;
pub mod simulation;
pub mod sync_simulation;

pub use git_history::{Draft, GitHistory};
pub use host::{Events, RecordingHost};
pub use outcome::Outcome;
pub use rig::{NOW, REPO, Rig, feed, spec, watermark};
