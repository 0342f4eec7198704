//! Changes to workflow runs.

use std::sync::Arc;

use super::{AUTHORS, RepoMut, raise_version};
use crate::{Run, Time, User};

/// Workflow runs, by id.
impl RepoMut<'_> {
    /// Starts a run on the default branch; it is in progress. Returns the id.
    pub fn add_run(&mut self, adjust: impl FnOnce(&mut Run)) -> u64 {
        if self.workflows.is_empty() {
            self.add_workflow("ci.yml", "CI");
        }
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
            workflow_id: self.workflows[0].id,
            workflow_path: self.workflows[0].path.clone(),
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
        let now = self.now;
        self.edit_run_quietly(id, |run| {
            run.updated_at = now;
            run.name.iter_mut().for_each(raise_version);
            change(run);
        })
    }

    pub fn edit_run_quietly(&mut self, id: u64, change: impl FnOnce(&mut Run)) -> bool {
        let Some(mut run) = self.run(id).cloned() else { return false };
        change(&mut run);
        self.write_run(id, Some(run));
        true
    }

    pub fn finish_run(&mut self, id: u64, conclusion: &str) -> bool {
        self.edit_run(id, |run| run.complete(conclusion))
    }

    /// Starts another attempt, which keeps the id and the run's place in the list.
    pub fn rerun(&mut self, id: u64) -> bool {
        let before = self.runs.current.get(&id).cloned();
        self.edit_run(id, |run| {
            run.earlier_attempts.extend(before);
            run.run_attempt += 1;
            run.run_started_at = run.updated_at;
            run.triggering_actor = Some(User::numbered(AUTHORS + run.run_attempt));
            (run.status, run.conclusion) = (Some("in_progress".into()), None);
        })
    }

    pub fn delete_run(&mut self, id: u64) -> bool {
        self.write_run(id, None)
    }

    /// Drops the runs created before `time`, as the retention setting does.
    pub fn expire_runs(&mut self, time: Time) {
        let expired = self.runs.current.values().filter(|run| run.created_at < time);
        for id in expired.map(|run| run.id).collect::<Vec<_>>() {
            self.write_run(id, None);
        }
    }

    fn write_run(&mut self, id: u64, run: Option<Run>) -> bool {
        let (run, due, index_due) = (run.map(Arc::new), self.due(0), self.due(self.run_index_lag));
        self.run_index.write(id, run.clone(), index_due);
        self.runs.write(id, run, due)
    }
}
