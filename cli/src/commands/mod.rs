//! The commands that keep no state.

mod check;
mod describe;
mod read;

pub(crate) use check::check;
pub(crate) use describe::{kinds, schema};
pub(crate) use read::read;
