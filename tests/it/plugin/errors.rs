//! The form and class of each failure.

use std::time::Duration;

use fake_github::{Config, Fault, Kind, Reply, TOKEN};
use pz_github_tests::{REPO, Rig, spec};
use pz_plugin_abi::{ErrorCode, ReadSpec};

use super::{assert_mentions, filled};

#[test]
fn failures_keep_the_form_and_class_of_the_csharp_connector() {
    let limited = |status| format!("rate limited (HTTP {status}); retrying after the reset");
    for (name, detail, retry_after) in [
        ("401", "unauthorized (HTTP 401); check token".to_owned(), None),
        (
            "404",
            "not found (HTTP 404); check owner/repo and that the token can see it".to_owned(),
            None,
        ),
        ("422", "Validation Failed".to_owned(), None),
        ("403", limited(403), Some(30)),
        ("403-retry-after", limited(403), Some(30)),
        ("429", limited(429), Some(5)),
    ] {
        let rig = Rig::default().with("max_wait_seconds", 0);
        rig.server.state().add_fixture();
        let error = rig.read(&ReadSpec::named(format!("fixture/force-{name}/issues"))).failure();
        assert_eq!(error.message, format!("github: reading fixture/force-{name}/issues: {detail}"));
        assert_eq!(
            (error.transient, error.retry_after),
            (retry_after.is_some(), retry_after.map(Duration::from_secs))
        );
        // Two more tell a missing repository from a missing feature and a wrong `url`.
        let requests = if name == "404" { 3 } else { 1 };
        assert_eq!((rig.traffic().requests, rig.host.events().waits.len()), (requests, 0));
    }
}

#[test]
fn each_refusal_names_its_cause() {
    use ErrorCode::*;
    for (fault, code, words) in [
        (Fault::html(503), Unavailable, "server error (HTTP 503)"),
        (
            Fault::status(403, "No"),
            Forbidden,
            "forbidden (HTTP 403); check token scopes (private repos need the repo scope)",
        ),
        (Fault::missing_permission("issues=read"), Forbidden, "the permission issues=read"),
        (Fault::saml_required("acme"), Forbidden, "SAML single sign-on"),
        (Fault::ip_not_allowed(), Forbidden, "IP allow list"),
        (Fault::blocked(451), Forbidden, "Repository access blocked"),
        (Fault::issues_disabled(), Rejected, "Issues are disabled"),
        (Fault::version_retired(), Rejected, "API version is no longer supported"),
        (Fault::status(409, "Git Repository is unavailable"), Rejected, "unavailable"),
        (Reply::empty(422).into(), Rejected, "unprocessable (HTTP 422)"),
        (Reply::empty(418).into(), Rejected, "HTTP 418"),
        (
            Reply::json(200, r#"{"message":"hi"}"#).into(),
            BadResponse,
            "not the JSON that GitHub sends",
        ),
    ] {
        let rig = Rig::default();
        rig.server.state().fail_repo(REPO, fault);
        let error = rig.read(&spec(Kind::Commits)).failure();
        assert_mentions(&error.message, &["github: reading acme/app/commits: ", words]);
        assert_eq!((error.code, error.transient), (code, code == Unavailable), "{words}");
    }
}

#[test]
fn a_web_page_where_the_api_should_be_is_named() {
    let rig = Rig::new(Config::enterprise());
    let origin = rig.server.origin();
    let rig = rig.with("url", origin);
    let error = rig.read(&spec(Kind::Issues)).failure();
    assert_mentions(&error.message, &["web page", "/api/v3"]);
    assert_eq!((error.transient, rig.traffic().requests), (false, 1));
    let check = rig.connect().unwrap().check().unwrap();
    assert!(!check.ok);
    assert_mentions(&check.message, &["web page", "/api/v3"]);
}

#[test]
fn a_failure_after_some_rows_does_not_look_like_the_end() {
    let rig = filled(Kind::Issues, 30);
    rig.server.state().queue_passes(1);
    rig.server.state().queue_fault(Fault::status(422, "No"));
    let outcome = rig.read(&spec(Kind::Issues).option("per_page", 10));
    assert_eq!((outcome.rows(), outcome.failure().code), (10, ErrorCode::Rejected));
}

#[test]
fn an_echoed_token_is_hidden_in_errors_logs_and_checks() {
    let echo = format!("bad {TOKEN} in authorization: BEARER other-secret \u{1b}[2J");
    let rig = Rig::default();
    rig.server.state().queue_fault(Reply::json(200, format!("{:?}", format!("x {TOKEN}"))));
    let wrong_json = rig.read(&spec(Kind::Issues)).failure();
    rig.server.state().set_hook(move |_, _| Some(Fault::status(400, &echo)));
    let refused = rig.read(&spec(Kind::Issues)).failure();
    assert_eq!(
        refused.message,
        "github: reading acme/app/issues: bad *** in Authorization: *** \u{fffd}[2J"
    );
    let connection = rig.connect().unwrap();
    let check = connection.check().unwrap();
    assert_mentions(&check.message, &["GET /rate_limit returned HTTP 400: ", "bad ***"]);
    let everything =
        format!("{wrong_json:?} {refused:?} {check:?} {connection:?} {:?}", rig.host.events());
    assert!(!everything.contains(TOKEN) && !everything.contains("other-secret"), "{everything}");
}
