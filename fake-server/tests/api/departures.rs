//! Issues and comments that are deleted, hidden or transferred.

use fake_github::{EventType, Kind, Server, Transfer, format_time, node_id};
use serde_json::{Value, json};

use crate::client::*;

/// Issue 1 and pull 2, each with a comment and an event, and the pull with a review comment. The
/// clock has moved on since.
fn server_with_children() -> Server {
    let server = server_with(&[Kind::Issues, Kind::Pulls], 1);
    let mut state = server.state();
    let mut repo = state.repo(REPO);
    for number in [1, 2] {
        repo.add_comment(number, |_| {});
        repo.add_event(number, EventType::Labeled, |_| {});
    }
    repo.add_review_comment(2, |_| {});
    state.clock.advance(60);
    drop(state);
    server
}

fn lists(server: &Server) -> [Vec<Value>; 4] {
    ["issues", "issues/comments", "pulls/comments", "issues/events"]
        .map(|it| list(server, it).rows())
}

fn statuses(server: &Server, number: u64) -> [u16; 3] {
    ["", "/comments", "/events"]
        .map(|below| list(server, &format!("issues/{number}{below}")).status)
}

#[test]
fn a_deleted_issue_is_gone_and_a_deleted_pull_is_not_found() {
    let server = server_with_children();
    assert_eq!([1, 2, 3].map(|it| statuses(&server, it)), [[200; 3], [200; 3], [404; 3]]);
    [1, 2].into_iter().for_each(|it| assert!(server.state().repo(REPO).delete_issue(it)));
    assert_eq!(lists(&server).map(|it| it.len()), [0; 4]);
    assert_eq!([1, 2].map(|it| statuses(&server, it)), [[410; 3], [404; 3]]);
    assert_eq!(list(&server, "pulls/2/comments").status, 404);
    assert!(!server.state().repo(REPO).show_issue(1));
    assert_eq!(statuses(&server, 1), [410; 3]);
}

#[test]
fn hidden_items_return_as_they_were() {
    let server = server_with_children();
    let before = lists(&server);
    [1, 2].into_iter().for_each(|it| assert!(server.state().repo(REPO).hide_issue(it)));
    assert_eq!((lists(&server).map(|it| it.len()), statuses(&server, 1)), ([0; 4], [404; 3]));
    assert!(before.iter().flatten().all(|it| resolve(&server, &it["node_id"]) == "NOT_FOUND"));
    assert_eq!(count(&server, "issues"), 0);
    server.state().repo(REPO).quirks.counts_include_hidden = true;
    assert_eq!([count(&server, "issues"), count(&server, "pullRequests")], [1, 1]);

    [1, 2].into_iter().for_each(|it| assert!(server.state().repo(REPO).show_issue(it)));
    assert_eq!((lists(&server), count(&server, "issues")), (before, json!(1)));
}

#[test]
fn hidden_comments_move_no_parent_and_need_theirs_to_return() {
    let server = server_with_children();
    let before = lists(&server);
    let ids = [&before[1][0], &before[2][0]].map(|it| it["id"].as_u64().unwrap());
    let counted = || {
        let data = query(&server, &on_repo("issue(number: 1) { comments { totalCount } }")).data();
        data["repository"]["issue"]["comments"]["totalCount"].clone()
    };
    ids.into_iter().for_each(|id| assert!(server.state().repo(REPO).hide_comment(id)));
    let during = lists(&server);
    assert_eq!((&during[0], during[1].len(), during[2].len()), (&before[0], 1, 0));
    assert_eq!(
        (counted(), resolve(&server, &before[1][0]["node_id"])),
        (json!(0), json!("NOT_FOUND"))
    );
    server.state().repo(REPO).quirks.counts_include_hidden = true;
    assert_eq!(counted(), 1);

    server.state().repo(REPO).hide_issue(1);
    assert!(!server.state().repo(REPO).show_comment(ids[0]));
    server.state().repo(REPO).show_issue(1);
    ids.into_iter().for_each(|id| assert!(server.state().repo(REPO).show_comment(id)));
    assert_eq!(lists(&server), before);
}

#[test]
fn a_transferred_issue_has_new_ids_and_its_old_dates() {
    for on in [false, true] {
        let server = server_with_children();
        let (old, comment) =
            (list(&server, "issues/1").json(), list(&server, "issues/1/comments").rows().remove(0));
        server.state().create_repo("acme/site").add(Kind::Issues);
        let how = Transfer { moves_updated_at: on, old_id_resolves: on, keeps_child_ids: on };
        let moved =
            [1, 2].map(|number| server.state().transfer_issue(REPO, number, "acme/site", how));
        assert_eq!((moved, statuses(&server, 1)), ([Some(2), None], [301, 404, 404]));

        let new = get(list(&server, "issues/1").header("location").unwrap()).json();
        assert!(new["id"] != old["id"] && new["node_id"] != old["node_id"]);
        assert_eq!((&new["number"], &new["created_at"]), (&json!(2), &old["created_at"]));
        assert_eq!(new["updated_at"], format_time(if on { NOW + 60 } else { NOW }));
        let arrived = at(&server, "/repos/acme/site/issues/comments").rows().remove(0);
        assert_eq!(
            (&arrived["updated_at"], arrived["id"] == comment["id"]),
            (&comment["updated_at"], on)
        );
        assert_eq!(resolve(&server, &arrived["node_id"]), "IssueComment");
        assert_eq!(at(&server, "/repos/acme/site/issues/2/events").rows().len(), 1);
        let by_old_id =
            nodes(&server, json!([old["node_id"]]), "id").json()["data"]["nodes"][0]["id"].take();
        assert_eq!(by_old_id, if on { new["node_id"].clone() } else { Value::Null });

        server.state().repo("acme/site").settings.hidden = true;
        assert_eq!(statuses(&server, 1), [404; 3]);
    }
}

#[test]
fn a_repository_that_takes_anothers_name_has_none_of_its_ids() {
    let server = server_with(&[Kind::Issues], 1);
    let repo = node_id("R", server.state().repo(REPO).id());
    let issue = list(&server, "issues/1").json();
    assert!(server.state().store.delete(REPO));
    assert_eq!(list(&server, "issues").status, 404);
    server.state().create_repo(REPO).add(Kind::Issues);
    assert_ne!(list(&server, "issues/1").json()["id"], issue["id"]);
    assert_eq!(
        [resolve(&server, &json!(repo)), resolve(&server, &issue["node_id"])],
        ["NOT_FOUND"; 2]
    );
}
