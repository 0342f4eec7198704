//! Which destination an address stands for.

use std::path::Path;

use anyhow::Result;
use pz_github_sync::{Delta, Destination, Folder, Postgres, Variables};

use crate::exit::usage;

pub(crate) const BUCKETS: [&str; 3] = ["s3", "az", "gs"];
const DATABASES: [&str; 2] = ["postgres", "postgresql"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum TableFormat {
    Parquet,
    Delta,
}

/// It neither connects nor writes. Without `format`, a folder has the one that it was synced in.
pub(crate) fn open(
    place: &Path,
    schema: Option<&str>,
    format: Option<TableFormat>,
) -> Result<Box<dyn Destination>> {
    let address = place.to_string_lossy();
    if is_database(place) {
        return match format {
            Some(_) => Err(usage!("--format is not for PostgreSQL; leave it out")),
            None => Ok(Box::new(Postgres::new(&address, schema, &variables())?)),
        };
    }
    if schema.is_some() {
        return Err(usage!("--schema is only for postgres://; leave it out"));
    }
    Ok(match (scheme(&address), format) {
        (Some(scheme), _) if !BUCKETS.contains(&scheme) => {
            return Err(usage!(
                "a destination is a folder, s3://, az://, gs:// or postgres://, and not {scheme}://"
            ));
        }
        (scheme, Some(TableFormat::Parquet)) if scheme.is_some() || Delta::is_in(place) => {
            return Err(usage!("that destination holds Delta tables; leave out --format"));
        }
        (Some(_), _) => Box::new(Delta::in_bucket(&address, &variables())?),
        (None, _) if format == Some(TableFormat::Delta) || Delta::is_in(place) => {
            Box::new(Delta::on_disk(place)?)
        }
        (None, _) => Box::new(Folder::new(place)),
    })
}

impl crate::args::Synced {
    pub(crate) fn open(&self) -> Result<Box<dyn Destination>> {
        open(&self.destination, self.schema.as_deref(), None)
    }
}

pub(crate) fn is_database(place: &Path) -> bool {
    scheme(&place.to_string_lossy()).is_some_and(|it| DATABASES.contains(&it))
}

/// None for a path. An error should quote no more of an address, which can hold a password.
pub(crate) fn scheme(address: &str) -> Option<&str> {
    let is_scheme = |scheme: &&str| {
        // One letter is a drive.
        scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:_".contains(c))
    };
    address.trim_start().split_once(":/").map(|(scheme, _)| scheme).filter(is_scheme)
}

pub(crate) fn variables() -> Variables {
    let all = std::env::vars_os();
    all.filter_map(|(name, it)| Some((name.into_string().ok()?, it.into_string().ok()?))).collect()
}
