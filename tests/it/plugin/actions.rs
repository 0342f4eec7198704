//! Jobs and attempts, which cost requests of their own, and the `workflow` option.

use std::time::Duration;

use fake_github::{Cap, Config, DAY, Ending, Fault, HOUR, Kind, RepoMut, Traffic};
use pz_github_tests::{NOW, REPO, Rig};
use pz_plugin_abi::{ErrorCode, ReadSpec};
use serde_json::json;

use super::{SETTLED, assert_mentions, before_request, change, feed, spec, truth};

const JOBS: &str = "actions/jobs";

fn add_jobs(repo: &mut RepoMut, run: u64, count: usize) {
    (0..count).for_each(|_| assert!(repo.add_job(run, |_| {}).is_some()));
}

/// Settled runs that have ended, a second apart, with two jobs each. Gives their ids.
fn finished_runs(rig: &Rig, count: i64) -> Vec<u64> {
    let add = |repo: &mut RepoMut| {
        let run = repo.add_run(|run| run.complete("success"));
        add_jobs(repo, run, 2);
        run
    };
    change(rig, |repo| (0..count).map(|nth| add(&mut repo.at(SETTLED - count + nth))).collect())
}

fn requests_for(traffic: &Traffic, part: &str) -> usize {
    traffic.records.iter().filter(|it| it.request.path().contains(part)).count()
}

#[test]
fn a_run_with_130_jobs_in_two_attempts_comes_whole() {
    let rig = Rig::default();
    change(&rig, |repo| {
        let run = repo.add_run(|_| {});
        add_jobs(repo, run, 110);
        repo.rerun(run);
        add_jobs(repo, run, 20);
    });
    let outcome = rig.read(&spec(JOBS)).ok();
    assert_eq!((outcome.rows(), outcome.keys()), (130, truth(&rig, Kind::Jobs)));
    assert_eq!(outcome.column("run_attempt").iter().filter(|it| **it == 1).count(), 110);
    assert_eq!(requests_for(&rig.traffic(), "/jobs"), 2);
}

#[test]
fn a_feed_asks_only_for_the_jobs_of_runs_that_changed_or_are_running() {
    let rig = Rig::default();
    let runs = finished_runs(&rig, 30);
    let first = rig.read(&feed(JOBS, None)).ok();
    assert_eq!((first.rows(), requests_for(&rig.traffic(), "/jobs")), (60, 30));
    let idle = rig.read(&feed(JOBS, Some(&first))).ok();
    assert_eq!((idle.rows(), requests_for(&rig.traffic(), "/jobs")), (0, 0));

    change(&rig, |repo| repo.rerun(runs[3]));
    rig.advance(2 * HOUR);
    let restarted = rig.read(&feed(JOBS, Some(&idle))).ok();
    assert_eq!((restarted.rows(), requests_for(&rig.traffic(), "/jobs")), (2, 1));
    change(&rig, |repo| add_jobs(repo, runs[3], 1));
    assert_eq!(rig.read(&feed(JOBS, Some(&restarted))).ok().rows(), 3);
}

#[test]
fn the_jobs_of_several_runs_are_asked_for_at_once() {
    let config = Config { latency: Duration::from_millis(100), ..Config::default() };
    let rig = Rig::new(config).with("concurrency", 4);
    finished_runs(&rig, 8);
    assert_eq!(rig.read(&spec(JOBS)).ok().rows(), 16);
    assert!((2..=4).contains(&rig.traffic().peak_concurrency));
}

#[test]
fn a_backfill_of_jobs_stops_inside_a_page_of_runs_and_goes_on_there() {
    let rig = Rig::default().with("concurrency", 1);
    finished_runs(&rig, 40);
    let first = rig.read(&feed(JOBS, None).option("max_requests", 10)).ok();
    assert_eq!((first.rows(), first.state.caught_up), (20, false));
    let rest = rig.read(&feed(JOBS, Some(&first))).ok();
    assert_eq!(&first.keys() | &rest.keys(), truth(&rig, Kind::Jobs));
    assert_eq!(requests_for(&rig.traffic(), "/jobs"), 40);
}

#[test]
fn a_run_that_is_deleted_before_its_jobs_are_read_costs_only_those() {
    for spec in [spec(JOBS), feed(JOBS, None).option("max_seconds", 1)] {
        let rig = Rig::default().with("concurrency", 1);
        let deleted = finished_runs(&rig, 3)[1];
        before_request(&rig, 3, move |repo| assert!(repo.delete_run(deleted)));
        assert_eq!(rig.read(&spec).ok().keys(), truth(&rig, Kind::Jobs));
        assert_mentions(&rig.host.events().warnings()[0], &["no longer has", &deleted.to_string()]);
    }
}

#[test]
fn a_repository_that_is_hidden_while_jobs_are_read_fails_the_read() {
    let rig = Rig::default();
    finished_runs(&rig, 3);
    before_request(&rig, 3, |repo| repo.settings.hidden = true);
    assert_eq!(rig.read(&spec(JOBS)).failure().code, ErrorCode::NotFound);
}

#[test]
fn a_list_of_jobs_that_is_shorter_than_its_count_is_read_again() {
    let rig = Rig::default();
    finished_runs(&rig, 1);
    let short = fake_github::Reply::json(200, r#"{"total_count":2,"jobs":[]}"#);
    rig.server.state().queue_passes(2);
    rig.server.state().queue_fault(Fault::Reply(short));
    assert_eq!(rig.read(&spec(JOBS)).ok().keys(), truth(&rig, Kind::Jobs));
    assert_eq!(requests_for(&rig.traffic(), "/jobs"), 2);
}

#[test]
fn jobs_are_read_beyond_the_cap_of_the_list_of_runs() {
    let rig = Rig::default();
    rig.server.state().config.caps.runs = Cap { rows: 20, ending: Ending::SilentThenRefused };
    finished_runs(&rig, 35);
    let outcome = rig.read(&spec(JOBS).option("per_page", 10)).ok();
    assert_eq!(outcome.keys(), truth(&rig, Kind::Jobs));
    assert_mentions(&rig.host.events().warnings()[0], &["search index"]);
}

#[test]
fn only_earlier_attempts_cost_a_request() {
    let rig = Rig::default();
    let run = finished_runs(&rig, 5)[0];
    change(&rig, |repo| {
        assert!(repo.rerun(run) && repo.finish_run(run, "failure") && repo.rerun(run));
    });
    let outcome = rig.read(&spec("actions/runs/attempts")).ok();
    assert_eq!(outcome.column("run_attempt")[4..], [1, 2, 3]);
    assert_eq!(
        outcome.column("conclusion")[4..],
        [json!("success"), json!("failure"), json!(null)]
    );
    assert_eq!(outcome.column("run_updated_at")[4..], [NOW; 3]);
    assert_eq!(requests_for(&rig.traffic(), "/attempts/"), 2);
}

/// `ci.yml` has 4 runs, `release.yml` 2 and `nightly.yml` 1. Each run has one job.
fn three_workflows() -> (Rig, u64) {
    let (rig, mut id) = (Rig::default(), 0);
    change(&rig, |repo| {
        let mut repo = repo.at(SETTLED - DAY);
        for (file, name, runs) in [
            ("ci.yml", "CI", 4),
            ("release.yml", "Cut a release", 2),
            ("nightly.yml", "Nightly", 1),
        ] {
            id = repo.add_workflow(file, name);
            for _ in 0..runs {
                let run = repo
                    .add_run(|run| (run.workflow_id, run.status) = (id, Some("completed".into())));
                add_jobs(&mut repo, run, 1);
            }
        }
    });
    (rig, id)
}

#[test]
fn workflow_chooses_runs_jobs_and_attempts_by_file_name_or_id() {
    let (rig, nightly) = three_workflows();
    for (workflow, rows) in [
        (json!("release.yml"), 2),
        (json!(".github/workflows/ci.yml"), 4),
        (json!("cut a RELEASE"), 2),
        (json!(nightly.to_string()), 1),
        (json!(nightly), 1),
        (json!("release.yml, nightly.yml"), 3),
        (json!(["CI", "Nightly"]), 5),
    ] {
        for kind in ["actions/runs", "actions/runs/attempts", JOBS] {
            let outcome = rig.read(&spec(kind).option("workflow", workflow.clone())).ok();
            assert_eq!(outcome.rows(), rows, "{kind} {workflow}");
        }
        assert_eq!(requests_for(&rig.traffic(), "/jobs"), rows);
    }
}

#[test]
fn an_unknown_workflow_is_an_error_that_lists_the_known_and_a_wildcard_skips_its_repository() {
    let (rig, _) = three_workflows();
    let error = rig.read(&spec(JOBS).option("workflow", "ci.yml,relase.yml")).failure();
    assert_eq!(error.code, ErrorCode::InvalidConfig);
    assert_mentions(&error.message, &["'relase.yml'", "ci.yml, release.yml, nightly.yml"]);
    let error = rig.read(&spec("issues").option("workflow", "ci.yml")).failure();
    assert_mentions(&error.message, &["workflow", "issues"]);

    rig.server.state().create_repo("acme/site").add(Kind::Runs);
    let spec = ReadSpec::named("acme/*/actions/runs").option("workflow", "release.yml");
    let outcome = rig.read(&spec).ok();
    assert_eq!((outcome.column("repo"), outcome.stats.skipped), (vec![json!(REPO); 2], 1));
    assert_eq!(rig.read(&spec.option("workflow", "release.yml,nihgtly")).ok().rows(), 2);
    assert_mentions(&rig.host.events().warnings().concat(), &["no workflow is called 'nihgtly'"]);
}

#[test]
fn a_feed_starts_over_for_more_workflows_and_not_for_fewer() {
    let (rig, _) = three_workflows();
    let read =
        |prior, workflow: &str| rig.read(&feed(JOBS, prior).option("workflow", workflow)).ok();
    let two = read(None, "ci.yml,nightly.yml");
    let one = read(Some(&two), "ci.yml");
    assert_eq!((two.rows(), one.rows(), read(Some(&one), "ci.yml,release.yml").rows()), (5, 0, 6));
    assert_eq!(rig.read(&feed(JOBS, Some(&two))).ok().rows(), 7);
}
