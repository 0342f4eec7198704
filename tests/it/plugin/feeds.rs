//! Feeds: what they find, what they cost when idle, and how they stop and go on.

use std::collections::BTreeSet;

use fake_github::{DAY, HOUR, Kind, format_time};
use pz_github_tests::{NOW, Outcome, REPO, Rig, feed};

use super::{SETTLED, assert_mentions, before_request, change, filled};

const WITH_ETAG: [Kind; 4] = [Kind::Issues, Kind::Pulls, Kind::Comments, Kind::Commits];

fn run(rig: &Rig, kind: Kind, prior: Option<&Outcome>) -> Outcome {
    rig.traffic();
    rig.read(&feed(kind, prior)).ok()
}

#[test]
fn an_idle_run_is_free_with_the_same_token_and_two_requests_with_another() {
    for (kind, rows) in WITH_ETAG.into_iter().flat_map(|kind| [(kind, 1), (kind, 250)]) {
        let rig = filled(kind, rows);
        let backfill = run(&rig, kind, None);
        assert_eq!((backfill.keys(), backfill.state.caught_up), (rig.truth(kind), true));
        rig.advance(DAY);
        let idle = run(&rig, kind, Some(&backfill));
        let requests = if kind == Kind::Pulls && rows > 100 { 2 } else { 1 };
        assert_eq!(
            (idle.rows(), idle.stats.requests, rig.traffic().charged),
            // A list of pull requests beyond one page is checked against the list of issues.
            (0, requests, 0),
            "{kind:?}"
        );
        assert_eq!((idle.token(), idle.state.caught_up), (backfill.token(), true));

        rig.server.state().accounts.add_token("another-token", "user1");
        let rig = rig.with("token", "another-token");
        let idle = run(&rig, kind, Some(&idle));
        assert_eq!((idle.rows(), rig.traffic().charged), (0, requests + 1), "{kind:?}");
        assert_eq!(run(&rig, kind, Some(&idle)).stats.charged_requests, 0);
    }
}

#[test]
fn idle_releases_are_free_and_idle_runs_cost_their_lookback() {
    let rig = filled(Kind::Releases, 250);
    let idle = run(&rig, Kind::Releases, Some(&run(&rig, Kind::Releases, None)));
    assert_eq!((idle.rows(), idle.stats.requests, rig.traffic().charged), (0, 3, 0));

    let rig = filled(Kind::Runs, 250);
    let idle = run(&rig, Kind::Runs, Some(&run(&rig, Kind::Runs, None)));
    assert_eq!((idle.rows(), rig.traffic().charged), (0, 4));
    rig.advance(36 * DAY);
    let idle = run(&rig, Kind::Runs, Some(&run(&rig, Kind::Runs, Some(&idle))));
    assert_eq!((idle.rows(), rig.traffic().charged), (0, 2));
}

#[test]
fn young_rows_come_at_once_and_again_until_they_have_settled() {
    for kind in [Kind::Issues, Kind::Pulls, Kind::Comments, Kind::Runs] {
        let rig = filled(kind, 5);
        change(&rig, |repo| repo.add(kind));
        let first = run(&rig, kind, None);
        rig.advance(2 * HOUR);
        let second = run(&rig, kind, Some(&first));
        assert_eq!(
            [first.rows(), second.rows(), run(&rig, kind, Some(&second)).rows()],
            [6, 1, 0],
            "{kind:?}"
        );
    }
}

#[test]
fn an_older_change_that_is_listed_late_is_not_hidden_by_an_etag() {
    let rig = filled(Kind::Issues, 3);
    change(&rig, |repo| {
        repo.at(NOW - 60).listed_after(600).edit_issue(1, |_| {});
        repo.add(Kind::Issues);
    });
    let spec = |prior| feed(Kind::Issues, prior).option("per_page", 1);
    let first = rig.read(&spec(None)).ok();
    rig.advance(DAY);
    assert!(rig.read(&spec(Some(&first))).ok().column("title").contains(&"issue 1 v2".into()));
}

#[test]
fn a_backfill_of_one_request_a_run_gets_through() {
    for kind in [Kind::Issues, Kind::Pulls, Kind::Comments, Kind::Commits, Kind::Runs] {
        let rig = Rig::default();
        super::fill(&rig, kind, 200, 25);
        let (mut keys, mut last, mut runs) = (BTreeSet::new(), None, 0);
        while keys != rig.truth(kind) {
            let spec = feed(kind, last.as_ref()).option("per_page", 10).option("max_requests", 1);
            let outcome = rig.read(&spec).ok();
            assert!(outcome.rows() < 100 && runs < 30, "{kind:?} {runs} {:?}", outcome.stats);
            keys.extend(outcome.keys());
            assert!(!outcome.state.caught_up || keys == rig.truth(kind));
            (last, runs) = (Some(outcome), runs + 1);
        }
    }
}

#[test]
fn the_token_after_any_batch_covers_the_rows_so_far() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 35);
        let mut spec = feed(kind, None).option("per_page", 10);
        spec.batch_rows = Some(4);
        let reader = rig.connect().unwrap().open(&spec).unwrap();
        let mut so_far = Outcome::default();
        while let Some(batch) = reader.next_batch().unwrap() {
            so_far.batches.push(batch);
            spec.prior_token = reader.state().unwrap().token;
            let rest = rig.read(&spec).ok();
            assert_eq!(&so_far.keys() | &rest.keys(), rig.truth(kind), "{kind:?}");
            assert!(so_far.rows() < 25 || rest.rows() < 35 || kind == Kind::Releases, "{kind:?}");
        }
    }
}

#[test]
fn commits_follow_force_pushes_whether_or_not_the_old_tip_is_gone() {
    for is_collected in [false, true] {
        let rig = filled(Kind::Commits, 10);
        let first = run(&rig, Kind::Commits, None);
        let rewritten = change(&rig, |repo| {
            let base = repo.log("main")[3].sha.clone();
            repo.set_branch("main", &base);
            let sha = repo.add_commit("main", |commit| commit.set_date(NOW - 400 * DAY));
            if is_collected {
                repo.collect_garbage();
            }
            sha
        });
        let second = run(&rig, Kind::Commits, Some(&first));
        assert!(second.keys().contains(&rewritten));
        assert_eq!(second.rows(), if is_collected { 8 } else { 1 });
    }
}

#[test]
fn another_ref_reads_the_commits_that_are_missing() {
    let rig = filled(Kind::Commits, 10);
    let only_on_topic = change(&rig, |repo| {
        let base = repo.log("main")[5].sha.clone();
        repo.set_branch("topic", &base);
        repo.at(SETTLED - DAY).add_commit("topic", |_| {})
    });
    let first = run(&rig, Kind::Commits, None);
    assert_eq!(
        rig.read(&feed(Kind::Commits, Some(&first)).option("ref", "topic")).ok().keys(),
        [only_on_topic].into()
    );
}

#[test]
fn an_earlier_start_date_reads_what_is_missing() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 20);
        let from = |age, prior| {
            rig.read(&feed(kind, prior).option("start_date", format_time(SETTLED - age))).ok()
        };
        let first = from(4, None);
        let second = from(9, Some(&first));
        assert_eq!((first.rows(), second.rows()), (5, 10), "{kind:?}");
        assert_mentions(&rig.host.events().warnings()[0], &["'start_date' is earlier"]);
        assert_eq!(run(&rig, kind, Some(&from(2, Some(&second)))).keys(), rig.truth(kind));
    }
}

#[test]
fn an_unfinished_run_is_followed_beyond_the_lookback() {
    let rig = Rig::default();
    let id = change(&rig, |repo| repo.at(NOW - 100 * DAY).add_run(|_| {}));
    for age in (1..99).rev() {
        change(&rig, |repo| repo.at(NOW - age * DAY).add_run(|run| run.complete("success")));
    }
    let spec = |prior| feed(Kind::Runs, prior).option("per_page", 10);
    let first = rig.read(&spec(None)).ok();
    let quiet = rig.read(&spec(Some(&first))).ok();
    change(&rig, |repo| repo.finish_run(id, "failure"));
    assert_eq!(rig.read(&spec(Some(&quiet))).ok().column("conclusion"), ["failure"]);
}

#[test]
fn a_release_edited_between_the_passes_comes_in_the_next_run() {
    let rig = filled(Kind::Releases, 15);
    let rows = change(&rig, |repo| repo.truth(Kind::Releases));
    before_request(&rig, 4, move |repo| {
        rows.iter().for_each(|row| assert!(repo.edit_release(row.handle, |_| {})))
    });
    let spec = |prior| feed(Kind::Releases, prior).option("per_page", 10);
    let first = rig.read(&spec(None)).ok();
    let names = rig.read(&spec(Some(&first))).ok().column("name");
    assert_eq!(names.iter().filter(|name| name.as_str().unwrap().ends_with("v2")).count(), 15);
}

#[test]
fn a_release_that_lands_behind_a_full_last_page_arrives() {
    // The server's order is a shuffle, so some of these seeds put the new release last.
    let mut behind = 0;
    for seed in 0..12 {
        let rig = Rig::new(fake_github::Config { seed, ..Default::default() });
        super::fill(&rig, Kind::Releases, 2, 1);
        let spec = |prior| feed(Kind::Releases, prior).option("per_page", 2);
        let first = rig.read(&spec(None)).ok();
        change(&rig, |repo| repo.add(Kind::Releases));
        rig.traffic();
        assert_eq!(rig.read(&spec(Some(&first))).ok().rows(), 3);
        behind += u32::from(rig.traffic().records[0].status == Some(304));
    }
    assert!(behind > 0);
}

#[test]
fn a_renamed_repository_goes_on_under_either_name() {
    let rig = filled(Kind::Issues, 5);
    let first = run(&rig, Kind::Issues, None);
    change(&rig, |repo| repo.add(Kind::Issues));
    rig.server.state().store.rename(REPO, "other/name");
    for entity in ["acme/app/issues", "other/name/issues"] {
        let spec = feed(Kind::Issues, Some(&first))
            .option("entity", entity)
            .option("extra_columns", "repo");
        assert_eq!(rig.read(&spec).ok().column("repo"), ["other/name"]);
    }
}

#[test]
fn another_repository_under_the_same_name_is_read_from_its_start() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 5);
        let first = run(&rig, kind, None);
        rig.server.state().create_repo(REPO).at(NOW - 90 * DAY).add(kind);
        assert_eq!(run(&rig, kind, Some(&first)).keys(), rig.truth(kind), "{kind:?}");
        assert_mentions(&rig.host.events().warnings()[0], &["another repository"]);
    }
}

#[test]
fn a_longer_lookback_reads_what_the_shorter_one_missed() {
    let rig = Rig::default();
    let ids = [50, 40, 39, 38].map(|age| {
        change(&rig, |repo| repo.at(NOW - age * DAY).add_run(|run| run.complete("failure")))
    });
    let spec = |prior| feed(Kind::Runs, prior).option("per_page", 2);
    let first = rig.read(&spec(None)).ok();
    change(&rig, |repo| repo.rerun(ids[0]));
    rig.advance(DAY);
    let missed = rig.read(&spec(Some(&first))).ok();
    let longer = rig.read(&spec(Some(&missed)).option("lookback_days", 60)).ok();
    assert_eq!((missed.rows(), longer.keys()), (0, rig.truth(Kind::Runs)));
}

#[test]
fn a_comparison_that_github_cannot_make_or_list_falls_back_to_all_commits() {
    let cut_short = r#"{"ahead_by":2,"total_commits":1,"commits":[{"sha":"a"}]}"#;
    for fault in [fake_github::Fault::html(500), fake_github::Reply::json(200, cut_short).into()] {
        let rig = filled(Kind::Commits, 3);
        let first = run(&rig, Kind::Commits, None);
        change(&rig, |repo| (0..2).for_each(|_| repo.add(Kind::Commits)));
        rig.server.state().set_hook(move |_, request| {
            request.path().contains("/compare/").then(|| fault.clone())
        });
        assert_eq!(run(&rig, Kind::Commits, Some(&first)).keys(), rig.truth(Kind::Commits));
    }
}
