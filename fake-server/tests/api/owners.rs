//! Owners and their lists in REST, and the REST lists of review comments and deployments.

use fake_github::{Cap, Ending, Kind, LOGIN, TOKEN, User};
use serde_json::json;

use crate::client::*;

#[test]
fn an_organisations_repositories_are_sorted_filtered_and_linked_by_id() {
    let server = server_with(&[], 0);
    {
        let mut state = server.state();
        state.generate_organization("wide", 4, &[], 0);
        state.repo("wide/repo-1").settings.fork = true;
        state.repo("wide/repo-2").at(NOW + 1).add(Kind::Commits);
        state.repo("wide/repo-3").private = true;
        state.repo("wide/repo-4").settings.hidden = true;
    }
    let names = |query| at(&server, &format!("/orgs/Wide/repos?{query}")).column("name");
    assert_eq!(names(""), json!(["repo-3", "repo-2", "repo-1"]));
    assert_eq!(names("type=sources&sort=full_name"), json!(["repo-2", "repo-3"]));
    assert_eq!(names("sort=pushed&per_page=1"), json!(["repo-2"]));
    let next = at(&server, "/orgs/wide/repos?per_page=2").link("next").unwrap();
    assert!(next.contains(&format!("/organizations/{}/repos?", User::organization("wide").id)));
    assert_eq!(get(&next).column("fork"), json!([true]));

    assert_eq!(at(&server, "/orgs/wide/repos").header("x-github-sso"), None);
    server.state().owner("wide").saml_protected = true;
    let partial = at(&server, "/orgs/wide/repos");
    assert_eq!(partial.column("name"), json!(["repo-2", "repo-1"]));
    assert!(partial.header("x-github-sso").unwrap().starts_with("partial-results; organizations="));
    assert_eq!(at(&server, "/repos/wide/repo-3").status, 403);
}

#[test]
fn a_users_private_repositories_are_only_in_the_own_list() {
    let server = server_with(&[], 0);
    {
        let mut state = server.state();
        state.create_repo(&format!("{LOGIN}/open"));
        state.create_repo(&format!("{LOGIN}/secret")).private = true;
        state.owner("acme").add_member(LOGIN, |_| {});
    }
    assert_eq!(at(&server, &format!("/orgs/{LOGIN}/repos")).status, 404);
    assert_eq!(at(&server, &format!("/users/{LOGIN}")).json()["type"], "User");
    assert_eq!(at(&server, "/users/acme").json()["type"], "Organization");
    assert_eq!(at(&server, &format!("/users/{LOGIN}/repos")).column("name"), json!(["open"]));
    assert_eq!(at(&server, "/user/repos").column("name"), json!(["app", "open", "secret"]));
    let owned = at(&server, "/user/repos?affiliation=owner").json();
    assert_eq!(each(&owned, "/owner/type"), json!(["User", "User"]));
    assert_eq!(at(&server, "/installation/repositories").status, 403);
}

#[test]
fn repository_settings_refuse_requests() {
    let server = server_with(&[Kind::Issues], 1);
    server.state().repo(REPO).settings.has_issues = false;
    assert_eq!((list(&server, "issues").status, list(&server, "pulls").status), (410, 200));
    server.state().repo(REPO).settings.disabled = true;
    assert_eq!(list(&server, "pulls").status, 403);
    server.state().repo(REPO).settings.blocked = true;
    assert_eq!(list(&server, "pulls").status, 451);
    server.state().repo(REPO).settings.hidden = true;
    assert_eq!(list(&server, "pulls").status, 404);
}

#[test]
fn issue_types_and_fields_match_the_truth_and_need_a_scope() {
    let server = server_with(&[], 0);
    server.state().add_sample();
    for kind in [Kind::IssueTypes, Kind::IssueFields] {
        let ids = at(&server, &kind.path().replace("-/", "/orgs/sample/")).column("id");
        let truth = server.state().store.owner_truth("sample", kind);
        assert!(truth.len() > 1);
        assert_eq!(ids, json!(truth.iter().map(|row| row.handle).collect::<Vec<_>>()));
    }
    server.state().accounts.set_scopes(TOKEN, &["repo"]);
    let refusal = at(&server, "/orgs/sample/issue-types");
    assert_eq!((refusal.status, refusal.header("x-oauth-scopes")), (403, Some("repo")));
}

#[test]
fn review_comments_have_since_and_a_cap_and_deployments_come_newest_first() {
    let server = server_with(&[], 0);
    let (comments, deployments) = {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        for time in NOW..NOW + 3 {
            repo.at(time).add(Kind::ReviewComments);
            repo.at(time).add(Kind::Deployments);
        }
        let ids = |kind| repo.truth(kind).iter().map(|row| row.handle).collect::<Vec<_>>();
        let (comments, deployments) = (ids(Kind::ReviewComments), ids(Kind::Deployments));
        repo.at(NOW + 9).edit_review_comment(comments[0], |_| {});
        repo.at(NOW + 9).add_deployment_status(deployments[0], |_| {});
        (comments, deployments)
    };
    let recent =
        list(&server, "pulls/comments?sort=updated&direction=asc&since=2026-01-01T00:00:02Z");
    assert_eq!(recent.column("id"), json!([comments[2], comments[0]]));
    assert_eq!(
        list(&server, "deployments").column("id"),
        json!([deployments[2], deployments[1], deployments[0]])
    );
    server.state().config.caps.comments = Cap { rows: 2, ending: Ending::SilentThenRefused };
    assert_eq!(list(&server, "pulls/comments?per_page=2&page=2").status, 422);
}
