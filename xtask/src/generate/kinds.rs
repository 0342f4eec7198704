//! `docs/kinds.md`

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use pz_plugin_abi::{ColumnInfo, KindInfo};
use serde::Deserialize;

use super::output_of;
use crate::markdown::{code, table};

const INTRODUCTION: &str = "\
# Kinds

A kind is one type of row, and becomes one table. Read it as `owner/repo/KIND`, or as `owner/*/KIND` for
[all of an owner's repositories](wildcards.md). A kind that starts with `-/` belongs to the owner itself, as in
`acme/-/repos`. `pz-github schema KIND` prints a kind's columns in the terminal.

## How to read an entry

- **Source:** a kind that comes from GraphQL needs a credential.
- **Key:** unique within one repository. Under a wildcard, rows start with `repo` and `repo_id`; add `repo_id` to
  the key `sha` there.
- **Cursor:** the column that [incremental reads](syncing.md) follow. A kind without one is always read in full.
- **An idle feed costs** what a run is [charged when nothing has changed](budget.md#what-an-unchanged-repository-costs).
- **Value:** code font is a path in GitHub's response, and `a | b` is the first of the two that has a value.
- **Opt-in** columns come only when you ask for them, for example with [`extra_columns`](options.md#read). `sync` stores
  all of them except `raw`, patches, and those that need an extra scope.

An unknown value is null. So is the author of a row whose account was deleted, except in the first six kinds, which
pass on GitHub's placeholder `ghost`. Text is unchanged and can contain NUL, which PostgreSQL refuses.

## All kinds
";

/// The keys of `caveats.toml` in the order that they are shown, with their labels.
const LABELS: [(&str, &str); 6] = [
    ("follows", "A feed follows"),
    ("misses", "Incremental reads miss"),
    ("watermark_misses", "Only a watermark misses"),
    ("idle_cost", "An idle feed costs"),
    ("events", "Values of `event`"),
    ("note", "Note"),
];

#[derive(Deserialize)]
struct Caveats {
    caveat: Vec<Caveat>,
}

#[derive(Deserialize)]
struct Caveat {
    kinds: Vec<String>,
    #[serde(flatten)]
    lines: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Events {
    name: String,
    events: Vec<String>,
}

pub(super) fn page(kinds: &[KindInfo], cli: &Path) -> Result<String> {
    let mut caveats = toml::from_str::<Caveats>(include_str!("caveats.toml"))?.caveat;
    for caveat in &caveats {
        let is_known = caveat.kinds.iter().all(|name| kinds.iter().any(|it| it.name == *name))
            && caveat.lines.keys().all(|key| LABELS.iter().any(|it| it.0 == key));
        ensure!(is_known, "caveats.toml has an unknown kind or key at {:?}", caveat.kinds);
    }
    let listed: Vec<Events> = serde_json::from_str(&output_of(cli, &["kinds", "--json"])?)?;
    caveats.extend(listed.into_iter().map(|it| Caveat {
        kinds: vec![it.name],
        lines: [("events".to_owned(), names(&it.events))].into(),
    }));

    let index = kinds.iter().map(|kind| {
        let anchor = kind.name.replace('/', "");
        [format!("[`{}`](#{anchor})", kind.name), kind.summary.clone()]
    });
    let sections: String = kinds.iter().map(|kind| section(kind, &caveats)).collect();
    Ok(format!("{INTRODUCTION}\n{}{sections}", table(["Kind", "Holds"], index)))
}

fn names(names: &[String]) -> String {
    names.iter().map(code).collect::<Vec<_>>().join(", ")
}

fn section(kind: &KindInfo, caveats: &[Caveat]) -> String {
    let expiry = if kind.expires {
        "GitHub [removes old rows](syncing.md#history-that-expires)"
    } else {
        ""
    };
    let declared = [
        ("Table", code(&kind.table) + if kind.is_default { ", synced by default" } else { "" }),
        ("Source", code(&kind.source)),
        ("Key", names(&kind.key)),
        ("Parent key", names(&kind.parent_key)),
        ("Cursor", names(kind.cursor.as_slice())),
        ("Permission", kind.permission.clone()),
        ("Cost", kind.cost.clone()),
        ("Expiry", expiry.into()),
        ("Options", names(&kind.options)),
    ];
    let own = || caveats.iter().filter(|caveat| caveat.kinds.contains(&kind.name));
    let noted = LABELS.into_iter().map(|(key, label)| {
        (label, Vec::from_iter(own().filter_map(|it| it.lines.get(key).cloned())).join(" "))
    });
    let facts: String = (declared.into_iter().chain(noted).filter(|(_, fact)| !fact.is_empty()))
        .map(|(label, fact)| format!("- **{label}:** {fact}\n"))
        .collect();
    let columns = table(["Column", "Type", "Value", "Opt-in"], kind.columns.iter().map(row));
    format!("\n## {}\n\n{}\n\n{facts}\n{columns}", kind.name, kind.summary)
}

fn row(column: &ColumnInfo) -> [String; 4] {
    let value: Vec<_> = column.path.iter().map(code).chain(column.note.clone()).collect();
    let opt_in = if column.opt_in { "yes" } else { "" };
    [code(&column.name), column.data_type.clone(), value.join(": "), opt_in.into()]
}
