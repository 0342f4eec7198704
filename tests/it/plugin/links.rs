//! `issues/links` and `reactions`, whose rows come from several lists.

use std::collections::BTreeSet;

use fake_github::{Breakage, Config, Fault, GraphqlConfig, Kind, Symptom};
use pz_github_tests::{Outcome, REPO, Rig};
use pz_plugin_abi::PartOutcome;
use serde_json::{Value, json};

use super::{
    SETTLED, assert_mentions, before_request, change, fill, filled, spec, truth, warnings,
};

const OTHER: &str = "acme/other";

/// Each row as its issue, its type and the other end. Sorted.
fn links(outcome: &Outcome) -> Vec<String> {
    let [number, role, repo, other] =
        ["issue_number", "type", "linked_repo", "linked_number"].map(|it| outcome.column(it));
    let text = |it: &Value| it.as_str().unwrap().to_owned();
    let row = |at| format!("{} {} {}#{}", number[at], text(&role[at]), text(&repo[at]), other[at]);
    let mut rows = Vec::from_iter((0..outcome.rows()).map(|at: usize| row(at)));
    rows.sort();
    rows
}

/// Issue 1 has one link of each type to issue 2, and one to another repository.
fn linked(config: Config) -> Rig {
    let rig = Rig::new(config);
    fill(&rig, Kind::Issues, 2, 1);
    let mut state = rig.server.state();
    let mut other = state.create_repo(OTHER);
    let (issue, pull) = (other.add_issue(|_| {}), other.add_pull(|_, _| {}));
    let (issue, pull) = (other.link(issue), other.link(pull));
    let mut repo = state.repo(REPO);
    let second = repo.link(2);
    [second, pull].into_iter().for_each(|source| assert!(repo.add_mention(1, source)));
    repo.edit_issue_quietly(1, |it| {
        (it.blocked_by, it.relates_to) = (vec![second, issue], vec![second]);
        it.parent = Some((REPO.into(), 2));
    });
    repo.edit_issue_quietly(2, |it| it.parent = Some((OTHER.into(), 1)));
    drop(state);
    rig
}

const ALL: [&str; 7] = [
    "1 blocked_by acme/app#2",
    "1 blocked_by acme/other#1",
    "1 mentioned_by acme/app#2",
    "1 mentioned_by acme/other#2",
    "1 parent acme/app#2",
    "1 relates_to acme/app#2",
    "2 parent acme/other#1",
];

fn all_without(words: &[&str]) -> Vec<&'static str> {
    ALL.into_iter().filter(|row| !words.iter().any(|it| row.contains(it))).collect()
}

#[test]
fn links_of_every_type_come_in_one_query() {
    let rig = linked(Config::default());
    let read = rig.read(&spec("issues/links")).ok();
    assert_eq!((links(&read), read.stats.requests), (ALL.map(String::from).into(), 1));
    let pulls = read.column("linked_type").into_iter().filter(|it| it == "PullRequest");
    let dated = read.column("created_at").into_iter().filter(|it| !it.is_null());
    assert_eq!((pulls.count(), dated.count(), warnings(&rig)), (1, 2, String::new()));
}

#[test]
fn an_older_server_gives_the_links_that_it_has() {
    let graphql = GraphqlConfig { older_schema: true, ..GraphqlConfig::default() };
    let rig = linked(Config { graphql, ..Config::enterprise() });
    let read = rig.read(&spec("issues/links")).ok();
    assert_eq!(links(&read), all_without(&["blocked_by", "relates_to"]));
    assert_mentions(&warnings(&rig), &["Issue.blockedBy", "Issue.relatesTo"]);
}

#[test]
fn a_link_into_a_refused_repository_costs_only_itself() {
    for fault in [Fault::saml_required("acme"), Fault::missing_permission("issues")] {
        let rig = linked(Config::default());
        rig.server.state().fail_repo(OTHER, fault);
        let read = rig.read(&spec("issues/links")).ok();
        assert_eq!(links(&read), all_without(&[OTHER]));
        assert_eq!(read.state.parts[0].outcome, PartOutcome::Partial);
        assert_mentions(&warnings(&rig), &["GitHub sent null"]);
    }
}

#[test]
fn long_lists_of_many_issues_come_whole_while_one_of_them_shrinks() {
    for offset_cursors in [false, true] {
        // The server empties every timeline after the tenth of an answer.
        let rig = filled(Kind::Issues, 25);
        rig.server.state().config.graphql.offset_cursors = offset_cursors;
        change(&rig, |repo| {
            let others = Vec::from_iter((1..=9).map(|it| repo.link(it)));
            for number in 10..=25 {
                others.iter().for_each(|it| assert!(repo.add_mention(number, *it)));
                let links = (others.clone(), others[..5].to_vec());
                repo.edit_issue_quietly(number, |it| (it.blocked_by, it.relates_to) = links);
            }
        });
        let read = || links(&rig.read(&spec("issues/links").option("per_page", 4)).ok());
        let before = read();
        assert_eq!((before.len(), BTreeSet::from_iter(&before).len()), (16 * 23, 16 * 23));
        assert_eq!(links(&rig.read(&spec("issues/links")).ok()), before);

        for nth in 3..12 {
            before_request(&rig, nth, |repo| {
                repo.edit_issue_quietly(10, |it| drop(it.blocked_by.drain(..3)));
            });
            let (during, after) = (read(), read());
            assert_eq!(after.len(), before.len() - 3);
            assert!(after.iter().all(|it| during.contains(it)), "before request {nth}");
            change(&rig, |repo| {
                let others = Vec::from_iter((1..=9).map(|it| repo.link(it)));
                repo.edit_issue_quietly(10, |it| it.blocked_by = others)
            });
        }
    }
}

#[test]
fn a_long_list_needs_no_mentions_beside_it() {
    let rig = filled(Kind::Issues, 60);
    change(&rig, |repo| {
        let others = Vec::from_iter((2..=60).map(|it| repo.link(it)));
        repo.edit_issue_quietly(1, |it| it.blocked_by = others)
    });
    assert_eq!(rig.read(&spec("issues/links")).ok().rows(), 59);
}

/// Among 250 issues and as many comments, one of each sort has reactions. Its pull has 70.
fn reacted() -> Rig {
    let rig = filled(Kind::Issues, 250);
    fill(&rig, Kind::Comments, 250, 1);
    change(&rig, |repo| {
        let mut repo = repo.at(SETTLED);
        let pull = repo.add_pull(|it, _| it.reactions = 70);
        repo.edit_issue_quietly(7, |it| it.reactions = 3);
        repo.add_comment(pull, |it| it.reactions = 2);
        repo.add_review_comment(pull, |it| it.reactions = 1);
    });
    rig
}

fn subjects(outcome: &Outcome) -> Value {
    let types = outcome.column("subject_type");
    let count = |name| types.iter().filter(|it| *it == name).count();
    json!(["Issue", "PullRequest", "IssueComment", "PullRequestReviewComment"].map(count))
}

#[test]
fn reactions_are_asked_for_only_where_there_are_some() {
    let rig = reacted();
    let read = rig.read(&spec("reactions")).ok();
    assert_eq!(
        (read.keys(), subjects(&read)),
        (truth(&rig, Kind::Reactions), json!([3, 70, 2, 1]))
    );
    // The repository, the pages of three lists, one query for the four, and the rest of the 70.
    assert_eq!((read.stats.requests, read.stats.points), (1 + 3 + 3 + 1 + 2, 2));
    let comments = rig.read(&spec("issues/comments")).ok().column("id");
    assert!(read.column("subject_id").contains(comments.last().unwrap()));
}

#[test]
fn reactions_outlive_a_feature_that_is_off() {
    let rig = reacted();
    change(&rig, |repo| repo.settings.has_issues = false);
    assert_eq!(subjects(&rig.read(&spec("reactions")).ok()), json!([0, 70, 2, 1]));

    let rig = filled(Kind::Reactions, 3);
    change(&rig, |repo| repo.settings.has_pull_requests = false);
    assert_eq!(subjects(&rig.read(&spec("reactions")).ok()), json!([3, 0, 0, 0]));
}

#[test]
fn reactions_that_github_will_not_serve_are_named_and_the_rest_come() {
    let rig = reacted();
    let id = change(&rig, |repo| repo.issue(7).unwrap().node_id());
    let breakage = Breakage { field: Some("reactions"), symptom: Symptom::BadGateway };
    rig.server.state().broken.insert(id.clone(), breakage);
    let read = rig.read(&spec("reactions"));
    assert_eq!(subjects(&read), json!([0, 70, 2, 1]));
    assert_mentions(&read.failure().message, &[&id]);
}
