//! What git says when it is asked about one commit at a time, and one thing at a time.

use pz_github_tests::GitHistory;
use serde_json::{Value, json};

use super::{Site, kind, rows};

const COMMIT_COLUMNS: &str = "committed_at sha author_name author_email authored_at committer_name \
    committer_email message parents is_merge in_default_branch additions deletions changed_files patch_id";
const FILE_COLUMNS: &str = "sha path previous_path status additions deletions changes is_binary \
    previous_blob_sha blob_sha patch";

/// Returns the number of file rows that were compared.
#[track_caller]
pub(super) fn assert_agrees(site: &Site, context: &str) -> usize {
    let (history, main) = (&site.history, site.history.commits("main"));
    let all = history.commits("--branches");
    let mut expected: Vec<_> = all.iter().map(|sha| commit(history, sha, &main)).collect();
    expected.sort_by_key(|(row, _)| (row[0].as_i64(), row[1].to_string()));

    let read = |name, extra| kind(name).option("ref", "*").option("extra_columns", extra);
    let commits = site.read(&read("git/commits", "patch_id"));
    let expected_commits = expected.iter().map(|(row, _)| row);
    assert_same(&rows(&commits, COMMIT_COLUMNS), expected_commits, context);
    let mut compared = 0;
    for merges in [false, true] {
        let files = site.read(&read("commits/files", "patch").option("merges", merges));
        let chosen = expected.iter().filter(|(row, _)| merges || row[9] == false);
        assert_same(&rows(&files, FILE_COLUMNS), chosen.flat_map(|(_, files)| files), context);
        compared += files.rows();
    }
    compared
}

#[track_caller]
fn assert_same<'a>(read: &[Value], expected: impl Iterator<Item = &'a Value>, context: &str) {
    let expected: Vec<_> = expected.collect();
    read.iter()
        .zip(&expected)
        .for_each(|(read, expected)| assert_eq!(read, *expected, "{context}"));
    assert_eq!(read.len(), expected.len(), "{context}");
}

fn commit(history: &GitHistory, sha: &String, main: &[String]) -> (Value, Vec<Value>) {
    let object = history.git(&["cat-file", "commit", sha]);
    let (head, message) = object.split_once("\n\n").unwrap_or((&object, ""));
    let values = |name| head.lines().filter_map(move |line| line.strip_prefix(name));
    let person = |role| {
        let (name, rest) = values(role).next().unwrap().split_once(" <").unwrap();
        let (email, date) = rest.split_once("> ").unwrap();
        (name, email, date.split(' ').next().unwrap().parse::<i64>().unwrap())
    };
    let (author, committer) = (person("author "), person("committer "));
    let parents: Vec<_> = values("parent ").collect();
    let empty_tree = || history.git(&["hash-object", "-t", "tree", "--stdin"]);
    let base = parents.first().map_or_else(empty_tree, |it| (*it).to_owned());
    let files = files(history, &base, sha);
    let total = |column: usize| files.iter().filter_map(|it| it[column].as_i64()).sum::<i64>();
    let patch = history.git(&["show", "--full-index", "--format=commit %H", sha]) + "\n";
    let patch_id = history.git_with(&["patch-id", "--stable"], patch.as_bytes());
    let patch_id = patch_id.split_once(' ').filter(|_| parents.len() < 2).map(|(id, _)| id);
    let row = json!([
        committer.2,
        sha,
        author.0,
        author.1,
        author.2,
        committer.0,
        committer.1,
        message,
        json!(parents).to_string(),
        parents.len() > 1,
        main.contains(sha),
        total(4),
        total(5),
        files.len(),
        patch_id
    ]);
    (row, files)
}

fn files(history: &GitHistory, base: &str, sha: &str) -> Vec<Value> {
    let diff = |format: &[&str]| history.git(&[&["diff", "-M", "-C", base, sha], format].concat());
    let (raw, counts) = (diff(&["--raw", "--no-abbrev", "-z"]), diff(&["--numstat"]));
    let (mut fields, mut files) = (raw.split_terminator('\0'), Vec::new());
    let patch = format!("\n{}", diff(&[]));
    let mut patches =
        patch.split("\ndiff --git ").skip(1).map(|it| Some(&it[it.find("\n@@")? + 1..]));
    for counts in counts.lines() {
        let entry: Vec<_> = fields.next().unwrap()[1..].split(' ').collect();
        let letter = &entry[4][..1];
        let previous = "RC".contains(letter).then(|| fields.next().unwrap());
        let words = ["added", "removed", "modified", "renamed", "copied", "changed"];
        let is_submodule = entry[..2].contains(&"160000");
        let count = |n| counts.split('\t').nth(n)?.parse::<i64>().ok().filter(|_| !is_submodule);
        let blob = |side: usize| {
            Some(entry[side + 2])
                .filter(|_| !entry[side].ends_with("60000") && entry[side] != "000000")
        };
        let hunks: Vec<_> =
            patches.by_ref().take(1 + usize::from(letter == "T")).flatten().collect();
        let patch = (!hunks.is_empty() && !is_submodule).then(|| hunks.join("\n"));
        files.push(json!([
            sha,
            fields.next().unwrap(),
            previous,
            words["ADMRCT".find(letter).unwrap()],
            count(0),
            count(1),
            count(0).zip(count(1)).map(|(a, b)| a + b),
            counts.starts_with('-'),
            blob(0),
            blob(1),
            patch
        ]));
    }
    files
}
