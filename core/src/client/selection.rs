//! Which columns a read delivers.

use super::ReadOptions;
use crate::catalog::{Kind, Offer};
use crate::decode::Column;
use crate::text::{did_you_mean, quoted};

const ALL: &str = "all";

/// The options give the schema, and the host may prune that.
pub(super) fn select(
    kind: &Kind,
    is_wildcard: bool,
    options: &ReadOptions,
    problems: &mut Vec<String>,
) -> Vec<Column> {
    let mut extra = options.extra_columns.clone().unwrap_or_default();
    let all = extra.extract_if(.., |name| name.eq_ignore_ascii_case(ALL)).count() > 0;
    let contract = options.columns.clone().filter(|names| !names.is_empty());

    let offered: Vec<_> = kind.offers(is_wildcard).map(|(column, _)| column).collect();
    let mut find = |names: &[String], among: &[Column], place: &str| {
        let one = |name: &String| {
            let found = among.iter().find(|column| column.name.eq_ignore_ascii_case(name));
            if found.is_none() {
                problems.push(missing(kind, name, place));
            }
            found.copied()
        };
        names.iter().filter_map(one).collect::<Vec<_>>()
    };
    let extra = find(&extra, &offered, "extra_columns");
    let contract = contract.map(|names| find(&names, &offered, "columns"));
    let excluded = options.exclude_columns.as_deref().unwrap_or_default();
    let excluded = find(excluded, &offered, "exclude_columns");

    let is_in =
        |columns: &[Column], column: &Column| columns.iter().any(|it| it.name == column.name);
    let schema = kind.offers(is_wildcard).filter(|(column, offer)| match &contract {
        Some(contract) => is_in(contract, column),
        None => *offer == Offer::Always || (all && *offer == Offer::OptIn) || is_in(&extra, column),
    });
    let schema: Vec<_> = schema.map(|(column, _)| column).collect();
    let mut chosen = match Some(&options.selected).filter(|names| !names.is_empty()) {
        Some(names) => find(names, &schema, "columns"),
        None => schema,
    };
    let asked = [contract.unwrap_or_default(), extra].concat();
    for column in &excluded {
        let why = match column.name {
            name if kind.needs_column(name) => "which identifies or places a row; leave it out",
            _ if is_in(&asked, column) => "which another option asks for; keep one",
            _ if chosen.iter().any(|it| it.name == "raw") => {
                "which 'raw' holds too; leave 'raw' out"
            }
            _ => continue,
        };
        problems.push(format!("'exclude_columns' names '{}', {why}", column.name));
    }
    chosen.retain(|column| !is_in(&excluded, column));
    chosen
}

fn missing(kind: &Kind, name: &str, place: &str) -> String {
    if kind.column(name).is_some() {
        return format!(
            "column {} is not in the schema; add it with 'extra_columns'",
            quoted(name)
        );
    }
    let names: Vec<_> = kind.offers(false).map(|(column, _)| column.name).collect();
    let suggestion = did_you_mean(name, names.iter().copied());
    let (name, known) = (quoted(name), names.join(", "));
    format!("'{place}' names {name}, which {} lacks; known: {known}{suggestion}", kind.name)
}
