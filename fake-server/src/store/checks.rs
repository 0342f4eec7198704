//! What CI systems report on commits. Enums are spelled as in GraphQL.

use std::sync::Arc;

use super::edit::raise_version;
use super::{Repo, RepoMut, User};
use crate::Time;

/// All that is reported on one commit.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    pub suites: Vec<CheckSuite>,
    /// The latest of each context.
    pub statuses: Vec<CommitStatus>,
}

#[derive(Clone, Debug)]
pub struct CheckSuite {
    pub id: u64,
    /// The App's slug.
    pub app: String,
    /// One that is repeated stays, and shares its name with a later one.
    pub runs: Vec<CheckRun>,
}

#[derive(Clone, Debug)]
pub struct CheckRun {
    pub id: u64,
    pub name: String,
    pub title: String,
    pub started_at: Time,
    /// When and how it ended. It is in progress while this is `None`.
    pub ending: Option<(Time, &'static str)>,
}

#[derive(Clone, Debug)]
pub struct CommitStatus {
    pub id: u64,
    pub context: String,
    pub state: &'static str,
    pub description: String,
    pub creator: Option<User>,
    pub created_at: Time,
}

impl Repo {
    pub fn checks(&self, sha: &str) -> Option<&Checks> {
        self.checks.current.get(sha).map(Arc::as_ref)
    }
}

/// By the commit's sha.
impl RepoMut<'_> {
    /// Starts a run in the App's suite, which is made if need be. Returns the id.
    pub fn add_check_run(
        &mut self,
        sha: &str,
        app: &str,
        adjust: impl FnOnce(&mut CheckRun),
    ) -> u64 {
        let (id, suite_id) = (self.next_id(), self.next_id());
        let (name, title) = (format!("check {id}"), format!("report {id} v1"));
        let mut run = CheckRun { id, name, title, started_at: self.now, ending: None };
        adjust(&mut run);
        self.edit_checks(sha, |checks| match checks.suites.iter_mut().find(|it| it.app == app) {
            Some(suite) => suite.runs.push(run),
            None => {
                checks.suites.push(CheckSuite { id: suite_id, app: app.into(), runs: vec![run] })
            }
        });
        id
    }

    /// Ends those of the commit's check runs that are in progress.
    pub fn finish_check_runs(&mut self, sha: &str, conclusion: &'static str) {
        let ending = Some((self.now, conclusion));
        self.edit_checks(sha, |checks| {
            let runs = checks.suites.iter_mut().flat_map(|suite| &mut suite.runs);
            for run in runs.filter(|run| run.ending.is_none()) {
                run.ending = ending;
                raise_version(&mut run.title);
            }
        });
    }

    /// It takes the place of the context's last status.
    pub fn post_status(&mut self, sha: &str, context: &str, state: &'static str) {
        let id = self.next_id();
        let status = CommitStatus {
            id,
            context: context.into(),
            state,
            description: format!("status {id} v1"),
            creator: Some(User::named("builder[bot]")),
            created_at: self.now,
        };
        self.edit_checks(sha, |checks| {
            checks.statuses.retain(|it| it.context != context);
            checks.statuses.push(status);
        });
    }

    fn edit_checks(&mut self, sha: &str, change: impl FnOnce(&mut Checks)) {
        let mut checks = self.checks.current.get(sha).cloned().unwrap_or_default();
        change(Arc::make_mut(&mut checks));
        let due = self.due(0);
        self.checks.write(sha.into(), Some(checks), due);
    }
}
