//! Workflows, and the jobs of their runs.

use std::sync::Arc;

use super::RepoMut;
use super::edit::raise_version;
use crate::Time;

#[derive(Clone, Debug)]
pub struct Workflow {
    pub id: u64,
    pub name: String,
    pub path: String,
    /// As in REST: `active`, `disabled_manually` and so on.
    pub state: &'static str,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Workflow {
    /// It is above every repository's id, so that no two workflows have the same.
    const ID_STEP: u64 = 1_000_000_000;

    pub(crate) fn repo_id(id: u64) -> u64 {
        id.wrapping_sub(1) % Self::ID_STEP
    }

    pub(crate) fn file(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    pub id: u64,
    pub run_attempt: u64,
    pub name: String,
    pub created_at: Time,
    /// The seconds that it waited for a runner.
    pub queued: Time,
    /// When and how it ended. It is in progress while this is `None`.
    pub ending: Option<(Time, &'static str)>,
}

/// No change to a job moves its run's `updated_at`.
impl RepoMut<'_> {
    /// Returns the id. The first is the one that [`add_run`](Self::add_run) uses.
    pub fn add_workflow(&mut self, file: &str, name: &str) -> u64 {
        let id = self.workflows.last().map_or(self.id + 1, |it| it.id + Workflow::ID_STEP);
        let (name, path, now) = (name.into(), format!(".github/workflows/{file}"), self.now);
        self.workflows.push(Workflow {
            id,
            name,
            path,
            state: "active",
            created_at: now,
            updated_at: now,
        });
        id
    }

    /// Starts a job in the run's latest attempt. Returns the id, or `None` if there is no such run.
    pub fn add_job(&mut self, run_id: u64, adjust: impl FnOnce(&mut Job)) -> Option<u64> {
        let (run_attempt, id) = (self.run(run_id)?.run_attempt, self.next_id());
        let name = format!("job {id} v1");
        let mut job = Job { id, run_attempt, name, created_at: self.now, queued: 0, ending: None };
        adjust(&mut job);
        self.edit_run_quietly(run_id, |run| run.jobs.push(Arc::new(job))).then_some(id)
    }

    /// Ends those of the run's jobs that are in progress.
    pub fn finish_jobs(&mut self, run_id: u64, conclusion: &'static str) -> bool {
        let ending = Some((self.now, conclusion));
        self.edit_run_quietly(run_id, |run| {
            for job in run.jobs.iter_mut().filter(|job| job.ending.is_none()).map(Arc::make_mut) {
                job.ending = ending;
                raise_version(&mut job.name);
            }
        })
    }
}
