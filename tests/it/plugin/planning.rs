//! Boards, discussions, teams, events and a pull's files: long lists, and GitHub's caps on them.

use std::collections::BTreeSet;

use fake_github::{
    Cap, Config, Ending, EventType, GraphqlConfig, ItemContent, Kind, Project, User,
};
use pz_github_tests::{Outcome, REPO, Rig};
use pz_plugin_abi::ReadSpec;
use serde_json::{Value, json};

use super::{SETTLED, assert_mentions, change, feed, spec, truth};

const ITEMS: &str = "acme/-/projects/items";
const EVENTS: &str = "issues/events";

/// A project with 250 items, of which every other is archived. Each has a status.
fn board() -> Rig {
    let rig = Rig::default();
    rig.server.state().owner("acme").add_project(|project: &mut Project| {
        project.add_field("Status", "SINGLE_SELECT");
        for nth in 0..250 {
            let values = vec![("Status".into(), format!("stage {nth}"))];
            project.add_item(|item| (item.is_archived, item.values) = (nth % 2 == 0, values));
        }
    });
    rig
}

#[track_caller]
fn assert_has_every_item(rig: &Rig, outcome: &Outcome, column: &str) {
    let truth = rig.server.state().store.owner_truth("acme", Kind::ProjectItems);
    let found = outcome.column(column).into_iter().map(|it| it.as_str().unwrap().to_owned());
    assert_eq!(BTreeSet::from_iter(found), truth.iter().map(|it| it.key.clone()).collect());
    assert_eq!(outcome.rows(), truth.len());
}

#[test]
fn archived_project_items_and_their_values_come_whole() {
    let rig = board();
    let items = rig.read(&ReadSpec::named(ITEMS)).ok();
    assert_has_every_item(&rig, &items, "node_id");
    assert_eq!(items.column("is_archived").iter().filter(|it| **it == true).count(), 125);
    let values = rig.read(&ReadSpec::named(format!("{ITEMS}/values"))).ok();
    assert_has_every_item(&rig, &values, "item_node_id");
    assert_eq!(values.column("value")[248], "stage 248");
}

#[test]
fn an_item_that_is_dragged_onto_a_page_already_read_is_not_lost() {
    // One that is deleted meanwhile makes the count come out right.
    for deleted in [0, 1] {
        let (rig, mut requests) = (board(), 0);
        rig.server.state().set_hook(move |state, _| {
            requests += 1;
            if requests == 2 {
                let items = &mut state.owner("acme").projects[0].items;
                items.drain(..deleted);
                items.rotate_right(1);
            }
            None
        });
        assert_has_every_item(&rig, &rig.read(&ReadSpec::named(ITEMS)).ok(), "node_id");
    }
}

#[test]
fn an_item_of_a_hidden_repository_keeps_its_row() {
    let rig = Rig::default();
    change(&rig, |repo| {
        repo.add_issue(|_| {});
        repo.settings.hidden = true;
    });
    let content = ItemContent::Numbered(REPO.into(), 1);
    rig.server.state().owner("acme").add_project(|it| it.add_item(|item| item.content = content));
    let outcome = rig.read(&ReadSpec::named(ITEMS)).ok();
    assert_eq!(
        (outcome.column("type"), outcome.column("title")),
        (vec![json!("redacted")], vec![Value::Null])
    );
}

#[test]
fn each_type_of_value_lands_in_its_column() {
    let rig = Rig::default();
    rig.server.state().add_sample();
    let outcome = rig.read(&ReadSpec::named("sample/-/projects/items/values")).ok();
    let [fields, values, numbers, options] =
        ["field", "value", "number", "options"].map(|name| outcome.column(name));
    for (field, expected) in [
        ("Status", json!(["Done", null, null])),
        ("Platforms", json!([null, null, r#"["web","mobile"]"#])),
        ("Sprint", json!(["Sprint 2", null, null])),
        ("Estimate", json!([null, 2.5, null])),
        ("Start", json!(["2026-01-05", null, null])),
        ("Milestone", json!(["First release", null, null])),
        ("Repository", json!(["sample/repo", null, null])),
        ("Priority", json!(["High", null, null])),
        ("Areas", json!([null, null, r#"["api"]"#])),
        ("Cost", json!([null, 3.0, null])),
    ] {
        let row = fields.iter().position(|it| it == field).unwrap();
        assert_eq!(json!([values[row], numbers[row], options[row]]), expected, "{field}");
    }
    assert_eq!(rig.host.events().warnings(), [""; 0]);
}

#[test]
fn a_team_of_250_comes_whole_and_counts_for_its_parent() {
    let rig = Rig::default();
    let members = (0..250).map(|it| (User::numbered(it), "MAINTAINER")).collect();
    rig.server.state().owner("acme").add_team("staff", |_| {});
    (rig.server.state().owner("acme"))
        .add_team("large", |it| (it.parent, it.members) = (Some("staff".into()), members));
    let outcome = rig.read(&ReadSpec::named("acme/-/teams/members")).ok();
    let roles = outcome.column("team_slug").into_iter().zip(outcome.column("role"));
    let roles: Vec<_> = roles.map(|(team, role)| json!([team, role])).collect();
    for role in [json!(["staff", "member"]), json!(["large", "maintainer"])] {
        assert_eq!(roles.iter().filter(|it| **it == role).count(), 250);
    }
}

#[test]
fn discussion_replies_come_whole_also_under_a_comment_of_a_later_page() {
    let rig = Rig::default();
    let last = change(&rig, |repo| {
        let number = repo.add_discussion(|_| {});
        let comments: Vec<_> =
            (0..120).map(|_| repo.add_discussion_comment(number, |_| {})).collect();
        for reply_to in [[comments[0]; 15], [comments[119]; 15]].concat().repeat(8) {
            repo.add_discussion_comment(number, |it| it.reply_to = reply_to);
        }
        comments[119].unwrap()
    });
    let outcome = rig.read(&spec("discussions/comments")).ok();
    assert_eq!((outcome.rows(), outcome.keys()), (360, truth(&rig, Kind::DiscussionComments)));
    assert_eq!(outcome.column("in_reply_to_id").iter().filter(|it| **it == last).count(), 120);
}

#[test]
fn a_pull_with_more_files_than_github_lists_gets_a_warning() {
    let graphql = GraphqlConfig { pull_files: 120, ..GraphqlConfig::default() };
    let rig = Rig::new(Config { graphql, ..Config::default() });
    change(&rig, |repo| (0..127).for_each(|_| repo.at(SETTLED).add(Kind::PullFiles)));
    assert_eq!(rig.read(&spec("pulls/files")).ok().rows(), 120);
    assert_eq!(rig.host.events().warnings().len(), 1);
    assert_mentions(
        &rig.host.events().warnings()[0],
        &["does not list 7 of the files of pull request 1"],
    );
}

/// Settled events, a second apart, on issues with up to 20 each.
fn add_events(rig: &Rig, count: i64) {
    change(rig, |repo| {
        let mut issue = 0;
        for nth in 0..count {
            let mut repo = repo.at(SETTLED - count + nth);
            issue = if nth % 20 == 0 { repo.add_issue(|_| {}) } else { issue };
            repo.add_event(issue, EventType::Reopened, |_| {});
        }
    });
}

#[test]
fn events_beyond_the_cap_are_reported_and_the_feed_goes_on() {
    for cap in [Cap { rows: 200, ending: Ending::Refused }, Config::default().caps.events] {
        let rig = Rig::new(Config { gzip: false, ..Config::default() });
        rig.server.state().config.caps.events = cap;
        add_events(&rig, cap.rows as i64 + 150);
        let first = rig.read(&feed(EVENTS, None).option("columns", "id")).ok();
        assert_eq!((first.keys().len(), first.state.caught_up), (cap.rows, true));
        assert_mentions(&rig.host.events().warnings()[0], &["only the newest", "are missing"]);
        change(&rig, |repo| repo.add(Kind::Events));
        assert_eq!(rig.read(&feed(EVENTS, Some(&first))).ok().rows(), 1);
        assert_eq!(rig.host.events().warnings().len(), 1);
    }
}

#[test]
fn an_imported_event_that_keeps_its_old_date_hides_no_other() {
    let rig = Rig::default();
    add_events(&rig, 30);
    let first = rig.read(&feed(EVENTS, None)).ok();
    change(&rig, |repo| {
        (0..7).for_each(|_| repo.add(Kind::Events));
        (0..2).for_each(|_| repo.at(0).add(Kind::Events));
    });
    let second = rig.read(&feed(EVENTS, Some(&first)).option("per_page", 5)).ok();
    assert_eq!(second.rows(), 7);
    let full = rig.read(&spec(EVENTS).option("per_page", 5)).ok();
    assert_eq!(full.keys(), truth(&rig, Kind::Events));
}

#[test]
fn whole_pages_of_imported_events_hide_no_other_and_are_passed_once() {
    let rig = Rig::default();
    add_events(&rig, 60);
    let read = |prior| rig.read(&feed(EVENTS, prior).option("per_page", 5)).ok();
    let first = read(None);
    change(&rig, |repo| {
        (0..7).for_each(|_| repo.add(Kind::Events));
        (0..12).for_each(|nth| repo.at(nth).add(Kind::Events));
    });
    rig.advance(fake_github::DAY);
    let second = read(Some(&first));
    assert_eq!(second.rows(), 7);
    let third = read(Some(&second));
    assert!(second.stats.requests < 10 && third.stats.requests <= 2, "{:?}", third.stats);
}
