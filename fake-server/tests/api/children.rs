//! The REST lists under an issue, a pull or a run, and how alerts are paged.

use fake_github::{Alert, EventType, Kind, Server, format_time};
use serde_json::json;

use crate::client::{NOW, REPO, each, get, list, server_with, url, walk};

fn with_extras(kind: Kind, rows: usize) -> Server {
    let server = server_with(&[], 0);
    (0..rows).for_each(|_| server.state().repo(REPO).add(kind));
    server
}

#[test]
fn a_pulls_reviews_and_commits_are_paged_oldest_first_and_commits_end_at_the_cap() {
    for (kind, name, marker, listed) in [
        (Kind::Reviews, "reviews", "/body", 260),
        (Kind::PullCommits, "commits", "/commit/message", 250),
    ] {
        let server = with_extras(kind, 260);
        let served = walk(&url(&server, &format!("pulls/1/{name}?per_page=100")));
        let served: Vec<_> = served.iter().map(|it| it.pointer(marker).unwrap().clone()).collect();
        let truth = server.state().repo(REPO).truth(kind).into_iter().map(|it| it.marker);
        assert_eq!(served, truth.take(listed).collect::<Vec<_>>());

        server.state().repo(REPO).add(Kind::Issues);
        for number in ["2", "3", "x"] {
            assert_eq!(list(&server, &format!("pulls/{number}/{name}")).status, 404);
        }
    }
}

#[test]
fn jobs_are_those_of_the_latest_attempt_unless_all_are_asked_for() {
    let server = with_extras(Kind::Jobs, 2);
    let run = server.state().repo(REPO).truth(Kind::Runs)[0].handle;
    server.state().repo(REPO).rerun(run);
    server.state().repo(REPO).add(Kind::Jobs);
    let below = |path| list(&server, &format!("actions/runs/{run}/{path}"));
    assert_eq!(below("jobs").json()["total_count"], 1);
    assert_eq!(below("jobs?filter=all").json()["total_count"], 3);
    assert_eq!(below("attempts/1").json()["run_attempt"], 1);
    assert_eq!(below("attempts/3").status, 404);
}

#[test]
fn dependabot_pages_by_cursor_alone() {
    let server = with_extras(Kind::DependabotAlerts, 3);
    let next = list(&server, "dependabot/alerts?per_page=2").link("next").unwrap();
    assert_eq!(get(&next).column("number"), json!([1]));
    assert_eq!(list(&server, "dependabot/alerts?page=2").status, 400);
}

#[test]
fn a_secret_is_sent_unless_a_server_that_knows_how_is_told_to_hide_it() {
    let server = with_extras(Kind::SecretAlerts, 1);
    let is_sent = |query| {
        let body = list(&server, &format!("secret-scanning/alerts{query}")).body;
        String::from_utf8(body).unwrap().contains(Alert::SECRET)
    };
    assert!(is_sent("") && !is_sent("?hide_secret=true"));
    server.state().config.api_v3_prefix = true;
    assert!(is_sent("?hide_secret=true"));
}

#[test]
fn an_items_comments_and_events_are_its_own_and_are_paged() {
    let server = server_with(&[Kind::Pulls], 2);
    for (second, number) in (0..).zip([1, 2, 1, 1]) {
        let mut state = server.state();
        let mut repo = state.repo(REPO);
        let mut repo = repo.at(NOW + second);
        repo.add_comment(number, |_| {});
        repo.add_review_comment(number, |_| {});
        repo.add_event(number, EventType::Labeled, |_| {});
    }
    for path in ["issues/1/comments", "issues/1/events", "pulls/1/comments"] {
        let rows = json!(walk(&url(&server, &format!("{path}?per_page=2"))));
        assert_eq!(each(&rows, "/created_at"), json!([0, 2, 3].map(|it| format_time(NOW + it))));
    }
    for path in ["issues/1/comments", "pulls/1/comments"] {
        assert_eq!(
            list(&server, &format!("{path}?since={}", format_time(NOW + 2))).rows().len(),
            2
        );
    }
    assert_eq!(list(&server, "issues/1/events").rows()[0].get("issue"), None);
}
