//! Issues, their comments, and the timelines of issues and pulls.

use super::{Entry, Kind, Row};
use crate::data::{AWKWARD_TEXT, BOT};
use crate::{Event, EventType, Issue, Milestone, Repo, RepoMut, User};

kinds!(
    Issues("issues") =
        Entry::of_repo(|repo| items(repo, Kind::Issues), |it| _ = it.add_issue(|_| {})),
    Pulls("pulls") =
        Entry::of_repo(|repo| items(repo, Kind::Pulls), |it| _ = it.add_pull(|_, _| {})),
    Comments("issues/comments") = Entry::of_repo(
        |repo| repo.comments.map(|it| row!(it.body)),
        |it| _ = it.add_comment(it.last_number.max(1), |_| {}),
    ),
    PullTimeline("pulls/timeline") =
        Entry::of_repo(|repo| timelines(repo, true), |it| it.under(RepoMut::a_pull, label)),
    IssueTimeline("issues/timeline") =
        Entry::of_repo(|repo| timelines(repo, false), |it| it.under(RepoMut::an_issue, label)),
    Events("issues/events") = Entry::of_repo(
        |repo| {
            let row = |it: &Event| Row::new(it.id, it.created_at, it.created_at, &it.node_id());
            repo.issues
                .flat_map(|issue| issue.events.iter().map(move |it| row(it).under(issue.number)))
        },
        |it| it.under(RepoMut::an_issue, label),
    ),
);

fn items(repo: &Repo, kind: Kind) -> Vec<Row> {
    repo.issues.flat_map(|it| {
        let id = it.pull.as_ref().map_or(it.id, |pull| pull.id);
        (it.is_listed_in(kind) && it.pull.is_some() == (kind == Kind::Pulls))
            .then(|| Row::new(it.number, it.created_at, it.updated_at, &it.title).keyed(id))
    })
}

/// Without [`EventType::NOISE`].
fn timelines(repo: &Repo, of_pulls: bool) -> Vec<Row> {
    let is_row = |it| !EventType::NOISE.contains(&it) && it != EventType::SubIssueAdded;
    repo.issues.flat_map(|issue| {
        (issue.events.iter())
            .filter(move |it| issue.pull.is_some() == of_pulls && is_row(it.event_type))
            .map(|it| Row::new(it.id, it.created_at, 0, &it.value).keyed(it.node_id()).of(issue))
    })
}

fn label(repo: &mut RepoMut, number: u64) {
    repo.add_event(number, EventType::Labeled, |_| {});
}

impl RepoMut<'_> {
    fn newest(&self, is_pull: bool) -> Option<u64> {
        let mut items = self.issues.current.values();
        items.rfind(|issue| issue.pull.is_some() == is_pull).map(|issue| issue.number)
    }

    pub(super) fn an_issue(&mut self) -> u64 {
        self.newest(false).unwrap_or_else(|| self.add_issue(|_| {}))
    }

    pub(super) fn a_pull(&mut self) -> u64 {
        self.newest(true).unwrap_or_else(|| self.add_pull(|_, _| {}))
    }
}

fn fill(issue: &mut Issue) {
    issue.labels = vec!["bug".into(), "c++".into(), "🐛 \"odd\"".into()];
    issue.assignees = vec![User::numbered(1), User::numbered(2)];
    issue.milestone = Some(Milestone::titled(1, "First release"));
    issue.lock_reason = Some("resolved".into());
    issue.reactions = 3;
}

pub(crate) fn sample(repo: &mut RepoMut) {
    let complete = repo.add_issue(|issue| {
        fill(issue);
        issue.issue_type = Some("Bug".into());
        issue.parent = Some(("sample/roadmap".into(), 7));
        issue.field_values = vec![("Priority".into(), "High".into())];
    });
    repo.close_issue(complete);
    repo.add_issue(|issue| (issue.author, issue.body) = (None, None));
    repo.add_issue(|issue| issue.author = Some(User::named("ghost")));
    repo.add_issue(|issue| {
        (issue.title, issue.body) = (AWKWARD_TEXT.into(), Some(AWKWARD_TEXT.into()));
        issue.author = Some(User::named("helper[bot]"));
    });
    repo.add_raw(
        Kind::Issues,
        r#"{"id":54000000001,"number":5,"title":"labels as strings","state":"open",
            "labels":["bug",{"name":"docs"},{"name":null}],"assignees":null,
            "created_at":"2026-01-01T00:00:00Z","updated_at":"2026-01-01T00:00:00Z"}"#,
    );
}

pub(crate) fn sample_pulls(repo: &mut RepoMut) {
    let complete = repo.add_pull(|issue, pull| {
        fill(issue);
        pull.requested_reviewers = vec![User::numbered(3)];
        pull.requested_teams = vec!["maintainers".into()];
        pull.auto_merge = true;
    });
    repo.merge_pull(complete);
    repo.add_pull(|issue, pull| {
        (issue.author, issue.body) = (None, None);
        (pull.fork_deleted, pull.draft, pull.merge_commit_sha) = (true, true, None);
    });
}

pub(crate) fn sample_comments(repo: &mut RepoMut) {
    repo.add_comment(1, |comment| {
        comment.author = Some(User::named("helper[bot]"));
        (comment.app, comment.reactions) = (Some("helper".into()), 2);
    });
    repo.add_comment(2, |comment| (comment.author, comment.body) = (None, AWKWARD_TEXT.into()));
    repo.add_comment(repo.truth(Kind::Pulls)[0].handle, |_| {});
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

pub(crate) fn sample_pull_events(repo: &mut RepoMut, pull: u64) {
    common_events(repo, pull, &EventType::ON_PULLS);
    for (team_type, slug) in [("Team", "maintainers"), ("EnterpriseTeam", "ent:security")] {
        repo.add_event(pull, EventType::ReviewRequested, |it| {
            it.target = Some(User::of_type(team_type, slug))
        });
    }
}

pub(crate) fn sample_issue_events(repo: &mut RepoMut, issue: u64, pull: u64) {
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

fn names(names: &[&str]) -> Option<Vec<String>> {
    Some(names.iter().map(|name| (*name).into()).collect())
}
