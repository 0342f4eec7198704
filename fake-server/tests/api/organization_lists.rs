//! The lists that an organisation has for all its repositories.

use fake_github::{Alert, AlertState, Caller, Kind, Permission, Scanner, Server};
use serde_json::json;

use crate::client::*;

const PATHS: [&str; 3] = ["dependabot/alerts", "code-scanning/alerts", "secret-scanning/alerts"];

/// Two alerts of each scanner in each of two repositories. The oldest was updated last.
fn server_with_alerts() -> Server {
    let server = server_with(&[], 0);
    let mut state = server.state();
    state.create_repo("acme/site");
    for scanner in Scanner::ALL {
        for (second, name) in (0..).zip([REPO, "acme/site", REPO, "acme/site"]) {
            state.repo(name).at(NOW + second).add_alert(scanner, |_| {});
        }
        state.repo(REPO).at(NOW + 9).set_alert_state(scanner, 1, AlertState::Fixed);
    }
    drop(state);
    server
}

fn of_organization(server: &Server, path: &str) -> Response {
    at(server, &format!("/orgs/acme/{path}"))
}

#[test]
fn alerts_are_paged_by_cursor_and_name_their_repository() {
    let server = server_with_alerts();
    for path in PATHS {
        let first = format!("{}/orgs/acme/{path}?sort=updated&per_page=1&after=", server.url());
        assert!(get(&first).link("next").unwrap().contains("&after="));
        let mut rows = json!(walk(&first));
        assert_eq!(each(&rows, "/repository/name"), json!(["app", "site", "app", "site"]));
        assert_eq!(each(&rows, "/number"), json!([1, 2, 2, 1]));
        rows[0].as_object_mut().unwrap().remove("repository");
        assert_eq!(rows[0], list(&server, &format!("{path}?sort=updated")).rows()[0]);
    }
}

#[test]
fn secrets_can_be_hidden_and_generic_ones_must_be_named() {
    let server = server_with_alerts();
    server.state().repo(REPO).add_alert(Scanner::Secrets, |it| it.secret_type = "password");
    let ask = |query| of_organization(&server, &format!("{}?{query}", PATHS[2]));
    let is_sent = |query| String::from_utf8(ask(query).body).unwrap().contains(Alert::SECRET);
    assert!(is_sent("") && !is_sent("hide_secret=true"));
    assert_eq!(["", "secret_type=password"].map(|it| ask(it).rows().len()), [4, 1]);
}

#[test]
fn alerts_of_a_scanner_that_is_off_are_listed_only_by_a_switch() {
    let server = server_with_alerts();
    let lengths = || PATHS.map(|it| of_organization(&server, it).rows().len());
    server.state().repo(REPO).settings.scanners_off = vec![Scanner::Code];
    server.state().repo(REPO).set_archived(true);
    assert_eq!(lengths(), [2, 2, 4]);
    server.state().owner("acme").lists_alerts_when_off = true;
    assert_eq!(lengths(), [4; 3]);
}

#[test]
fn alerts_need_an_organisation_a_role_and_a_permission() {
    let server = server_with_alerts();
    let statuses = || PATHS.map(|it| of_organization(&server, it).status);
    for status in [403, 404] {
        server.state().owner("acme").alerts_refusal = Some(status);
        assert_eq!((statuses(), list(&server, PATHS[0]).status), ([status; 3], 200));
    }
    server.state().owner("acme").alerts_refusal = None;
    server.state().repo(REPO).settings.is_read_only = true;
    assert_eq!(statuses(), [403, 403, 404]);
    server.state().accounts.withhold(&Caller::fixture_user(), Permission::Alerts);
    assert_eq!(statuses(), [403; 3]);
    server.state().create_user("acme");
    assert_eq!(statuses(), [404; 3]);
}

#[test]
fn property_values_come_for_a_page_of_repositories() {
    let server = server_with(&[], 0);
    server.state().repo(REPO).add(Kind::Properties);
    server.state().create_repo("acme/site");
    let rows = json!(walk(&format!("{}/orgs/acme/properties/values?per_page=1", server.url())));
    assert_eq!(each(&rows, "/repository_full_name"), json!([REPO, "acme/site"]));
    assert_eq!(each(&rows, "/properties"), json!([list(&server, "properties/values").json(), []]));
    server.state().accounts.withhold(&Caller::fixture_user(), Permission::Properties);
    assert_eq!(of_organization(&server, "properties/values").status, 403);
}
