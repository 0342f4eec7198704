//! The copy as a query sees it, and the promises.

use std::collections::{BTreeMap, BTreeSet};

use arrow_cast::display::array_value_to_string;
use fake_github::{Kind, State};
use pz_github_sync::{Destination, Difference, Scope, TableSpec, Verification};

use super::world::REPOS;

/// A kind, a repository's id or nothing, and the last column of the key. An event keeps its id in
/// a transfer, so its parent's number comes first.
pub(super) type Row = (&'static str, String, String);
pub(super) type Rows = BTreeSet<Row>;

fn spec(kind: Kind) -> TableSpec {
    TableSpec::of(pz_github_core::Kind::named(kind.path()).unwrap())
}

fn select<const N: usize>(
    copy: &dyn Destination,
    spec: &TableSpec,
    columns: [&str; N],
) -> Vec<[String; N]> {
    let (table, mut rows) = (copy.table(spec).unwrap(), Vec::new());
    for batch in table.scan(&Scope::default(), &columns).unwrap().map(Result::unwrap) {
        let cell = |name: &str, row| array_value_to_string(&batch[name], row).unwrap();
        rows.extend((0..batch.num_rows()).map(|row| columns.map(|name| cell(name, row))));
    }
    rows
}

fn own_table(name: &str, key: &'static [&'static str]) -> TableSpec {
    let mut spec = spec(Kind::Repos);
    (spec.name, spec.kind, spec.key) = (name.to_owned(), None, key);
    spec
}

fn identity(kind: Kind, number: impl std::fmt::Display, key: String) -> String {
    if kind == Kind::IssueTimeline { format!("{number} {key}") } else { key }
}

pub(super) fn living(state: &mut State, kinds: &[Kind]) -> Rows {
    let mut rows = Rows::new();
    for (kind, name) in kinds.iter().flat_map(|kind| REPOS.map(|name| (kind, name))) {
        let (repo, id) = (state.repo(name), |repo: &fake_github::Repo| repo.id().to_string());
        match kind.is_of_owner() {
            true => rows.extend([(kind.path(), String::new(), id(&repo))]),
            false => rows.extend(repo.truth(*kind).into_iter().map(|it| {
                (kind.path(), id(&repo), identity(*kind, it.parent.unwrap_or(0), it.key))
            })),
        }
    }
    rows
}

/// The stored rows that `_deletions` does not list.
pub(super) fn current(copy: &dyn Destination, kinds: &[Kind]) -> Result<Rows, String> {
    let deletions = own_table("_deletions", &["kind", "repo", "repo_id", "key"]);
    let (deletions, mut rows) = (select(copy, &deletions, ["kind", "repo_id", "key"]), Rows::new());
    for kind in kinds {
        let (spec, name) = (spec(*kind), kind.path());
        let key = spec.key[spec.key.len() - 1];
        let stored = match kind.is_of_owner() {
            true => Vec::from_iter(
                select(copy, &spec, [key]).into_iter().map(|[key]| [String::new(), key]),
            ),
            false if *kind == Kind::IssueTimeline => {
                let rows = select(copy, &spec, ["repo_id", "number", key]).into_iter();
                rows.map(|[id, number, key]| [id, identity(*kind, number, key)]).collect()
            }
            false => select(copy, &spec, ["repo_id", key]),
        };
        if let Some([_, twice]) =
            stored.into_iter().find(|[id, key]| !rows.insert((name, id.clone(), key.clone())))
        {
            return Err(format!("{name} has the key {twice} twice"));
        }
        for [_, id, json] in deletions.iter().filter(|[kind, ..]| kind == name) {
            let columns: serde_json::Value = serde_json::from_str(json).unwrap();
            let key = columns[key].as_str().map_or(columns[key].to_string(), str::to_owned);
            rows.remove(&(name, id.clone(), identity(*kind, &columns["number"], key)));
        }
    }
    Ok(rows)
}

/// The first difference that the evidence in `_status` should rule out. `needs_reading` says that
/// something has changed without a sign, or that two errors of a count may cancel.
pub(super) fn overclaimed<'v>(
    copy: &dyn Destination,
    found: &'v Verification,
    needs_reading: bool,
) -> Option<(String, &'v Difference)> {
    let status = select(
        copy,
        &own_table("_status", &["kind", "repo", "repo_id"]),
        ["kind", "repo", "evidence"],
    );
    let evidence =
        BTreeMap::from_iter(status.into_iter().map(|[kind, repo, it]| ((kind, repo), it)));
    found.differences.iter().find_map(|it| {
        let evidence =
            evidence.get(&(it.kind.to_owned(), it.repo.clone())).cloned().unwrap_or_default();
        let is_ruled_out = match &*evidence {
            "read" => true,
            "counted" => !needs_reading,
            "hinted" => !needs_reading && it.changed.count > 0,
            _ => false,
        };
        is_ruled_out.then_some((evidence, it))
    })
}
