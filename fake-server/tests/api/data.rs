use std::io::Read;

use fake_github::{Kind, LOGIN, Server};

use crate::client::{REPO, get, list, send, server_with, url, walk_kind};

#[test]
fn the_fixture_has_its_rows_and_its_failures() {
    let server = Server::with_fixture().unwrap();
    let base = server.url();
    assert_eq!(get(&format!("{base}/user")).json()["login"], LOGIN);
    assert_eq!(get(&format!("{base}/rate_limit")).json()["rate"]["remaining"], 4999);
    let counts = Kind::BASIC.map(|kind| {
        walk_kind(&base, "fixture/repo", kind)
            .iter()
            .filter(|row| row["pull_request"].is_null())
            .count()
    });
    assert_eq!(counts, [27, 30, 30, 30, 30, 30]);
    assert_eq!(send(&format!("{base}/repos/fixture/repo/releases"), &[]).rows().len(), 30);
    for name in ["401", "403", "403-retry-after", "404", "422", "429"] {
        assert_eq!(
            get(&format!("{base}/repos/fixture/force-{name}/issues")).status.to_string(),
            name[..3]
        );
    }
}

#[test]
fn the_sample_gives_each_rare_field_a_value() {
    let server = server_with(&[], 0);
    server.state().add_sample();
    let rare_fields = [
        "state_reason type/name type/node_id parent_issue_url assignees/0/id milestone/number closed_by/id \
         issue_field_values/0 reactions/total_count",
        "labels/0/name requested_reviewers/0/login requested_teams/0/slug milestone/title head/label \
         head/repo/full_name merge_commit_sha merged_at auto_merge active_lock_reason",
        "performed_via_github_app/slug author_association",
        "parents/1/sha committer/login commit/verification/reason",
        "target_commitish updated_at",
        "pull_requests/0/number head_commit/author/email triggering_actor/id previous_attempt_url",
    ];
    for (kind, fields) in Kind::BASIC.into_iter().zip(rare_fields) {
        let rows = walk_kind(&server.url(), "sample/repo", kind);
        for field in fields.split(' ') {
            let mut values = rows.iter().filter_map(|row| row.pointer(&format!("/{field}")));
            assert!(values.any(|value| !value.is_null()), "{kind:?} {field}");
        }
        let broken =
            get(&format!("{}/repos/sample/broken-text/{}", server.url(), kind.path())).body;
        let repaired = String::from_utf8_lossy(&broken).replace("\\ud83d", "?");
        assert!(
            broken.contains(&0xff) && serde_json::from_str::<serde_json::Value>(&repaired).is_ok()
        );
    }
}

#[test]
fn a_raw_item_keeps_its_bytes_and_is_filtered_by_its_own_date() {
    let server = server_with(&[], 0);
    let item = b"{ \"id\":1, \"title\":\"\\ud800 \xff\", \"updated_at\":\"2020-01-01T00:00:00Z\" }";
    server.state().repo(REPO).add_raw(Kind::Issues, item);
    assert_eq!(list(&server, "issues").body, [b"[", &item[..], b"]"].concat());
    assert_eq!(list(&server, "issues?since=2021-01-01T00:00:00Z").body, b"[]");
}

#[test]
fn replay_tells_kinds_by_shape_and_keeps_the_order_of_commits() {
    let folder = tempfile::tempdir().unwrap();
    let commits = r#"[{"sha":"aa","commit":{"committer":{"date":"2001-01-01T00:00:00Z"}}},{"sha":"bb","commit":{}}]"#;
    for (name, body) in [
        ("a.json", commits),
        (
            "b.2026.json",
            r#"{"total_count":1,"workflow_runs":[{"id":1,"run_number":1,"workflow_id":1}]}"#,
        ),
        ("c.json", r#"{"id":1,"number":1,"issue_url":"","head":{},"base":{}}"#),
        ("d.json", r#"[{"id":1,"event":"closed"}]"#),
        ("README.md", "not JSON"),
    ] {
        std::fs::write(folder.path().join(name), body).unwrap();
    }
    let server = server_with(&[], 0);
    let loaded = server.state().replay(folder.path()).unwrap();
    let expected = [
        ("recorded/a", Kind::Commits),
        ("recorded/b.2026", Kind::Runs),
        ("recorded/c", Kind::Pulls),
    ];
    assert_eq!(loaded, expected.map(|(name, kind)| (name.to_owned(), kind)));
    assert_eq!(
        get(&format!("{}/repos/recorded/a/commits?sha=aa", server.url())).body,
        commits.as_bytes()
    );
    assert_eq!(walk_kind(&server.url(), "recorded/c", Kind::Pulls).len(), 1);
}

#[test]
fn bodies_are_full_size_and_compressed_on_request() {
    let server = server_with(&[Kind::Pulls], 1);
    let plain = list(&server, "pulls").body;
    assert!(plain.len() > 13_000, "{}", plain.len());
    let ask = || send(&url(&server, "pulls"), &[("accept-encoding", "gzip")]).body;
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&ask()[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!(unpacked, plain);
    server.state().config.gzip = false;
    assert_eq!(ask(), plain);
}
