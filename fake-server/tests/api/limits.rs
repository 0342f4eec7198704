use std::time::Duration;

use fake_github::{Caller, Config, Fault, HOUR, Kind, Secondary, TOKEN};

use crate::client::{NOW, REPO, get, get_as, list, send, server_with, start, url};

#[test]
fn a_budget_runs_out_on_a_good_page_and_returns_after_an_hour() {
    let server = start(Config { budget: Some(2), limit_status: 429, ..Config::default() }, &[], 0);
    assert_eq!(list(&server, "issues").header("date"), Some("Thu, 01 Jan 2026 00:00:00 GMT"));
    let last = list(&server, "issues");
    assert_eq!((last.status, last.header("x-ratelimit-remaining")), (200, Some("0")));
    assert_eq!(last.header("x-ratelimit-reset").unwrap(), (NOW + HOUR).to_string());
    assert_eq!(list(&server, "issues").status, 429);
    assert_eq!(get(&format!("{}/rate_limit", server.url())).json()["rate"]["used"], 2);
    assert_eq!(send(&url(&server, "issues"), &[]).status, 200);
    server.state().clock.advance(HOUR);
    assert_eq!(list(&server, "issues").status, 200);

    let traffic = server.state().traffic.clone();
    assert_eq!((traffic.requests, traffic.charged, traffic.while_limited), (6, 4, 1));
    assert!(traffic.records[2].while_limited);
    assert_eq!(traffic.records[4].caller, Some(Caller::Anonymous));
}

#[test]
fn a_limit_that_the_client_could_not_know_is_not_held_against_it() {
    let server = server_with(&[], 0);
    server.state().set_remaining(&Caller::fixture_user(), 0);
    assert!(list(&server, "issues").message().contains("rate limit exceeded"));
    assert_eq!(server.state().traffic.while_limited, 0);
}

#[test]
fn each_secondary_limit_looks_different_and_is_timed() {
    for (form, seconds, retry_after, remaining, words) in [
        (Secondary::RetryAfter(7), 7, Some("7"), Some("5000"), "secondary rate limit"),
        (Secondary::Message, 60, None, Some("5000"), "secondary rate limit"),
        (Secondary::MessageWithoutHeaders, 60, None, None, "secondary rate limit"),
        (Secondary::Abuse, 60, None, Some("5000"), "abuse detection"),
    ] {
        let server = server_with(&[], 0);
        server.state().queue_fault(Fault::SecondaryLimit { status: 403, form });
        let refusal = list(&server, "issues");
        assert_eq!(refusal.header("retry-after"), retry_after);
        assert_eq!(refusal.header("x-ratelimit-remaining"), remaining);
        assert!(refusal.message().contains(words));
        for step in [seconds - 1, 1] {
            server.state().clock.advance(step);
            list(&server, "issues");
        }
        assert_eq!(server.state().traffic.while_limited, 1);
    }
}

#[test]
fn an_etag_belongs_to_one_token_and_is_free_only_with_one() {
    let server = server_with(&[Kind::Pulls], 1);
    let (url, bearer) = (url(&server, "pulls"), format!("Bearer {TOKEN}"));
    let (signed, anonymous) = (get(&url), send(&url, &[]));
    let again = || {
        send(&url, &[("authorization", &bearer), ("if-none-match", signed.header("etag").unwrap())])
    };
    assert_eq!(again().status, 304);
    assert_eq!(send(&url, &[("if-none-match", anonymous.header("etag").unwrap())]).status, 304);
    assert_eq!(send(&url, &[("if-none-match", signed.header("etag").unwrap())]).status, 200);
    let charged: Vec<_> =
        server.state().traffic.records.iter().map(|record| record.charged).collect();
    assert_eq!(charged, [true, true, false, true, true]);
    server.state().repo(REPO).stars += 1;
    assert_eq!(again().status, 200);
}

#[test]
fn headers_are_checked() {
    let server = server_with(&[Kind::Pulls], 1);
    let url = url(&server, "pulls");
    assert_eq!(get_as("wrong", &url).message(), "Bad credentials");
    assert_eq!(send(&url, &[("user-agent", "")]).status, 403);
    assert_eq!(send(&url, &[("x-github-api-version", "2020-01-01")]).status, 400);
    let newer = send(&url, &[("x-github-api-version", "2026-03-10")]);
    assert_eq!(newer.rows()[0].get("merge_commit_sha"), None);
}

#[test]
fn enterprise_server_has_a_prefix_and_no_limits() {
    let server = start(Config::enterprise(), &[], 0);
    let page = list(&server, "issues");
    assert_eq!((page.status, page.header("x-ratelimit-remaining")), (200, None));
    assert_eq!(get(&format!("{}/api/v3/rate_limit", server.origin())).status, 404);
    assert!(get(&format!("{}/rate_limit", server.origin())).body.starts_with(b"<!DOCTYPE html>"));
}

#[test]
fn overlapping_requests_are_counted_even_with_the_record_off() {
    let config = Config { latency: Duration::from_secs(1), record: false, ..Config::default() };
    let server = start(config, &[], 0);
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| list(&server, "issues"))));
    let traffic = server.state().traffic.clone();
    assert_eq!((traffic.peak_concurrency, traffic.requests, traffic.records.len()), (3, 3, 0));
}
