//! Workflows and jobs.

use super::json::{Json, Object, array, object, time};
use super::{Renderer, in_url};
use crate::{Job, Run, Workflow};

impl Renderer<'_> {
    pub(in crate::rest) fn workflow(&self, workflow: &Workflow) -> impl Json {
        object(move |o| {
            let (web, branch) = (&self.html_url, &self.repo.default_branch);
            o.ids("W", workflow.id);
            o.put("name", &workflow.name);
            o.put("path", &workflow.path);
            o.put("state", workflow.state);
            o.times(workflow.created_at, workflow.updated_at);
            o.put("url", format_args!("{}/actions/workflows/{}", self.url, workflow.id));
            o.put("html_url", format!("{web}/blob/{branch}/{}", workflow.path));
            o.put("badge_url", format!("{web}/workflows/{}/badge.svg", in_url(&workflow.name)));
        })
    }

    pub(in crate::rest) fn job(&self, run: &Run, job: &Job) -> impl Json {
        let (id, run_id) = (job.id, run.id);
        let essentials = move |o: &mut Object| {
            o.ids("CR", id);
            o.put("run_id", run_id);
            o.put("run_attempt", job.run_attempt);
            o.put("workflow_name", &run.name);
            o.put("head_branch", &run.head_branch);
            o.put("head_sha", &run.head_sha);
            o.put("html_url", format_args!("{}/actions/runs/{run_id}/job/{id}", self.html_url));
            o.put("created_at", time(job.created_at));
            put_progress(o, &job.name, job);
        };
        self.item(&None, essentials, move |o| {
            o.put("url", format_args!("{}/actions/jobs/{id}", self.url));
            o.put("run_url", format_args!("{}/actions/runs/{run_id}", self.url));
            o.put("check_run_url", format_args!("{}/check-runs/{id}", self.url));
            let step = object(|o| {
                o.put("number", 1_u64);
                put_progress(o, "Set up job", job);
            });
            o.put("steps", array([step]));
            o.fixed(concat!(
                r#""labels":["ubuntu-latest"],"runner_id":1000000002,"runner_name":"GitHub Actions 2","#,
                r#""runner_group_id":0,"runner_group_name":"GitHub Actions""#,
            ));
        })
    }
}

/// What a job and its steps show alike.
fn put_progress(o: &mut Object, name: &str, job: &Job) {
    let (completed_at, conclusion) = job.ending.unzip();
    o.put("name", name);
    o.put("status", if job.ending.is_some() { "completed" } else { "in_progress" });
    o.put("conclusion", conclusion);
    o.put("started_at", time(job.created_at + job.queued));
    o.put("completed_at", completed_at.map(time));
}
