//! Lists of the GraphQL API, with the first page of each row's children in the same query.

mod capabilities;
mod declaration;
mod edges;
mod first_pages;
mod follow_up;
mod items;
mod outcome;
mod pager;
mod parents;
mod query;
mod reacted;
mod read;
mod rest_fallback;
mod root;
mod schema;
mod selection;
mod shrink;
mod tree;

pub(super) use capabilities::ServerCapabilities;
pub(crate) use declaration::{
    Connection, Graph, GraphOrder, Guard, Middle, RestFallback, Restricted,
};
pub(super) use edges::GraphFields;
pub(super) use first_pages::{FirstPage, first_pages, shared_size};
pub(super) use read::{read, update_times};
