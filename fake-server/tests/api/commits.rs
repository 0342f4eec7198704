use fake_github::{Kind, Server, format_time};
use serde_json::json;

use crate::client::{NOW, REPO, get, list, server_with};

fn commit(server: &Server, branch: &str, seconds: i64) -> String {
    server.state().repo(REPO).at(NOW + seconds).add_commit(branch, |_| {})
}

#[test]
fn a_merge_brings_in_old_commits_that_only_compare_finds() {
    let server = server_with(&[], 0);
    let root = commit(&server, "main", 0);
    server.state().repo(REPO).set_branch("topic/x", "main");
    let (old, seen) = (commit(&server, "topic/x", 1), commit(&server, "main", 2));
    let merge = server.state().repo(REPO).at(NOW + 3).merge("main", "topic/x").unwrap();

    assert_eq!(list(&server, "commits").column("sha"), json!([merge, seen, old, root]));
    assert_eq!(list(&server, "commits?sha=topic%2Fx").column("sha"), json!([old, root]));
    let time = format_time(NOW + 2);
    assert_eq!(list(&server, &format!("commits?since={time}")).column("sha"), json!([merge, seen]));
    assert_eq!(
        list(&server, &format!("commits?until={time}")).column("sha"),
        json!([seen, old, root])
    );
    let first = list(&server, &format!("compare/{seen}...main?per_page=1"));
    assert_eq!((first.column("sha"), &first.json()["status"]), (json!([old]), &json!("ahead")));
    assert_eq!(get(&first.link("next").unwrap()).column("sha"), json!([merge]));
}

#[test]
fn since_stops_at_an_old_commit() {
    let server = server_with(&[], 0);
    let shas = [10, -NOW, 20].map(|seconds| commit(&server, "main", seconds));
    assert_eq!(list(&server, "commits").column("sha"), json!([shas[2], shas[1], shas[0]]));
    assert_eq!(list(&server, "commits?since=2026-01-01T00:00:00Z").column("sha"), json!([shas[2]]));
}

#[test]
fn a_force_push_diverges_and_then_the_old_tip_is_gone() {
    let server = server_with(&[], 0);
    let (root, old) = (commit(&server, "main", 0), commit(&server, "main", 1));
    let compare = || list(&server, &format!("compare/{old}...main"));
    assert_eq!(compare().json()["status"], "identical");
    server.state().repo(REPO).set_branch("main", &root);
    assert_eq!(compare().json()["status"], "behind");
    commit(&server, "main", 2);
    assert_eq!(compare().json()["status"], "diverged");
    assert_eq!([&compare().json()["ahead_by"], &compare().json()["behind_by"]], [1, 1]);
    assert_eq!(compare().json()["merge_base_commit"]["sha"], root);
    server.state().repo(REPO).collect_garbage();
    assert_eq!((compare().status, list(&server, &format!("commits?sha={old}")).status), (404, 404));
}

#[test]
fn empty_repositories_and_unrelated_histories_are_refused() {
    let server = server_with(&[], 0);
    assert_eq!(list(&server, "commits").status, 409);
    server.state().repo(REPO).add(Kind::Commits);
    commit(&server, "orphan", 0);
    assert_eq!(list(&server, "commits?sha=missing").status, 404);
    assert!(list(&server, "compare/orphan...main").message().contains("No common ancestor"));
}
