//! From a page of JSON to a batch.
//!
//! A [`Projection`] lists the paths that a read needs. One pass over the text notes where their values
//! are and skips the rest, which gives a [`Page`]. A scan picks rows by key and cursor, and a
//! [`Decoder`] converts only those into Arrow builders.

mod builder;
mod column;
mod decoder;
mod git_field;
mod leaf;
mod page;
pub(crate) mod path;
mod projection;
pub(crate) mod rules;

pub(crate) use builder::{BatchBuilder, Cell};
pub(crate) use column::{
    Column, ColumnSource, Type, boolean, float64, int32, int64, json, text, timestamp,
};
pub(crate) use decoder::{Decoder, RepoRef};
pub(crate) use git_field::GitField;
pub(crate) use page::{Key, Page, Row, Wrapper};
pub(crate) use projection::{FieldIndex, Projection, Projections, Wanted};
