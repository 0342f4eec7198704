//! `kinds` and `schema`, which need no connection.

use anyhow::Result;
use pz_github_core::{ColumnInfo, Kind};

use crate::exit::Exit;
use crate::terminal::{listing, print, print_json};

pub(crate) fn kinds(is_json: bool) -> Result<Exit> {
    if is_json {
        print_json(&Vec::from_iter(Kind::all().map(description)))?;
        return Ok(Exit::Success);
    }
    let header = ["KIND", "KEY", "CURSOR", "PERMISSION"].map(String::from);
    let row = |kind: &Kind| {
        [kind.name(), &kind.key().join(", "), kind.cursor().unwrap_or_default(), kind.permission()]
            .map(String::from)
    };
    print(listing([header].into_iter().chain(Kind::all().map(row))))?;
    print("\n`pz-github schema KIND` shows a kind's columns, options and cost.")?;
    Ok(Exit::Success)
}

pub(crate) fn schema(entity: &str, is_json: bool) -> Result<Exit> {
    let kind = match Kind::named(entity) {
        Err(_) if entity.matches('/').count() >= 2 => super::entity(entity)?.kind(),
        found => found.map_err(super::no_such_kind)?,
    };
    if is_json {
        print_json(&description(kind))?;
        return Ok(Exit::Success);
    }
    let facts = [
        ("Key", kind.key().join(", ")),
        ("Parent key", kind.parent_column().map(|it| format!("repo_id, {it}")).unwrap_or_default()),
        ("Cursor", kind.cursor().unwrap_or("none; it is read whole").to_owned()),
        ("Source", kind.source()),
        ("Permission", kind.permission().to_owned()),
        ("Credential", if kind.needs_credential() { "always needed" } else { "" }.to_owned()),
        ("Cost", kind.cost()),
        (
            "Expiry",
            if kind.expires() { "GitHub removes old rows by itself" } else { "" }.to_owned(),
        ),
        ("Events", kind.events().join(", ")),
        ("Options", crate::options::of_kind(kind).join(", ")),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let facts = listing(facts.map(|(name, value)| [name.to_owned(), value]));

    let header = ["COLUMN", "TYPE", "OPT-IN", "FROM"].map(String::from);
    let row = |column: ColumnInfo| {
        let origin: Vec<_> = column.path.as_deref().into_iter().chain(column.note).collect();
        [column.name, column.data_type, if column.opt_in { "yes" } else { "" }, &origin.join(": ")]
            .map(String::from)
    };
    let columns = listing([header].into_iter().chain(kind.columns().map(row)));
    print(format_args!("{}: {}\n\n{facts}\n\n{columns}", kind.name(), kind.summary()))?;
    Ok(Exit::Success)
}

fn description(kind: &Kind) -> serde_json::Value {
    serde_json::json!({
        "name": kind.name(),
        "table": kind.table_name(),
        "summary": kind.summary(),
        "key": kind.key(),
        "parent_column": kind.parent_column(),
        "cursor": kind.cursor(),
        "source": kind.source(),
        "permission": kind.permission(),
        "needs_credential": kind.needs_credential(),
        "cost": kind.cost(),
        "expires": kind.expires(),
        "events": kind.events(),
        "options": crate::options::of_kind(kind),
        "columns": Vec::from_iter(kind.columns()),
    })
}
