//! Options as people type them, and as they get them wrong.

use fake_github::{Kind, TOKEN};
use pz_github_plugin::GitHub;
use pz_github_tests::{Rig, feed, spec, watermark};
use pz_plugin_abi::client::Plugin;
use pz_plugin_abi::{ErrorCode, ReadSpec};
use serde_json::{Value, json};

use super::{assert_mentions, filled};

fn problems(options: Value) -> Vec<String> {
    Plugin::linked::<GitHub>().validate(&options).unwrap().errors
}

#[track_caller]
fn refusal(spec: &ReadSpec) -> String {
    let rig = Rig::default();
    let error = rig.read(spec).failure();
    assert_eq!(
        (error.code, error.transient, rig.traffic().requests),
        (ErrorCode::InvalidConfig, false, 0)
    );
    error.message
}

#[test]
fn every_wrong_connection_option_is_reported_at_once() {
    let wrong = json!({"url": "github.com", "token": " \n", "tokn": "x", "concurrency": 17, "timeout_seconds": 0.5});
    let problems = problems(wrong);
    assert_mentions(
        &problems[0],
        &["unknown connection key 'tokn'; known keys: url, token", "did you mean 'token'?"],
    );
    assert_eq!(
        problems[1..],
        [
            "'url' must be an absolute http/https URL",
            "'token' must not be empty",
            "'timeout_seconds' must be an integer; got '0.5'",
            "'concurrency' must be between 1 and 16; got 17",
        ]
    );
    let error = Rig::default().with("token", "").connect().unwrap_err();
    assert_eq!(error.message, "github: invalid connection config: 'token' must not be empty");
}

#[test]
fn a_pasted_address_a_tables_name_and_since_work_as_on_the_command_line() {
    let rig = super::with_pulls(fake_github::Config::default(), 3);
    for entity in ["https://github.com/acme/app/pulls?q=is:open", "acme/app/pulls_reviews"] {
        assert_eq!(rig.read(&ReadSpec::named(entity)).ok().rows(), 3, "{entity}");
    }
    let since = fake_github::format_time(super::SETTLED - 1);
    assert_eq!(rig.read(&spec(Kind::Pulls).option("since", since)).ok().rows(), 2);
}

#[test]
fn every_wrong_read_option_is_reported_at_once() {
    let spec =
        (spec(Kind::Issues).option("perpage", 5).option("per_page", true).option("ref", "main"))
            .option("extra_columns", "lockd")
            .option("start_date", "01/02/2025")
            .option("max_requests", 5)
            .option("lookback_days", 1);
    assert_mentions(
        &refusal(&spec),
        &[
            "github: dataset 'acme/app/issues': unknown read option 'perpage'; known: entity, per_page, ref",
            "did you mean 'per_page'?",
            "; dataset 'acme/app/issues': 'per_page' must be an integer; got 'true'",
            "'ref' is only valid for commits, git/commits, commits/files, commits/authors entities, not issues",
            "'lookback_days' is only valid for actions/runs, deployments",
            "did you mean 'locked'?",
            "'start_date' must be a date such as 2025-01-31",
            "'max_requests' needs 'feed: true'",
        ],
    );
    let out_of_range = self::spec(Kind::Pulls).option("per_page", 101.0);
    assert_mentions(&refusal(&out_of_range), &["'per_page' must be between 1 and 100; got 101"]);
}

#[test]
fn a_wrong_entity_is_named_with_the_kinds() {
    assert_mentions(
        &refusal(&ReadSpec::named("mine").option("entity", "acme/app/isues")),
        &[
            "github: dataset 'mine': 'entity' value 'acme/app/isues' is not a valid GitHub entity \
             reference (expected '{owner}/{repo}/{kind}' where kind is one of: issues, pulls, \
             issues/comments, commits, releases, actions/runs",
            "did you mean 'issues'?",
        ],
    );
    for entity in
        ["", "issues", "acme/issues", "a b/app/issues", "acme/a?x=1/issues", "acme//issues"]
    {
        assert_mentions(&refusal(&ReadSpec::named(entity)), &["not a valid GitHub entity"]);
    }
}

#[test]
fn a_wrong_cursor_or_bound_is_named() {
    let mut spec = watermark(Kind::Commits, None);
    spec.lower_bound = Some("soon".to_owned());
    assert_mentions(
        &refusal(&spec),
        &["watermark value 'soon' is not a valid timestamp for cursor 'committed_at'"],
    );
    spec.cursor = Some("commited_at".to_owned());
    assert_mentions(
        &refusal(&spec),
        &[
            "watermark cursor 'commited_at' does not match the 'commits' entity's cursor column 'committed_at'",
            "did you mean",
        ],
    );
    assert_mentions(
        &refusal(&feed(Kind::Issues, None).option("cursor", "updated_at")),
        &["'feed' keeps its own position"],
    );
}

#[test]
fn what_people_type_reads_the_same_rows() {
    let rig = filled(Kind::Issues, 3);
    let (truth, url) = (rig.truth(Kind::Issues), rig.server.url());
    let rig = (rig.with("url", format!(" {url}/\n")).with("token", format!("\u{feff}{TOKEN}\r\n")))
        .with("concurrency", "4")
        .with("timeout_seconds", 30.0)
        .with("ca_file", Value::Null);
    for per_page in [json!(2), json!(2.0), json!("2"), json!(" 2.0 ")] {
        let spec = ReadSpec::named(" acme/app/issues/ ")
            .option("per_page", per_page)
            .option("feed", "False");
        assert_eq!(rig.read(&spec).ok().keys(), truth);
        let traffic = rig.traffic();
        assert_eq!(traffic.records[0].request.param("per_page"), Some("2"));
        assert_eq!(traffic.records[0].caller, Some(fake_github::Caller::fixture_user()));
    }
}

#[test]
fn a_ref_stays_text_in_the_query() {
    let rig = Rig::default();
    let branch = "release/1.0&per_page=1#x+y";
    super::change(&rig, |repo| {
        [branch, branch, "2024", "main"].map(|name| repo.add_commit(name, |_| {}))
    });
    assert_eq!(rig.read(&spec(Kind::Commits).option("ref", branch)).ok().rows(), 2);
    assert_eq!(rig.read(&spec(Kind::Commits).option("ref", 2024.0)).ok().rows(), 1);
    assert_mentions(
        &rig.read(&spec(Kind::Commits).option("ref", "gone")).failure().message,
        &["no branch, tag or commit 'gone'"],
    );
}

#[test]
fn a_misplaced_secret_is_not_quoted_back() {
    const SECRET: &str = "ghp_veryPrivate";
    for options in [
        json!({"url": format!("https://me:{SECRET}@git.example")}),
        json!({"url": SECRET}),
        json!({"token": format!("Bearer {SECRET}")}),
        json!({"token": [SECRET]}),
        json!({"tokn": SECRET}),
        json!({"app_id": 1, "private_key": SECRET}),
        json!({"app_id": 1, "private_key_file": SECRET}),
    ] {
        let problems = problems(options).join("; ");
        assert!(!problems.is_empty() && !problems.contains(SECRET), "{problems}");
    }
}

#[test]
fn a_credential_over_plain_http_is_warned_of_unless_it_stays_on_this_machine() {
    let warnings = |url: &str| {
        Plugin::linked::<GitHub>().validate(&json!({"url": url, "token": "abc"})).unwrap().warnings
    };
    assert_mentions(&warnings("http://git.example/api/v3")[0], &["unencrypted"]);
    assert_eq!(
        (warnings("http://localhost:1").len(), warnings("https://git.example").len()),
        (0, 0)
    );
}
