//! What GraphQL keeps from a caller, and how it says so.

use fake_github::{Caller, EventType, Fault, Kind, Permission, TOKEN};
use serde_json::{Value, json};

use crate::client::*;

const REPOS: &str = r#"{ repositoryOwner(login: "WIDE") {
    repositories(first: 9, isFork: false, orderBy: { field: NAME, direction: ASC }) { nodes { name } } } }"#;

#[test]
fn closed_repositories_are_absent_or_null_in_a_list() {
    let server = server_with(&[], 0);
    {
        let mut state = server.state();
        state.generate_organization("wide", 6, &[], 0);
        state.repo("wide/repo-2").settings.hidden = true;
        state.repo("wide/repo-3").settings.blocked = true;
        state.repo("wide/repo-4").settings.fork = true;
        state.repo("wide/repo-5").private = true;
        state.owner("wide").saml_protected = true;
    }
    let response = query(&server, REPOS);
    let body = response.json();
    assert_eq!(
        each(&body["data"]["repositoryOwner"]["repositories"]["nodes"], "/name"),
        json!(["repo-1", null, null, "repo-6"])
    );
    assert_eq!(each(&body["errors"], "/type"), json!(["FORBIDDEN", "FORBIDDEN"]));
    assert!(body["errors"][1]["message"].as_str().unwrap().contains("SAML"));
    assert!(response.header("x-github-sso").unwrap().starts_with("partial-results"));

    let text = r#"query($name: String!) { repository(owner: "wide", name: $name) { id } }"#;
    for (name, error_type) in
        [("repo-2", "NOT_FOUND"), ("none", "NOT_FOUND"), ("repo-3", "FORBIDDEN")]
    {
        let response = query_with(&server, text, json!({ "name": name }));
        assert_eq!(response.error()["type"], error_type);
        assert_eq!(response.json()["data"], json!({ "repository": null }));
    }
}

#[test]
fn a_failing_repository_fails_its_path_or_the_whole_query() {
    let server = server_with(&[], 0);
    let ask = || query(&server, &on_repo("name issues { totalCount }"));
    server.state().fail_repo(REPO, Fault::html(503));
    assert_eq!(ask().status, 503);
    query(&server, &REPOS.replace("WIDE", "acme")).data();
    server.state().fail_repo(REPO, Fault::missing_permission("issues=read"));
    assert_eq!(ask().error()["path"], json!(["repository", "issues"]));
    server.state().fail_repo(REPO, Fault::PrimaryLimit { status: 403, reset_in: 1 });
    assert_eq!(ask().error()["type"], "RATE_LIMITED");
    server.state().fail_repo(REPO, None);
    server.state().store.rename(REPO, "acme/renamed");
    assert_eq!(ask().data()["repository"]["name"], "renamed");
}

#[test]
fn one_field_beyond_the_scopes_fails_the_whole_query() {
    let server = server_with(&[Kind::Issues], 1);
    let on_owner = |selection| format!(r#"{{ organization(login: "acme") {{ {selection} }} }}"#);
    let board = "issue(number: 1) { timelineItems(first: 1) { nodes { ... on ProjectV2ItemStatusChangedEvent { status } } } }";
    for (text, field, needed, enough) in [
        (
            on_repo("issue(number: 1) { author { ... on User { email } } }"),
            "email",
            "user:email', 'read:user",
            "user",
        ),
        (on_owner("membersWithRole { totalCount }"), "membersWithRole", "read:org", "admin:org"),
        (on_owner("projectsV2 { totalCount }"), "projectsV2", "read:project", "read:project"),
        (on_repo(board), "status", "read:project", "project"),
    ] {
        server.state().accounts.set_scopes(TOKEN, &["repo"]);
        let response = query(&server, &text);
        let (error, wording) = (
            response.error(),
            format!("The '{field}' field requires one of the following scopes: ['{needed}']"),
        );
        assert_eq!(
            (&error["type"], response.json().get("data")),
            (&json!("INSUFFICIENT_SCOPES"), None)
        );
        assert!(error["message"].as_str().unwrap().contains(&wording), "{error}");
        server.state().accounts.set_scopes(TOKEN, &["repo", enough]);
        query(&server, &text).data();
    }
}

#[test]
fn without_project_access_board_events_are_forbidden() {
    let server = server_with(&[Kind::Issues], 1);
    for event_type in [EventType::ProjectV2ItemStatusChanged, EventType::Locked] {
        server.state().repo(REPO).add_event(1, event_type, |_| {});
    }
    server.state().accounts.withhold(&Caller::fixture_user(), Permission::Projects);
    let response = query(
        &server,
        &on_repo("issue(number: 1) { timelineItems(first: 9) { nodes { __typename } } }"),
    );
    assert_eq!(
        response.json()["data"]["repository"]["issue"]["timelineItems"]["nodes"],
        json!([null, { "__typename": "LockedEvent" }])
    );
    assert_eq!(response.error()["message"], "Resource not accessible by personal access token");
    let response =
        query(&server, r#"{ organization(login: "acme") { projectsV2 { totalCount } } }"#);
    assert_eq!(
        (&response.error()["type"], &response.json()["data"]["organization"]),
        (&json!("FORBIDDEN"), &Value::Null)
    );
}
