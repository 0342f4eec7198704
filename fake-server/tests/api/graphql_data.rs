//! What GraphQL shows of the store.

use std::collections::BTreeSet;

use fake_github::{Config, EventType, GraphqlConfig, Kind, Server, User, node_id};
use serde_json::{Value, json};

use crate::client::*;

/// Selects every field of a type that needs no argument, `depth` objects deep.
fn everything(types: &[Value], name: &str, depth: usize) -> String {
    let definition = types.iter().find(|it| it["name"] == name).unwrap();
    let mut selection = String::from("__typename");
    for member in definition["possibleTypes"].as_array().into_iter().flatten() {
        let member = member["name"].as_str().unwrap();
        selection += &format!(" ... on {member} {{ {} }}", everything(types, member, depth));
    }
    for field in definition["fields"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|_| definition["kind"] == "OBJECT")
    {
        let mut wrapped = std::iter::successors(Some(&field["type"]), |it| it.get("ofType"));
        let returned = wrapped.find(|it| it["name"].is_string()).unwrap();
        let (field_name, type_name) =
            (field["name"].as_str().unwrap(), returned["name"].as_str().unwrap());
        let arguments = match field_name {
            "refs" => r#"(first: 9, refPrefix: "refs/heads/")"#,
            "timelineItems" => "(first: 50)",
            "closingIssuesReferences" | "reactions" | "reviewThreads" | "rulesets" => "(first: 1)",
            "avatarUrl" => "(size: 40)",
            "repositories" | "projectsV2" | "membersWithRole" | "edges" | "repository" => continue,
            _ if type_name.ends_with("Connection") => "(first: 9)",
            _ if field["args"] != json!([]) => continue,
            _ => "",
        };
        let is_leaf = returned["kind"] == "SCALAR" || returned["kind"] == "ENUM";
        let inner = if is_leaf {
            String::new()
        } else if type_name == "Commit" && !matches!(name, "PullRequestCommit") {
            "{ oid }".into()
        } else if matches!(type_name, "Closer" | "ReferencedSubject")
            || matches!(
                field_name,
                "closingIssuesReferences" | "parent" | "blockedBy" | "relatesTo"
            )
        {
            "{ __typename }".into()
        } else if let Some(depth) = depth.checked_sub(usize::from(!name.ends_with("Connection"))) {
            format!("{{ {} }}", everything(types, type_name, depth))
        } else {
            continue;
        };
        selection += &format!(" {name}_{field_name}: {field_name}{arguments} {inner}");
    }
    selection
}

fn collect_filled(value: &Value, filled: &mut BTreeSet<String>) {
    for item in value.as_array().into_iter().flatten() {
        collect_filled(item, filled);
    }
    for (name, member) in value.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null()) {
        filled.insert(name.clone());
        collect_filled(member, filled);
    }
}

#[test]
fn every_field_resolves_and_the_sample_fills_it() {
    let server = server_with(&[], 0);
    server.state().add_sample();
    let introspection = "{ __schema { types { name kind possibleTypes { name } fields { name args { name } \
        type { name kind ofType { name kind ofType { name kind ofType { name kind } } } } } } } }";
    let schema = query(&server, introspection).data();
    let types = schema["__schema"]["types"].as_array().unwrap();
    let mut filled = BTreeSet::new();
    for (path, type_name, depth) in [
        (r#"repository(owner: "sample", name: "repo") { ... { # } }"#, "Repository", 3),
        (r#"repository(owner: "sample", name: "repo") { issue(number: 1) { # } }"#, "Issue", 2),
        (
            r#"repository(owner: "sample", name: "repo") { pullRequest(number: 6) { # } }"#,
            "PullRequest",
            4,
        ),
        (
            r#"organization(login: "sample") { membersWithRole(first: 50) { edges { # } } }"#,
            "OrganizationMemberEdge",
            1,
        ),
        (
            r#"organization(login: "sample") { projectsV2(first: 9) { # } }"#,
            "ProjectV2Connection",
            1,
        ),
    ] {
        let selection = everything(types, type_name, depth);
        let text = format!("{{ {} }}", path.replace('#', &selection));
        collect_filled(&query(&server, &text).data(), &mut filled);
    }
    let is_row = |name: &str| {
        name.ends_with("Event") && name != "ProjectV2Event"
            || [
                "PullRequest",
                "PullRequestReview",
                "IssueComment",
                "Commit",
                "GitActor",
                "DeploymentStatus",
                "ProjectV2",
                "User",
            ]
            .contains(&name)
    };
    let mut empty = Vec::new();
    for definition in types.iter().filter(|it| is_row(it["name"].as_str().unwrap())) {
        for field in definition["fields"].as_array().unwrap() {
            empty.push(format!(
                "{}_{}",
                definition["name"].as_str().unwrap(),
                field["name"].as_str().unwrap()
            ));
        }
    }
    empty.retain(|name| !filled.contains(name));
    let not_asked = [
        "IssueComment_repository",
        "PullRequest_repository",
        "SubIssueAddedEvent_actor",
        "SubIssueAddedEvent_createdAt",
        "SubIssueAddedEvent_id",
        "User_projectsV2",
        "User_repositories",
        "User_repository",
    ];
    empty.retain(|name| !not_asked.contains(&name.as_str()));
    assert_eq!(empty, [""; 0]);
}

#[test]
fn accounts_and_ids_are_spelled_differently_from_rest() {
    let server = server_with(&[Kind::Pulls], 1);
    let id = {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        let id = repo.add_review(1, |it| it.author = Some(User::named("helper[bot]"))).unwrap();
        repo.add_review(1, |it| it.author = Some(User::named("ghost")));
        repo.add_pull_commit(1, |it| it.utc_offset = 19_800);
        id
    };
    let selection = "pullRequest(number: 1) { id commits(first: 1) { nodes { commit { author { date } } } } \
        reviews(first: 2) { nodes { databaseId fullDatabaseId state author { __typename login } } } }";
    let pull = &query(&server, &on_repo(selection)).data()["repository"]["pullRequest"];
    assert!(id > u32::MAX.into());
    let author = json!({ "__typename": "Bot", "login": "helper" });
    assert_eq!(
        pull["reviews"]["nodes"][0],
        json!({ "databaseId": id, "fullDatabaseId": id.to_string(), "state": "APPROVED", "author": author })
    );
    assert_eq!(pull["reviews"]["nodes"][1]["author"], Value::Null);
    assert_eq!(
        pull["commits"]["nodes"][0]["commit"]["author"]["date"],
        "2026-01-01T05:30:00+05:30"
    );
    assert_eq!(list(&server, "pulls").column("node_id"), json!([pull["id"]]));
}

#[test]
fn only_an_offset_cursor_skips_a_row_after_a_deletion() {
    let text = r#"query($after: String, $direction: OrderDirection!) { repository(owner: "acme", name: "app") {
        pullRequests(first: 2, after: $after, orderBy: { field: CREATED_AT, direction: $direction }) {
            edges { cursor node { number } } pageInfo { endCursor hasNextPage } } } }"#;
    for (offset_cursors, direction, deleted, expected) in [
        (false, "ASC", 2, [3, 4]),
        (true, "ASC", 2, [4, 5]),
        (false, "DESC", 5, [3, 2]),
        (true, "DESC", 5, [2, 1]),
    ] {
        let graphql = GraphqlConfig { offset_cursors, ..GraphqlConfig::default() };
        let server = start(Config { graphql, ..Config::default() }, &[Kind::Pulls], 5);
        let page = |after: &Value| {
            query_with(&server, text, json!({ "after": after, "direction": direction })).data()["repository"]["pullRequests"].take()
        };
        let first = page(&Value::Null);
        assert_eq!(
            first["pageInfo"],
            json!({ "endCursor": first["edges"][1]["cursor"], "hasNextPage": true })
        );
        server.state().repo(REPO).delete_issue(deleted);
        let second = page(&first["pageInfo"]["endCursor"]);
        assert_eq!(each(&second["edges"], "/node/number"), json!(expected));
        assert_eq!(second["pageInfo"]["hasNextPage"], !offset_cursors);
        let garbled = query_with(&server, text, json!({ "after": "?", "direction": direction }));
        assert_eq!(garbled.error()["type"], "INVALID_CURSOR_ARGUMENTS");
    }
}

#[test]
fn a_pull_and_its_children_are_listed_together() {
    let server = server_with(&[Kind::Pulls], 1);
    let text = on_repo(
        "pullRequests(first: 1) { nodes { title reviews { totalCount } comments { totalCount } } }",
    );
    let seen = || {
        let pull = query(&server, &text).data()["repository"]["pullRequests"]["nodes"][0].take();
        json!([pull["title"], pull["reviews"]["totalCount"], pull["comments"]["totalCount"]])
    };
    server.state().repo(REPO).listed_after(5).add_review(1, |_| {});
    server.state().repo(REPO).listed_after(60).add_comment(1, |_| {});
    assert_eq!(seen(), json!(["pull 1 v1", 0, 0]));
    server.state().clock.advance(5);
    assert_eq!(seen(), json!(["pull 1 v2", 1, 0]));
    server.state().repo(REPO).edit_pull(1, |_, _| {});
    assert_eq!(seen(), json!(["pull 1 v4", 1, 1]));
}

#[test]
fn quiet_changes_move_no_timestamp() {
    let server = server_with(&[Kind::Pulls], 1);
    let mut state = server.state();
    let mut repo = state.repo(REPO);
    let id = repo.at(NOW + 1).add_review(1, |_| {}).unwrap();
    let mut later = repo.at(NOW + 2);
    let pending = later.add_review(1, |it| it.state = "PENDING").unwrap();
    assert!(later.dismiss_review_quietly(1, id));
    later.add_event_quietly(1, EventType::Mentioned, |_| {});
    assert_eq!(later.add_event(1, EventType::IssueTypeAdded, |_| {}), None);
    let row = &later.truth(Kind::Reviews)[0];
    assert_eq!(
        (row.parent, row.updated_at, &row.marker),
        (Some(1), NOW + 1, &format!("review {id} v2"))
    );
    assert_eq!(later.truth(Kind::PullTimeline).len(), 2);
    assert!(later.submit_review(1, pending, "COMMENTED"));
    assert_eq!(later.truth(Kind::Reviews)[0].updated_at, NOW + 2);
}

#[test]
fn each_kind_can_be_added_to_an_empty_repository() {
    let server = server_with(&[], 0);
    for kind in Kind::of_repositories() {
        let mut state = server.state();
        let mut repo = state.create_repo(REPO);
        (0..3).for_each(|_| repo.add(kind));
        let keys: BTreeSet<_> = repo.truth(kind).into_iter().map(|row| row.key).collect();
        assert_eq!(keys.len(), 3, "{kind:?}");
    }
}

#[test]
fn total_count_ignores_the_commit_cap_and_item_types() {
    let server = server_with(&[Kind::Pulls], 1);
    {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        (0..260).for_each(|_| repo.add(Kind::PullCommits));
        repo.add_event(1, EventType::Subscribed, |_| {});
        repo.add_event(1, EventType::ProjectV2ItemStatusChanged, |_| {});
    }
    let selection = "pullRequest(number: 1) { commits(last: 1) { totalCount nodes { commit { oid } } } \
        timelineItems(first: 9, itemTypes: [PROJECT_V2_ITEM_STATUS_CHANGED_EVENT]) { totalCount nodes { __typename } } }";
    let pull = &query(&server, &on_repo(selection)).data()["repository"]["pullRequest"];
    let last_listed = server.state().repo(REPO).truth(Kind::PullCommits).remove(249).key;
    assert_eq!(
        pull["commits"],
        json!({ "totalCount": 260, "nodes": [{ "commit": { "oid": last_listed } }] })
    );
    assert_eq!(
        pull["timelineItems"],
        json!({ "totalCount": 2, "nodes": [{ "__typename": "ProjectV2ItemStatusChangedEvent" }] })
    );
}

#[test]
fn issues_since_is_inclusive_and_leaves_pulls_out() {
    let server = server_with(&[Kind::Issues, Kind::Pulls], 3);
    for (number, time) in [(2, NOW + 9), (1, NOW + 10), (4, NOW + 11)] {
        server.state().repo(REPO).at(time).edit_issue(number, |_| {});
    }
    let selection = r#"issues(first: 9, filterBy: { since: "2026-01-01T00:00:09Z" },
        orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { number } }"#;
    let data = query(&server, &on_repo(selection)).data();
    assert_eq!(each(&data["repository"]["issues"]["nodes"], "/number"), json!([1, 2]));
}

#[test]
fn nodes_are_found_by_id_and_a_missing_one_is_null() {
    let server = Server::with_fixture().unwrap();
    let deployment = server.state().create_repo(REPO).add_deployment(|_| {});
    let ids =
        [node_id("PR", 2003), "nothing".into(), node_id("I", 1000), node_id("DE", deployment)];
    let text = "query($ids: [ID!]!) { nodes(ids: $ids) { __typename } }";
    let response = query_with(&server, text, json!({ "ids": ids }));
    assert_eq!(
        each(&response.json()["data"]["nodes"], "/__typename"),
        json!(["PullRequest", null, "Issue", "Deployment"])
    );
    let error = response.error();
    assert_eq!((&error["type"], &error["path"]), (&json!("NOT_FOUND"), &json!(["nodes", 1])));
    assert_eq!(error["message"], "Could not resolve to a node with the global id of 'nothing'");
}

#[test]
fn one_generated_pull_in_twenty_has_over_twenty_commits() {
    let server = server_with(&[], 0);
    server.state().generate_pulls(REPO, 100);
    let data =
        query(&server, &on_repo("pullRequests(first: 100) { nodes { commits { totalCount } } }"))
            .data();
    let counts = each(&data["repository"]["pullRequests"]["nodes"], "/commits/totalCount");
    assert_eq!(counts.as_array().unwrap().iter().filter(|it| it.as_u64() > Some(20)).count(), 5);
}

#[test]
fn a_variable_that_is_left_out_filters_nothing() {
    let server = server_with(&[Kind::Issues], 2);
    let text = format!(
        "query($since: DateTime) {}",
        on_repo("issues(filterBy: { since: $since }) { totalCount }")
    );
    for (variables, count) in [
        (json!({}), 2),
        (json!({ "since": null }), 2),
        (json!({ "since": "2027-01-01T00:00:00Z" }), 0),
    ] {
        assert_eq!(
            query_with(&server, &text, variables).data()["repository"]["issues"]["totalCount"],
            count
        );
    }
}
