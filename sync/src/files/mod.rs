//! Tables as Parquet files that are replaced whole, wherever those lie.

mod layout;
mod merge;
mod writer;

pub(crate) use layout::{FileChanges, FileKey, Layout};
pub(crate) use merge::merge;
pub use writer::ParquetWriter;
