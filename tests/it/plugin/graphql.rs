//! The kinds that come from GraphQL: paging, cost, and failures inside a 200.

use std::collections::BTreeSet;

use fake_github::{
    Caller, Config, DAY, EventType, Fault, GraphqlConfig, GraphqlFault, HOUR, Kind, Permission,
    Reply, Resource, TOKEN, User, format_time,
};
use pz_github_tests::{NOW, Outcome, REPO, Rig};
use pz_plugin_abi::{ErrorCode, PartOutcome, ReadSpec};
use serde_json::{Value, json};

use super::{SETTLED, assert_mentions, before_request, change, feed, spec, truth};

fn with(graphql: GraphqlConfig) -> Rig {
    Rig::new(Config { graphql, gzip: false, ..Config::default() })
}

/// Settled pulls, a second apart, with this many reviews each.
fn reviewed(graphql: GraphqlConfig, reviews: &[usize]) -> Rig {
    let rig = with(graphql);
    change(&rig, |repo| {
        for (age, reviews) in (0..reviews.len() as i64).rev().zip(reviews) {
            let mut repo = repo.at(SETTLED - age);
            let number = repo.add_pull(|_, _| {});
            (0..*reviews).for_each(|_| assert!(repo.add_review(number, |_| {}).is_some()));
        }
    });
    rig
}

fn sample(graphql: GraphqlConfig) -> Rig {
    let rig = with(graphql);
    rig.server.state().add_sample();
    rig
}

fn both_cursors() -> [GraphqlConfig; 2] {
    [false, true].map(|offset_cursors| GraphqlConfig { offset_cursors, ..GraphqlConfig::default() })
}

#[test]
fn a_thousand_pulls_with_their_children_keep_to_their_cost() {
    const KINDS: [&str; 4] = ["pulls", "pulls/stats", "pulls/reviews", "pulls/commits"];
    let rig = with(GraphqlConfig::default());
    rig.server.state().generate_pulls(REPO, 1000);
    rig.advance(DAY);
    let expected =
        [1000, 1000, truth(&rig, Kind::Reviews).len(), truth(&rig, Kind::PullCommits).len()];
    let mut backfills = None;
    for is_feed in [false, true] {
        let outcomes = KINDS.map(|kind| rig.read(&spec(kind).option("feed", is_feed)).ok());
        assert_eq!(outcomes.each_ref().map(Outcome::rows), expected);
        let traffic = rig.traffic();
        println!("feed {is_feed}: {} requests, {} points", traffic.requests, traffic.points);
        assert!(traffic.requests <= 70 && traffic.points <= 300);
        assert_eq!(outcomes.iter().map(|it| it.stats.points).sum::<u64>(), traffic.points);
        backfills = Some(outcomes);
    }

    // Every twentieth pull needs a follow-up for its commits.
    change(&rig, |repo| (1..=10).for_each(|n| assert!(repo.add_review(n * 10, |_| {}).is_some())));
    rig.advance(DAY);
    let updates = KINDS
        .iter()
        .zip(backfills.unwrap())
        .map(|(kind, prior)| rig.read(&feed(kind, Some(&prior))).ok());
    let rows: Vec<_> = updates.map(|outcome| outcome.rows()).collect();
    let traffic = rig.traffic();
    println!("after 10 changes: {} requests, {} points", traffic.requests, traffic.points);
    assert!(rows[..2] == [10, 10] && traffic.requests <= 13, "{rows:?}");
}

#[test]
fn long_lists_of_children_come_whole_and_in_order() {
    for config in both_cursors() {
        let rig = reviewed(config, &[0, 130, 1, 31]);
        let issue = change(&rig, |repo| repo.add_issue(|_| {}));
        for event in [EventType::Labeled, EventType::Subscribed].repeat(250) {
            change(&rig, |repo| repo.add_event(issue, event, |_| {}));
        }
        let commits = change(&rig, |repo| {
            repo.force_push_pull(1, 45);
            repo.pull(1)
                .unwrap()
                .commits
                .iter()
                .map(|commit| commit.sha.clone())
                .collect::<Vec<_>>()
        });
        let reviews = rig.read(&spec("pulls/reviews")).ok();
        assert_eq!((reviews.keys(), reviews.stats.requests), (truth(&rig, Kind::Reviews), 3));
        assert_eq!(rig.read(&spec("issues/timeline")).ok().column("event"), ["labeled"; 250]);
        let read = rig.read(&spec("pulls/commits")).ok();
        let tail = read.rows() - 45;
        assert_eq!(read.column("sha")[tail..], commits);
        assert_eq!(read.column("position")[tail..], (1..=45).collect::<Vec<_>>());
    }
}

#[test]
fn commits_beyond_githubs_cap_are_warned_of() {
    let rig = reviewed(GraphqlConfig::default(), &[0]);
    change(&rig, |repo| repo.at(SETTLED).force_push_pull(1, 260));
    assert_eq!(rig.read(&spec("pulls/commits")).ok().rows(), 250);
    assert_mentions(
        &rig.host.events().warnings()[0],
        &["does not list 10 of the commits of pull request 1"],
    );
}

#[test]
fn a_deletion_between_pages_makes_no_parent_or_child_slip() {
    for config in both_cursors() {
        let rig = reviewed(config, &[1; 30]);
        let before = truth(&rig, Kind::Reviews);
        before_request(&rig, 3, |repo| {
            (2..19).for_each(|number| assert!(repo.delete_issue(number)))
        });
        assert_eq!(rig.read(&spec("pulls/reviews").option("per_page", 10)).ok().keys(), before);

        let rig = reviewed(config, &[30]);
        let first = change(&rig, |repo| repo.truth(Kind::Reviews)[0].handle);
        before_request(&rig, 2, move |repo| assert!(repo.delete_review(1, first)));
        let outcome = rig.read(&spec("pulls/reviews").option("per_page", 10)).ok();
        assert!(outcome.keys().is_superset(&truth(&rig, Kind::Reviews)));
        assert!(outcome.column("pull_updated_at").iter().all(|time| *time == SETTLED));
    }
}

#[test]
fn a_repository_hidden_before_a_follow_up_does_not_pass_for_deleted_parents() {
    let rig = reviewed(GraphqlConfig::default(), &[40]);
    before_request(&rig, 2, |repo| repo.settings.hidden = true);
    assert_eq!(rig.read(&feed("pulls/reviews", None)).failure().code, ErrorCode::NotFound);

    let rig = reviewed(GraphqlConfig::default(), &[40, 2]);
    before_request(&rig, 2, |repo| assert!(repo.delete_issue(1)));
    assert_eq!(rig.read(&feed("pulls/reviews", None)).ok().keys(), truth(&rig, Kind::Reviews));
}

#[test]
fn a_changed_parent_brings_all_its_children_and_is_reported_complete() {
    let rig = reviewed(GraphqlConfig::default(), &[3, 1, 5]);
    let first = rig.read(&feed("pulls/reviews", None)).ok();
    let repo_id = change(&rig, |repo| {
        let only = repo.truth(Kind::Reviews).into_iter().find(|row| row.parent == Some(2));
        assert!(
            repo.delete_review(2, only.unwrap().handle) && repo.add_review(1, |_| {}).is_some()
        );
        repo.id()
    });
    let mut spec = feed("pulls/reviews", Some(&first));
    spec.batch_rows = Some(3);
    let reader = rig.connect().unwrap().open(&spec).unwrap();
    let step = || {
        let rows = reader.next_batch().unwrap().map(|batch| batch.num_rows());
        let mut completed = reader.state().unwrap().completed_parents;
        completed.sort_by_key(|key| key[1].as_i64());
        json!([rows, completed])
    };
    assert_eq!(
        [step(), step(), step()],
        [json!([3, []]), json!([1, [[repo_id, 1], [repo_id, 2]]]), json!([null, []])]
    );
}

#[test]
fn refresh_open_catches_what_moves_no_timestamp() {
    let rig = reviewed(GraphqlConfig::default(), &[1; 12]);
    change(&rig, |repo| repo.at(SETTLED).merge_pull(3));
    let mut last = rig.read(&feed("pulls/reviews", None)).ok();
    let review = change(&rig, |repo| repo.truth(Kind::Reviews)[11].clone());
    change(&rig, |repo| {
        assert!(repo.dismiss_review_quietly(review.parent.unwrap(), review.handle))
    });
    assert_eq!(rig.read(&feed("pulls/reviews", Some(&last))).ok().rows(), 0);
    let refresh = |prior: &Outcome| feed("pulls/reviews", Some(prior)).option("refresh_open", true);
    let refreshed = rig.read(&refresh(&last)).ok();
    assert!(refreshed.rows() == 11 && refreshed.column("state").contains(&json!("DISMISSED")));

    let mut keys = BTreeSet::new();
    for _ in 0..6 {
        last = rig.read(&refresh(&last).option("per_page", 3).option("max_requests", 1)).ok();
        keys.extend(last.keys());
    }
    assert_eq!(keys, refreshed.keys());
}

#[test]
fn watermarks_and_windows_go_by_the_parents_time() {
    let rig = reviewed(GraphqlConfig::default(), &[2; 10]);
    change(&rig, |repo| repo.add_review(1, |_| {}));
    let mut spec = spec("pulls/reviews").option("per_page", 3);
    (spec.cursor, spec.lower_bound) =
        (Some("pull_updated_at".into()), Some(format_time(SETTLED - 3)));
    assert_eq!(rig.read(&spec).ok().column("pull_number"), [8, 8, 9, 9, 10, 10]);
    spec.upper_bound = Some(format_time(SETTLED - 1));
    assert_eq!(rig.read(&spec).ok().column("pull_number"), [8, 8, 9, 9]);
    rig.advance(60);
    (spec.cursor, spec.upper_bound) = (Some("submitted_at".into()), None);
    assert_eq!(rig.read(&spec).ok().column("pull_number"), [1, 8, 8, 9, 9, 10, 10]);
}

#[test]
fn a_backfill_goes_on_also_from_a_cursor_that_has_expired() {
    for (config, expires) in both_cursors().into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let rig = reviewed(config, &[1, 1, 1, 7].repeat(10));
        let (mut keys, mut last, mut runs) = (BTreeSet::new(), None::<Outcome>, 0);
        while !last.as_ref().is_some_and(|outcome| outcome.state.caught_up) {
            if expires && runs == 3 {
                let refusal =
                    json!({"errors": [{"type": "INVALID_CURSOR_ARGUMENTS", "message": "No"}]});
                rig.server.state().queue_passes(1);
                rig.server.state().queue_fault(Reply::json(200, refusal.to_string()));
            }
            let spec = feed("pulls/reviews", last.as_ref())
                .option("per_page", 5)
                .option("max_requests", 1);
            let outcome = rig.read(&spec).ok();
            keys.extend(outcome.keys());
            (last, runs) = (Some(outcome), runs + 1);
            assert!(runs < 20);
        }
        assert_eq!((keys, runs > 4), (truth(&rig, Kind::Reviews), true));
    }
}

#[test]
fn statuses_of_an_old_deployment_arrive_until_it_is_inactive() {
    let rig = with(GraphqlConfig::default());
    let ids = change(&rig, |repo| {
        let deploy = |age: i64| {
            let mut repo = repo.at(NOW - age * DAY);
            let id = repo.add_deployment(|_| {});
            repo.add_deployment_status(id, |status| {
                status.state = if age == 80 { "SUCCESS" } else { "FAILURE" }
            });
            id
        };
        (1..=100).rev().map(deploy).collect::<Vec<_>>()
    });
    let run = |prior: Option<&Outcome>| {
        rig.read(&feed("deployments/statuses", prior).option("per_page", 10)).ok()
    };
    let idle = run(Some(&run(None)));
    change(&rig, |repo| {
        repo.add_deployment_status_quietly(ids[20], |status| status.state = "INACTIVE")
    });
    rig.advance(2 * HOUR);
    let late = run(Some(&idle));
    assert_eq!((idle.rows(), late.column("state")), (0, vec![json!("inactive")]));
    assert_eq!((idle.stats.requests, run(Some(&late)).stats.requests), (9, 4));
}

#[test]
fn a_heavy_query_is_halved_and_never_repeated() {
    for fault in [
        GraphqlFault::TimeOut { above_nodes: 1000, status: 502, html: true },
        GraphqlFault::TimeOut { above_nodes: 1000, status: 504, html: false },
        GraphqlFault::ResourceLimits { above_nodes: 1000 },
    ] {
        let rig = reviewed(GraphqlConfig::default(), &[1; 700]);
        let mut seen = 0;
        rig.server.state().set_hook(move |_, _| {
            seen += 1;
            (seen < 6).then(|| fault.into())
        });
        assert_eq!(rig.read(&spec("pulls/reviews")).ok().keys(), truth(&rig, Kind::Reviews));
        let records = rig.traffic().records;
        let sizes: Vec<_> = records
            .iter()
            .map(|it| it.request.graphql.as_ref().unwrap().variables["first"].clone())
            .collect();
        assert_eq!(
            (&sizes[..3], sizes.last().unwrap()),
            (&[json!(100), json!(50), json!(25)][..], &json!(100)),
            "{sizes:?}"
        );
    }
}

#[test]
fn a_null_from_an_error_is_never_an_empty_list() {
    for field in ["pullRequests", "reviews"] {
        for (error_type, code) in
            [(None, ErrorCode::Unavailable), (Some("FORBIDDEN"), ErrorCode::Forbidden)]
        {
            let null_node = GraphqlFault::NullNode { field, error_type };
            for fault in [GraphqlFault::NullConnection { field, error_type }, null_node] {
                let rig = reviewed(GraphqlConfig::default(), &[2, 2]);
                rig.server.state().set_hook(move |_, _| Some(fault.into()));
                let outcome = rig.read(&spec("pulls/reviews"));
                if fault == null_node && error_type.is_some() {
                    assert_eq!(outcome.ok().state.parts[0].outcome, PartOutcome::Partial);
                } else if field == "reviews" || error_type.is_some() {
                    assert_eq!(outcome.failure().code, code, "{fault:?}");
                } else {
                    // REST lists the pull requests too.
                    assert_eq!(outcome.ok().rows(), 4, "{fault:?}");
                }
                rig.server.state().clear_hook();
                rig.server.state().queue_fault(fault);
                assert_eq!(rig.read(&spec("pulls/reviews")).rows() == 4, error_type.is_none());
            }
        }
    }
}

#[test]
fn graphql_has_its_own_budget() {
    for limit_type in ["RATE_LIMITED", "RATE_LIMIT"] {
        let rig = reviewed(GraphqlConfig { limit_type, ..GraphqlConfig::default() }, &[1])
            .with("max_wait_seconds", 0);
        rig.server.state().set_remaining_of(&Caller::fixture_user(), Resource::Graphql, 3);
        let connection = rig.connect().unwrap();
        let read = |kind| Outcome::drain(connection.open(&spec(kind)));
        let error = read("pulls/commits").failure();
        assert_eq!(
            (error.code, error.retry_after.unwrap().as_secs()),
            (ErrorCode::RateLimited, 3600)
        );
        assert_eq!(
            (read("pulls/stats").failure().code, read("pulls").ok().rows()),
            (ErrorCode::RateLimited, 1)
        );
        assert_eq!(rig.traffic().queries, 1);

        let rig = rig.with("max_wait_seconds", Value::Null);
        assert_eq!(rig.read(&spec("pulls/commits")).ok().stats.throttled, 1);
        assert_eq!(rig.host.events().waits, [3601]);
    }
}

#[test]
fn without_a_credential_it_is_refused_before_any_request() {
    let rig = Rig::default().with("token", Value::Null);
    assert_mentions(
        &rig.read(&spec("pulls/reviews")).failure().message,
        &["needs a credential", "'token'"],
    );
    assert_eq!(rig.traffic().requests, 0);
}

#[test]
fn a_missing_scope_is_named_with_what_needs_it() {
    let rig = sample(GraphqlConfig::default());
    rig.server.state().accounts.set_scopes(TOKEN, &["repo"]);
    let stats = |columns| {
        rig.read(&ReadSpec::named("sample/repo/pulls/stats").option("extra_columns", columns))
    };
    assert_eq!(stats("all").ok().rows(), 2);
    assert_mentions(
        &stats("author_email").failure().message,
        &["read:user", "column 'author_email'"],
    );
    for (kind, scope) in [("members", "read:org"), ("projects", "read:project")] {
        let error = rig.read(&ReadSpec::named(format!("sample/-/{kind}"))).failure();
        assert_mentions(&error.message, &[kind, scope]);
        assert_eq!((error.code, rig.host.events().warnings().len()), (ErrorCode::Forbidden, 0));
    }
}

#[test]
fn without_project_access_board_events_are_left_out_with_one_warning() {
    for (kind, is_classic) in
        ["pulls", "issues"].into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let rig = sample(GraphqlConfig::default());
        let events = |entity: &str| {
            let spec = ReadSpec::named(format!("{entity}/{kind}/timeline")).option("per_page", 5);
            let mut events = rig.read(&spec).ok().column("event");
            events.sort_by_key(Value::to_string);
            events
        };
        let mut expected = events("sample/repo");
        assert_eq!(
            expected.extract_if(.., |event| event == "project_v2_item_status_changed").count(),
            2
        );
        match is_classic {
            true => rig.server.state().accounts.set_scopes(TOKEN, &["repo", "read:org"]),
            false => {
                rig.server.state().accounts.withhold(&Caller::fixture_user(), Permission::Projects)
            }
        }
        rig.server.state().store.delete("sample/broken-text");
        assert_eq!(events("sample/*"), expected);
        let warnings = rig.host.events().warnings();
        assert!(warnings.len() == 1 && warnings[0].contains("read:project"), "{warnings:?}");
    }
}

#[test]
fn without_the_organization_scope_only_teams_lose_their_names() {
    let rig = sample(GraphqlConfig::default());
    let message =
        "The 'slug' field requires one of the following scopes: ['read:org', 'read:discussion']";
    rig.server.state().set_hook(move |_, request| {
        let query = &request.graphql.as_ref()?.query;
        let refusal = json!({"errors": [{"type": "INSUFFICIENT_SCOPES", "message": message}]});
        ["on Team", "on Organization"]
            .iter()
            .any(|it| query.contains(it))
            .then(|| Reply::json(200, refusal.to_string()).into())
    });
    let outcome = rig.read(&ReadSpec::named("sample/repo/pulls/timeline")).ok();
    let targets: Vec<_> =
        outcome.column("target_type").into_iter().zip(outcome.column("target")).collect();
    assert!(
        targets.contains(&(json!("Team"), Value::Null))
            && targets.contains(&(json!("Bot"), json!("helper[bot]")))
    );
    assert_mentions(&rig.host.events().warnings()[0], &["read:org"]);
}

#[test]
fn an_older_enterprise_server_gets_a_smaller_query() {
    let graphql = GraphqlConfig { older_schema: true, ..GraphqlConfig::default() };
    let rig = Rig::new(Config { graphql, ..Config::enterprise() });
    rig.server.state().add_sample();
    let read =
        |kind| rig.read(&ReadSpec::named(format!("sample/repo/{kind}")).option("per_page", 5)).ok();
    let stats = read("pulls/stats");
    assert_eq!((stats.column("total_comments"), stats.stats.requests), (vec![Value::Null; 2], 3));
    assert!(!stats.column("comments")[0].is_null());
    let events = read("issues/timeline").column("event");
    assert!(events.contains(&json!("labeled")) && !events.contains(&json!("issue_type_added")));
    assert!(read("pulls/timeline").column("target").contains(&json!("maintainers")));
    assert_eq!(read("pulls/reviews").stats.requests, 2);
    let warnings = rig.host.events().warnings();
    assert_eq!(warnings.len(), 3, "{warnings:?}");
    assert_mentions(&warnings[0], &["PullRequest.totalCommentsCount"]);
    assert_mentions(&warnings[1], &["IssueTypeAddedEvent"]);
}

#[test]
fn values_are_spelled_as_in_rest() {
    let rig = sample(GraphqlConfig::default());
    let has = |kind: &str, columns: &[&str], values: Value| {
        let outcome = rig.read(&ReadSpec::named(format!("sample/{kind}"))).ok();
        let columns: Vec<_> = columns.iter().map(|name| outcome.column(name)).collect();
        let rows: Vec<Value> = (0..outcome.rows())
            .map(|row| columns.iter().map(|it| it[row].clone()).collect())
            .collect();
        assert!(rows.contains(&values), "{kind}: no {values} in {rows:?}");
    };
    let (author, bot) = (["author", "author_id", "author_type"], User::named("helper[bot]"));
    for kind in ["repo/pulls/reviews", "repo/pulls/comments"] {
        has(kind, &author, json!([bot.login, bot.id, "Bot"]));
        has(kind, &author, json!([null, null, null]));
    }
    has("repo/pulls/reviews", &author, json!(["user31", null, "EnterpriseUserAccount"]));
    has("repo/pulls/reviews", &["state", "submitted_at"], json!(["PENDING", null]));
    let signature = ["verified", "verification_reason", "is_merge"];
    has("repo/pulls/commits", &signature, json!([true, "valid", false]));
    has("repo/pulls/commits", &signature, json!([false, "unsigned", false]));
    has("repo/pulls/commits", &signature, json!([false, "unknown_key", true]));
    let target = ["event", "target", "target_type"];
    has(
        "repo/pulls/timeline",
        &target,
        json!(["review_requested", "ent:security", "EnterpriseTeam"]),
    );
    has("repo/pulls/timeline", &target, json!(["assigned", "helper[bot]", "Bot"]));
    has("repo/issues/timeline", &["event", "state_reason"], json!(["closed", "not_planned"]));
    has(
        "repo/issues/timeline",
        &["event", "previous_value"],
        json!(["project_v2_item_status_changed", null]),
    );
    has("repo/issues/timeline", &["previous_value", "value"], json!(["Task", "Bug"]));
    has(
        "repo/issues/timeline",
        &["field", "value", "options", "previous_options"],
        json!(["Areas", null, r#"["api","docs"]"#, r#"["api"]"#]),
    );
    has("repo/branches", &["name", "is_default"], json!(["main", true]));
    has("repo/branches", &["name", "is_default"], json!(["topic", false]));
    has("-/members", &["owner", "login", "role"], json!(["sample", "user0", "admin"]));
}

#[test]
fn a_deleted_account_is_null_from_both_apis() {
    let rig = Rig::default();
    change(&rig, |repo| {
        let id = repo.add_deployment(|it| it.creator = Some(User::named("ghost")));
        repo.add_deployment_status(id, |it| it.creator = None);
    });
    for kind in ["deployments", "deployments/statuses"] {
        let outcome = rig.read(&spec(kind)).ok();
        assert_eq!(
            [outcome.column("creator"), outcome.column("creator_id")],
            [[Value::Null], [Value::Null]]
        );
    }
}

#[test]
fn a_query_asks_only_for_its_columns_and_holds_no_name() {
    let rig = reviewed(GraphqlConfig::default(), &[40]);
    change(&rig, |repo| repo.add(Kind::Pulls));
    assert_eq!(rig.read(&spec("pulls/reviews").option("columns", "state")).ok().rows(), 40);
    for record in rig.traffic().records {
        let query = record.request.graphql.unwrap().query;
        assert!(
            query.contains("state")
                && !["body", "author", "acme", "app"].iter().any(|it| query.contains(it)),
            "{query}"
        );
    }
}

#[test]
fn an_unknown_owner_or_repository_is_not_an_empty_one() {
    let rig = Rig::default();
    rig.server.state().create_user("user1");
    for (entity, words) in [
        ("acme/gone/branches", "gone"),
        ("gone/-/members", "no owner 'gone'"),
        ("user1/-/members", "'user1' is no Organization"),
        ("gone/-/repos", "404"),
    ] {
        let error = rig.read(&ReadSpec::named(entity)).failure();
        assert_eq!(error.code, ErrorCode::NotFound);
        assert_mentions(&error.message, &[words]);
    }
    rig.server.state().fail_repo(REPO, Fault::saml_required("acme"));
    assert_mentions(&rig.read(&spec("branches")).failure().message, &["SAML"]);
}

#[test]
fn a_commit_too_large_to_count_costs_only_the_counts_of_its_page() {
    let rig = with(GraphqlConfig::default());
    rig.server.state().generate_pulls(REPO, 9);
    let message = "The additions count for this commit is unavailable.";
    let refusal =
        json!({"data": null, "errors": [{"type": "SERVICE_UNAVAILABLE", "message": message}]});
    rig.server.state().queue_fault(Reply::json(200, refusal.to_string()));
    let outcome =
        rig.read(&spec("pulls/commits").option("extra_columns", "all").option("per_page", 5)).ok();
    assert_eq!(outcome.rows(), truth(&rig, Kind::PullCommits).len());
    for (number, additions) in outcome.column("pull_number").iter().zip(outcome.column("additions"))
    {
        assert_eq!(additions.is_null(), number.as_i64() <= Some(5), "{number}");
    }
    assert_mentions(&rig.host.events().warnings()[0], &["cannot count the lines"]);
}

#[test]
fn a_parent_with_a_child_that_is_gone_is_not_reported_complete() {
    let rig = reviewed(GraphqlConfig::default(), &[2, 2]);
    rig.server
        .state()
        .queue_fault(GraphqlFault::NullNode { field: "reviews", error_type: Some("NOT_FOUND") });
    let reader = rig.connect().unwrap().open(&spec("pulls/reviews")).unwrap();
    assert_eq!(reader.next_batch().unwrap().unwrap().num_rows(), 3);
    let completed = reader.state().unwrap().completed_parents;
    assert_eq!(completed.iter().map(|key| key[1].clone()).collect::<Vec<_>>(), [2]);
    assert_mentions(&rig.host.events().warnings()[0], &["null for some `reviews`"]);
}
