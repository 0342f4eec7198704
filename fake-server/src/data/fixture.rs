//! The rows that the C# connector was tested on, so that results can be compared.

use super::FIXTURE_START;
use crate::{
    Account, DAY, Fault, Issue, Milestone, Reply, RepoMut, Secondary, Signature, State, Time, User,
};

const ROWS: u64 = 30;

impl State {
    /// Adds `fixture/repo`, with 27 issues and 30 rows of each other kind, a day apart. Also adds
    /// the repositories that always fail: `fixture/force-401`, `-403`, `-403-retry-after`, `-404`,
    /// `-422` and `-429`.
    pub fn add_fixture(&mut self) {
        let mut repo = self.create_repo("fixture/repo");
        repo.created_at = FIXTURE_START;
        repo.public_drafts = true;
        for add_row in [issue, pull, comment, commit_and_run, release] {
            (0..ROWS).for_each(|i| add_row(&mut repo.at(date(i)), i));
        }

        let retry_after = |status, seconds| Fault::SecondaryLimit {
            status,
            form: Secondary::RetryAfter(seconds),
        };
        for (name, fault) in [
            ("401", Fault::unauthorized()),
            ("403", Fault::PrimaryLimit { status: 403, reset_in: 30 }),
            ("403-retry-after", retry_after(403, 30)),
            ("404", Fault::not_found()),
            ("422", Reply::invalid().into()),
            ("429", retry_after(429, 5)),
        ] {
            self.fail_repo(&format!("fixture/force-{name}"), fault);
        }
    }
}

fn date(i: u64) -> Time {
    FIXTURE_START + i.cast_signed() * DAY
}

/// Issues and pulls are both numbered from 1 here, which cannot happen on GitHub.
fn describe(issue: &mut Issue, noun: &str, i: u64) {
    issue.number = i + 1;
    issue.title = format!("{noun} {i}");
    issue.body = Some(format!("body of {noun} {i}"));
    issue.author = Some(User::numbered(i));
    issue.closed_at = i.is_multiple_of(4).then(|| date(i));
}

fn is_pull_among_issues(i: u64) -> bool {
    i % 10 == 5
}

fn issue(repo: &mut RepoMut, i: u64) {
    if is_pull_among_issues(i) {
        return;
    }
    repo.add_issue(|issue| {
        describe(issue, "issue", i);
        issue.id = 1000 + i;
        issue.labels = vec!["bug".into(), format!("area-{}", i % 3)];
        issue.assignees = vec![User::numbered(i)];
        issue.comments = i % 3;
        issue.milestone = i
            .is_multiple_of(5)
            .then(|| Milestone::titled(i / 5 + 1, &format!("milestone {}", i / 5)));
    });
}

fn pull(repo: &mut RepoMut, i: u64) {
    repo.add_pull(|issue, pull| {
        describe(issue, "pull", i);
        issue.id = if is_pull_among_issues(i) { 1000 + i } else { 1100 + i };
        pull.id = 2000 + i;
        pull.head_ref = format!("feature-{i}");
        pull.draft = i.is_multiple_of(6);
        pull.merged_at = issue.closed_at;
    });
}

fn comment(repo: &mut RepoMut, i: u64) {
    repo.import_comment(i % 10 + 1, |comment| {
        comment.id = 3000 + i;
        comment.body = format!("comment {i}");
        comment.author = Some(User::numbered(i));
    });
}

fn commit_and_run(repo: &mut RepoMut, i: u64) {
    repo.add_commit("main", |commit| {
        commit.sha = format!("{i:040x}");
        commit.message = format!("commit {i}");
        commit.author = Signature {
            name: format!("Author {i}"),
            email: format!("author{i}@example.com"),
            date: date(i),
            account: Account::Linked(User::numbered(i)),
        };
        commit.committer = commit.author.clone();
    });
    repo.add_run(|run| {
        run.id = 5000 + i;
        run.name = Some("CI".into());
        run.event = if i.is_multiple_of(2) { "push" } else { "pull_request" }.into();
        run.actor = Some(User::numbered(i));
        run.triggering_actor = run.actor.clone();
        if i < ROWS - 1 {
            run.complete(if i.is_multiple_of(5) { "failure" } else { "success" });
        }
    });
}

fn release(repo: &mut RepoMut, i: u64) {
    repo.add_release(|release| {
        release.id = 4000 + i;
        release.tag_name = format!("v0.{i}.0");
        release.name = Some(format!("release {i}"));
        release.body = Some(format!("notes for release {i}"));
        release.author = Some(User::numbered(i));
        release.prerelease = i.is_multiple_of(3);
        release.published_at = (!i.is_multiple_of(7)).then(|| date(i));
    });
}
