//! A module for each command.

mod check;
mod check_live;
mod copy;
mod describe;
mod forget;
mod read;
mod status;
mod sync;
mod verify;

use anyhow::Result;
use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use pz_github_core::{Entity, Error, Kind};

pub(crate) use check::check;
pub(crate) use copy::copy;
pub(crate) use describe::{kinds, schema};
pub(crate) use forget::forget;
pub(crate) use read::read;
pub(crate) use status::status;
pub(crate) use sync::sync;
pub(crate) use verify::verify;

/// Kinds and sets of them, in the catalogue's order and each once.
fn kinds_named(typed: &[String]) -> Result<Vec<&'static Kind>> {
    let mut named = Vec::new();
    for name in typed {
        let set = name.trim().to_lowercase();
        match Kind::named(name) {
            Ok(kind) => named.push(kind),
            Err(_) if Kind::all().any(|kind| kind.is_in(&set)) => {
                named.extend(Kind::all().filter(|it| it.is_in(&set)))
            }
            Err(error) => return Err(no_such_kind(error).into()),
        }
    }
    Ok(Kind::all().filter(|kind| named.contains(kind)).collect())
}

/// The time that an age such as `7d` stands for. None for anything else, such as a date.
fn time_ago(typed: &str) -> Option<DateTime<Utc>> {
    let age = TimeDelta::from_std(humantime::parse_duration(typed.trim()).ok()?).ok()?;
    Some(Utc::now().checked_sub_signed(age)?.trunc_subsecs(0).max(DateTime::UNIX_EPOCH))
}

fn entity(typed: &str) -> Result<Entity, Error> {
    typed.to_lowercase().parse().map_err(no_such_kind)
}

pub(crate) fn no_such_kind(mut error: Error) -> Error {
    error.hint = Some("`pz-github kinds` lists the kinds".to_owned());
    error
}
