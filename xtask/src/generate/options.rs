//! `docs/options.md`

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use pz_plugin_abi::Description;
use serde::Deserialize;
use serde_json::{Number, Value};

use crate::markdown::{code, table};

const INTRODUCTION: &str = "\
# Options

Options have the same names everywhere:

| From | Write |
| --- | --- |
| The command line | [`--set per_page=50`](cli.md#options-and-credentials) |
| Python and dlt | `per_page=50`, as a keyword argument |
| pz | `per_page: 50`, in the connection or under `read:` |

A number or a boolean may also be written as a string, and an array as one string with commas.
";

/// The part of JSON Schema that the page shows.
#[derive(Deserialize)]
struct Schema {
    properties: BTreeMap<String, Property>,
}

#[derive(Deserialize)]
struct Property {
    description: String,
    #[serde(rename = "type")]
    types: Types,
    default: Option<Value>,
    minimum: Option<Number>,
    maximum: Option<Number>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Types {
    One(String),
    Any(Vec<String>),
}

pub(super) fn page(description: &Description) -> Result<String> {
    let connection = options(&description.connection_options).context("connection options")?;
    let read = options(&description.read_options).context("read options")?;
    Ok(format!(
        "{INTRODUCTION}\n## Connection\n\n{connection}\n## Read\n\n\
         [Each kind](kinds.md) lists the options that apply to it.\n\n{read}"
    ))
}

fn options(schema: &Value) -> Result<String> {
    let rows = Schema::deserialize(schema)?.properties.into_iter().map(row);
    Ok(table(["Option", "Type", "Default", "Meaning"], rows))
}

fn row((name, property): (String, Property)) -> [String; 4] {
    // The first type is the one that is meant, and the others are tolerated.
    let meant = match property.types {
        Types::One(name) => name,
        Types::Any(names) => names.into_iter().next().unwrap_or_default(),
    };
    let range = match (property.minimum, property.maximum) {
        (Some(least), Some(most)) => format!(", {least} to {most}"),
        (Some(least), None) => format!(", at least {least}"),
        (None, Some(most)) => format!(", at most {most}"),
        (None, None) => String::new(),
    };
    let default = property.default.map(code).unwrap_or_default();
    [code(name), meant + &range, default, property.description]
}
