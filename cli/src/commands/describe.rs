//! `kinds` and `schema`, which need no connection.

use anyhow::Result;
use pz_plugin_abi::{ColumnInfo, KindInfo};

use crate::catalog::Catalog;
use crate::exit::Exit;
use crate::settings::Settings;
use crate::target::Target;
use crate::terminal::{listing, print};

pub(crate) fn kinds(catalog: &Catalog) -> Result<Exit> {
    let header = ["KIND", "KEY", "CURSOR", "PERMISSION"].map(String::from);
    let row = |kind: &KindInfo| {
        let cursor = kind.cursor.clone().unwrap_or_default();
        [kind.name.clone(), kind.key.join(", "), cursor, kind.permission.clone()]
    };
    print(listing([header].into_iter().chain(catalog.kinds().iter().map(row))))?;
    print("\n`pz-github schema KIND` shows a kind's columns, options and cost.")?;
    Ok(Exit::Success)
}

pub(crate) fn schema(catalog: &Catalog, settings: &Settings, entity: &str) -> Result<Exit> {
    let kind = match catalog.kind(entity) {
        Err(_) if entity.matches('/').count() >= 2 => {
            Target::parse_entity(entity, catalog, settings)?.1
        }
        found => found?,
    };
    let facts = [
        ("Key", kind.key.join(", ")),
        ("Parent key", kind.parent_key.join(", ")),
        ("Cursor", kind.cursor.clone().unwrap_or_else(|| "none; it is read whole".to_owned())),
        ("Source", kind.source.clone()),
        ("Permission", kind.permission.clone()),
        ("Credential", if kind.needs_credential { "always needed" } else { "" }.to_owned()),
        ("Cost", kind.cost.clone()),
        ("Expiry", if kind.expires { "GitHub removes old rows by itself" } else { "" }.to_owned()),
        ("Options", kind.options.join(", ")),
    ];
    let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let facts = listing(facts.map(|(name, value)| [name.to_owned(), value]));

    let header = ["COLUMN", "TYPE", "OPT-IN", "FROM"].map(String::from);
    let row = |column: &ColumnInfo| {
        let origin: Vec<_> = column.path.iter().chain(&column.note).cloned().collect();
        let opt_in = if column.opt_in { "yes" } else { "" }.to_owned();
        [column.name.clone(), column.data_type.clone(), opt_in, origin.join(": ")]
    };
    let columns = listing([header].into_iter().chain(kind.columns.iter().map(row)));
    print(format_args!("{}: {}\n\n{facts}\n\n{columns}", kind.name, kind.summary))?;
    Ok(Exit::Success)
}
