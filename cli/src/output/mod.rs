//! The formats of `read`, and where they go.

mod encoder;
mod guard;
mod sink;

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;

pub(crate) use encoder::Encoder;
pub(crate) use sink::Output;

use crate::exit::usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Table,
    Csv,
    #[value(alias = "ndjson")]
    Jsonl,
    Parquet,
    #[value(alias = "feather")]
    Arrow,
}

impl Format {
    pub(crate) fn of_file(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        Self::from_str(&extension, true).map_err(|_| {
            let path = path.display();
            usage!("{path} does not end in .csv, .jsonl, .parquet or .arrow; rename it, or add --format")
        })
    }

    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow)
    }
}
