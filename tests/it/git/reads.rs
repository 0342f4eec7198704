//! Refs, watermarks, feeds, wildcards, authors and pull requests.

use fake_github::{Config, HOUR, format_time};
use pz_github_tests::{Draft, GitHistory, NOW, Outcome};
use pz_plugin_abi::{ErrorCode, ReadSpec};
use serde_json::json;

use super::{START, Site, fed, kind, linear, rows, set};

const KINDS: [&str; 4] = ["git/commits", "commits/files", "commits/authors", "pulls/commits/files"];

fn since(name: &str, cursor: &str, after: i64) -> ReadSpec {
    let mut spec = kind(name);
    (spec.cursor, spec.lower_bound) = (Some(cursor.to_owned()), Some(format_time(after)));
    spec
}

#[test]
fn many_commits_come_in_order_for_one_request_and_as_the_api_lists_them() {
    let site = Site::with_commits(700);
    let commits = site.read(&kind("git/commits"));
    assert_eq!(commits.column("committed_at"), Vec::from_iter(START..START + 700));
    assert_eq!(site.rig.traffic().requests, 1);
    let columns = "sha author_email committed_at message";
    let listed = rows(&site.read(&kind("commits")), columns);
    assert_eq!(rows(&commits, columns), Vec::from_iter(listed.into_iter().rev()));
    assert!(site.rig.host.events().logs.iter().any(|(_, line)| line.contains("fetching: ")));
}

#[test]
fn patch_ids_stay_with_their_commits_across_the_cores() {
    let site = Site::empty();
    site.history.import((0..450).map(|n| match Draft::on("main", START + n) {
        empty if n % 7 == 0 || n > 440 => empty,
        draft => draft.put("file", format!("{n}\n")),
    }));
    site.publish();
    let patches = site.history.git(&["log", "--reverse", "--patch", "main"]) + "\n";
    let hashes = site.history.git_with(&["patch-id", "--stable"], patches.as_bytes());
    let expected = hashes.lines().map(|line| json!(Vec::from_iter(line.split(' '))));
    let read = site.read(&kind("git/commits").option("extra_columns", "patch_id"));
    let mut found = rows(&read, "patch_id sha");
    found.retain(|row| !row[0].is_null());
    assert_eq!((read.rows(), found.len()), (450, 378));
    assert_eq!(found, Vec::from_iter(expected));
}

#[test]
fn a_history_too_long_to_sort_at_once_comes_whole_and_in_order() {
    // Three commits share each second, also where the first 100,000 end.
    let times = (0..100_050).map(|n| START + n / 3);
    let site = Site::empty();
    let main = site.history.import(times.clone().map(|time| Draft::on("main", time)));
    let topic = site.push(Draft::on("topic", NOW - HOUR).after(&[&main]));
    let columns = "sha, committed_at, in_default_branch";
    let read = site.read(&kind("git/commits").option("ref", "*").option("columns", columns));
    assert_eq!(read.column("committed_at"), Vec::from_iter(times.chain([NOW - HOUR])));
    assert_eq!(read.keys().len(), 100_051);
    let mut aside = rows(&read, "in_default_branch sha");
    aside.retain(|row| row[0] == false);
    assert_eq!(aside, [json!([false, topic])]);
}

#[test]
fn an_empty_repository_has_no_rows() {
    let site = Site::empty();
    for name in KINDS {
        assert_eq!(site.read(&kind(name)).rows() + site.read(&fed(kind(name), None)).rows(), 0);
    }
}

#[test]
fn a_ref_is_a_branch_a_tag_or_a_sha_and_never_an_option() {
    let site = Site::with_commits(1);
    let root = site.history.commits("main").remove(0);
    let topic = site.push(Draft::on("topic", START + 1).after(&[&root]));
    site.history.git(&[
        "-c",
        "user.name=ci",
        "-c",
        "user.email=ci@x",
        "tag",
        "-m",
        "v",
        "v1",
        &topic,
    ]);
    for name in ["topic", "refs/heads/topic", "v1", &topic, "*"] {
        let commits = site.read(&kind("git/commits").option("ref", name));
        assert_eq!(
            rows(&commits, "sha in_default_branch"),
            [json!([root, true]), json!([topic, false])]
        );
    }
    for name in ["nope", "--all", "main^", "ext::true", &"a".repeat(40)] {
        let error = site.rig.read(&kind("git/commits").option("ref", name)).failure();
        assert!(error.code == ErrorCode::NotFound && error.message.contains(name), "{error:?}");
    }
}

#[test]
fn a_watermark_sees_behind_an_old_commit_and_holds_young_ones_back() {
    let site = Site::empty();
    let times = [START + 5, 0, START + 1, START + 9, NOW];
    site.history.import(times.map(|it| {
        Draft::on("main", it).by("a <a@x>", START + 9 - it % 100).put("a", it.to_string())
    }));
    site.publish();
    for name in ["git/commits", "commits/files"] {
        let read = site.read(&since(name, "committed_at", START + 1));
        assert_eq!(read.column("committed_at"), [START + 5, START + 9]);
    }
    let by_author = site.read(&since("git/commits", "authored_at", START + 4));
    assert_eq!(by_author.column("committed_at"), [0, START + 1, NOW]);
    let recent = site.read(&kind("git/commits").option("start_date", format_time(START + 9)));
    assert_eq!(recent.column("committed_at"), [START + 9, NOW]);
}

#[test]
fn a_feed_gets_late_merges_and_force_pushes_and_idles_without_a_clone() {
    let site = Site::with_commits(3);
    let run = |prior: Option<&Outcome>| site.read(&fed(kind("git/commits"), prior));
    let (first, main) = (run(None), site.history.commits("main"));
    let late = site.push(Draft::on("topic", 5).after(&[&main[2]]));
    site.delete_cache();
    site.rig.traffic();
    let idle = run(Some(&first));
    assert_eq!((idle.rows(), site.rig.traffic().git_fetches, site.clones().len()), (0, 0, 0));

    let merge = site.push(Draft::on("main", START + 9).after(&[&main[0], &late]));
    let merged = run(Some(&idle));
    assert_eq!(merged.keys(), set(&[&late, &merge]));
    let rewritten = site.push(Draft::on("main", START + 10).after(&[&main[1]]));
    site.delete_cache();
    assert_eq!(run(Some(&merged)).keys(), set(&[&rewritten]));
}

#[test]
fn a_feed_goes_on_from_the_token_of_a_batch() {
    let site = Site::with_commits(9000);
    let spec = kind("git/commits").option("columns", "sha");
    let connection = site.rig.connect().unwrap();
    let mut reader = connection.open(&fed(spec.clone(), None)).unwrap();
    let batches = vec![reader.next().unwrap().unwrap()];
    let begun = Outcome { batches, state: reader.state().unwrap(), ..Outcome::default() };
    site.push(Draft::on("main", 7).after(&[&site.history.commits("main")[0]]));
    let rest = site.read(&fed(spec, Some(&begun)));
    assert!(begun.rows() < 9000 && begun.keys().is_disjoint(&rest.keys()));
    assert_eq!(begun.rows() + rest.rows(), 9001);
}

#[test]
fn authors_cost_a_query_per_hundred_addresses() {
    let history = GitHistory::default();
    let by = |n, author: String| Draft::on("main", START + n).by(author, START);
    let drafts = (0..150).map(|n| by(n, format!("user{n} <user{n}@example.com>")));
    let newest =
        history.import(drafts.chain([by(150, "old <ci@x>".into()), by(151, "new <ci@x>".into())]));
    let site = Site::new(Config::default(), history);
    let authors = site.read(&kind("commits/authors"));
    let found = rows(&authors, "author_email author_name author_login commits last_committed_at");
    assert_eq!(
        found[..2],
        [
            json!(["ci@x", "new", null, 2, START + 151]),
            json!(["user0@example.com", "user0", "user0", 1, START]),
        ]
    );
    assert_eq!(authors.column("sample_sha")[0], newest);
    assert_eq!(authors.column("author_id").iter().filter(|id| id.is_i64()).count(), 150);
    assert_eq!(site.rig.traffic().requests, 3);
    assert_eq!(site.read(&since("commits/authors", "last_committed_at", START + 148)).rows(), 2);
}

#[test]
fn pull_requests_bring_the_files_of_commits_that_are_on_no_branch() {
    let site = Site::with_commits(1);
    let root = site.history.commits("main").remove(0);
    let shared = site.push(Draft::on("refs/pull/1/head", START).after(&[&root]).put("a", "1\n"));
    let own =
        site.push(Draft::on("refs/pull/2/head", START + 1).after(&[&shared]).put("b", "2\n3\n"));
    site.rig.advance(2 * HOUR);
    let (spec, columns) =
        (kind("pulls/commits/files"), "pull_number sha path additions pull_updated_at");
    assert_eq!(
        rows(&site.read(&spec), columns),
        [
            json!([1, shared, "a", 1, NOW]),
            json!([2, shared, "a", 1, NOW]),
            json!([2, own, "b", 2, NOW]),
        ]
    );
    assert_eq!(site.rig.traffic().requests, 2);
    assert_eq!(
        site.read(&since("pulls/commits/files", "committed_at", START)).column("path"),
        ["b"]
    );

    let first = site.read(&fed(spec.clone(), None));
    let forced = site.push(Draft::on("refs/pull/1/head", START).after(&[&root]).remove("file"));
    site.rig.advance(2 * HOUR);
    for next in [fed(spec, Some(&first)), since("pulls/commits/files", "pull_updated_at", NOW)] {
        assert_eq!(
            rows(&site.read(&next), columns),
            [json!([1, forced, "file", 0, NOW + 2 * HOUR])]
        );
    }
}

#[test]
fn a_wildcard_reads_each_repository_and_skips_one_that_git_cannot_see() {
    let (site, other) = (Site::with_commits(2), linear(3));
    site.push(Draft::on("refs/pull/1/head", START).put("a", "1\n"));
    site.rig.server.state().create_repo("acme/lib").serve_git(other.path()).unwrap();
    site.rig.server.state().create_repo("acme/closed");
    site.rig.advance(2 * HOUR);
    for (name, count) in KINDS.into_iter().zip([5, 5, 2, 1]) {
        let spec = ReadSpec::named(format!("acme/*/{name}"));
        let first = site.read(&fed(spec.clone(), None));
        assert_eq!(
            (first.rows(), site.read(&fed(spec, Some(&first))).rows()),
            (count, 0),
            "{name}"
        );
    }
    assert!(site.rig.host.events().warnings()[0].contains("skipping acme/closed"));
}

#[test]
fn a_feed_starts_over_when_merges_are_turned_on() {
    let site = Site::with_commits(2);
    let main = site.history.commits("main");
    site.push(Draft::on("main", START + 9).after(&[&main[0], &main[1]]).put("merged", "1\n"));
    let run = |merges: bool, prior| {
        site.read(&fed(kind("commits/files"), prior).option("merges", merges))
    };
    let without = run(false, None);
    let with = run(true, Some(&without));
    assert_eq!((without.rows(), with.rows(), run(true, Some(&with)).rows()), (2, 3, 0));
}
