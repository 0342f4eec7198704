//! Workflows, their runs and jobs, and what CI reports on commits.

use serde_json::json;

use super::{Entry, Kind, Paging, Row};
use crate::data::AWKWARD_TEXT;
use crate::{Checks, DAY, FIXTURE_START, Repo, RepoMut, Run, Time, format_time, node_id};

kinds!(
    Runs("actions/runs") =
        Entry::of_repo(|repo| repo.runs.map(|it| row!(it.name)), |it| _ = it.add_run(|_| {}),),
    Workflows("actions/workflows") = Entry::of_repo(
        |repo| repo.workflows.iter().map(|it| Row::plain(it.id, &it.path)).collect(),
        |it| it.named("flow", |it, name| it.add_workflow(&format!("{name}.yml"), &name)),
    )
    .served("actions", Paging::Wrapped("workflows")),
    Jobs("actions/jobs") = Entry::of_repo(
        |repo| repo.runs.flat_map(jobs),
        |it| {
            let run = it.runs.last_key().unwrap_or_else(|| it.add_run(|_| {}));
            it.add_job(run, |_| {});
        },
    ),
    Attempts("actions/runs/attempts") = Entry::of_repo(
        |repo| repo.runs.flat_map(attempts),
        |it| match it.runs.last_key() {
            Some(run) => _ = it.rerun(run),
            None => it.add(Kind::Runs),
        },
    ),
    CheckRuns("commits/check-runs") = Entry::of_repo(
        |repo| {
            let suites = repo.checked_commits().flat_map(|(_, checks)| &checks.suites);
            suites.flat_map(|it| &it.runs).map(|it| Row::plain(it.id, &it.title)).collect()
        },
        |it| it.under(RepoMut::a_commit, |it, sha| it.add_check_run(&sha, "ci", |_| {})),
    ),
    CommitStatuses("commits/statuses") = Entry::of_repo(
        |repo| {
            let statuses = repo.checked_commits().flat_map(|(_, checks)| &checks.statuses);
            statuses.map(|it| Row::named(&it.context, &it.description)).collect()
        },
        |it| it.named("context", |it, name| it
            .under(RepoMut::a_commit, |it, sha| it.post_status(&sha, &name, "SUCCESS"))),
    ),
    Artifacts("actions/artifacts") = Entry::stored("/id", "/name", |new| json!({
        "id": new.id, "node_id": node_id("ART", new.id), "name": new.name, "expired": false,
        "size_in_bytes": 1000 + new.id % 9_000_000, "digest": format!("sha256:{:064x}", new.id),
        "workflow_run": { "id": new.id + 1, "head_branch": "main", "head_sha": "a".repeat(40) },
        "created_at": new.now, "updated_at": new.now,
        "expires_at": format_time(new.time + 90 * DAY),
    }))
    .served("actions", Paging::NewestFirst("artifacts")),
    Runners("-/runners") = Entry::stored("/id", "/name", |new| json!({
        "id": new.id, "name": new.name, "os": "linux", "status": "online", "busy": false,
        "ephemeral": false, "runner_group_id": 1,
        "labels": [{ "id": 1, "name": "self-hosted", "type": "read-only" }],
    }))
    .served("organization_self_hosted_runners", Paging::Wrapped("runners"))
    .at("actions/runners"),
);

fn jobs(run: &Run) -> impl Iterator<Item = Row> {
    run.jobs.iter().map(|it| Row::new(it.id, it.created_at, run.updated_at, &it.name).under(run.id))
}

fn attempts(run: &Run) -> impl Iterator<Item = Row> {
    run.attempts().map(|it| {
        Row::new(it.run_attempt, it.run_started_at, run.updated_at, &it.name).under(run.id)
    })
}

impl Repo {
    /// What is reported on the commits of the default branch, each with the commit's date.
    pub fn checked_commits(&self) -> impl Iterator<Item = (Time, &Checks)> {
        let log = self.log(&self.default_branch).into_iter();
        log.filter_map(|it| Some((it.committer.date, self.checks(&it.sha)?)))
    }
}

pub(crate) fn sample_runs(repo: &mut RepoMut) {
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

pub(crate) fn sample_jobs(repo: &mut RepoMut) {
    repo.add_workflow("release.yml", AWKWARD_TEXT);
    let runs = repo.truth(Kind::Runs);
    let rerun = runs[0].handle;
    for attempt in [1, 1, 2] {
        repo.add_job(rerun, |job| job.run_attempt = attempt);
    }
    repo.finish_jobs(rerun, "success");
    repo.add_job(runs[2].handle, |job| job.name = AWKWARD_TEXT.into());
}

pub(crate) fn sample_checks(repo: &mut RepoMut) {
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
