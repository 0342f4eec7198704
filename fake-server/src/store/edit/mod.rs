//! Changes to a repository, each moving the timestamps that it moves on GitHub.

mod deployments;
mod events;
mod pulls;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{
    Account, Comment, Commit, EventType, ExtraKind, Issue, Kind, Pull, Release, Repo, Run,
    Signature, User,
};
use crate::{Time, digest};

const AUTHORS: u64 = 20;

/// A repository, and the time at which changes to it happen.
///
/// An `add_*` method fills in a plausible row and lets a closure adjust it. A change to a row
/// that does not exist returns `false`.
#[derive(Debug)]
pub struct RepoMut<'a> {
    repo: &'a mut Repo,
    pub(super) now: Time,
    delay: Time,
}

impl Deref for RepoMut<'_> {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        self.repo
    }
}

impl DerefMut for RepoMut<'_> {
    fn deref_mut(&mut self) -> &mut Repo {
        self.repo
    }
}

impl<'a> RepoMut<'a> {
    pub(crate) fn new(repo: &'a mut Repo, now: Time) -> Self {
        Self { repo, now, delay: 0 }
    }

    /// Changes made through the result are dated `time`, not by the clock.
    pub fn at(&mut self, time: Time) -> RepoMut<'_> {
        RepoMut { repo: self.repo, now: time, delay: self.delay }
    }

    /// Changes made through the result are listed `seconds` late. Until then, lists show the
    /// older version or no row.
    pub fn listed_after(&mut self, seconds: Time) -> RepoMut<'_> {
        RepoMut { repo: self.repo, now: self.now, delay: seconds }
    }

    /// Adds a plain row of any kind. A comment goes on the newest issue or pull.
    pub fn add(&mut self, kind: Kind) {
        match kind {
            Kind::Issues => _ = self.add_issue(|_| {}),
            Kind::Pulls => _ = self.add_pull(|_, _| {}),
            Kind::Comments => _ = self.add_comment(self.last_number.max(1), |_| {}),
            Kind::Commits => _ = self.add_commit(&self.default_branch.clone(), |_| {}),
            Kind::Releases => _ = self.add_release(|_| {}),
            Kind::Runs => _ = self.add_run(|_| {}),
        }
    }

    /// Adds a plain row. A child goes under the newest possible parent, which is made if need be.
    pub fn add_extra(&mut self, kind: ExtraKind) {
        let parent = match kind {
            ExtraKind::PullStats | ExtraKind::Branches | ExtraKind::Deployments => 0,
            ExtraKind::DeploymentStatuses => {
                let newest = self.deployments.current.keys().next_back().copied();
                newest.unwrap_or_else(|| self.add_deployment(|_| {}))
            }
            ExtraKind::IssueTimeline => {
                self.newest(false).unwrap_or_else(|| self.add_issue(|_| {}))
            }
            _ => self.newest(true).unwrap_or_else(|| self.add_pull(|_, _| {})),
        };
        match kind {
            ExtraKind::Reviews => _ = self.add_review(parent, |_| {}),
            ExtraKind::ReviewComments => _ = self.add_review_comment(parent, |_| {}),
            ExtraKind::Conversation => _ = self.add_comment(parent, |_| {}),
            ExtraKind::PullCommits => _ = self.add_pull_commit(parent, |_| {}),
            ExtraKind::PullStats => self.add(Kind::Pulls),
            ExtraKind::PullTimeline | ExtraKind::IssueTimeline => {
                _ = self.add_event(parent, EventType::Labeled, |_| {})
            }
            ExtraKind::Branches => {
                let name = format!("branch-{}", self.next_id());
                self.add_commit(&name, |_| {});
            }
            ExtraKind::Deployments => _ = self.add_deployment(|_| {}),
            ExtraKind::DeploymentStatuses => _ = self.add_deployment_status(parent, |_| {}),
        }
    }

    fn newest(&self, is_pull: bool) -> Option<u64> {
        let mut items = self.issues.current.values();
        items.rfind(|issue| issue.pull.is_some() == is_pull).map(|issue| issue.number)
    }

    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn next_sha(&mut self) -> String {
        digest::hex(&[&self.next_id().to_be_bytes()])
    }

    fn due(&self, lag: Time) -> Option<Time> {
        (self.delay + lag > 0).then_some(self.now + self.delay + lag)
    }
}

/// Issues and pulls, by number.
impl RepoMut<'_> {
    /// Returns the number.
    pub fn add_issue(&mut self, adjust: impl FnOnce(&mut Issue)) -> u64 {
        let mut issue = self.new_issue("issue");
        adjust(&mut issue);
        self.put_issue(issue)
    }

    /// Returns the number.
    pub fn add_pull(&mut self, adjust: impl FnOnce(&mut Issue, &mut Pull)) -> u64 {
        let mut issue = self.new_issue("pull");
        let mut pull = Pull {
            id: self.next_id(),
            base_ref: self.default_branch.clone(),
            base_sha: self.next_sha(),
            head_ref: format!("feature-{}", issue.number),
            head_sha: self.next_sha(),
            merge_commit_sha: Some(self.next_sha()),
            ..Pull::default()
        };
        adjust(&mut issue, &mut pull);
        self.put_issue(Issue { pull: Some(pull), ..issue })
    }

    /// A change to an issue or pull that moves `updated_at`: its title, body, state, labels,
    /// assignees or milestone.
    pub fn edit_issue(&mut self, number: u64, change: impl FnOnce(&mut Issue)) -> bool {
        self.revise(self.issue(number).cloned(), change)
    }

    /// Like [`edit_issue`](Self::edit_issue), and also for a push to the head or a review.
    pub fn edit_pull(&mut self, number: u64, change: impl FnOnce(&mut Issue, &mut Pull)) -> bool {
        self.revise(self.numbered(number, true).cloned(), |issue| {
            let mut pull = issue.pull.take().unwrap_or_default();
            change(issue, &mut pull);
            issue.pull = Some(pull);
        })
    }

    /// A change that moves no timestamp: a reaction, a parent link, a renamed label or user.
    pub fn edit_issue_quietly(&mut self, number: u64, change: impl FnOnce(&mut Issue)) -> bool {
        let Some(mut issue) = self.issue(number).cloned() else { return false };
        change(&mut issue);
        self.put_issue(issue);
        true
    }

    pub fn close_issue(&mut self, number: u64) -> bool {
        let now = self.now;
        self.edit_issue(number, |issue| {
            issue.closed_at = Some(now);
            issue.closed_by = issue.author.clone();
            issue.state_reason = issue.pull.is_none().then(|| "completed".into());
        })
    }

    pub fn merge_pull(&mut self, number: u64) -> bool {
        let now = Some(self.now);
        self.edit_pull(number, |issue, pull| {
            (issue.closed_at, pull.merged_at) = (now, now);
            pull.merged_by = Some(User::numbered((number + 1) % AUTHORS));
        })
    }

    /// Deletes or transfers an issue or pull, and its comments with it.
    pub fn delete_issue(&mut self, number: u64) -> bool {
        let Some(id) = self.issue(number).map(|issue| issue.id) else { return false };
        let due = self.due(0);
        self.issues.write(id, None, due);
        let comments = self.comments.current.values().filter(|it| it.issue_number == number);
        for id in comments.map(|it| it.id).collect::<Vec<_>>() {
            self.comments.write(id, None, due);
        }
        let comments = self.review_comments.current.values().filter(|it| it.pull_number == number);
        for id in comments.map(|it| it.id).collect::<Vec<_>>() {
            self.review_comments.write(id, None, due);
        }
        true
    }

    fn new_issue(&mut self, noun: &str) -> Issue {
        let number = self.last_number + 1;
        Issue {
            id: self.next_id(),
            number,
            title: format!("{noun} {number} v1"),
            body: Some(format!("body of {noun} {number}")),
            author: Some(User::numbered(number % AUTHORS)),
            created_at: self.now,
            updated_at: self.now,
            ..Issue::default()
        }
    }

    fn revise(&mut self, issue: Option<Issue>, change: impl FnOnce(&mut Issue)) -> bool {
        let Some(mut issue) = issue else { return false };
        issue.updated_at = self.now;
        raise_version(&mut issue.title);
        change(&mut issue);
        self.put_issue(issue);
        true
    }

    fn put_issue(&mut self, issue: Issue) -> u64 {
        let (number, due) = (issue.number, self.due(0));
        self.last_number = self.last_number.max(number);
        self.issue_ids.insert((number, issue.pull.is_some()), issue.id);
        self.issue_ids_of_pulls.extend(issue.pull.as_ref().map(|pull| (pull.id, issue.id)));
        self.issues.write(issue.id, Some(Arc::new(issue)), due);
        number
    }
}

/// Comments, by id.
impl RepoMut<'_> {
    /// Also moves the `updated_at` of the issue or pull, if it exists. Returns the id.
    pub fn add_comment(&mut self, issue_number: u64, adjust: impl FnOnce(&mut Comment)) -> u64 {
        self.edit_issue(issue_number, |issue| issue.comments += 1);
        self.import_comment(issue_number, adjust)
    }

    /// Adds a comment and leaves its issue as it is. Returns the id.
    pub fn import_comment(&mut self, issue_number: u64, adjust: impl FnOnce(&mut Comment)) -> u64 {
        let id = self.next_id();
        let mut comment = Comment {
            id,
            issue_number,
            on_pull: self.issue(issue_number).is_some_and(|issue| issue.pull.is_some()),
            body: format!("comment {id} v1"),
            author: Some(User::numbered(id % AUTHORS)),
            created_at: self.now,
            updated_at: self.now,
            ..Comment::default()
        };
        adjust(&mut comment);
        self.put_comment(comment)
    }

    /// Moves the comment's `updated_at`, but not its issue's.
    pub fn edit_comment(&mut self, id: u64, change: impl FnOnce(&mut Comment)) -> bool {
        let now = self.now;
        self.edit_comment_quietly(id, |comment| {
            comment.updated_at = now;
            raise_version(&mut comment.body);
            change(comment);
        })
    }

    /// A change that moves no timestamp, such as a reaction.
    pub fn edit_comment_quietly(&mut self, id: u64, change: impl FnOnce(&mut Comment)) -> bool {
        let Some(mut comment) = self.comment(id).cloned() else { return false };
        change(&mut comment);
        self.put_comment(comment);
        true
    }

    /// Also moves the `updated_at` of the issue or pull.
    pub fn delete_comment(&mut self, id: u64) -> bool {
        let Some(number) = self.comment(id).map(|it| it.issue_number) else { return false };
        let due = self.due(0);
        self.comments.write(id, None, due);
        self.edit_issue(number, |issue| issue.comments = issue.comments.saturating_sub(1));
        true
    }

    fn put_comment(&mut self, comment: Comment) -> u64 {
        let (id, due) = (comment.id, self.due(0));
        if comment.on_pull {
            self.pull_comment_ids.insert((comment.issue_number, id));
        }
        self.comments.write(id, Some(Arc::new(comment)), due);
        id
    }
}

/// Commits and branches. A revision is a branch or a sha.
impl RepoMut<'_> {
    /// Commits on top of a branch. A new branch starts with no parent. Returns the sha.
    pub fn add_commit(&mut self, branch: &str, adjust: impl FnOnce(&mut Commit)) -> String {
        let mut commit = self.new_commit(self.graph.find(branch).map(|tip| tip.sha.clone()));
        adjust(&mut commit);
        let sha = commit.sha.clone();
        self.graph.commits.insert(sha.clone(), Arc::new(commit));
        self.set_branch(branch, &sha);
        sha
    }

    fn new_commit(&mut self, parent: Option<String>) -> Commit {
        let sha = self.next_sha();
        let user = User::numbered(self.last_id % AUTHORS);
        let author = Signature {
            name: user.login.clone(),
            email: format!("{}@example.com", user.login),
            date: self.now,
            account: Account::Linked(user),
        };
        Commit {
            message: format!("commit {} v1", &sha[..7]),
            sha,
            parents: Vec::from_iter(parent),
            committer: author.clone(),
            author,
            additions: 1 + self.last_id % 40,
            deletions: self.last_id % 7,
            changed_files: Some(1 + self.last_id % 3),
            ..Commit::default()
        }
    }

    /// Makes a merge commit. The commits that it brings in keep their dates.
    pub fn merge(&mut self, branch: &str, revision: &str) -> Option<String> {
        let other = self.graph.find(revision)?.sha.clone();
        Some(self.add_commit(branch, |commit| commit.parents.push(other)))
    }

    /// Creates a branch, or pushes to it with force.
    pub fn set_branch(&mut self, branch: &str, revision: &str) -> bool {
        let Some(tip) = self.graph.find(revision) else { return false };
        let due = self.due(0);
        self.graph.branches.write(branch.into(), Some(tip), due);
        self.pushed_at = Some(self.now);
        true
    }

    pub fn delete_branch(&mut self, branch: &str) -> bool {
        let (existed, due) = (self.graph.branches.current.contains_key(branch), self.due(0));
        self.graph.branches.write(branch.into(), None, due);
        existed
    }

    /// Forgets the commits that no branch reaches. Until then they can be asked for by sha.
    pub fn collect_garbage(&mut self) {
        self.graph.collect_garbage();
    }
}

/// Releases, by id.
impl RepoMut<'_> {
    /// Publishes a release. Set `created_at` for one of an older commit. Returns the id.
    pub fn add_release(&mut self, adjust: impl FnOnce(&mut Release)) -> u64 {
        let id = self.next_id();
        let mut release = Release {
            id,
            tag_name: format!("v0.{id}.0"),
            target_commitish: self.default_branch.clone(),
            name: Some(format!("release {id} v1")),
            body: Some(format!("notes for release {id}")),
            author: Some(User::numbered(id % AUTHORS)),
            created_at: self.now,
            updated_at: Some(self.now),
            published_at: Some(self.now),
            ..Release::default()
        };
        adjust(&mut release);
        self.put_release(release)
    }

    /// Moves `updated_at`, and not `created_at`.
    pub fn edit_release(&mut self, id: u64, change: impl FnOnce(&mut Release)) -> bool {
        let Some(mut release) = self.release(id).cloned() else { return false };
        release.updated_at = Some(self.now);
        release.name.iter_mut().for_each(raise_version);
        change(&mut release);
        self.put_release(release);
        true
    }

    pub fn delete_release(&mut self, id: u64) -> bool {
        let (existed, due) = (self.release(id).is_some(), self.due(0));
        self.releases.write(id, None, due);
        existed
    }

    fn put_release(&mut self, release: Release) -> u64 {
        let (id, due) = (release.id, self.due(0));
        self.releases.write(id, Some(Arc::new(release)), due);
        id
    }
}

/// Workflow runs, by id.
impl RepoMut<'_> {
    /// Starts a run on the default branch; it is in progress. Returns the id.
    pub fn add_run(&mut self, adjust: impl FnOnce(&mut Run)) -> u64 {
        self.last_run_number += 1;
        let number = self.last_run_number;
        let head_commit = self.graph.find(&self.default_branch);
        let actor = Some(User::numbered(number % AUTHORS));
        let mut run = Run {
            id: self.next_id(),
            name: Some("CI v1".into()),
            display_title: format!("run {number}"),
            run_number: number,
            run_attempt: 1,
            workflow_id: self.id + 1,
            workflow_path: ".github/workflows/ci.yml".into(),
            check_suite_id: self.next_id(),
            event: "push".into(),
            status: Some("in_progress".into()),
            head_branch: Some(self.default_branch.clone()),
            head_sha: head_commit.as_ref().map_or_else(|| self.next_sha(), |it| it.sha.clone()),
            head_commit,
            triggering_actor: actor.clone(),
            actor,
            created_at: self.now,
            updated_at: self.now,
            run_started_at: self.now,
            ..Run::default()
        };
        adjust(&mut run);
        let id = run.id;
        self.write_run(id, Some(run));
        id
    }

    /// Moves `updated_at`, and not `created_at`.
    pub fn edit_run(&mut self, id: u64, change: impl FnOnce(&mut Run)) -> bool {
        let Some(mut run) = self.run(id).cloned() else { return false };
        run.updated_at = self.now;
        run.name.iter_mut().for_each(raise_version);
        change(&mut run);
        self.write_run(id, Some(run));
        true
    }

    pub fn finish_run(&mut self, id: u64, conclusion: &str) -> bool {
        self.edit_run(id, |run| run.complete(conclusion))
    }

    /// Starts another attempt, which keeps the id and the run's place in the list.
    pub fn rerun(&mut self, id: u64) -> bool {
        self.edit_run(id, |run| {
            run.run_attempt += 1;
            run.run_started_at = run.updated_at;
            run.triggering_actor = Some(User::numbered(AUTHORS + run.run_attempt));
            (run.status, run.conclusion) = (Some("in_progress".into()), None);
        })
    }

    pub fn delete_run(&mut self, id: u64) -> bool {
        let existed = self.run(id).is_some();
        self.write_run(id, None);
        existed
    }

    /// Drops the runs created before `time`, as the retention setting does.
    pub fn expire_runs(&mut self, time: Time) {
        let expired = self.runs.current.values().filter(|run| run.created_at < time);
        for id in expired.map(|run| run.id).collect::<Vec<_>>() {
            self.write_run(id, None);
        }
    }

    fn write_run(&mut self, id: u64, run: Option<Run>) {
        let (run, due, index_due) = (run.map(Arc::new), self.due(0), self.due(self.run_index_lag));
        self.run_index.write(id, run.clone(), index_due);
        self.runs.write(id, run, due);
    }
}

/// Turns `… v1` into `… v2`, so that two versions of a row from one second can be told apart.
fn raise_version(marker: &mut String) {
    if let Some((text, version)) = marker.rsplit_once(" v")
        && let Ok(version) = version.parse::<u64>()
    {
        *marker = format!("{text} v{}", version + 1);
    }
}
