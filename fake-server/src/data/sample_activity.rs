//! The sample's reviews, timelines and deployments, and the organisation that owns it.

use serde_json::json;

use super::sample::AWKWARD_TEXT;
use crate::{Account, DAY, Event, EventType, Kind, OwnerMut, RepoMut, User};

const BOT: &str = "helper[bot]";

pub(super) fn organization(owner: &mut OwnerMut) {
    for number in 0..20 {
        owner.add_member(&User::numbered(number).login, |member| match number {
            0 => (member.role, member.company) = ("ADMIN", Some("Sample Company".into())),
            1 => (member.name, member.email) = (None, None),
            _ => {}
        });
    }
    owner.add_project(|project| {
        (project.public, project.description) = (true, Some(AWKWARD_TEXT.into()));
        project.closed_at = Some(project.updated_at);
    });
    owner.add_project(|project| project.creator = None);
    owner.add_issue_type("Bug", |_| {});
    owner.add_issue_type("Task", |it| {
        (it.description, it.color, it.is_enabled) = (None, None, false)
    });
    owner.add_issue_field("Priority", |_| {});
    owner.add_issue_field("Areas", |field| {
        (field.data_type, field.options) = ("multi_select", names(&["api", "docs"]))
    });
    owner.add_issue_field("Due", |field| (field.data_type, field.description) = ("date", None));
}

/// The rows go under items that are there already, and leave their timestamps as they are.
pub(super) fn activity(repo: &mut RepoMut) {
    repo.settings.homepage = Some("https://example.com".into());
    repo.settings.updated_at = Some(repo.created_at + DAY);
    let (issue, pull) = (1, repo.truth(Kind::Pulls)[0].handle);
    let updated_at = |number| repo.issue(number).map_or(0, |it| it.updated_at);
    let (issue_time, pull_time) = (updated_at(issue), updated_at(pull));
    let titles =
        [issue, pull].map(|number| (number, repo.issue(number).map(|it| it.title.clone())));
    for add_rows in [commits, reviews, review_comments, pull_events] {
        add_rows(&mut repo.at(pull_time), pull);
    }
    issue_events(&mut repo.at(issue_time), issue, pull);
    for (number, title) in titles {
        repo.edit_issue_quietly(number, |issue| issue.title = title.unwrap_or_default());
    }
    deployments(repo);
    repo.add_team("maintainers", |team| team.parent = Some("staff".into()));
}

fn commits(repo: &mut RepoMut, pull: u64) {
    repo.add_pull_commit(pull, |commit| commit.verified = true);
    repo.add_pull_commit(pull, |commit| {
        (commit.author.account, commit.committer.account) = (Account::Unlinked, Account::Blank);
        (commit.message, commit.utc_offset, commit.changed_files) =
            (AWKWARD_TEXT.into(), 19_800, None);
    });
    let main = repo.log("main")[0].sha.clone();
    repo.add_pull_commit(pull, |commit| {
        commit.parents.push(main);
        commit.author.account = Account::Linked(User::named(BOT));
        commit.signature_flaw = Some("UNKNOWN_KEY");
    });
}

fn reviews(repo: &mut RepoMut, pull: u64) {
    repo.add_review(pull, |_| {});
    repo.add_review(pull, |review| review.state = "PENDING");
    repo.add_review(pull, |review| {
        (review.author, review.commit_sha, review.body) = (None, None, String::new())
    });
    repo.add_review(pull, |review| {
        (review.state, review.author, review.body) =
            ("COMMENTED", Some(User::named(BOT)), AWKWARD_TEXT.into());
    });
    repo.add_review(pull, |review| review.author = Some(User::of_type("Mannequin", "user30")));
    repo.add_review(pull, |review| {
        review.author = Some(User::of_type("EnterpriseUserAccount", "user31"))
    });
    if let Some(id) = repo.add_review(pull, |review| review.state = "CHANGES_REQUESTED") {
        repo.dismiss_review_quietly(pull, id);
    }
    repo.edit_pull_quietly(pull, |_, pull| pull.review_decision = Some("APPROVED"));
}

fn review_comments(repo: &mut RepoMut, pull: u64) {
    let first = repo.add_review_comment(pull, |comment| {
        (comment.start_line, comment.original_start_line, comment.reactions) =
            (Some(1), Some(1), 2);
    });
    repo.add_review_comment(pull, |comment| {
        (comment.in_reply_to_id, comment.author) = (first, Some(User::named(BOT)))
    });
    repo.add_review_comment(pull, |comment| {
        (comment.line, comment.author, comment.body) = (None, None, AWKWARD_TEXT.into())
    });
    repo.add_review_comment(pull, |comment| {
        (comment.line, comment.original_line, comment.review_id) = (None, None, None)
    });
}

fn common_events(repo: &mut RepoMut, number: u64, own_types: &[EventType]) {
    for event_type in [&EventType::ON_BOTH, own_types, &EventType::NOISE].concat() {
        repo.add_event(number, event_type, |_| {});
    }
    let oddities: [(_, fn(&mut Event)); 5] = [
        (EventType::Labeled, |it| {
            (it.actor, it.value) = (Some(User::named(BOT)), Some(AWKWARD_TEXT.into()))
        }),
        (EventType::Assigned, |it| (it.actor, it.target) = (None, None)),
        (EventType::Assigned, |it| it.target = Some(User::named(BOT))),
        (EventType::Assigned, |it| it.target = Some(User::of_type("Mannequin", "user30"))),
        (EventType::ProjectV2ItemStatusChanged, |it| {
            (it.previous_value, it.project_number) = (None, None)
        }),
    ];
    for (event_type, adjust) in oddities {
        repo.add_event(number, event_type, adjust);
    }
}

fn pull_events(repo: &mut RepoMut, pull: u64) {
    common_events(repo, pull, &EventType::ON_PULLS);
    for (team_type, slug) in [("Team", "maintainers"), ("EnterpriseTeam", "ent:security")] {
        repo.add_event(pull, EventType::ReviewRequested, |it| {
            it.target = Some(User::of_type(team_type, slug))
        });
    }
}

fn issue_events(repo: &mut RepoMut, issue: u64, pull: u64) {
    common_events(repo, issue, &EventType::ON_ISSUES);
    repo.add_event(issue, EventType::Closed, |it| {
        (it.closing_pull, it.commit_sha) = (Some(pull), None)
    });
    repo.add_event(issue, EventType::Closed, |it| {
        (it.state_reason, it.commit_sha) = (Some("NOT_PLANNED"), None)
    });
    repo.add_event(issue, EventType::IssueTypeChanged, |it| {
        (it.previous_value, it.value) = (Some("Task".into()), Some("Bug".into()))
    });
    for event_type in
        [EventType::IssueFieldAdded, EventType::IssueFieldChanged, EventType::IssueFieldRemoved]
    {
        repo.add_event(issue, event_type, |it| {
            (it.field, it.value, it.previous_value) = (Some("Areas".into()), None, None);
            (it.options, it.previous_options) = (names(&["api", "docs"]), names(&["api"]));
        });
    }
}

fn deployments(repo: &mut RepoMut) {
    let promoted = repo.add_deployment(|it| {
        (it.environment, it.production_environment) = ("production".into(), true);
        it.payload = json!({ "replicas": 3, "note": AWKWARD_TEXT });
    });
    repo.add_deployment_status(promoted, |status| status.state = "IN_PROGRESS");
    repo.add_deployment_status(promoted, |status| status.creator = Some(User::named(BOT)));
    let bare = repo.add_deployment(|it| {
        (it.description, it.creator, it.transient_environment) = (None, None, true);
        it.payload = json!("{\"given\":\"as a string\"}");
    });
    repo.add_deployment_status(bare, |it| {
        (it.state, it.description, it.environment, it.log_url, it.environment_url) =
            ("INACTIVE", None, None, None, None);
    });
    repo.add_deployment(|_| {});
}

fn names(names: &[&str]) -> Option<Vec<String>> {
    Some(names.iter().map(|name| (*name).into()).collect())
}
