//! Retries, pacing and waits.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use fake_github::{
    Caller, Clock, Config, Fault, HOUR, Kind, Resource, Secondary, SecondaryLimits, ServerTime,
    format_time,
};
use pz_github_plugin::GitHub;
use pz_github_tests::{NOW, Outcome, REPO, Rig, feed, spec};
use pz_plugin_abi::client::Plugin;
use pz_plugin_abi::{ErrorCode, Host, ReadSpec, Resume, Ticket};

use super::{assert_mentions, fill, filled};

fn with_budget(budget: u64) -> Rig {
    Rig::new(Config { budget: Some(budget), ..Config::default() })
}

fn targets(rig: &Rig) -> Vec<String> {
    rig.traffic().records.into_iter().map(|record| record.request.target).collect()
}

#[test]
fn a_read_of_three_budgets_finishes_with_the_requests_of_an_unlimited_one() {
    for kind in Kind::BASIC {
        let (limited, unlimited) = (with_budget(20), with_budget(5000));
        let spec = spec(kind).option("per_page", 10);
        fill(&unlimited, kind, 620, 1);
        fill(&limited, kind, 620, 1);
        let _ = unlimited.read(&spec).ok();
        let outcome = limited.read(&spec).ok();
        assert_eq!(outcome.keys(), limited.truth(kind));
        assert!(
            outcome.stats.charged_requests > 3 * 20 && outcome.stats.waited_ms >= 3 * 3_600_000
        );
        assert_eq!((limited.server.state().traffic.while_limited, outcome.stats.throttled), (0, 0));
        assert_eq!(targets(&limited), targets(&unlimited), "{kind:?}");
    }
}

#[test]
fn every_form_of_limit_is_waited_out_and_logged() {
    let secondary = |status, form| Fault::SecondaryLimit { status, form };
    for (fault, seconds) in [
        (Fault::PrimaryLimit { status: 403, reset_in: 900 }, 901),
        (Fault::PrimaryLimit { status: 429, reset_in: 900 }, 901),
        (secondary(403, Secondary::RetryAfter(45)), 46),
        (secondary(429, Secondary::RetryAfter(45)), 46),
        (secondary(403, Secondary::Message), 61),
        (secondary(429, Secondary::MessageWithoutHeaders), 61),
        (secondary(403, Secondary::Abuse), 61),
    ] {
        let rig = filled(Kind::Issues, 3);
        rig.server.state().queue_fault(fault);
        let stats = rig.read(&spec(Kind::Issues)).ok().stats;
        assert_eq!(
            (stats.rows, stats.requests, stats.throttled, stats.charged_requests),
            (3, 2, 1, 1)
        );
        assert_eq!(
            (rig.host.events().waits.clone(), rig.traffic().while_limited),
            (vec![seconds], 0)
        );
        assert_mentions(
            &rig.host.events().warnings()[0],
            &["rate limit", &format_time(NOW + seconds as i64)],
        );
    }
}

#[test]
fn a_reset_in_the_past_is_still_waited_for_a_second() {
    let rig = filled(Kind::Issues, 3);
    rig.server.state().queue_fault(Fault::PrimaryLimit { status: 403, reset_in: -50 });
    let _ = rig.read(&spec(Kind::Issues)).ok();
    assert_eq!(rig.host.events().waits, [1]);
}

#[test]
fn retries_grow_and_end() {
    for (fault, waits, code) in [
        (Fault::html(502), [1, 2, 4, 8, 16, 32], ErrorCode::Unavailable),
        (Fault::Reset, [1, 2, 4, 8, 16, 32], ErrorCode::Unavailable),
        (
            Fault::SecondaryLimit { status: 403, form: Secondary::Message },
            [61, 121, 241, 481, 961, 1921],
            ErrorCode::RateLimited,
        ),
    ] {
        let rig = Rig::default();
        rig.server.state().fail_repo(REPO, fault);
        let error = rig.read(&spec(Kind::Releases)).failure();
        assert_eq!((error.code, error.transient), (code, true));
        // After a 5xx, four rows are tried one by one, in case it is one of them that fails.
        let requests = if error.message.contains("502") { 11 } else { 7 };
        assert_eq!(rig.host.events().waits, waits);
        assert_eq!(
            (rig.traffic().requests, rig.host.events().failures.len() as u64),
            (requests, requests)
        );
    }
}

#[test]
fn an_outage_never_waits_for_the_reset() {
    let rig = filled(Kind::Issues, 3);
    rig.server
        .state()
        .queue_fault(fake_github::Reply::html(502, "Oops").with_header("x-ratelimit-remaining", 0));
    assert_eq!(rig.read(&spec(Kind::Issues)).ok().rows(), 3);
    assert_eq!(rig.host.events().waits, [1]);
}

#[test]
fn a_broken_answer_costs_one_retry_and_no_row() {
    for fault in [
        Fault::CutBody,
        Fault::HalfJson,
        Fault::EmptyBody,
        Fault::Reset,
        Fault::html(500),
        Fault::unauthorized(),
        Fault::not_found(),
    ] {
        let rig = filled(Kind::Issues, 30);
        rig.server.state().queue_passes(1);
        rig.server.state().queue_fault(fault.clone());
        let outcome = rig.read(&spec(Kind::Issues).option("per_page", 10)).ok();
        assert_eq!(
            (outcome.keys(), outcome.stats.requests, outcome.stats.retries),
            (rig.truth(Kind::Issues), 4, 1),
            "{fault:?}"
        );
    }
}

#[test]
fn a_refusal_whose_reason_is_cut_off_is_asked_for_again() {
    for (status, body) in [(403, r#"{"message":"You have exceeded a sec"#), (409, ""), (422, "{")] {
        let rig = filled(Kind::Commits, 3);
        rig.server.state().queue_fault(fake_github::Reply::json(status, body));
        assert_eq!(rig.read(&spec(Kind::Commits)).ok().rows(), 3);
    }
}

#[test]
fn pages_shrink_after_time_outs_and_grow_back() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 1450);
        let mut seen = 0;
        rig.server.state().set_hook(move |_, _| {
            seen += 1;
            (2..8).contains(&seen).then_some(Fault::TimeOutAbove { per_page: 30, status: 504 })
        });
        assert_eq!(rig.read(&spec(kind)).ok().keys(), rig.truth(kind), "{kind:?}");
        let sizes: Vec<_> = rig.traffic().records.iter().map(|it| it.request.per_page()).collect();
        assert!(sizes[4] <= 25 && sizes[5..].iter().any(|size| *size > 80), "{kind:?} {sizes:?}");
    }
}

#[test]
fn the_reserve_is_left_alone() {
    let rig = with_budget(10).with("reserve_requests", 6);
    fill(&rig, Kind::Issues, 10, 1);
    rig.server.state().set_hook(|state, _| {
        assert!(state.usage(&Caller::fixture_user(), Resource::Core).unwrap().remaining() > 6);
        None
    });
    assert_eq!(rig.read(&spec(Kind::Issues).option("per_page", 1)).ok().rows(), 10);
    assert_eq!(rig.host.events().waits, [3601, 3601]);
    assert_eq!(rig.host.events().budgets.iter().map(|it| it.remaining).min(), Some(6));

    let rig = rig.with("reserve_requests", 10);
    assert_mentions(
        &rig.read(&spec(Kind::Issues).option("per_page", 1)).failure().message,
        &["reserve_requests"],
    );
}

#[test]
fn a_wait_beyond_the_longest_is_left_to_the_host() {
    let rig = with_budget(2).with("max_wait_seconds", 600);
    fill(&rig, Kind::Issues, 5, 1);
    let outcome = rig.read(&spec(Kind::Issues).option("per_page", 1));
    assert_eq!(outcome.rows(), 2);
    let error = outcome.failure();
    assert_eq!((error.transient, error.retry_after), (true, Some(Duration::from_secs(3601))));
    assert_eq!((rig.traffic().requests, rig.host.events().waits.len()), (2, 0));
}

#[test]
fn no_wait_starts_that_would_pass_max_seconds() {
    let rig = with_budget(4);
    fill(&rig, Kind::Issues, 50, 1);
    let spec = |prior| feed(Kind::Issues, prior).option("per_page", 10).option("max_seconds", 600);
    let first = rig.read(&spec(None)).ok();
    assert_eq!(
        (first.rows(), first.state.caught_up, rig.host.events().waits.len()),
        (20, false, 0)
    );
    assert_mentions(&rig.host.events().warnings()[0], &["the time limit"]);
    rig.advance(HOUR);
    rig.server.state().config.budget = Some(100);
    let second = rig.read(&spec(Some(&first))).ok();
    assert_eq!(
        (&first.keys() | &second.keys(), second.state.caught_up),
        (rig.truth(Kind::Issues), true)
    );
}

#[test]
fn an_outage_does_not_pass_for_a_quiet_run_under_max_seconds() {
    let rig = Rig::default();
    rig.server.state().fail_repo(REPO, Fault::html(502));
    assert_eq!(
        rig.read(&feed(Kind::Pulls, None).option("max_seconds", 5)).failure().code,
        ErrorCode::Unavailable
    );
}

#[test]
fn readers_on_one_connection_share_its_slots_and_its_budget() {
    let latency = Duration::from_millis(5);
    let rig =
        Rig::new(Config { budget: Some(7), latency, ..Config::default() }).with("concurrency", 3);
    fill(&rig, Kind::Issues, 12, 1);
    let connection = rig.connect().unwrap();
    let read = || Outcome::drain(connection.open(&spec(Kind::Issues).option("per_page", 1))).ok();
    std::thread::scope(|scope| {
        for reader in [(); 5].map(|()| scope.spawn(read)) {
            let outcome = reader.join().unwrap();
            assert_eq!((outcome.rows(), outcome.stats.throttled), (12, 0));
        }
    });
    let traffic = rig.traffic();
    assert!(traffic.peak_concurrency <= 3 && traffic.while_limited == 0, "{traffic:?}");
}

/// Eight readers of 20 pages each, from a server that takes a second for one.
fn read_in_a_hurry(budget: u64, kind: Kind) -> Rig {
    let rig = Rig::new(Config {
        budget: Some(budget),
        latency: Duration::from_millis(50),
        server_time: Some(ServerTime { request: Duration::from_secs(1), ..ServerTime::default() }),
        secondary_limits: Some(SecondaryLimits::default()),
        ..Config::default()
    });
    fill(&rig, kind, 20, 1);
    rig.server.state().clock = Clock::skipping();
    let connection = rig.connect().unwrap();
    let read = || Outcome::drain(connection.open(&spec(kind).option("per_page", 1))).ok().rows();
    std::thread::scope(|scope| {
        let readers = [(); 8].map(|()| scope.spawn(read));
        assert_eq!(readers.map(|it| it.join().unwrap()), [20; 8]);
    });
    rig
}

#[test]
fn a_connection_keeps_under_the_limits_on_server_time() {
    for kind in [Kind::Issues, Kind::Discussions] {
        let rig = read_in_a_hurry(5000, kind);
        let traffic = rig.traffic();
        assert_eq!((traffic.secondary_refusals, rig.host.events().warnings()), (0, vec![]));
        assert!(traffic.peak_concurrency > 2 && traffic.server_time.as_secs() >= 160);
    }
    // With such a budget nothing is paced, and the same work is refused.
    assert!(read_in_a_hurry(1_000_000, Kind::Discussions).traffic().secondary_refusals > 0);
}

#[test]
fn queries_that_only_save_requests_keep_the_pace_too() {
    let rig = Rig::new(Config {
        budget: Some(5000),
        latency: Duration::from_millis(50),
        server_time: Some(ServerTime::default()),
        secondary_limits: Some(SecondaryLimits::default()),
        ..Config::default()
    });
    rig.server.state().generate_organization("wide", 200, &[Kind::Issues], 0);
    rig.server.state().clock = Clock::skipping();
    let (connection, feed) =
        (rig.connect().unwrap(), ReadSpec::named("wide/*/issues").option("feed", true));
    let read = || Outcome::drain(connection.open(&feed)).ok().rows();
    std::thread::scope(|scope| {
        let readers = [(); 8].map(|()| scope.spawn(read));
        assert_eq!(readers.map(|it| it.join().unwrap()), [0; 8]);
    });
    let traffic = rig.traffic();
    assert!(traffic.server_time.as_secs() > 90);
    assert_eq!((traffic.secondary_refusals, rig.host.events().warnings()), (0, vec![]));
}

#[test]
fn the_pause_after_900_requests_is_no_failure() {
    let limits = Some(SecondaryLimits::default());
    let rig = Rig::new(Config { secondary_limits: limits, ..Config::default() })
        .with("max_wait_seconds", 0);
    rig.server.state().generate_organization("wide", 92, &[Kind::Issues], 10);
    rig.server.state().clock = Clock::real();
    let outcome = rig.read(&ReadSpec::named("wide/*/issues").option("per_page", 1)).ok();
    assert_eq!((outcome.rows(), rig.traffic().secondary_refusals), (920, 0));
    assert_eq!(rig.host.events().warnings(), [""; 0]);
}

/// Hands each wait to the test, and lets the plugin's own timer run.
struct Watcher(mpsc::Sender<Duration>);

impl Host for Watcher {
    fn wait(&self, duration: Duration, _: &str, ticket: Ticket) {
        ticket.resume(Resume::WhenDue);
        self.0.send(duration).unwrap();
    }
}

#[test]
fn a_limit_pauses_other_readers_too_and_the_wait_can_be_cancelled() {
    let rig = filled(Kind::Issues, 3);
    rig.server
        .state()
        .queue_fault(Fault::SecondaryLimit { status: 403, form: Secondary::RetryAfter(3000) });
    let (sender, waits) = mpsc::channel();
    let connection = Plugin::linked::<GitHub>()
        .configure_with_host(&rig.options, Arc::new(Watcher(sender)))
        .unwrap();
    let readers = [Kind::Issues, Kind::Pulls].map(|kind| {
        let reader = connection.open(&spec(kind));
        let thread = std::thread::spawn(|| Outcome::drain(reader));
        assert!(waits.recv().unwrap() > Duration::from_secs(2900));
        thread
    });
    connection.cancel();
    for reader in readers {
        assert_eq!(reader.join().unwrap().failure().code, ErrorCode::Cancelled);
    }
    assert_eq!(rig.traffic().requests, 1);
}

#[test]
fn requests_that_wait_together_count_once() {
    let rig = Rig::default();
    rig.server.state().generate_organization("wide", 8, &[Kind::Issues], 1);
    let mut faults = [Fault::SecondaryLimit { status: 403, form: Secondary::RetryAfter(1) }]
        .into_iter()
        .cycle()
        .take(8);
    let is_list = |path: &str| path.ends_with("/issues");
    rig.server.state().set_hook(move |_, it| is_list(it.path()).then(|| faults.next())?);
    let (sender, waits) = mpsc::channel();
    let host = Arc::new(Watcher(sender));
    let connection = Plugin::linked::<GitHub>().configure_with_host(&rig.options, host).unwrap();
    let began = Instant::now();
    let stats = Outcome::drain(connection.open(&ReadSpec::named("wide/*/issues"))).ok().stats;
    assert!(waits.try_iter().count() > 1);
    assert!((2000..=began.elapsed().as_millis()).contains(&stats.waited_ms.into()), "{stats:?}");
}
