//! Lists of the GraphQL API, with the first page of each row's children in the same query.

mod declaration;
mod dialect;
mod edges;
mod family;
mod follow_up;
mod parents;
mod probe;
mod query;
mod read;
mod schema;
mod selection;
mod trail;

pub(crate) use declaration::{Connection, Graph, GraphOrder, Guard, Middle, Restricted};
pub(super) use dialect::Dialect;
pub(super) use edges::GraphSlots;
pub(super) use probe::{Probed, newest_updates};
pub(super) use read::read;
