//! Check runs and statuses, which are found along the default branch's history.

use fake_github::{DAY, HOUR, Kind, RepoMut};
use pz_github_tests::{NOW, Rig};
use serde_json::{Value, json};

use super::{SETTLED, change, feed, spec, truth};

const CHECK_RUNS: &str = "commits/check-runs";

fn checked_commit(repo: &mut RepoMut) -> String {
    let sha = repo.add_commit("main", |_| {});
    repo.add_check_run(&sha, "ci", |_| {});
    repo.finish_check_runs(&sha, "SUCCESS");
    sha
}

#[test]
fn an_empty_repository_has_no_checks() {
    for kind in [CHECK_RUNS, "commits/statuses"] {
        assert_eq!(Rig::default().read(&spec(kind)).ok().rows(), 0);
    }
}

#[test]
fn many_suites_with_many_runs_of_one_name_come_whole() {
    let rig = Rig::default();
    change(&rig, |repo| {
        let sha = checked_commit(repo);
        let apps = (0..25).chain([24; 130]).map(|app| format!("app-{app}"));
        apps.for_each(|app| _ = repo.add_check_run(&sha, &app, |run| run.name = "test".into()));
    });
    let outcome = rig.read(&spec(CHECK_RUNS)).ok();
    assert_eq!((outcome.rows(), outcome.keys()), (156, truth(&rig, Kind::CheckRuns)));
}

#[test]
fn a_watermark_gets_a_check_run_once_it_has_ended() {
    let rig = Rig::default();
    let sha = change(&rig, |repo| checked_commit(&mut repo.at(SETTLED)));
    change(&rig, |repo| repo.at(SETTLED).add_check_run(&sha, "ci", |_| {}));
    let spec = spec(CHECK_RUNS).option("cursor", "completed_at");
    assert_eq!(rig.read(&spec).ok().column("completed_at"), [SETTLED]);
    change(&rig, |repo| repo.finish_check_runs(&sha, "FAILURE"));
    rig.advance(HOUR);
    assert_eq!(rig.read(&spec).ok().column("completed_at"), [SETTLED, NOW]);
}

#[test]
fn a_status_is_the_latest_of_its_context() {
    let rig = Rig::default();
    change(&rig, |repo| {
        let sha = repo.add_commit("main", |_| {});
        ["PENDING", "FAILURE"].into_iter().for_each(|state| repo.post_status(&sha, "ci", state));
    });
    let outcome = rig.read(&spec("commits/statuses")).ok();
    let row = ["state", "creator"].map(|name| Value::from(outcome.column(name)));
    assert_eq!(row, [json!(["failure"]), json!(["builder[bot]"])]);
}

#[test]
fn a_feed_in_short_runs_stops_at_the_lookback() {
    let rig = Rig::default();
    change(&rig, |repo| {
        (0..300).for_each(|nth| drop(checked_commit(&mut repo.at(NOW - 100 * DAY + nth))));
        checked_commit(&mut repo.at(SETTLED));
    });
    let mut last = rig.read(&feed(CHECK_RUNS, None)).ok();
    rig.traffic();
    for _ in 0..2 {
        last = rig.read(&feed(CHECK_RUNS, Some(&last)).option("max_requests", 1)).ok();
    }
    // The first has stopped behind the young commit, and the second has passed 50 old ones.
    assert!(rig.traffic().queries <= 6);
    last = rig.read(&feed(CHECK_RUNS, Some(&last))).ok();
    assert!(last.state.caught_up && rig.traffic().queries == 3);
}
