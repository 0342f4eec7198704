//! What holds for every kind of the API, on the fake server's sample organization.

use std::collections::BTreeSet;

use fake_github::{ExtraKind, Kind, OwnerKind};
use pz_github_plugin::GitHub;
use pz_github_tests::{Outcome, Rig};
use pz_plugin_abi::client::Plugin;
use pz_plugin_abi::{KindInfo, ReadSpec};
use serde_json::Value;

/// Each kind with all its columns, and the keys that the server has for it.
fn kinds(rig: &Rig) -> Vec<(KindInfo, ReadSpec, Vec<String>)> {
    let mut state = rig.server.state();
    state.config.slim = false;
    state.add_sample();
    let repo = state.store.get("sample/repo").unwrap();
    let plain =
        Kind::ALL.map(|it| (it.path(), repo.truth(it).into_iter().map(|row| row.key).collect()));
    let extra = ExtraKind::ALL
        .map(|it| (it.path(), repo.extra_truth(it).into_iter().map(|row| row.key).collect()));
    let owned = OwnerKind::ALL.map(|it| {
        (it.path(), state.store.owner_truth("sample", it).into_iter().map(|row| row.key).collect())
    });
    let mut described = Plugin::linked::<GitHub>().describe().unwrap().kinds;
    described.retain(|kind| kind.source.starts_with("GET ") || kind.source.starts_with("GraphQL "));
    let truths: Vec<(&str, Vec<String>)> = plain.into_iter().chain(extra).chain(owned).collect();
    let with_truth = |kind: KindInfo| {
        let (_, keys) = truths.iter().find(|(name, _)| *name == kind.name).unwrap();
        let subject = if kind.name.starts_with("-/") { "sample" } else { "sample/repo" };
        let columns: Vec<_> = kind.columns.iter().map(|column| column.name.clone()).collect();
        let spec = ReadSpec::named(format!("{subject}/{}", kind.name)).option("columns", columns);
        (kind, spec, keys.clone())
    };
    described.retain(|kind| truths.iter().any(|(name, _)| *name == kind.name));
    assert_eq!(described.len(), truths.len());
    described.into_iter().map(with_truth).collect()
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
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
    for (kind, spec, mut truth) in kinds(&rig) {
        truth.sort();
        let mut ways = vec![spec.clone(), spec.clone().option("per_page", 2)];
        if let Some(cursor) = &kind.cursor {
            ways.push(spec.clone().option("per_page", 2).option("feed", true));
            // The sample has commits dated in the future, which a watermark holds back.
            ways.extend((kind.name != "commits").then(|| spec.clone().option("cursor", &**cursor)));
        }
        for spec in ways {
            let outcome = rig.read(&spec).ok();
            let mut found: Vec<_> =
                keys(&kind, &outcome).into_iter().map(|mut key| key.pop().unwrap()).collect();
            found.sort();
            assert!(!truth.is_empty() && found == truth, "{spec:?}: {found:?} {truth:?}");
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
