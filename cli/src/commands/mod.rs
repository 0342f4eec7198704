//! A module for each command.

mod check;
mod copy;
mod describe;
mod read;
mod sync;

use anyhow::Result;
use pz_github_core::{Entity, Error, Kind};

pub(crate) use check::check;
pub(crate) use copy::copy;
pub(crate) use describe::{kinds, schema};
pub(crate) use read::read;
pub(crate) use sync::sync;

/// In the catalogue's order, and each once.
fn kinds_named(typed: &[String]) -> Result<Vec<&'static Kind>> {
    let named = typed.iter().map(|name| Kind::named(name).map_err(no_such_kind));
    let named = named.collect::<Result<Vec<_>, _>>()?;
    Ok(Kind::all().filter(|kind| named.contains(kind)).collect())
}

fn entity(typed: &str) -> Result<Entity, Error> {
    typed.to_lowercase().parse().map_err(no_such_kind)
}

pub(crate) fn no_such_kind(mut error: Error) -> Error {
    error.hint = Some("`pz-github kinds` lists the kinds".to_owned());
    error
}
