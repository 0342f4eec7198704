//! The time that answers take, and the secondary limits.

use std::time::{Duration, Instant};

use fake_github::{Clock, Config, Kind, SecondaryLimits, Server, ServerTime, node_id};
use serde_json::json;

use crate::client::*;
use crate::fingerprint::FINGERPRINT;

const TWO_COUNTS: &str = "... on Repository { issues { totalCount } pullRequests { totalCount } }";

fn timed(config: Config) -> Server {
    let server = start(Config { server_time: Some(ServerTime::default()), ..config }, &[], 0);
    server.state().generate_organization("wide", 100, &Kind::BASIC, 1);
    server
}

fn ask(server: &Server, repos: usize, selection: &str) -> Response {
    let ids =
        server.state().store.repos_of("wide").take(repos).map(|it| node_id("R", it.id())).collect();
    nodes(server, ids, selection)
}

fn limited(limits: SecondaryLimits) -> Config {
    Config { secondary_limits: Some(limits), ..Config::default() }
}

fn at_once(requests: usize, send: impl Fn() -> Response + Sync) -> Vec<u16> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..requests).map(|_| scope.spawn(|| send().status)));
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    })
}

#[test]
fn a_manual_clock_moves_by_the_size_of_a_query() {
    let server = timed(Config::default());
    assert_eq!(ask(&server, 50, TWO_COUNTS).header("date"), Some("Thu, 01 Jan 2026 00:00:04 GMT"));
    (0..4).for_each(|_| _ = list(&server, "issues"));
    let state = server.state();
    assert_eq!(state.clock.now(), NOW + 5);
    let times = [state.traffic.graphql_time, state.traffic.server_time];
    assert_eq!(times.map(|it| it.as_millis()), [4650, 5050]);
}

#[test]
fn a_query_of_over_ten_seconds_is_a_502() {
    let server = timed(Config::default());
    let response = ask(&server, 100, FINGERPRINT);
    assert_eq!((response.status, &response.json()["data"]), (502, &json!(null)));
    assert_eq!(server.state().clock.now(), NOW + 10);
    ask(&server, 50, FINGERPRINT).data();
    ask(&server, 100, TWO_COUNTS).data();
    assert_eq!(server.state().traffic.timeouts, 1);
}

#[test]
fn a_real_clock_sleeps_and_a_skipping_one_jumps() {
    let server = timed(Config::default());
    server.state().clock = Clock::real();
    let began = Instant::now();
    ask(&server, 3, TWO_COUNTS).data();
    assert!(began.elapsed() > Duration::from_millis(370));

    server.state().clock = Clock::skipping();
    (0..10).for_each(|_| _ = ask(&server, 100, TWO_COUNTS).data());
    assert!(server.state().clock.now() - Clock::real().now() > 45);
}

#[test]
fn too_many_requests_in_a_minute_are_refused_for_a_minute() {
    let server =
        start(limited(SecondaryLimits { graphql_points: 2, ..SecondaryLimits::default() }), &[], 0);
    assert!((0..900).all(|_| list(&server, "labels").status == 200));
    query(&server, &on_repo("id")).data();
    let refusal = list(&server, "labels");
    assert_eq!((refusal.status, refusal.header("retry-after")), (403, Some("60")));
    assert!(refusal.message().contains("secondary rate limit"));
    assert_eq!(send(&url(&server, "labels"), &[]).status, 200);
    server.state().clock.advance(59);
    assert_eq!(query(&server, &on_repo("id")).header("retry-after"), Some("1"));
    server.state().clock.advance(1);
    assert_eq!(list(&server, "labels").status, 200);
    assert_eq!([(); 3].map(|()| query(&server, &on_repo("id")).status), [200, 200, 403]);
    let traffic = &server.state().traffic;
    assert_eq!((traffic.secondary_refusals, traffic.while_limited), (3, 1));
}

#[test]
fn too_many_requests_at_once_are_refused() {
    let limits = SecondaryLimits { concurrent: 2, ..SecondaryLimits::default() };
    let server = start(Config { latency: Duration::from_secs(1), ..limited(limits) }, &[], 0);
    assert_eq!(at_once(2, || list(&server, "labels")), [200; 2]);
    assert!(at_once(3, || list(&server, "labels")).contains(&403));
}

#[test]
fn queries_that_overlap_use_up_the_time_of_a_minute_and_serial_ones_never_do() {
    for (at_a_time, rest_status) in [(7, 200), (10, 403)] {
        let server = timed(limited(SecondaryLimits::default()));
        (0..8).for_each(|_| _ = ask(&server, 100, TWO_COUNTS).data());
        server.state().clock.advance(60);
        server.state().config.latency = Duration::from_secs(2);
        assert_eq!(at_once(at_a_time, || ask(&server, 100, TWO_COUNTS)), vec![200; at_a_time]);
        server.state().config.latency = Duration::ZERO;
        assert_eq!(
            [list(&server, "labels").status, ask(&server, 1, "id").status],
            [rest_status, 403]
        );
    }
}
