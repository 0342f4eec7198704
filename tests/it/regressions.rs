//! Faults that the simulation has found, each in its smallest form.

use fake_github::{
    Caller, Cap, Caps, Config, Ending, Fault, GraphqlFault, HOUR, Kind, Reply, Resource,
};
use pz_github_tests::{NOW, REPO, Rig, spec};
use pz_plugin_abi::ReadSpec;

/// Three pages of one issue each, and budget for two.
fn nearly_spent() -> Rig {
    let rig = Rig::default();
    (0..3).for_each(|_| rig.server.state().repo(REPO).add(Kind::Issues));
    rig.server.state().set_remaining(&Caller::fixture_user(), 2);
    rig
}

#[track_caller]
fn assert_waits_for_the_reset(rig: &Rig) {
    let outcome = rig.read(&spec(Kind::Issues).option("per_page", 1)).ok();
    assert_eq!(outcome.keys(), rig.truth(Kind::Issues));
    assert_eq!((rig.traffic().while_limited, outcome.stats.throttled), (0, 0));
    assert!(rig.host.events().waits.iter().any(|wait| *wait > HOUR.unsigned_abs() / 2));
}

#[test]
fn the_headers_of_a_cut_response_still_tell_that_the_budget_is_spent() {
    let rig = nearly_spent();
    rig.server.state().queue_passes(1);
    rig.server.state().queue_fault(Fault::CutBody);
    assert_waits_for_the_reset(&rig);
}

#[test]
fn the_anonymous_budget_in_a_401_does_not_hide_the_credentials_own() {
    let rig = nearly_spent();
    let later_reset = NOW + HOUR + 60;
    let refusal = Reply::error(401, "Bad credentials")
        .with_header("x-ratelimit-limit", 60)
        .with_header("x-ratelimit-remaining", 59)
        .with_header("x-ratelimit-reset", later_reset);
    rig.server.state().queue_fault(refusal);
    assert_waits_for_the_reset(&rig);
}

/// A narrowed query starts a second early, and leaps over the rows of that second.
#[test]
fn a_leap_beyond_a_cap_steps_back_and_does_not_fail_the_read() {
    let comments = Cap { rows: 10, ending: Ending::SilentThenRefused };
    let rig = Rig::new(Config { caps: Caps { comments, ..Caps::default() }, ..Config::default() });
    for (seconds_ago, rows) in [(900, 1), (801, 8), (800, 1), (700, 6)] {
        let mut state = rig.server.state();
        (0..rows).for_each(|_| state.repo(REPO).at(NOW - seconds_ago).add(Kind::Comments));
    }
    let outcome = rig.read(&spec(Kind::Comments).option("per_page", 3)).ok();
    assert_eq!(outcome.keys(), rig.truth(Kind::Comments));
    assert!(rig.traffic().records.iter().any(|record| record.status == Some(422)));
}

#[test]
fn a_query_that_times_out_can_spend_the_last_points() {
    let rig = Rig::default();
    rig.server.state().repo(REPO).add(Kind::Pulls);
    rig.server.state().set_remaining_of(&Caller::fixture_user(), Resource::Graphql, 2);
    let time_out = GraphqlFault::TimeOut { above_nodes: 0, status: 502, html: false };
    rig.server.state().queue_fault(time_out);
    let outcome = rig.read(&ReadSpec::named(format!("{REPO}/pulls/stats"))).ok();
    assert_eq!((outcome.rows(), rig.traffic().while_limited, outcome.stats.throttled), (1, 0, 0));
    assert!(rig.host.events().waits.iter().any(|wait| *wait > HOUR.unsigned_abs() / 2));
}

#[test]
fn a_wildcard_with_no_time_to_ask_again_skips_a_repository_that_is_not_found() {
    let rig = Rig::default().with("concurrency", 1);
    rig.server.state().create_repo("acme/site").add(Kind::Comments);
    rig.server.state().fail_repo(REPO, Fault::not_found());
    let spec = ReadSpec::named("acme/*/issues/comments").option("feed", true);
    rig.server.state().set_hook(|state, request| {
        state.clock.advance(request.path().ends_with("comments").into());
        None
    });
    let outcome = rig.read(&spec.option("max_seconds", 1)).ok();
    assert_eq!((outcome.rows(), outcome.stats.skipped), (1, 1));
}

#[test]
fn a_page_is_not_lost_when_the_lookup_of_its_repository_fails() {
    let rig = Rig::default();
    (0..5).for_each(|nth| rig.server.state().repo(REPO).at(NOW - HOUR + 9 * nth).add(Kind::Issues));
    rig.server.state().queue_passes(1);
    (0..7).for_each(|_| rig.server.state().queue_fault(Fault::html(503)));
    let spec = spec(Kind::Issues).option("extra_columns", "repo_id");
    assert!(rig.read(&spec).failure().transient);
    assert_eq!(rig.read(&spec).ok().keys(), rig.truth(Kind::Issues));
}

/// The search for a row that fails asks for page numbers, which this list refuses.
#[test]
fn an_outage_in_a_list_of_cursors_is_reported_as_an_outage() {
    let rig = Rig::default();
    (0..3).for_each(|_| rig.server.state().repo(REPO).add(Kind::DependabotAlerts));
    rig.server.state().set_hook(|_, request| {
        (request.path().ends_with("/alerts") && request.page() == 1).then(|| Fault::html(502))
    });
    assert!(rig.read(&spec(Kind::DependabotAlerts)).failure().message.contains("502"));
}
