//! The ways to walk a changing list without losing a row, each written once.
//!
//! A [`Job`] says what to read. A [`Scan`] carries it out on one repository by the list's
//! [`Method`], and sends [`Chunk`]s to an [`Outlet`]. The methods choose pages; the scan alone
//! decides which rows are delivered.

mod commit_graph;
mod job;
mod list;
mod newest_first;
mod outlet;
mod pager;
mod position;
mod repository;
mod run;
mod since;
mod walk;
mod whole;

pub(crate) use job::{Bounds, Job, Mode, Slots};
pub(crate) use list::{List, Method};
pub(crate) use outlet::{Chunk, Outlet};
pub(crate) use position::Position;
pub(crate) use run::{Resume, run};

use repository::Scan;
