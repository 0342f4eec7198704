//! Rows by their node ids, and the callers that do not see them.

use fake_github::{Caller, EventType, Kind, Server, TOKEN, node_id};
use serde_json::{Value, json};

use crate::client::*;

/// The node id and the type of one row of each sort.
fn rows(server: &Server) -> Vec<(Value, &'static str)> {
    let of_graphql = {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        Kind::of_repositories()
            .filter(|it| !Kind::BASIC.contains(it))
            .for_each(|kind| repo.add(kind));
        repo.add_event(1, EventType::SubIssueAdded, |_| {});
        let key = |kind| repo.truth(kind).remove(0).key;
        [
            (node_id("D", key(Kind::Discussions).parse().unwrap()), "Discussion"),
            (node_id("DC", key(Kind::DiscussionComments).parse().unwrap()), "DiscussionComment"),
            (key(Kind::DeploymentStatuses), "DeploymentStatus"),
        ]
    };
    let of_rest = [
        ("issues/1", "/node_id", "Issue"),
        ("pulls", "/0/node_id", "PullRequest"),
        ("issues/comments", "/0/node_id", "IssueComment"),
        ("pulls/comments", "/0/node_id", "PullRequestReviewComment"),
        ("pulls/2/reviews", "/0/node_id", "PullRequestReview"),
        ("issues/events", "/0/node_id", "SubIssueAddedEvent"),
        ("issues/events", "/1/node_id", "LabeledEvent"),
        ("releases", "/0/node_id", "Release"),
        ("releases", "/0/assets/0/node_id", "ReleaseAsset"),
        ("deployments", "/0/node_id", "Deployment"),
        ("labels", "/0/node_id", "Label"),
        ("milestones", "/0/node_id", "Milestone"),
        ("actions/runs", "/workflow_runs/0/node_id", "WorkflowRun"),
    ];
    let of_rest = of_rest.map(|(path, pointer, name)| {
        (list(server, path).json().pointer(pointer).unwrap().clone(), name)
    });
    of_rest.into_iter().chain(of_graphql.map(|(id, name)| (json!(id), name))).collect()
}

#[test]
fn every_row_resolves_while_its_repository_is_visible() {
    let server = server_with(&[Kind::Issues, Kind::Pulls], 1);
    let (ids, types): (Vec<_>, Vec<_>) = rows(&server).into_iter().unzip();
    let owners = ["Issue", "PullRequest", "Discussion"]
        .map(|it| format!("... on {it} {{ repository {{ id databaseId }} }}"));
    let ask = || nodes(&server, json!(ids), &format!("id __typename {}", owners.concat()));
    let found = ask().data()["nodes"].take();
    assert_eq!((each(&found, "/id"), each(&found, "/__typename")), (json!(ids), json!(types)));
    let repo_id = server.state().repo(REPO).id();
    assert_eq!(
        found
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["repository"]["databaseId"] == repo_id)
            .count(),
        3
    );

    server.state().repo(REPO).private = true;
    server.state().accounts.set_scopes(TOKEN, &["public_repo"]);
    let body = ask().json();
    assert_eq!(body["data"]["nodes"], json!(vec![Value::Null; ids.len()]));
    assert_eq!(each(&body["errors"], "/type"), json!(vec!["NOT_FOUND"; ids.len()]));
    assert_eq!(each(&body["errors"], "/path/1"), json!(Vec::from_iter(0..ids.len())));
}

#[test]
fn children_go_with_their_parents() {
    let server = server_with(&[Kind::Issues, Kind::Pulls], 1);
    let rows = rows(&server);
    {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        (1..=3).for_each(|number| assert!(repo.delete_issue(number)));
        let (release, deployment) =
            (repo.truth(Kind::Releases)[0].handle, repo.truth(Kind::Deployments)[0].handle);
        assert!(
            repo.delete_discussion(5)
                && repo.delete_release(release)
                && repo.delete_deployment(deployment)
        );
    }
    let left = rows.into_iter().filter(|(id, _)| resolve(&server, id) != "NOT_FOUND");
    assert_eq!(Vec::from_iter(left.map(|(_, name)| name)), ["Label", "Milestone", "WorkflowRun"]);
}

#[test]
fn a_row_that_is_listed_late_resolves_at_once() {
    let server = server_with(&[], 0);
    let id = server.state().repo(REPO).listed_after(60).add_release(|_| {});
    assert_eq!(
        (count(&server, "releases"), resolve(&server, &json!(node_id("RE", id)))),
        (json!(0), json!("Release"))
    );
}

#[test]
fn a_list_can_be_empty_while_its_rows_resolve() {
    let server = server_with(&[Kind::Issues, Kind::Runs], 3);
    let id = list(&server, "issues").rows()[0]["node_id"].take();
    server.state().repo(REPO).quirks.empty_lists = ["issues", "actions/runs"].into();
    let page = list(&server, "issues?per_page=1");
    assert_eq!((page.rows().len(), page.link("next")), (0, None));
    assert_eq!(
        list(&server, "actions/runs").json(),
        json!({ "total_count": 0, "workflow_runs": [] })
    );
    assert_eq!((resolve(&server, &id), count(&server, "issues")), (json!("Issue"), json!(3)));
}

#[test]
fn issues_that_are_switched_off_can_look_deleted() {
    let server = server_with(&[Kind::Issues], 1);
    let id = list(&server, "issues").rows()[0]["node_id"].take();
    server.state().repo(REPO).settings.has_issues = false;
    server.state().repo(REPO).quirks.issues_off_answers_200 = true;
    assert_eq!((list(&server, "issues").rows().len(), resolve(&server, &id)), (0, json!("Issue")));
    server.state().repo(REPO).quirks.off_hides_nodes = true;
    assert_eq!(resolve(&server, &id), "NOT_FOUND");
    server.state().repo(REPO).settings.has_issues = true;
    assert_eq!((list(&server, "issues").rows().len(), resolve(&server, &id)), (1, json!("Issue")));
}

#[test]
fn a_weaker_token_sees_no_private_repository() {
    let server = server_with(&[], 0);
    {
        let mut state = server.state();
        state.create_repo("acme/secret").private = true;
        state.accounts.add_token("fewer-scopes", fake_github::LOGIN);
        state.accounts.set_scopes("fewer-scopes", &["read:org"]);
        state.accounts.add_token("outsider", "visitor");
        state.accounts.select_repos(&Caller::User("visitor".into()), &[]);
    }
    for (token, names, status) in [
        (TOKEN, json!(["secret", "app"]), 200),
        ("fewer-scopes", json!(["app"]), 404),
        ("outsider", json!(["app"]), 404),
    ] {
        let get = |path| get_as(token, &format!("{}/{path}", server.url()));
        assert_eq!(
            (get("orgs/acme/repos").column("name"), get("repos/acme/secret").status),
            (names, status)
        );
    }
}
