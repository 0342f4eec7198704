//! One test for each way in which pz's C# connector fails to finish or loses rows.

use fake_github::{Config, DAY, Fault, Kind, Reply, Secondary};
use pz_github_tests::{NOW, REPO, Rig, feed, spec, watermark};
use pz_plugin_abi::{ErrorCode, ReadSpec};
use serde_json::{Value, json};

use super::{SETTLED, assert_mentions, before_request, change, fill, filled};

#[test]
fn runs_are_read_wrapped_or_bare() {
    let rig = filled(Kind::Runs, 3);
    assert_eq!(rig.read(&spec(Kind::Runs)).ok().rows(), 3);
    rig.server.state().queue_fault(Reply::json(200, r#"[{"id":54000000001}]"#));
    assert_eq!(rig.read(&spec(Kind::Runs)).ok().column("id"), [54_000_000_001_i64]);
}

#[test]
fn the_quota_and_an_outage_cost_no_finished_page() {
    let rig = Rig::new(Config { budget: Some(3), ..Config::default() });
    fill(&rig, Kind::Issues, 10, 1);
    rig.server.state().queue_passes(5);
    rig.server.state().queue_fault(Fault::html(502));
    let outcome = rig.read(&spec(Kind::Issues).option("per_page", 1)).ok();
    assert_eq!((outcome.rows(), outcome.stats.requests), (10, 11));
}

#[test]
fn an_error_during_the_stream_keeps_its_class() {
    let rig = filled(Kind::Issues, 10).with("max_wait_seconds", 0);
    rig.server.state().queue_passes(1);
    rig.server.state().queue_fault(Fault::html(502));
    let outcome = rig.read(&spec(Kind::Issues).option("per_page", 5));
    assert_eq!((outcome.rows(), outcome.failure().transient), (5, true));
}

#[test]
fn an_empty_repository_has_no_commits_and_a_bare_secondary_limit_is_transient() {
    let rig = Rig::default().with("max_wait_seconds", 0);
    assert_eq!(rig.read(&spec(Kind::Commits)).ok().rows(), 0);
    let empty = rig.read(&feed(Kind::Commits, None)).ok();
    change(&rig, |repo| repo.add(Kind::Commits));
    assert_eq!(rig.read(&feed(Kind::Commits, Some(&empty))).ok().rows(), 1);

    rig.server
        .state()
        .queue_fault(Fault::SecondaryLimit { status: 403, form: Secondary::MessageWithoutHeaders });
    assert_eq!(rig.read(&spec(Kind::Commits)).failure().code, ErrorCode::RateLimited);
}

#[test]
fn an_odd_value_costs_only_itself() {
    let rig = Rig::default();
    let odd = [
        br#"[{"id":1,"issue_url":"https://x.example/issues/abc","user":"nobody","html_url":7,"#
            .as_slice(),
        br#""created_at":"yesterday","updated_at":null,"reactions":{"total_count":3000000000},"#,
        b"\"body\":\"a\\ud83db\xff\"}]",
    ]
    .concat();
    rig.server.state().queue_fault(Reply::json(200, "[{\"id\":1,"));
    rig.server.state().queue_fault(Reply::json(200, odd));
    let outcome = rig
        .read(&watermark(Kind::Comments, Some(SETTLED)).option("extra_columns", "reactions"))
        .ok();
    assert_eq!(
        (outcome.column("id"), outcome.column("body")),
        (vec![json!(1)], vec![json!("a\u{fffd}b\u{fffd}")])
    );
    for name in ["issue_number", "author", "created_at", "updated_at", "html_url", "reactions"] {
        assert_eq!(outcome.column(name), [Value::Null], "{name}");
    }
    let warnings = rig.host.events().warnings();
    assert_eq!(warnings.len(), 4, "{warnings:?}");
    assert_mentions(&warnings[0], &["'issue_number' is null", "row 1"]);

    rig.server
        .state()
        .queue_fault(Reply::json(200, r#"[{"id":1,"number":null,"draft":null},{"id":2}]"#));
    let pulls = rig.read(&spec(Kind::Pulls)).ok();
    assert_eq!([pulls.column("number"), pulls.column("draft")].concat(), vec![Value::Null; 4]);
}

#[test]
fn a_renamed_private_repository_is_followed_with_the_token() {
    let rig = filled(Kind::Issues, 25);
    change(&rig, |repo| repo.private = true);
    rig.server.state().store.rename(REPO, "acme/renamed");
    let outcome = rig.read(&spec(Kind::Issues).option("per_page", 10)).ok();
    assert_eq!((outcome.rows(), outcome.stats.requests), (25, 4));
}

#[test]
fn a_change_in_the_watermarks_own_second_or_listed_late_is_not_lost() {
    let rig = filled(Kind::Issues, 1);
    change(&rig, |repo| repo.add(Kind::Issues));
    let first = rig.read(&watermark(Kind::Issues, None)).ok();
    change(&rig, |repo| repo.listed_after(20).add(Kind::Issues));
    rig.advance(60);
    let highest = first.column("updated_at").iter().filter_map(Value::as_i64).max();
    let second = rig.read(&watermark(Kind::Issues, highest)).ok();
    assert_eq!(&first.keys() | &second.keys(), rig.truth(Kind::Issues));
}

#[test]
fn rows_that_leave_an_ascending_list_make_no_other_slip() {
    for per_second in [1, 35] {
        let rig = Rig::new(Config::enterprise());
        fill(&rig, Kind::Issues, 35, per_second);
        let before = rig.truth(Kind::Issues);
        before_request(&rig, 2, |repo| assert!(repo.edit_issue(2, |_| {}) && repo.delete_issue(3)));
        assert_eq!(rig.read(&spec(Kind::Issues).option("per_page", 10)).ok().keys(), before);
    }
}

#[test]
fn rows_that_move_in_a_descending_list_are_neither_skipped_nor_repeated() {
    for kind in [Kind::Pulls, Kind::Commits, Kind::Releases, Kind::Runs] {
        for victim in [0, 17, 34] {
            let rig = filled(kind, 35);
            let rows = change(&rig, |repo| repo.truth(kind));
            let (gone, mut stayers) = (rows[victim].clone(), rig.truth(kind));
            stayers.remove(&gone.key);
            before_request(&rig, 2, move |repo| match kind {
                Kind::Pulls => drop((repo.delete_issue(gone.handle), repo.edit_issue(20, |_| {}))),
                Kind::Releases => drop(repo.delete_release(gone.handle)),
                Kind::Runs => drop(repo.delete_run(gone.handle)),
                _ => repo.add(kind),
            });
            assert!(
                rig.read(&spec(kind).option("per_page", 10)).ok().keys().is_superset(&stayers),
                "{kind:?}"
            );
        }
    }
}

#[test]
fn commits_merged_late_arrive_and_a_future_date_is_no_watermark() {
    let rig = filled(Kind::Commits, 3);
    let first = rig.read(&feed(Kind::Commits, None)).ok();
    let (old, future) = change(&rig, |repo| {
        repo.set_branch("topic", "main");
        let old = repo.at(NOW - 90 * DAY).add_commit("topic", |_| {});
        repo.merge("main", "topic");
        (old, repo.at(NOW + 9000 * DAY).add_commit("main", |_| {}))
    });
    let second = rig.read(&feed(Kind::Commits, Some(&first))).ok().keys();
    assert!(second.len() == 3 && second.contains(&old) && second.contains(&future));
    rig.advance(60);
    let by_watermark = rig.read(&watermark(Kind::Commits, Some(SETTLED))).ok();
    assert_eq!(by_watermark.column("committed_at"), [NOW]);
}

#[test]
fn edited_and_back_dated_releases_arrive() {
    let rig = filled(Kind::Releases, 20);
    let spec = |prior| feed(Kind::Releases, prior).option("per_page", 10);
    let first = rig.read(&spec(None)).ok();
    let old = change(&rig, |repo| repo.add_release(|release| release.created_at = NOW - 900 * DAY));
    let second = rig.read(&spec(Some(&first))).ok();
    assert!(second.keys().contains(&old.to_string()));
    change(&rig, |repo| repo.edit_release(old, |release| release.body = Some("edited".into())));
    assert!(rig.read(&spec(Some(&second))).ok().column("body").contains(&json!("edited")));
}

#[test]
fn runs_that_finish_late_or_are_rerun_arrive_among_over_a_thousand() {
    let rig = Rig::default();
    let slow = change(&rig, |repo| repo.at(NOW - 34 * DAY).add_run(|_| {}));
    let again = change(&rig, |repo| repo.at(NOW - 29 * DAY).add_run(|run| run.complete("failure")));
    fill(&rig, Kind::Runs, 1200, 1);
    change(&rig, |repo| (repo.finish_run(slow, "success"), repo.rerun(again)));
    rig.advance(60);
    assert_eq!(
        rig.read(&watermark(Kind::Runs, Some(NOW - DAY))).ok().keys(),
        rig.truth(Kind::Runs)
    );
}

#[test]
fn a_link_header_is_read_whole_or_fails_the_read() {
    let rig = filled(Kind::Commits, 15);
    let next = format!("{}/repos/{REPO}/commits?note=a,b;c&page=2", rig.server.url());
    let header = |value: String| Fault::Header("link".into(), value);
    rig.server.state().queue_fault(header(format!(r#"<{next}>; title="x, y"; rel="next last""#)));
    assert_eq!(rig.read(&spec(Kind::Commits).option("per_page", 10)).ok().rows(), 15);
    for broken in
        [format!("{next}; rel=next"), format!("<{next}>"), format!("<{next}>; rel=\"next")]
    {
        rig.server.state().queue_fault(header(broken));
        assert_mentions(
            &rig.read(&spec(Kind::Commits).option("per_page", 10)).failure().message,
            &["Link header"],
        );
    }
}

#[test]
fn the_token_goes_to_no_other_origin_and_dots_are_no_names() {
    let (rig, elsewhere) = (filled(Kind::Issues, 3), filled(Kind::Issues, 3));
    let there = format!("{}/repos/{REPO}/issues?page=2", elsewhere.server.url());
    for fault in
        [Fault::next_link(&there), Fault::redirect(301, &there), Fault::redirect(307, &there)]
    {
        rig.server.state().queue_fault(fault);
        assert_mentions(&rig.read(&spec(Kind::Issues)).failure().message, &["another origin"]);
    }
    assert_eq!(elsewhere.traffic().requests, 0);
    for entity in ["../app/issues", "acme/./issues", "acme/../issues"] {
        assert_eq!(rig.read(&ReadSpec::named(entity)).failure().code, ErrorCode::InvalidConfig);
    }
}

#[test]
fn the_boundary_row_comes_only_when_asked_for() {
    for kind in Kind::BASIC {
        let (rig, mut spec) = (filled(kind, 5), watermark(kind, Some(SETTLED)));
        assert_eq!(rig.read(&spec).ok().rows(), 0);
        spec.lower_inclusive = true;
        assert_eq!(rig.read(&spec).ok().rows(), 1);
    }
}

#[test]
fn contracts_gates_and_other_cursors_are_accepted() {
    let rig = filled(Kind::Issues, 5);
    let mut spec =
        spec(Kind::Issues).option("columns", json!({"id": "bigint", "created_at": "timestamp"}));
    (spec.cursor, spec.lower_bound) =
        (Some("created_at".into()), Some(fake_github::format_time(SETTLED - 2)));
    assert_eq!(rig.read(&spec).ok().rows(), 2);
    (spec.cursor, spec.lower_bound) = (Some("id".into()), Some("3".into()));
    assert_eq!(rig.read(&spec).ok().rows(), 5);
    assert_mentions(&rig.host.events().warnings()[0], &["'id' is no timestamp"]);

    rig.traffic();
    rig.host.events().requests_until_kill = Some(0);
    assert_eq!((rig.read(&spec).failure().code, rig.traffic().requests), (ErrorCode::Cancelled, 0));
}

#[test]
fn the_check_passes_without_a_user_and_without_rate_limits() {
    let rig = Rig::default();
    rig.server.state().queue_passes(1);
    rig.server.state().queue_fault(Fault::status(403, "Resource not accessible by integration"));
    let check = rig.connect().unwrap().check().unwrap();
    assert_eq!((check.ok, &*check.message), (true, "authenticated, 5000/5000 requests remaining"));

    let check = Rig::new(Config::enterprise()).connect().unwrap().check().unwrap();
    assert_eq!((check.ok, &*check.message), (true, "authenticated as fixture-user, no rate limit"));
}
