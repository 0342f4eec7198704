//! Tables as Parquet files that are replaced whole, wherever those lie.

mod layout;
mod merge;
mod reader;
mod writer;

pub(crate) use layout::{FileChanges, FileKey, Layout, split};
pub(crate) use merge::{Unwritten, merge};
pub(crate) use reader::{flatten, open, read};
pub use writer::ParquetWriter;
