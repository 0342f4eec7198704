//! Answers that look complete and are not.

use std::collections::BTreeSet;

use fake_github::{Config, DAY, EventType, GraphqlConfig, HOUR, Kind};
use pz_github_tests::{NOW, REPO, Rig, watermark};
use pz_plugin_abi::ReadSpec;
use serde_json::{Value, json};

use super::{SETTLED, add_full_pull, change, feed, spec, truth, warnings, with_pulls};

fn graphql(graphql: GraphqlConfig) -> Config {
    Config { graphql, ..Config::default() }
}

#[test]
fn timelines_come_whole_when_github_cuts_them_short_in_a_large_answer() {
    // Ten is what reports say. Below that, only the missing closing event tells.
    for most in [10, 3] {
        let cut_after = ("timelineItems", most);
        let rig = Rig::new(graphql(GraphqlConfig { cut_after, ..GraphqlConfig::default() }));
        change(&rig, |repo| {
            for index in 0..120 {
                let mut repo = repo.at(SETTLED);
                for number in [repo.add_pull(|_, _| {}), repo.add_issue(|_| {})] {
                    for _ in 0..if index % 7 == 0 { 130 } else { 2 } {
                        repo.add_event(number, EventType::Labeled, |_| {});
                    }
                    repo.add_event(number, EventType::Closed, |_| {});
                    repo.close_issue(number);
                }
            }
        });
        for kind in [Kind::PullTimeline, Kind::IssueTimeline] {
            let first = rig.read(&feed(kind.path(), None)).ok();
            assert_eq!(first.keys(), truth(&rig, kind), "{kind:?} at {most}");
            change(&rig, |repo| (1..=240).for_each(|n| _ = repo.edit_issue(n, |_| {})));
            let again = rig.read(&feed(kind.path(), Some(&first))).ok();
            assert_eq!(again.keys(), truth(&rig, kind), "{kind:?} at {most}");
        }
    }
}

#[test]
fn a_thousand_timelines_keep_to_their_cost() {
    let rig = Rig::default();
    rig.server.state().generate_pulls(REPO, 1000);
    // At first none has its closing event, so one of each page is asked for again.
    for most in [230, 115] {
        let outcome = rig.read(&spec("pulls/timeline")).ok();
        assert_eq!(outcome.keys(), truth(&rig, Kind::PullTimeline));
        let traffic = rig.traffic();
        println!("1000 timelines: {} requests, {} points", traffic.requests, traffic.points);
        assert!(traffic.requests <= most);
        change(&rig, |repo| {
            (1..=1000).for_each(|n| _ = repo.add_event(n, EventType::Closed, |_| {}))
        });
    }
}

#[test]
fn a_pull_that_keeps_its_place_in_the_order_by_update_is_found() {
    const KINDS: [Kind; 6] = [
        Kind::Reviews,
        Kind::Conversation,
        Kind::PullCommits,
        Kind::PullStats,
        Kind::PullTimeline,
        Kind::PullFiles,
    ];
    let rig = with_pulls(Config::default(), 300);
    let pulls = rig.read(&feed("pulls", None)).ok();
    let firsts = KINDS.map(|kind| rig.read(&feed(kind.path(), None)).ok());
    change(&rig, |repo| {
        repo.quirks.misplaced.insert(40, SETTLED - 260);
        repo.add_review(40, |_| {});
    });
    rig.advance(DAY);
    for (kind, first) in KINDS.into_iter().zip(firsts) {
        let rows = change(&rig, |repo| repo.truth(kind));
        let parents = rows.iter().map(|row| row.parent.unwrap_or(row.handle));
        let parents: Vec<_> = parents.map(Value::from).collect();
        let late: Vec<_> = parents.iter().filter(|it| **it == 40).cloned().collect();
        let has_own_number = matches!(kind, Kind::PullStats | Kind::PullTimeline);
        let column = if has_own_number { "number" } else { "pull_number" };
        assert_eq!(
            rig.read(&feed(kind.path(), Some(&first))).ok().column(column),
            late,
            "{kind:?}"
        );
        assert_eq!(rig.read(&spec(kind.path())).ok().column(column), parents, "{kind:?}");
    }
    assert_eq!(rig.read(&feed("pulls", Some(&pulls))).ok().column("number"), [40]);
    assert_eq!(rig.read(&watermark(Kind::Pulls, Some(SETTLED))).ok().column("number"), [40]);
}

#[test]
fn so_are_an_issue_and_a_discussion() {
    for kind in [Kind::IssueTimeline, Kind::DiscussionComments] {
        let rig = Rig::default();
        change(&rig, |repo| {
            for age in (0..150).rev() {
                let mut repo = repo.at(SETTLED - age);
                match kind {
                    Kind::IssueTimeline => repo.add(Kind::Issues),
                    _ => repo.add(Kind::Discussions),
                }
            }
        });
        let first = rig.read(&feed(kind.path(), None)).ok();
        let before = truth(&rig, kind);
        change(&rig, |repo| {
            repo.add(kind);
            repo.quirks.misplaced.insert(150, SETTLED - 200);
        });
        rig.advance(DAY);
        let late = rig.read(&feed(kind.path(), Some(&first))).ok().keys();
        assert_eq!((late.len(), &before | &late), (1, truth(&rig, kind)), "{kind:?}");
    }
}

#[test]
fn a_change_that_the_probe_cannot_see_comes_within_a_week() {
    // The second pull is among the probe's rows, and the last is not.
    for (number, most_nights) in [(29, 1), (1, 7)] {
        let rig = with_pulls(Config::default(), 30);
        add_full_pull(&mut rig.server.state().create_repo("acme/site").at(SETTLED));
        let read = |prior: Option<String>| {
            let mut spec = ReadSpec::named("acme/*/pulls/reviews").option("feed", true);
            spec.prior_token = prior;
            rig.read(&spec).ok()
        };
        let mut last = read(None);
        let review = change(&rig, |repo| {
            repo.quirks.misplaced.insert(number, SETTLED - 30 + number.cast_signed());
            repo.add_review(number, |_| {}).unwrap()
        });
        let mut nights = 0;
        while !last.column("id").contains(&review.into()) {
            nights += 1;
            assert!(nights <= most_nights, "pull {number}");
            rig.advance(DAY);
            last = read(Some(last.token()));
        }
    }
}

#[test]
fn rows_a_second_out_of_order_all_come() {
    let rig = Rig::new(Config { order_jitter: 2, ..Config::default() });
    let add = |start| {
        for second in 0..250 {
            change(&rig, |repo| {
                let mut repo = repo.at(start + second / 2);
                repo.add_run(|run| run.complete("success"));
                repo.add(Kind::Deployments);
                repo.add(Kind::Stargazers);
            });
        }
    };
    let keys = |kind| match kind {
        "actions/runs" => rig.truth(Kind::Runs),
        "deployments" => truth(&rig, Kind::Deployments),
        _ => truth(&rig, Kind::Stargazers),
    };
    add(SETTLED - HOUR);
    let kinds = ["actions/runs", "deployments", "stargazers"];
    let firsts = kinds.map(|kind| rig.read(&feed(kind, None).option("per_page", 7)).ok());
    kinds.iter().zip(&firsts).for_each(|(kind, it)| assert_eq!(it.keys(), keys(kind), "{kind}"));
    add(NOW - HOUR - 1);
    rig.advance(DAY);
    for (kind, first) in kinds.into_iter().zip(firsts) {
        let next = rig.read(&feed(kind, Some(&first)).option("per_page", 7)).ok();
        assert_eq!(&first.keys() | &next.keys(), keys(kind), "{kind}");
    }
    assert_eq!(warnings(&rig), "");
}

#[test]
fn a_list_that_ends_before_its_count_is_read_on() {
    let false_ends = Some("pullRequests");
    let rig = with_pulls(graphql(GraphqlConfig { false_ends, ..GraphqlConfig::default() }), 30);
    let outcome = rig.read(&spec("pulls/reviews").option("per_page", 7)).ok();
    assert_eq!(outcome.keys(), truth(&rig, Kind::Reviews));
}

#[test]
fn an_advisory_without_a_score_has_null_and_not_zero() {
    let rig = Rig::default();
    change(&rig, |repo| {
        for is_scored in [true, false] {
            repo.add_alert(fake_github::Scanner::Dependabot, |it| it.is_scored = is_scored);
        }
    });
    let outcome = rig.read(&spec("dependabot/alerts")).ok();
    let rows = outcome.column("number").into_iter().zip(outcome.column("cvss_v3_score"));
    let is_null: BTreeSet<_> = rows.map(|(n, score)| (n.as_i64(), score.is_null())).collect();
    assert_eq!(is_null, [(Some(1), false), (Some(2), true)].into());
}

#[test]
fn a_huge_diff_has_null_counts_and_its_files_come_by_rest() {
    let rig = with_pulls(Config::default(), 3);
    change(&rig, |repo| {
        (0..250).for_each(|_| _ = repo.at(SETTLED).add_pull_file(2, |_| {}));
        repo.quirks.huge_diffs.insert(2);
    });
    let files = rig.read(&spec("pulls/files")).ok();
    let paths: BTreeSet<_> = files.column("path").iter().map(Value::to_string).collect();
    assert_eq!((files.rows(), paths.len()), (253, 253));
    let stats = rig.read(&spec("pulls/stats")).ok();
    for column in ["changed_files", "additions", "deletions"] {
        let is_null: Vec<_> = stats.column(column).iter().map(Value::is_null).collect();
        assert_eq!(is_null, [false, true, false], "{column}");
    }
}

#[test]
fn generic_secrets_come_when_their_types_are_named() {
    let rig = Rig::default();
    change(&rig, |repo| {
        for name in [fake_github::Alert::DEFAULT_TYPE, "password", "rsa_private_key"] {
            repo.add_alert(fake_github::Scanner::Secrets, |it| it.secret_type = name);
        }
    });
    let types = |option: Option<Value>| {
        let spec = spec("secret-scanning/alerts");
        let spec = option.into_iter().fold(spec, |spec, it| spec.option("secret_types", it));
        let found = rig.read(&spec).ok().column("secret_type");
        found.iter().map(|it| it.as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(types(None), "example_key");
    assert_eq!(types(Some(json!(["password"]))), "password");
    assert_eq!(types(Some(json!(["default", "password"]))), "example_key password");
}
