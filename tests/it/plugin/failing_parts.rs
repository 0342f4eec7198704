//! One node, item, repository or way of asking fails, and the rest must come.

use std::collections::BTreeSet;

use fake_github::{
    Breakage, Caller, Cap, Caps, Config, DAY, Ending, EventType, Fault, Kind, Reply, Resource,
    Symptom, node_id,
};
use pz_github_tests::{NOW, REPO, Rig};
use pz_plugin_abi::{ErrorCode, PartOutcome, ReadSpec};
use serde_json::{Value, json};

use super::{
    SETTLED, add_full_pull, assert_mentions, change, feed, fill, filled, spec, truth, warnings,
    with_pulls,
};

fn break_node(rig: &Rig, id: String, field: Option<&'static str>, symptom: Symptom) {
    rig.server.state().broken.insert(id, Breakage { field, symptom });
}

/// Its database id.
fn id_of(rig: &Rig, kind: Kind, handle: u64) -> u64 {
    let rows = change(rig, |repo| repo.truth(kind));
    rows.into_iter().find(|row| row.handle == handle).unwrap().key.parse().unwrap()
}

fn waited(rig: &Rig) -> u64 {
    std::mem::take(&mut rig.host.events().waits).iter().sum()
}

fn everywhere(kind: &str, prior: Option<String>) -> ReadSpec {
    let mut spec = ReadSpec::named(format!("acme/*/{kind}")).option("feed", true);
    spec.prior_token = prior;
    spec
}

#[test]
fn a_forbidden_node_is_all_that_is_lost_and_its_parent_is_partial() {
    for symptom in [Symptom::SingleSignOn, Symptom::IpAllowList] {
        let rig = filled(Kind::Issues, 30);
        for number in (1..=30).chain([7]) {
            change(&rig, |repo| repo.add_event(number, EventType::Labeled, |_| {}));
        }
        let rows = change(&rig, |repo| repo.truth(Kind::IssueTimeline));
        let forbidden = rows.into_iter().find(|row| row.parent == Some(7)).unwrap().key;
        break_node(&rig, forbidden.clone(), None, symptom);

        let reader = rig.connect().unwrap().open(&spec("issues/timeline")).unwrap();
        let (mut complete, mut incomplete) = (0, Vec::new());
        loop {
            let has_more = reader.next_batch().unwrap().is_some();
            let state = reader.state().unwrap();
            complete += state.completed_parents.len();
            incomplete.extend(state.incomplete_parents);
            if !has_more {
                assert_eq!(state.parts[0].outcome, PartOutcome::Partial);
                break;
            }
        }
        let [parent] = &incomplete[..] else { panic!("{incomplete:?}") };
        assert_eq!(
            (complete, parent.key.last(), parent.outcome),
            (29, Some(&json!(7)), PartOutcome::Partial)
        );

        let outcome = rig.read(&spec("issues/timeline")).ok();
        assert_eq!(outcome.keys(), &truth(&rig, Kind::IssueTimeline) - &[forbidden].into());
        assert_eq!((outcome.stats.partial, outcome.stats.incomplete_parents), (1, 1));
        assert_mentions(&warnings(&rig), &["issue 7"]);
    }
}

#[test]
fn a_forbidden_value_is_null_and_its_row_comes() {
    let rig = with_pulls(Config::default(), 3);
    let review = truth(&rig, Kind::Reviews).pop_first().unwrap();
    break_node(
        &rig,
        node_id("PRR", review.parse().unwrap()),
        Some("author"),
        Symptom::SingleSignOn,
    );
    let outcome = rig.read(&spec("pulls/reviews")).ok();
    let is_null: Vec<_> = outcome.column("author").iter().map(Value::is_null).collect();
    assert_eq!(is_null, [true, false, false]);
}

#[test]
fn a_pull_that_fails_every_query_is_named_and_tried_again_by_the_next_run() {
    let symptoms = [Symptom::BadGateway, Symptom::NoData, Symptom::Error];
    for (symptom, field) in symptoms.into_iter().flat_map(|it| [(it, Some("reviews")), (it, None)])
    {
        let rig = with_pulls(Config::default(), 60);
        let of_23 = change(&rig, |repo| repo.truth(Kind::Reviews).remove(22).key);
        let others = || &truth(&rig, Kind::Reviews) - &[of_23.clone()].into();
        break_node(&rig, node_id("PR", id_of(&rig, Kind::Pulls, 23)), field, symptom);

        let full = rig.read(&spec("pulls/reviews"));
        assert_eq!(full.keys(), others(), "{symptom:?} {field:?}");
        assert_mentions(&full.failure().message, &["pull request 23", "skip_unreadable"]);
        let skipping = rig.read(&spec("pulls/reviews").option("skip_unreadable", true)).ok();
        assert_eq!((skipping.keys(), skipping.stats.unreadable), (others(), 1));

        let first = rig.read(&feed("pulls/reviews", None)).ok();
        change(&rig, add_full_pull);
        rig.advance(DAY);
        waited(&rig);
        let second = rig.read(&feed("pulls/reviews", Some(&first))).ok();
        assert_eq!((&first.keys() | &second.keys(), waited(&rig)), (others(), 0));
        assert_mentions(&warnings(&rig), &["pull request 23", "the next run tries again"]);

        rig.server.state().broken.clear();
        let third = rig.read(&feed("pulls/reviews", Some(&second))).ok();
        assert_eq!((third.keys(), third.stats.unreadable), ([of_23].into(), 0));
    }
}

#[test]
fn a_row_that_fails_its_rest_page_costs_only_itself_and_comes_once_it_is_served() {
    for (kind, prefix) in [(Kind::Issues, "I"), (Kind::Pulls, "PR"), (Kind::Releases, "RE")] {
        let rig = filled(kind, 250);
        let bad = rig.truth(kind).into_iter().nth(120).unwrap();
        break_node(&rig, node_id(prefix, bad.parse().unwrap()), None, Symptom::BadGatewayInRest);
        let first = rig.read(&feed(kind.path(), None)).ok();
        assert_eq!(first.keys(), &rig.truth(kind) - &[bad.clone()].into(), "{kind:?}");
        assert_eq!(first.stats.unreadable, 1);
        rig.server.state().broken.clear();
        assert!(rig.read(&feed(kind.path(), Some(&first))).ok().keys().contains(&bad), "{kind:?}");
    }
}

#[test]
fn a_run_whose_jobs_fail_is_named_and_the_others_come() {
    let rig = Rig::default();
    let runs = [(); 5].map(|()| {
        change(&rig, |repo| {
            let run = repo.at(SETTLED).add_run(|run| run.complete("success"));
            repo.at(SETTLED).add(Kind::Jobs);
            run
        })
    });
    let path = format!("/runs/{}/", runs[2]);
    rig.server.state().set_hook(move |_, request| {
        request.path().contains(&path).then(|| Reply::json(502, "{}").into())
    });
    let first = rig.read(&feed("actions/jobs", None)).ok();
    let seen: BTreeSet<_> = first.column("run_id").iter().map(Value::as_u64).collect();
    assert_eq!(seen, [0, 1, 3, 4].map(|index| Some(runs[index])).into());
    assert_mentions(&warnings(&rig), &[&format!("run {}", runs[2])]);
    rig.server.state().clear_hook();
    let second = rig.read(&feed("actions/jobs", Some(&first))).ok();
    assert_eq!(&first.keys() | &second.keys(), truth(&rig, Kind::Jobs));
}

#[test]
fn a_repository_that_always_fails_starves_no_other() {
    for status in [422, 502] {
        let rig = Rig::default();
        let names: Vec<_> = (0..8).map(|n| format!("acme/r{n}")).collect();
        names.iter().for_each(|name| _ = rig.server.state().create_repo(name));
        rig.server.state().fail_repo(REPO, Fault::from(Reply::json(status, r#"{"message":"No"}"#)));
        let mut token = None;
        for _ in 0..3 {
            names.iter().for_each(|name| rig.server.state().repo(name).add(Kind::Comments));
            rig.advance(DAY);
            let night = rig.read(&everywhere("issues/comments", token)).ok();
            assert_eq!((night.rows(), night.stats.failed), (8, 1));
            let failed = night.state.parts.iter().find(|it| it.outcome == PartOutcome::Failed);
            assert_eq!(failed.unwrap().name, REPO);
            token = Some(night.token());
        }
        assert_mentions(&warnings(&rig), &["cannot read acme/app"]);
        let full = rig.read(&ReadSpec::named("acme/*/issues/comments"));
        assert_eq!(full.rows(), 24);
        assert_mentions(&full.failure().message, &[REPO, "skip_unreadable"]);
    }
}

#[test]
fn an_outage_or_a_bad_credential_is_one_failure_and_no_item_is_skipped() {
    for (status, code) in [(502, ErrorCode::Unavailable), (401, ErrorCode::Unauthorized)] {
        let kinds = ["issues", "pulls/reviews"];
        for (kind, concurrency) in kinds.into_iter().flat_map(|kind| [(kind, 2), (kind, 8)]) {
            let rig = with_pulls(Config::default(), 300).with("concurrency", concurrency);
            rig.server.state().generate_organization("acme", 200, &[Kind::Issues, Kind::Pulls], 2);
            let mut answered = 0;
            rig.server.state().set_hook(move |_, _| {
                answered += 1;
                (answered > 8).then(|| Reply::json(status, r#"{"message":"No"}"#).into())
            });
            let outcome = rig.read(&everywhere(kind, None).option("per_page", 10));
            assert_eq!((outcome.stats.unreadable, outcome.stats.skipped), (0, 0));
            assert_eq!(outcome.failure().code, code);
            let requests = rig.traffic().requests;
            // Each repository in flight has its retries, and no other is begun.
            assert!(requests < concurrency * 40, "{kind} {status}: {requests}");
        }
    }
}

#[test]
fn releases_beyond_the_cap_come_through_graphql() {
    for (rows, ending) in [(1000, Ending::Refused), (1050, Ending::Refused), (1050, Ending::Silent)]
    {
        let caps = Caps { releases: Cap { rows: 1000, ending }, ..Caps::default() };
        let rig = Rig::new(Config { caps, ..Config::default() });
        fill(&rig, Kind::Releases, rows, 1);
        let first = rig.read(&feed("releases", None)).ok();
        assert_eq!(first.keys(), rig.truth(Kind::Releases));

        let oldest: u64 = rig.truth(Kind::Releases).pop_first().unwrap().parse().unwrap();
        change(&rig, |repo| repo.edit_release(oldest, |_| {}));
        rig.advance(DAY);
        assert!(
            rig.read(&feed("releases", Some(&first))).ok().keys().contains(&oldest.to_string())
        );

        let error = rig.with("token", Value::Null).read(&spec("releases")).failure();
        assert_eq!(error.code, ErrorCode::Incomplete);
        assert_mentions(&error.message, &["sign in"]);
    }
}

#[test]
fn comments_come_newest_first_where_an_old_since_times_out() {
    for rows in [449, 450, 500] {
        let rig = filled(Kind::Comments, rows);
        change(&rig, |repo| repo.quirks.comments_time_out_before = Some(SETTLED - 20));
        for spec in [spec("issues/comments"), feed("issues/comments", None)] {
            assert_eq!(rig.read(&spec).ok().keys(), rig.truth(Kind::Comments), "{rows}");
        }
    }
}

#[test]
fn the_probe_does_not_wait_for_graphqls_budget_and_says_that_it_was_left_out() {
    let rig = Rig::default();
    rig.server.state().generate_organization("acme", 5, &[Kind::Issues], 2);
    rig.server.state().set_remaining_of(&Caller::fixture_user(), Resource::Graphql, 0);
    assert_eq!(rig.read(&everywhere("issues", None)).ok().rows(), 10);
    assert_eq!(rig.server.state().clock.now(), NOW);
    assert_mentions(&warnings(&rig), &["left out the query", "rate limit"]);
}
