//! The ways to walk a changing list without losing a row, each written once.
//!
//! A [`Job`] says what to read. For each repository, a [`Scan`] carries it out by the list's
//! [`Method`], and sends [`Chunk`]s to an [`Outlet`].

mod commit_graph;
mod delivery;
mod graph;
mod job;
mod list;
mod newest_first;
mod outlet;
mod page_size;
mod pager;
mod position;
mod reading;
mod repositories;
mod run;
mod since;
mod subject;
mod walk;
mod whole;
mod wildcard;

pub(crate) use graph::{Connection, Graph, GraphOrder, Restricted};
pub(crate) use job::{Bounds, Job, Mode, Slots, Target};
pub(crate) use list::{List, Method};
pub(crate) use outlet::{Chunk, Outlet};
pub(crate) use position::{Position, Resume};
pub(crate) use run::{plan, run};
pub(crate) use wildcard::{Partition, Wildcard};

use reading::Reading;
use subject::Scan;
