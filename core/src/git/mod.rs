//! Reading a repository through the `git` program.
//!
//! A [`Remote`] tells where the refs point, and fetches commits into a [`Repository`], which is a
//! bare clone in the [`Cache`]. All else goes by commit id, so one read sees one state whatever
//! others fetch meanwhile. Each git is a `Process`, which ends when the future that owns it does.

mod cache;
mod diff;
mod failure;
mod history;
mod id;
mod lanes;
mod patch_ids;
mod process;
mod remote;
#[cfg(feature = "parsers")]
mod replay;
mod repository;
mod version;

pub(crate) use cache::Cache;
pub(crate) use diff::{Change, Commit, Detail, Record};
pub(crate) use history::Summary;
pub(crate) use id::Id;
pub(crate) use lanes::Records;
pub(crate) use remote::{Refs, Remote};
#[cfg(feature = "parsers")]
pub use replay::count_records;
pub(crate) use repository::Repository;
pub(crate) use version::require_git;
