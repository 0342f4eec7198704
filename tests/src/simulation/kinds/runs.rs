//! Workflow runs, which change long after they took their place in the list, and their children.

use fake_github::{Kind, RepoMut};

use super::children::children;
use super::family::{Family, Parents};
use super::{Change, Edit, Subject, change, truth, with_lookback};

pub(super) static RUNS: Subject = Subject {
    name: "actions/runs",
    times: &["updated_at", "created_at", "run_started_at"],
    truth: |repo| {
        truth(repo, Kind::Runs, |row| {
            let started_at = repo.run(row.handle).unwrap().run_started_at;
            vec![Some(row.updated_at), Some(row.created_at), Some(started_at)]
        })
    },
    ..OF_RUNS
};

pub(super) static ATTEMPTS: Subject = Subject {
    name: "actions/runs/attempts",
    key: "run_attempt",
    times: &["run_updated_at", "run_started_at"],
    family: Some(Family {
        column: "id",
        parents: PARENTS,
        children: Kind::Attempts,
        add: |_, _| Some(()),
    }),
    truth: |repo| children(repo, Kind::Attempts),
    ..OF_RUNS
};

pub(super) static JOBS: Subject = Subject {
    name: "actions/jobs",
    times: &["run_updated_at", "created_at"],
    family: Some(Family {
        column: "run_id",
        parents: PARENTS,
        children: Kind::Jobs,
        add: |repo, id| repo.add_job(id, |_| {}).map(drop),
    }),
    truth: |repo| children(repo, Kind::Jobs),
    changes: CHANGES,
    ..OF_RUNS
};

const OF_RUNS: Subject = Subject {
    marker: "name",
    changes: CHANGES.split_at(CHANGES.len() - CHANGES_OF_JOBS).0,
    options: with_lookback,
    is_capped: |caps, history, _| {
        history.rows() >= caps.runs.rows && history.longest_tie(1, 1) >= caps.filtered_runs.rows
    },
    ..Subject::PLAIN
};

const PARENTS: Parents = Parents {
    rows: |repo| repo.truth(Kind::Runs),
    add: |repo| repo.add_run(|_| {}),
    edit: |repo, id| repo.edit_run(id, |_| {}),
    close: |repo, id| repo.finish_jobs(id, "success") && repo.finish_run(id, "success"),
    delete: |repo, id| repo.delete_run(id),
    is_open: |repo, id| repo.run(id).is_some_and(|run| run.conclusion.is_none()),
};

/// How many of the last changes concern jobs alone.
const CHANGES_OF_JOBS: usize = 2;
const CHANGES: &[Change] = &[
    change("run started", start),
    change("runs tied over a page", |it| it.more_than_a_page(start)),
    change("run finished late", |it| running(it, PARENTS.close)),
    change("run started again", |it| {
        let (oldest, add_child) = (it.oldest_to_change(), child_adder(it));
        it.any_of(
            Kind::Runs,
            |_, row| row.created_at >= oldest,
            |repo, id| repo.rerun(id) && add_child(repo, id).is_some(),
        )
    }),
    change("run finished beyond the lookback", |it| {
        let old = it.beyond_the_lookback()?;
        it.any_of(
            Kind::Runs,
            |repo, row| old.contains(&row.created_at) && (PARENTS.is_open)(repo, row.handle),
            PARENTS.close,
        )
    }),
    change("runs deleted", |it| it.delete_some(Kind::Runs, PARENTS.delete)),
    change("runs expired", |it| {
        let kept = it.repo.truth(Kind::Runs).get(it.rng.usize(1..4))?.created_at;
        it.repo.expire_runs(kept);
        Some(())
    }),
    change("jobs started over a page", |it| {
        let count = it.scenario.per_page.min(20) + it.rng.usize(1..=4);
        running(it, |repo, id| {
            (0..count).all(|_| repo.add_job(id, |_| {}).is_some()) && (PARENTS.edit)(repo, id)
        })
    }),
    change("jobs finished and started while their run stands still", |it| {
        // A watermark gets them once the run ends.
        (it.scenario.way.is_feed || it.scenario.way.is_full()).then_some(())?;
        running(it, |repo, id| {
            repo.finish_jobs(id, "success") && repo.add_job(id, |_| {}).is_some()
        })
    }),
];

fn child_adder(edit: &Edit<'_>) -> fn(&mut RepoMut<'_>, u64) -> Option<()> {
    edit.scenario.subject.family.as_ref().map_or(|_, _| Some(()), |family| family.add)
}

/// Half the runs with jobs end at once, or a feed would ask for all of them every time.
fn start(edit: &mut Edit<'_>) -> Option<()> {
    let id = (PARENTS.add)(&mut edit.repo);
    child_adder(edit)(&mut edit.repo, id)?;
    if edit.scenario.subject.name == JOBS.name && edit.rng.bool() {
        (PARENTS.close)(&mut edit.repo, id);
    }
    Some(())
}

/// Changes an unfinished run within the lookback.
fn running(edit: &mut Edit<'_>, change: impl FnOnce(&mut RepoMut<'_>, u64) -> bool) -> Option<()> {
    let oldest = edit.oldest_to_change();
    edit.any_of(
        Kind::Runs,
        |repo, row| row.created_at >= oldest && (PARENTS.is_open)(repo, row.handle),
        change,
    )
}
