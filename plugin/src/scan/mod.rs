//! The ways to walk a changing list without losing a row, each written once.
//!
//! A [`Job`] says what to read. For each repository, a [`Scan`] carries it out by the list's
//! [`Method`], and sends [`Chunk`]s to an [`Outlet`].

mod changed;
mod delivery;
mod edge;
mod features;
mod gaps;
mod git;
mod graph;
mod job;
mod list;
mod outlet;
mod page_size;
mod position;
mod reading;
mod rest;
mod run;
mod subject;
mod visits;
mod wildcard;

pub(crate) use features::{ClassicToken, Feature};
pub(crate) use gaps::Coverage;
pub(crate) use git::GitRows;
pub(crate) use graph::{Connection, Graph, GraphOrder, Guard, Middle, Restricted, SecondWay};
pub(crate) use job::{Bounds, Job, Mode, SecretTypes, Slots, Target};
pub(crate) use list::{Children, List, Method};
pub(crate) use outlet::{Chunk, Outlet};
pub(crate) use position::{Position, Resume};
pub(crate) use rest::Rewrite;
pub(crate) use run::{plan, run};
pub(crate) use wildcard::{Partition, Wildcard};

use reading::Reading;
use subject::Scan;

/// Opens a line about what cannot exist. pz shows only warnings, so it is one, but other hosts may
/// show it as a note.
const NOTE_SKIPPING: &str = "note: skipping ";
