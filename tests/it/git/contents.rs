//! Whoever can push chooses the bytes.

use fake_github::Config;
use pz_github_tests::{Draft, GitHistory};
use serde_json::json;

use super::oracle::assert_agrees;
use super::{START, Site, kind, rows};

const YEAR_2120: i64 = 4_733_510_400;

#[test]
fn odd_paths_types_dates_and_parents_agree_with_git() {
    let site = Site::empty();
    let paths = ["a b", "\"q\"", "t\tab", "new\nline", "--output=x", ":colon", "\u{1}mark", "é/😀"];
    let lookalike = "diff --git a/x b/x\n\u{1}header\n@@ -1 +1 @@\nno end";
    let first =
        paths.iter().fold(Draft::on("main", 0), |it, path| it.put(path, format!("{path}\n")));
    let mut empty = Draft::on("main", YEAR_2120);
    empty.message.clear();
    let mut latin = Draft::on("main", START).by(b"caf\xe9 <\xff@example.com>".to_vec(), 1);
    latin.message = b"\xfe\n\n\x01:100644 body".into();
    let main = site.history.import([
        first.put("text", lookalike).put("binary", b"\0\x01").put("nothing", ""),
        empty,
        latin.put_as("100755", "a b", "a b\n").put_as("120000", "text", "target").remove("nothing"),
        Draft::on("main", START).remove("new\nline").put("re\tnamed", "new\nline\n"),
        Draft::on("main", START).put_as("160000", "module", "1".repeat(40)).put("binary", "text\n"),
    ]);
    let roots = ["x", "y"].map(|name| site.push(Draft::on(name, START).put(name, name)));
    site.push(Draft::on("main", START).after(&[&main, &roots[0], &roots[1]]).put("x", "x"));
    assert_eq!(assert_agrees(&site, ""), 2 * 19 + 1);
}

#[test]
fn paths_that_are_not_utf8_stay_distinct_keys() {
    let site = Site::empty();
    site.push(Draft::on("main", START).put(b"a\xfe", b"\xff\n").put(b"a\xff", "2\n"));
    let files = site.read(&kind("commits/files").option("extra_columns", "patch"));
    assert_eq!(
        rows(&files, "path patch"),
        [
            json!(["a\u{fffd}FE", "@@ -0,0 +1 @@\n+\u{fffd}"]),
            json!(["a\u{fffd}FF", "@@ -0,0 +1 @@\n+2"])
        ]
    );
}

#[test]
fn a_repository_with_sha256_ids_agrees_with_git() {
    let site = Site::new(Config::default(), GitHistory::new("sha256"));
    assert_eq!(site.push(Draft::on("main", START).put("a", "1\n")).len(), 64);
    assert_eq!(assert_agrees(&site, ""), 2);
}

#[test]
fn a_file_of_100_mb_has_exact_counts_and_a_cut_patch() {
    let site = Site::empty();
    let text = format!("{}\n", "€".repeat(333)).repeat(100_000);
    site.push(Draft::on("main", START).put("large", text).put("small", "1\n"));
    let files = site.read(&kind("commits/files").option("extra_columns", "patch,patch_truncated"));
    assert_eq!(
        rows(&files, "additions patch_truncated"),
        [json!([100_000, true]), json!([1, false])]
    );
    let patch = files.column("patch")[0].as_str().unwrap().to_owned();
    assert!(((1 << 20) - 3..=1 << 20).contains(&patch.len()) && !patch.contains('\u{fffd}'));
}

#[test]
fn a_commit_of_50_000_files_comes_in_several_batches() {
    let site = Site::empty();
    let add = |draft: Draft, n| draft.put(format!("{}/{n}", n / 200), "same\n");
    site.push((0..50_000).fold(Draft::on("main", START), add));
    let files = site.read(&kind("commits/files").option("columns", "path"));
    assert!(files.rows() == 50_000 && files.batches.len() > 1);
    assert_eq!(
        rows(&site.read(&kind("git/commits")), "additions changed_files"),
        [json!([50_000, 50_000])]
    );
}

#[test]
fn attributes_in_the_repository_change_nothing() {
    let site = Site::empty();
    site.push(
        Draft::on("main", START)
            .put(".gitattributes", "* binary diff=x filter=x\n")
            .put("a", "1\n"),
    );
    assert_eq!(site.read(&kind("commits/files")).column("additions"), [1, 1]);
}

#[test]
fn a_huge_message_is_cut_and_its_files_still_come() {
    let (site, mut draft) = (Site::empty(), Draft::on("main", START).put("a", "1\n"));
    draft.message = vec![b'm'; 17 << 20];
    site.push(draft);
    let read = site.read(&kind("git/commits"));
    let length = read.column("message")[0].as_str().unwrap().len();
    assert!(((16 << 20) - 200..16 << 20).contains(&length), "{length}");
    assert_eq!(read.column("additions"), [1]);
}
