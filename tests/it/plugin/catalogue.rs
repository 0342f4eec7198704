//! What holds for every kind of the API, on the fake server's sample organization.

use std::collections::BTreeSet;

use fake_github::{FIXTURE_START, Kind};
use pz_github_plugin::GitHub;
use pz_github_tests::{Outcome, Rig};
use pz_plugin_abi::client::Plugin;
use pz_plugin_abi::{KindInfo, ReadSpec};
use serde_json::Value;

/// The last column of each row's key, and the value of one further column. Sorted.
type Truth = Vec<(String, String)>;

/// Each kind with all its columns, and the rows that the server has for it.
pub(super) fn kinds(rig: &Rig) -> Vec<(KindInfo, ReadSpec, Truth)> {
    let mut state = rig.server.state();
    state.config.slim = false;
    state.add_sample();
    (0..3).for_each(|_| state.repo("sample/repo").at(FIXTURE_START).add(Kind::Assets));
    let repo = state.store.get("sample/repo").unwrap();
    let truth = |kind: Kind| {
        let rows = match kind.is_of_owner() {
            true => state.store.owner_truth("sample", kind),
            false => repo.truth(kind),
        };
        (kind.path(), rows.into_iter().map(|it| (it.key, it.marker)).collect())
    };
    let mut described = Plugin::linked::<GitHub>().describe().unwrap().kinds;
    described.retain(|kind| kind.source.starts_with("GET ") || kind.source.starts_with("GraphQL "));
    let truths: Vec<(&str, Truth)> = Kind::all().map(truth).collect();
    let with_truth = |kind: KindInfo| {
        let (_, truth) = truths.iter().find(|(name, _)| *name == kind.name).unwrap();
        let subject = if kind.name.starts_with("-/") { "sample" } else { "sample/repo" };
        let columns: Vec<_> = kind.columns.iter().map(|column| column.name.clone()).collect();
        let spec = ReadSpec::named(format!("{subject}/{}", kind.name)).option("columns", columns);
        (kind, spec, sorted(truth.iter().cloned()))
    };
    assert_eq!(described.len(), truths.len());
    described.into_iter().map(with_truth).collect()
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort();
    items
}

fn keys(kind: &KindInfo, outcome: &Outcome) -> BTreeSet<Vec<String>> {
    let columns: Vec<_> = kind.key.iter().map(|name| outcome.column(name)).collect();
    let keys: BTreeSet<_> =
        (0..outcome.rows()).map(|row| columns.iter().map(|it| text(&it[row])).collect()).collect();
    assert_eq!(keys.len(), outcome.rows(), "{}: a key came twice", kind.name);
    keys
}

#[test]
fn every_kind_gives_the_servers_rows_in_every_way_of_reading() {
    let rig = Rig::default();
    for (kind, spec, truth) in kinds(&rig) {
        let mut ways = vec![spec.clone(), spec.clone().option("per_page", 2)];
        if let Some(cursor) = &kind.cursor {
            ways.push(spec.clone().option("per_page", 2).option("feed", true));
            // A watermark holds back commits dated in the future, and checks that have not ended.
            let is_held = matches!(&*kind.name, "commits" | "commits/check-runs");
            ways.extend((!is_held).then(|| spec.clone().option("cursor", &**cursor)));
        }
        for spec in ways {
            let outcome = rig.read(&spec).ok();
            let found = sorted(keys(&kind, &outcome).into_iter().map(|mut key| key.pop().unwrap()));
            assert!(!truth.is_empty(), "{}", kind.name);
            assert_eq!(found, Vec::from_iter(truth.iter().map(|it| it.0.clone())), "{spec:?}");

            let keys = outcome.column(kind.key.last().unwrap());
            let has_markers = kind.columns.iter().any(|column| {
                let values = outcome.column(&column.name);
                sorted(keys.iter().map(text).zip(values.iter().map(text))) == truth
            });
            // An event's value is in one of two columns.
            assert!(has_markers || kind.name.ends_with("/timeline"), "{spec:?}: {truth:?}");
        }
    }
}

#[test]
fn every_column_has_a_value_in_some_row_and_the_same_when_read_alone() {
    let rig = Rig::default();
    let mut filled = BTreeSet::new();
    let mut all = BTreeSet::new();
    for (kind, spec, _) in kinds(&rig) {
        let whole = rig.read(&spec).ok();
        for column in kind.columns {
            let mut alone = spec.clone();
            alone.columns = Some(vec![column.name.clone()]);
            let (alone, values) = (rig.read(&alone).ok(), whole.column(&column.name));
            assert_eq!(
                (alone.batches[0].num_columns(), alone.column(&column.name)),
                (1, values.clone()),
                "{} {}",
                kind.name,
                column.name
            );
            // The two timelines share their columns, and each fills only some.
            let name = (kind.name.replace("issues/timeline", "pulls/timeline"), column.name);
            filled.extend(values.iter().any(|value| !value.is_null()).then(|| name.clone()));
            all.insert(name);
        }
    }
    assert_eq!(all.difference(&filled).collect::<Vec<_>>(), Vec::<&(String, String)>::new());
}

#[test]
fn every_repository_kind_reads_the_same_under_a_wildcard() {
    let rig = Rig::default();
    for (kind, spec, _) in kinds(&rig).into_iter().filter(|(kind, ..)| !kind.name.starts_with("-/"))
    {
        let named = rig.read(&spec).ok();
        let wildcard = rig
            .read(&spec.option("entity", format!("sample/*/{}", kind.name)).option("repos", "repo"))
            .ok();
        assert_eq!(wildcard.batches[0].schema().field(0).name(), "repo");
        for column in &kind.columns {
            assert_eq!(
                wildcard.column(&column.name),
                named.column(&column.name),
                "{} {}",
                kind.name,
                column.name
            );
        }
    }
}
