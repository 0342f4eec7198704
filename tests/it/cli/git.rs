//! Kinds that come from a clone, which the command line knows only from the description.

use fake_github::{DAY, HOUR};
use pz_github_tests::{Draft, GitHistory, NOW, REPO};

use super::Shell;
use super::folder::select;

const KINDS: &str = "git/commits,commits/files,commits/authors,pulls/commits/files";

#[test]
fn git_kinds_are_checked_and_synced_like_any_other() {
    let (shell, history) = (Shell::new(), GitHistory::default());
    let push = |draft: Draft| {
        let sha = history.import([draft]);
        shell.rig.server.state().repo(REPO).serve_git(history.path()).unwrap();
        shell.rig.advance(2 * HOUR);
        sha
    };
    let paths = |folder: &str| {
        let mut paths = select(&shell.path("lake").join(folder), ["path"]).concat();
        paths.sort();
        paths
    };
    let root = push(Draft::on("main", NOW - 90 * DAY).put("a", "1\n"));
    push(Draft::on("refs/pull/1/head", NOW - DAY).after(&[&root]).put("b", "2\n"));
    shell.ok(&format!("check acme/app --kinds {KINDS}"));
    shell.ok(&format!("sync acme/app --to lake --kinds {KINDS} --set cache_dir=clones"));
    assert_eq!([paths("commits_files"), paths("pulls_commits_files")], [["a"], ["b"]]);

    push(Draft::on("refs/pull/1/head", NOW).after(&[&root]).put("forced", "3\n"));
    push(Draft::on("main", NOW).after(&[&root]).put("c", "4\n"));
    shell.ok("sync --to lake");
    assert_eq!(paths("commits_files"), ["a", "c"]);
    assert_eq!(paths("pulls_commits_files"), ["forced"]);
    assert_eq!(select(&shell.path("lake/commits_authors"), ["commits"]), [["2"]]);

    push(Draft::on("main", NOW).after(&[&root]).put("rewritten", "5\n"));
    shell.ok("sync --to lake");
    let deletions = [
        "commits/files force_push 1",
        "git/commits force_push 1",
        "pulls/commits/files not_listed 1",
    ];
    assert_eq!(shell.deletions(), deletions);
    shell.ok("sync --to lake --full");
    assert_eq!(paths("commits_files"), ["a", "rewritten"]);
    assert_eq!(shell.synced("git_commits", ["sha", "message"]).len(), 2);
}
