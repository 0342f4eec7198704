//! Workflow runs, which change long after they took their place in the list.

use fake_github::Kind::Runs;
use fake_github::{Repo, RepoMut, Row};

use super::{Subject, change, truth, with_lookback};

pub(super) static RUNS: Subject = Subject {
    name: "actions/runs",
    marker: "name",
    times: &["updated_at", "created_at", "run_started_at"],
    truth: |repo| {
        truth(repo, Runs, |row| {
            let started_at = repo.run(row.handle).unwrap().run_started_at;
            vec![Some(row.updated_at), Some(row.created_at), Some(started_at)]
        })
    },
    changes: &[
        change("run started", |it| it.add(Runs)),
        change("runs tied over a page", |it| it.more_than_a_page(|it| it.add(Runs))),
        change("run finished late", |it| {
            let oldest = it.oldest_to_change();
            it.any_of(Runs, |repo, row| row.created_at >= oldest && is_running(repo, row), finish)
        }),
        change("run started again", |it| {
            let oldest = it.oldest_to_change();
            it.any_of(Runs, |_, row| row.created_at >= oldest, |repo, id| repo.rerun(id))
        }),
        change("run finished beyond the lookback", |it| {
            let old = it.beyond_the_lookback()?;
            it.any_of(
                Runs,
                |repo, row| old.contains(&row.created_at) && is_running(repo, row),
                finish,
            )
        }),
        change("runs deleted", |it| it.delete_some(Runs, |repo, id| repo.delete_run(id))),
        change("runs expired", |it| {
            let kept = it.repo.truth(Runs).get(it.rng.usize(1..4))?.created_at;
            it.repo.expire_runs(kept);
            Some(())
        }),
    ],
    options: with_lookback,
    is_capped: |caps, history, _| {
        history.rows() >= caps.runs.rows && history.longest_tie(1, 1) >= caps.filtered_runs.rows
    },
    ..Subject::PLAIN
};

fn is_running(repo: &Repo, row: &Row) -> bool {
    repo.run(row.handle).is_some_and(|run| run.conclusion.is_none())
}

fn finish(repo: &mut RepoMut<'_>, id: u64) -> bool {
    repo.finish_run(id, "success")
}
