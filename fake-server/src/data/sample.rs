//! A small repository in which every field has a value somewhere, and so has every known oddity.

use super::{FIXTURE_START, sample_activity, sample_breadth};
use crate::{Account, DAY, Issue, Kind, Milestone, OwnerMut, RepoMut, State, User};

pub(super) const AWKWARD_TEXT: &str =
    "NUL \0, tab \t, \"quotes\", back\\slash, <c++>, naïve, 日本語, 🐛\r\nsecond line";
const YEAR_2050: i64 = 2_524_608_000;
const YEAR_2120: i64 = 4_733_510_400;

impl State {
    /// Adds the organisation `sample` with `sample/repo`,
    /// and `sample/broken-text`, where the one row of each kind holds a lone
    /// surrogate and invalid UTF-8. They are apart because most JSON parsers refuse the second.
    pub fn add_sample(&mut self) {
        let mut repo = self.create_repo("sample/repo");
        repo.created_at = FIXTURE_START;
        for (day, add_rows) in (0..).zip([issues, pulls, comments, runs, commits, releases]) {
            add_rows(&mut repo.at(FIXTURE_START + day * DAY));
        }
        sample_activity::activity(&mut repo.at(FIXTURE_START + 6 * DAY));
        sample_breadth::repository(&mut repo.at(FIXTURE_START + 7 * DAY));
        let mut owner = OwnerMut { now: FIXTURE_START, ..self.owner("sample") };
        sample_activity::organization(&mut owner);
        sample_breadth::organization(&mut owner);
        broken_text(&mut self.create_repo("sample/broken-text"));
    }
}

fn fill(issue: &mut Issue) {
    issue.labels = vec!["bug".into(), "c++".into(), "🐛 \"odd\"".into()];
    issue.assignees = vec![User::numbered(1), User::numbered(2)];
    issue.milestone = Some(Milestone::titled(1, "First release"));
    issue.lock_reason = Some("resolved".into());
    issue.reactions = 3;
}

fn issues(repo: &mut RepoMut) {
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

fn pulls(repo: &mut RepoMut) {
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

fn comments(repo: &mut RepoMut) {
    repo.add_comment(1, |comment| {
        comment.author = Some(User::named("helper[bot]"));
        (comment.app, comment.reactions) = (Some("helper".into()), 2);
    });
    repo.add_comment(2, |comment| (comment.author, comment.body) = (None, AWKWARD_TEXT.into()));
    repo.add_comment(repo.truth(Kind::Pulls)[0].handle, |_| {});
}

fn runs(repo: &mut RepoMut) {
    repo.add_commit("main", |commit| commit.verified = true);
    let pull = repo.truth(Kind::Pulls)[0].handle;
    let rerun =
        repo.add_run(|run| (run.event, run.pull_numbers) = ("pull_request".into(), vec![pull]));
    let mut later = repo.at(FIXTURE_START + 32 * DAY);
    later.rerun(rerun);
    later.finish_run(rerun, "success");
    repo.add_run(|run| run.complete("startup_failure"));
    repo.add_run(|run| {
        (run.name, run.status, run.head_branch, run.head_commit) = (None, None, None, None);
        (run.actor, run.triggering_actor) = (None, None);
    });
}

fn commits(repo: &mut RepoMut) {
    repo.set_branch("topic", "main");
    repo.add_commit("topic", |commit| commit.set_date(0));
    repo.add_commit("main", |commit| {
        (commit.author.account, commit.committer.account) = (Account::Unlinked, Account::Blank);
        commit.message = AWKWARD_TEXT.into();
    });
    repo.add_commit("main", |commit| commit.set_date(YEAR_2050));
    repo.add_commit("main", |commit| commit.set_date(YEAR_2120));
    for (digit, identity) in [
        (
            "a",
            r#"{"name":"user1","email":"user1@example.com","date":"2026-01-05T05:30:00.250+05:30"}"#,
        ),
        (
            "b",
            r#"{"name":"user2","email":"user2@example.com","date":"2026-01-05T00:00:00+051800"}"#,
        ),
        ("c", "{}"),
        ("d", "null"),
    ] {
        let sha = digit.repeat(40);
        let git =
            format!(r#"{{"author":{identity},"committer":{identity},"message":"odd identity"}}"#);
        repo.add_raw(
            Kind::Commits,
            format!(r#"{{"sha":"{sha}","commit":{git},"author":{{}},"committer":null}}"#),
        );
    }
    repo.merge("main", "topic");
}

fn releases(repo: &mut RepoMut) {
    repo.add_release(|release| release.prerelease = true);
    repo.add_release(|release| release.created_at = FIXTURE_START - 400 * DAY);
    repo.add_release(|release| release.published_at = None);
    repo.add_release(|release| {
        (release.name, release.body, release.author, release.updated_at) = (None, None, None, None);
    });
}

fn broken_text(repo: &mut RepoMut) {
    const TEXT: &[u8] = b"\"lone \\ud83d, invalid \xff\"";
    const DATE: &str = r#""2026-01-01T00:00:00Z""#;
    let common = format!(r#""id":1,"created_at":{DATE},"updated_at":{DATE}"#);
    for kind in Kind::ALL {
        let (before, after) = match kind {
            Kind::Issues => (format!(r#"{{{common},"number":1,"state":"open","title":"#), "}"),
            Kind::Pulls => (format!(r#"{{{common},"number":2,"state":"open","title":"#), "}"),
            Kind::Comments => {
                let issue = "https://api.github.com/repos/sample/broken-text/issues/1";
                (format!(r#"{{{common},"issue_url":"{issue}","body":"#), "}")
            }
            Kind::Commits => {
                let sha = "e".repeat(40);
                (
                    format!(
                        r#"{{"sha":"{sha}","commit":{{"committer":{{"date":{DATE}}},"message":"#
                    ),
                    "}}",
                )
            }
            Kind::Releases | Kind::Runs => (format!(r#"{{{common},"name":"#), "}"),
        };
        repo.add_raw(kind, [before.as_bytes(), TEXT, after.as_bytes()].concat());
    }
}
