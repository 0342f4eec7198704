//! From a page of JSON to a batch.
//!
//! A [`Shape`] lists the paths that a read needs. One pass over the text notes where their values
//! are and skips the rest, which gives a [`Page`]. A scan picks rows by key and cursor, and a
//! [`Decoder`] converts only those into Arrow builders.

mod builder;
mod column;
mod decoder;
mod git_field;
mod leaf;
mod page;
pub(crate) mod path;
pub(crate) mod rules;
mod shape;

pub(crate) use builder::{BatchBuilder, Cell};
pub(crate) use column::{
    Column, Source, Type, boolean, float64, int32, int64, json, text, timestamp,
};
pub(crate) use decoder::{Decoder, Subject};
pub(crate) use git_field::GitField;
pub(crate) use page::{Key, Page, Row, Wrapper};
pub(crate) use shape::{Shape, Shapes, Slot, Wanted};
