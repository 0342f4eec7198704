//! The sample's CI, planning and security data, its people and its board.

use serde_json::json;

use super::sample::AWKWARD_TEXT;
use crate::{
    AlertState, DAY, EventType, ExtraKind, ItemContent, Kind, Label, Milestone, OwnerMut, Project,
    RepoMut, Scanner, Tag, User,
};

/// The rows that are there already keep their timestamps.
pub(super) fn repository(repo: &mut RepoMut) {
    for add_rows in [jobs, checks, work, discussions, description, alerts] {
        add_rows(repo);
    }
}

fn jobs(repo: &mut RepoMut) {
    repo.add_workflow("release.yml", AWKWARD_TEXT);
    let runs = repo.truth(Kind::Runs);
    let rerun = runs[0].handle;
    for attempt in [1, 1, 2] {
        repo.add_job(rerun, |job| job.run_attempt = attempt);
    }
    repo.finish_jobs(rerun, "success");
    repo.add_job(runs[2].handle, |job| job.name = AWKWARD_TEXT.into());
}

fn checks(repo: &mut RepoMut) {
    let log = repo.log("main");
    for commit in [&log[0], &log[log.len() - 1]] {
        for app in ["github-actions", "github-actions", "github-actions", "linter", "coverage"] {
            repo.add_check_run(&commit.sha, app, |run| run.name = "test".into());
        }
        repo.finish_check_runs(&commit.sha, "SUCCESS");
        repo.post_status(&commit.sha, "ci/build", "PENDING");
        repo.post_status(&commit.sha, "ci/build", "FAILURE");
    }
    repo.add_check_run(&log[0].sha, "linter", |_| {});
    repo.post_status(&log[0].sha, "ci/deploy", "PENDING");
}

fn work(repo: &mut RepoMut) {
    let (pull, now) = (repo.truth(Kind::Pulls).remove(0), repo.created_at);
    for change_type in ["ADDED", "DELETED", "RENAMED"] {
        repo.at(pull.updated_at).add_pull_file(pull.handle, |it| it.change_type = change_type);
    }
    repo.edit_issue_quietly(pull.handle, |issue| issue.title = pull.marker);
    repo.add_event_quietly(1, EventType::SubIssueAdded, |event| {
        (event.sub_issue, event.app) = (Some(2), Some("helper".into()));
    });
    let (description, archived_at) = (Some(AWKWARD_TEXT.into()), Some(now));
    repo.inventory.labels = vec![
        Label { description, ..Label::named("bug") },
        Label { archived_at, ..Label::named("c++") },
    ];
    repo.inventory.milestones =
        vec![Milestone { closed_at: Some(now), ..Milestone::titled(1, "First release") }];
    let pushed_at = repo.pushed_at;
    for kind in [ExtraKind::Labels, ExtraKind::Milestones, ExtraKind::Milestones, ExtraKind::Tags] {
        repo.add_extra(kind);
    }
    repo.pushed_at = pushed_at;
    let tip = repo.log("main").remove(0);
    let annotation = Some((tip.author.clone(), AWKWARD_TEXT.into()));
    repo.inventory.tags.insert("v1.0.0".into(), Tag { sha: tip.sha.clone(), annotation });
}

fn discussions(repo: &mut RepoMut) {
    let answered = repo.add_discussion(|it| it.labels = vec!["bug".into()]);
    let answer = repo.add_discussion_comment(answered, |it| it.body = AWKWARD_TEXT.into());
    let deleted = repo.add_discussion_comment(answered, |it| {
        (it.author, it.body, it.deleted_at) = (None, String::new(), Some(it.created_at));
    });
    for reply_to in [answer, answer, answer, deleted, None] {
        repo.add_discussion_comment(answered, |it| it.reply_to = reply_to);
    }
    repo.edit_discussion(answered, |it| it.answer = answer.map(|id| (id, it.updated_at)));
    repo.close_discussion(answered);
    repo.add_discussion(|it| it.author = None);
    repo.add_discussion(|it| it.author = Some(User::named("helper[bot]")));
}

fn description(repo: &mut RepoMut) {
    for user in (0..3).map(User::numbered) {
        repo.settings.collaborators.push(user.login.clone());
        repo.star(user);
    }
    let (day, inventory) = (repo.created_at, &mut repo.inventory);
    inventory.languages = [("Rust".into(), 5_000_000_000), ("C++".into(), 120)].into();
    inventory.properties =
        [("tier".into(), json!("gold")), ("regions".into(), json!(["eu", "us"]))].into();
    inventory.views = [(day, 12), (day + DAY, 0), (day + 2 * DAY, 7)].into();
    inventory.clones = [(day, 3)].into();
}

fn alerts(repo: &mut RepoMut) {
    for scanner in Scanner::ALL {
        repo.add_alert(scanner, |alert| alert.title = AWKWARD_TEXT.into());
        for state in [AlertState::Dismissed, AlertState::AutoDismissed, AlertState::Fixed] {
            let number = repo.add_alert(scanner, |_| {});
            repo.set_alert_state(scanner, number, state);
        }
    }
}

pub(super) fn organization(owner: &mut OwnerMut) {
    owner.members[0].location = Some("Lisbon".into());
    let members = |roles: &[(u64, &'static str)]| {
        roles.iter().map(|(number, role)| (User::numbered(*number), *role)).collect()
    };
    owner.add_team("staff", |team| team.members = members(&[(0, "MAINTAINER"), (1, "MEMBER")]));
    owner.add_team("maintainers", |team| {
        team.parent = Some("staff".into());
        team.members = members(&[(1, "MAINTAINER"), (2, "MEMBER"), (3, "MEMBER")]);
    });
    owner.add_team("security", |team| (team.is_secret, team.description) = (true, None));
    board(&mut owner.projects[0]);
}

fn board(project: &mut Project) {
    let mut values = Vec::new();
    for (name, data_type, choices, value) in [
        ("Title", "TITLE", &[][..], AWKWARD_TEXT),
        ("Assignees", "ASSIGNEES", &[], "user1"),
        ("Labels", "LABELS", &[], "bug"),
        ("Status", "SINGLE_SELECT", &["Todo", "Done"], "Done"),
        ("Platforms", "MULTI_SELECT", &["web", "mobile"], "web,mobile"),
        ("Sprint", "ITERATION", &["Sprint 1", "Sprint 2"], "Sprint 2"),
        ("Estimate", "NUMBER", &[], "2.5"),
        ("Start", "DATE", &[], "2026-01-05"),
        ("Milestone", "MILESTONE", &[], "First release"),
        ("Repository", "REPOSITORY", &[], "sample/repo"),
    ] {
        project.add_field(name, data_type).choices = choices.iter().map(|&it| it.into()).collect();
        values.push((name.to_owned(), value.to_owned()));
    }
    for (name, data_type, value) in
        [("Priority", "TEXT", "High"), ("Areas", "MULTI_SELECT", "api"), ("Cost", "NUMBER", "3")]
    {
        project.add_field(name, data_type).is_issue_field = true;
        values.push((name.into(), value.into()));
    }
    let numbered = |repo: &str, number| ItemContent::Numbered(repo.into(), number);
    project.add_item(|it| (it.content, it.values) = (numbered("sample/repo", 1), values));
    project.add_item(|it| (it.content, it.is_archived) = (numbered("sample/repo", 6), true));
    project.add_item(|it| (it.content, it.creator) = (numbered("sample/unseen", 1), None));
    project.add_item(|it| it.values = vec![("Status".into(), "Todo".into())]);
}
