//! Answers without an end, and answers that lead elsewhere.

use fake_github::{Config, Fault, Kind, Reply};
use pz_github_tests::{REPO, Rig, spec};
use pz_plugin_abi::ErrorCode;

use super::{assert_mentions, filled};

#[test]
fn an_endless_or_oversized_body_ends_at_the_limit() {
    let padded = Reply::json(200, format!("[{}]", " ".repeat(3 << 20)));
    for (fault, gzip) in
        [(Fault::EndlessBody, false), (padded.clone().into(), false), (padded.into(), true)]
    {
        let rig = Rig::new(Config { gzip, ..Config::default() }).with("max_response_mb", 2);
        rig.server.state().fail_repo(REPO, fault);
        let error = rig.read(&spec(Kind::Issues)).failure();
        assert_mentions(&error.message, &["larger than 2 MB", "max_response_mb"]);
        assert_eq!((error.transient, rig.traffic().requests), (false, 1));
    }
}

#[test]
fn a_page_of_countless_tiny_items_is_refused() {
    let rig = Rig::default();
    rig.server
        .state()
        .fail_repo(REPO, Fault::from(Reply::json(200, format!("[{}0]", "0,".repeat(500_000)))));
    assert_mentions(&rig.read(&spec(Kind::Issues)).failure().message, &["over 10000 items"]);
}

#[test]
fn a_link_to_the_same_page_is_a_loop() {
    for kind in Kind::BASIC {
        for query in ["page=1", "page=2", "after=abc"] {
            let rig = filled(kind, 30);
            let link = format!("{}/repos/{REPO}/{}?{query}", rig.server.url(), kind.path());
            let page = Reply::json(200, r#"[{"id":1,"sha":"a"}]"#)
                .with_header("link", format!("<{link}>; rel=\"next\""));
            rig.server.state().fail_repo(REPO, Fault::from(page));
            assert_mentions(
                &rig.read(&spec(kind).option("per_page", 1)).failure().message,
                &["Link headers lead in a loop"],
            );
            let requests = rig.traffic().requests;
            assert!(requests <= 4, "{kind:?} {query}: {requests}");
        }
    }
}

#[test]
fn links_that_count_up_for_ever_over_the_same_rows_are_a_loop() {
    const ROW: &str = r#"[{"id":1,"sha":"a","created_at":"2026-01-01T00:00:00Z","updated_at":"2026-01-01T00:00:00Z"}]"#;
    for (kind, body) in Kind::BASIC.into_iter().flat_map(|kind| [(kind, ROW), (kind, "[]")]) {
        let rig = Rig::default();
        rig.server.state().set_hook(move |_, request| {
            let link = format!("<{}?page={}>; rel=\"next\"", request.path(), request.page() + 1);
            Some(Reply::json(200, body).with_header("link", link).into())
        });
        let outcome = rig.read(&spec(kind).option("per_page", 1));
        assert_eq!(outcome.failure().code, ErrorCode::BadResponse);
        assert!(rig.traffic().requests < 30, "{kind:?}");
    }
}

#[test]
fn a_redirect_loop_ends() {
    let rig = Rig::default();
    let here = format!("{}/repos/{REPO}/issues", rig.server.url());
    rig.server.state().fail_repo(REPO, Fault::redirect(301, &here));
    let error = rig.read(&spec(Kind::Issues)).failure();
    assert_mentions(&error.message, &["redirects in a loop"]);
    assert_eq!((error.code, rig.traffic().requests), (ErrorCode::BadResponse, 6));
}

#[test]
fn a_server_that_hangs_is_timed_out_and_tried_again() {
    let rig = filled(Kind::Issues, 3).with("timeout_seconds", 1);
    rig.server.state().queue_fault(Fault::Hang);
    rig.server.state().queue_fault(Fault::StalledBody);
    assert_eq!(rig.read(&spec(Kind::Issues)).ok().rows(), 3);
    assert_mentions(&rig.host.events().failures[0].message, &["timed out"]);
}

#[test]
fn absurd_headers_cause_no_panic_and_no_endless_wait() {
    for (name, value) in
        [("retry-after", u64::MAX.to_string()), ("x-ratelimit-reset", i64::MAX.to_string())]
    {
        let rig = Rig::default();
        let refusal = Reply::error(403, "rate limit")
            .with_header("x-ratelimit-remaining", 0)
            .with_header(name, value);
        rig.server.state().fail_repo(REPO, Fault::from(refusal));
        assert_eq!(rig.read(&spec(Kind::Issues)).failure().code, ErrorCode::RateLimited);
        assert!(rig.host.events().waits.is_empty());
    }
}
