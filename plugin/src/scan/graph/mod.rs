//! Lists of the GraphQL API, with the first page of each row's children in the same query.

mod declaration;
mod dialect;
mod edges;
mod family;
mod follow_up;
mod items;
mod outcome;
mod parents;
mod probe;
mod query;
mod read;
mod root;
mod schema;
mod second_way;
mod selection;
mod shrink;
mod trail;

pub(crate) use declaration::{Connection, Graph, GraphOrder, Guard, Middle, Restricted, SecondWay};
pub(super) use dialect::Dialect;
pub(super) use edges::GraphSlots;
pub(super) use probe::{Probed, newest_updates};
pub(super) use read::{read, update_times};
