//! `copy`: from one destination to another, without GitHub.

use anyhow::Result;

use crate::args::CopyArgs;
use crate::destination::{is_database, open};
use crate::exit::Exit;
use crate::terminal::{counted, say};

pub(crate) fn copy(args: &CopyArgs) -> Result<Exit> {
    let (schema, is_for_target) = (args.schema.as_deref(), is_database(&args.to));
    let from = open(&args.from, schema.filter(|_| !is_for_target), None)?;
    let to = open(&args.to, schema.filter(|_| is_for_target), args.format)?;
    pz_github_sync::copy(&*from, &*to, |table, rows| {
        say(format_args!("{table}: {}", counted(rows, "row")));
    })?;
    say(format_args!("A sync of {to} now goes on where {from} stands."));
    Ok(Exit::Success)
}
