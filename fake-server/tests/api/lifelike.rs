//! The organisation that the models are tried on.

use std::collections::BTreeSet;

use fake_github::{Kind, Lifelike, Server, State};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::*;

fn acme(weeks: u16) -> (Server, Lifelike, TempDir) {
    let (server, folder) = (server_with(&[], 0), tempfile::tempdir().unwrap());
    server.state().store.delete(REPO);
    let lifelike = server.state().add_lifelike_organization(folder.path(), weeks).unwrap();
    (server, lifelike, folder)
}

fn distinct(rows: &[Value], pointer: &str) -> Vec<String> {
    let values = rows.iter().filter_map(|row| row.pointer(pointer)?.as_str());
    BTreeSet::from_iter(values.map(str::to_owned)).into_iter().collect()
}

/// Each card's moves must follow on one another, and end in its status. Returns how many there are.
fn moves_on_the_board(server: &Server) -> usize {
    let text = r#"{ organization(login: "acme") { projectsV2(first: 1) { nodes { items(first: 100) { nodes {
        fieldValues(first: 1) { nodes { ... on ProjectV2ItemFieldSingleSelectValue { name } } }
        content { ... on Issue { timelineItems(first: 50, itemTypes: [PROJECT_V2_ITEM_STATUS_CHANGED_EVENT]) {
            nodes { ... on ProjectV2ItemStatusChangedEvent { previousStatus status project { number } } }
        } } }
    } } } } } }"#;
    server.state().config.graphql.cut_after.1 = usize::MAX;
    let data = query(server, text).data();
    let cards = data.pointer("/organization/projectsV2/nodes/0/items/nodes").unwrap();
    let cards = cards.as_array().unwrap();
    assert_eq!(distinct(cards, "/fieldValues/nodes/0/name"), ["Done", "In progress", "Todo"]);
    let moves = cards.iter().map(|card| {
        let (moves, mut status) =
            (card["content"]["timelineItems"]["nodes"].as_array(), &json!(""));
        for it in moves.unwrap() {
            assert_eq!((&it["previousStatus"], &it["project"]["number"]), (status, &json!(1)));
            status = &it["status"];
        }
        assert_eq!(*status, card["fieldValues"]["nodes"][0]["name"]);
        moves.unwrap().len()
    });
    moves.sum()
}

#[test]
fn every_kind_has_rows_and_the_daily_ones_grow() {
    let (server, mut lifelike, _folder) = acme(3);
    let rows = |state: &State, kind: Kind| match kind.is_of_owner() {
        true => state.store.owner_truth("acme", kind).len(),
        false => state.store.repos_of("acme").map(|it| it.truth(kind).len()).sum(),
    };
    assert_eq!(Vec::from_iter(Kind::all().filter(|it| rows(&server.state(), *it) == 0)), []);
    let daily = [Kind::Views, Kind::AuditLog, Kind::CopilotMetrics, Kind::BillingUsage];
    let counts = |kinds: &[Kind]| Vec::from_iter(kinds.iter().map(|it| rows(&server.state(), *it)));
    let (jobs, moves) = (counts(&[Kind::Jobs]), moves_on_the_board(&server));
    for _ in 0..5 {
        let before = counts(&daily);
        lifelike.play_next_day(&mut server.state()).unwrap();
        assert!(counts(&daily).into_iter().zip(before).all(|(after, before)| after > before));
        assert!(counts(&[Kind::Jobs]) > jobs);
    }
    assert!(moves_on_the_board(&server) > moves);
}

#[test]
fn its_rows_differ_in_what_the_models_ask() {
    let (server, ..) = &acme(12);
    let all = |path: &str| walk(&format!("{}/{path}", server.url()));

    let runs = all("repos/acme/api/actions/runs?per_page=100");
    assert_eq!(distinct(&runs, "/conclusion"), ["failure", "success"]);
    let repeated = runs.iter().find(|it| it["run_attempt"] == 2).unwrap();
    let jobs =
        at(server, &format!("/repos/acme/api/actions/runs/{}/jobs?filter=all", repeated["id"]));
    let jobs = jobs.json()["jobs"].as_array().unwrap().clone();
    let tests = Vec::from_iter(jobs.into_iter().filter(|it| it["name"] == "test"));
    assert_eq!(each(&json!(tests), "/conclusion"), json!(["failure", "success"]));
    assert_eq!(distinct(&tests, "/head_sha").len(), 1);

    let scanners = [
        ("dependabot", "fixed", Some("/security_advisory/severity")),
        ("code-scanning", "fixed", Some("/rule/security_severity_level")),
        ("secret-scanning", "resolved", None),
    ];
    for (scanner, fixed, severity) in scanners {
        let alerts = all(&format!("orgs/acme/{scanner}/alerts?per_page=100"));
        let states = distinct(&alerts, "/state");
        assert!(states.contains(&"open".into()) && states.contains(&fixed.into()), "{scanner}");
        assert!(severity.is_none_or(|it| distinct(&alerts, it).len() > 2), "{scanner}");
    }

    assert_eq!(distinct(&all("repos/acme/api/teams"), "/permission"), ["pull", "push"]);
    let seats = at(server, "/orgs/acme/copilot/billing/seats").json();
    let seats = seats["seats"].as_array().unwrap();
    assert_eq!(
        (seats.len(), seats.iter().filter(|it| it["last_activity_at"].is_null()).count()),
        (12, 2)
    );

    let state = server.state();
    let owner = state.store.owner("acme").unwrap();
    assert!(owner.teams.iter().all(|it| it.members.len() == 4));
    assert_eq!(distinct(owner.lists.of(Kind::BillingUsage), "/product"), ["actions", "copilot"]);
    let rules = state
        .store
        .repos_of("acme")
        .map(|repo| [Kind::Rulesets, Kind::Protection].map(|kind| repo.truth(kind).len()));
    assert_eq!(BTreeSet::from_iter(rules), [[0, 0], [0, 1], [1, 0]].into());
}
