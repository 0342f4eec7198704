//! The ways to walk a changing list without losing a row, each written once.
//!
//! A [`ReadPlan`] says what to read. For each repository, a [`Scan`] carries it out by the list's
//! [`Source`], and sends [`Delivery`]s to a [`BatchSender`].

mod boundary;
mod changed;
mod checkpoint;
mod context;
mod delivery;
mod features;
mod fingerprint;
mod gaps;
mod git;
mod graphql;
mod identity;
mod list;
mod lookup;
mod owner_lists;
mod page_size;
mod plan;
mod repo_set;
mod repository;
mod rest;
mod run;
mod sender;
mod skip;
mod survey;
mod sweep;
mod visits;
mod wildcard;
mod workflow_runs;

pub(crate) use checkpoint::{PriorRun, RepoCheckpoint};
pub(crate) use features::{ClassicToken, Feature};
pub(crate) use fingerprint::Signal;
pub(crate) use gaps::Coverage;
pub(crate) use git::GitRows;
pub(crate) use graphql::{Connection, Graph, GraphOrder, Guard, Middle, RestFallback, Restricted};
pub(crate) use list::{Children, List, Method, Report, Source, Watch};
pub use lookup::Presence;
pub(crate) use lookup::{counts_since, find};
pub(crate) use plan::{Bounds, Mode, ReadPlan, Repositories, ScanFields, SecretTypes};
pub use repo_set::{Count, RepoSet};
pub(crate) use rest::Rewrite;
pub(crate) use run::{partitions, run};
pub(crate) use sender::{BatchSender, Delivery, Message};
pub(crate) use survey::Interest;
pub use wildcard::Partition;
pub(crate) use wildcard::{Filter, Wildcard};

use context::ReadContext;
use repository::Scan;
