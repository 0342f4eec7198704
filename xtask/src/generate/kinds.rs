//! `docs/kinds.md`

use pz_plugin_abi::{ColumnInfo, KindInfo};

use crate::markdown::{code, table};

const INTRODUCTION: &str = "\
# Kinds

An entity is `owner/repo/kind`, or `owner/*/kind` for [all of an owner's repositories](wildcards.md).
A kind that starts with `-/` belongs to the owner itself: `owner/-/repos`. Kinds from GraphQL need a
credential.

A read has a kind's opt-in columns only when it asks for them, as with `extra_columns`
([options](options.md)). Under a wildcard, `repo` and `repo_id` always come first; add `repo_id` to
the key `sha` there. A value in code font is a path in GitHub's item, and `a | b` is the first of the
two that has a value. Unknown is null, also for the author of a row whose account was deleted; only
the first six kinds pass on GitHub's placeholder, `ghost`. Text is unchanged and can hold NUL, which
PostgreSQL refuses.
";

pub(super) fn page(kinds: &[KindInfo]) -> String {
    let index = kinds.iter().map(|kind| {
        let anchor = kind.name.replace('/', "");
        [format!("[`{}`](#{anchor})", kind.name), kind.summary.clone()]
    });
    let sections: String = kinds.iter().map(section).collect();
    format!("{INTRODUCTION}\n{}{sections}", table(["Kind", "Holds"], index))
}

fn section(kind: &KindInfo) -> String {
    let names = |names: &[String]| names.iter().map(code).collect::<Vec<_>>().join(", ");
    let expiry = if kind.expires { "GitHub removes old rows by itself" } else { "" };
    let facts = [
        ("Source", code(&kind.source)),
        ("Key", names(&kind.key)),
        ("Parent key", names(&kind.parent_key)),
        ("Cursor", names(kind.cursor.as_slice())),
        ("Permission", kind.permission.clone()),
        ("Cost", kind.cost.clone()),
        ("Expiry", expiry.into()),
        ("Options", names(&kind.options)),
    ];
    let facts: String = (facts.iter().filter(|(_, fact)| !fact.is_empty()))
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
