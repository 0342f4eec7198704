//! Schemas and values.

use fake_github::{FIXTURE_START, Kind, Server};
use pz_github_plugin::GitHub;
use pz_github_tests::{Outcome, REPO, Rig, spec};
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::client::Plugin;
use serde_json::{Value, json};

use super::{assert_mentions, change, filled};

fn sample(kind: Kind) -> Outcome {
    let rig = Rig::default();
    rig.server.state().add_sample();
    rig.read(
        &ReadSpec::named(format!("sample/repo/{}", kind.path())).option("extra_columns", "all"),
    )
    .ok()
}

fn names(rig: &Rig, spec: &ReadSpec) -> Vec<String> {
    let schema = rig.connect().unwrap().schema(spec).unwrap();
    schema.fields().iter().map(|field| field.name().clone()).collect()
}

#[test]
fn the_default_schemas_are_those_of_the_csharp_connector() {
    let expected = [
        "id:l number:i title:s state:s author:s body:s labels:s assignees:s milestone:s comments:i created_at:t updated_at:t closed_at:t html_url:s",
        "id:l number:i title:s state:s author:s body:s draft:b base_ref:s head_ref:s merged_at:t created_at:t updated_at:t closed_at:t html_url:s",
        "id:l issue_number:i author:s body:s created_at:t updated_at:t html_url:s",
        "sha:s author_name:s author_email:s author_login:s committed_at:t message:s html_url:s",
        "id:l tag_name:s name:s body:s draft:b prerelease:b author:s created_at:t published_at:t html_url:s",
        "id:l name:s run_number:i head_branch:s head_sha:s event:s status:s conclusion:s created_at:t updated_at:t run_started_at:t html_url:s",
    ];
    let rig = Rig::default();
    for (kind, expected) in Kind::BASIC.into_iter().zip(expected) {
        let schema = rig.connect().unwrap().schema(&spec(kind)).unwrap();
        let fields = schema.fields().iter().map(|field| {
            assert!(field.is_nullable() && field.metadata().is_empty());
            let code = match field.data_type().to_string().as_str() {
                "Int64" => 'l',
                "Int32" => 'i',
                "Utf8" => 's',
                "Boolean" => 'b',
                "Timestamp(µs, \"+00:00\")" => 't',
                other => panic!("{other}"),
            };
            format!("{}:{code}", field.name())
        });
        assert_eq!(fields.collect::<Vec<_>>().join(" "), expected);
    }
    assert_eq!(rig.traffic().requests, 0);
}

#[test]
fn the_fixture_is_read_from_full_size_compressed_bodies() {
    let server = Server::with_fixture().unwrap();
    let connection = Plugin::linked::<GitHub>().configure(&json!({"url": server.url()})).unwrap();
    for (kind, rows) in Kind::BASIC.into_iter().zip([27, 30, 30, 30, 30, 30]) {
        let spec = ReadSpec::named(format!("fixture/repo/{}", kind.path())).option("per_page", 7);
        assert_eq!(Outcome::drain(connection.open(&spec)).ok().keys().len(), rows, "{kind:?}");
    }
    let issues = Outcome::drain(connection.open(&ReadSpec::named("fixture/repo/issues")));
    let first: Vec<_> = ["id", "title", "state", "labels", "assignees", "milestone", "closed_at"]
        .map(|name| issues.column(name)[0].clone())
        .into();
    let expected = json!([
        1000,
        "issue 0",
        "closed",
        r#"["bug","area-0"]"#,
        r#"["user0"]"#,
        "milestone 0",
        FIXTURE_START
    ]);
    assert_eq!(Value::from(first), expected);
    assert!((1..57 * 1000).contains(&issues.stats.wire_bytes), "{:?}", issues.stats);
}

#[test]
fn derived_columns_follow_their_rules() {
    let issues = sample(Kind::Issues);
    assert!(issues.column("labels").contains(&json!(r#"["bug","c++","🐛 \"odd\""]"#)));
    assert!(issues.column("labels").contains(&json!(r#"["bug","docs",null]"#)));
    assert!(issues.column("parent_repo").contains(&json!("sample/roadmap")));
    assert!(issues.column("parent_number").contains(&json!(7)));
    assert!(
        issues.column("title").iter().any(|title| title.as_str().unwrap().starts_with("NUL \0,"))
    );
    assert_eq!(issues.column("repo")[0], "sample/repo");

    assert_eq!(sample(Kind::Comments).column("is_pull"), [false, false, true]);
    assert_eq!(sample(Kind::Comments).column("issue_number")[..2], [1, 2]);
    let merges = sample(Kind::Commits).column("is_merge");
    assert!(merges[0] == true && merges.contains(&json!(false)), "{merges:?}");
}

#[test]
fn auto_merge_is_false_if_null_and_unknown_if_missing() {
    let rig = Rig::default();
    let pulls = r#"[{"id":1,"auto_merge":{}},{"id":2,"auto_merge":null},{"id":3}]"#;
    rig.server.state().queue_fault(fake_github::Reply::json(200, pulls));
    let outcome = rig.read(&spec(Kind::Pulls).option("extra_columns", "auto_merge"));
    assert_eq!(Value::from(outcome.column("auto_merge")), json!([true, false, null]));
}

#[test]
fn a_repository_named_pull_does_not_make_a_comment_one_on_a_pull() {
    let rig = Rig::default();
    let comment = r#"{"id":1,"html_url":"https://github.com/pull/pull/issues/4#issuecomment-1"}"#;
    change(&rig, |repo| repo.add_raw(Kind::Comments, comment));
    assert_eq!(
        rig.read(&spec(Kind::Comments).option("columns", "is_pull")).column("is_pull"),
        [false]
    );
}

#[test]
fn opt_in_columns_follow_the_default_ones_in_the_kinds_order() {
    let rig = Rig::default();
    let with = |name: &str, value: Value| names(&rig, &spec(Kind::Releases).option(name, value));
    assert_eq!(with("extra_columns", json!("raw, Author_Id"))[10..], ["author_id", "raw"]);
    assert_eq!(
        with("extra_columns", json!(["all"]))[10..],
        ["author_id", "target_commitish", "updated_at", "repo", "repo_id", "node_id"]
    );
    let contract = json!({"updated_at": "timestamp", "name": "varchar", "id": "bigint"});
    assert_eq!(with("columns", contract), ["id", "name", "updated_at"]);
}

#[test]
fn raw_is_the_items_json() {
    let rig = Rig::default();
    let item = r#"{"id":7, "name":"x","unknown":[1,{"a":null}]}"#;
    change(&rig, |repo| repo.add_raw(Kind::Releases, item));
    let outcome = rig.read(&spec(Kind::Releases).option("extra_columns", "raw")).ok();
    assert_eq!(
        (outcome.column("raw"), outcome.column("name")),
        (vec![json!(item)], vec![json!("x")])
    );
}

#[test]
fn only_the_repository_columns_cost_a_request() {
    let rig = filled(Kind::Issues, 3);
    assert_eq!(
        rig.read(&spec(Kind::Issues).option("extra_columns", "raw,locked")).stats.requests,
        1
    );
    let outcome =
        rig.read(&ReadSpec::named("ACME/App/issues").option("extra_columns", "repo,repo_id"));
    assert_eq!(outcome.column("repo"), [REPO; 3]);
    assert_eq!(outcome.column("repo_id")[0], change(&rig, |repo| repo.id()));
    assert_eq!(outcome.stats.requests, 2);
}

#[test]
fn batches_keep_to_the_size_asked_for() {
    let rig = filled(Kind::Issues, 25);
    let sizes = |spec: &ReadSpec| -> Vec<_> {
        rig.read(spec).ok().batches.iter().map(|it| it.num_rows()).collect()
    };
    let (mut by_rows, mut by_bytes) = (spec(Kind::Issues), spec(Kind::Issues));
    (by_rows.batch_rows, by_bytes.batch_bytes) = (Some(10), Some(1));
    assert_eq!(sizes(&by_rows), [10, 10, 5]);
    assert_eq!(sizes(&by_bytes), [1; 25]);
}

#[test]
fn a_limit_costs_only_its_pages() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 250);
        let mut limited = spec(kind);
        limited.limit = Some(5);
        let outcome = rig.read(&limited).ok();
        assert_eq!(
            (outcome.rows(), outcome.state.caught_up, rig.traffic().requests),
            (5, false, 1)
        );
    }
}

#[test]
fn entries_that_are_no_items_are_left_out_with_a_warning() {
    let rig = Rig::default();
    rig.server.state().queue_fault(fake_github::Reply::json(200, r#"[null,{"id":1},7]"#));
    assert_eq!(rig.read(&spec(Kind::Releases)).ok().column("id"), [1]);
    assert_mentions(&rig.host.events().warnings()[0], &["no items"]);
}
