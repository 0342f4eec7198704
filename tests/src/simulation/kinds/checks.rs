//! Check runs and statuses, which are found along the history and change long after their commit.

use fake_github::{Checks, Repo, RepoMut, Time};

use super::code::{MAIN, SIDE, branch_off};
use super::{Change, Edit, Fact, Subject, Truth, change, with_lookback};

/// How a kind reports on a commit, and ends what is pending there.
#[derive(Clone, Copy)]
struct Reporter {
    start: fn(&mut RepoMut<'_>, &str, u32),
    finish: fn(&mut RepoMut<'_>, &str),
}

const OF_RUNS: Reporter = Reporter {
    start: |repo, sha, app| _ = repo.add_check_run(sha, &format!("app-{app}"), |_| {}),
    finish: |repo, sha| repo.finish_check_runs(sha, "SUCCESS"),
};

const OF_STATUSES: Reporter = Reporter {
    // The sha makes the context a key by itself.
    start: |repo, sha, app| repo.post_status(sha, &format!("{sha}/{app}"), "PENDING"),
    finish: |repo, sha| {
        let statuses = repo.checks(sha).into_iter().flat_map(|it| &it.statuses);
        let pending = statuses.filter(|it| it.state == "PENDING").map(|it| it.context.clone());
        for context in pending.collect::<Vec<_>>() {
            repo.post_status(sha, &context, "SUCCESS");
        }
    },
};

pub(super) static CHECK_RUNS: Subject = Subject {
    name: "commits/check-runs",
    marker: "title",
    times: &["completed_at", "committed_at"],
    truth: |repo| {
        along_the_history(repo, |checks| {
            let runs = checks.suites.iter().flat_map(|suite| &suite.runs);
            runs.map(|it| (it.id.to_string(), it.title.clone(), it.ending.unzip().0)).collect()
        })
    },
    ..ON_COMMITS
};

pub(super) static STATUSES: Subject = Subject {
    name: "commits/statuses",
    key: "context",
    marker: "description",
    times: &["updated_at", "committed_at"],
    truth: |repo| {
        along_the_history(repo, |checks| {
            let statuses = checks.statuses.iter();
            statuses
                .map(|it| (it.context.clone(), it.description.clone(), Some(it.created_at)))
                .collect()
        })
    },
    ..ON_COMMITS
};

const ON_COMMITS: Subject =
    Subject { needs_credential: true, changes: CHANGES, options: with_lookback, ..Subject::PLAIN };

const CHANGES: &[Change] = &[
    change("commit pushed and checked", push),
    change("commits tied over a page", |it| it.more_than_a_page(push)),
    change("commit pushed with no checks", |it| it.add(fake_github::Kind::Commits)),
    change("checks started over a page", |it| {
        let (sha, count) = (recent(it)?, it.scenario.per_page.min(20) as u32 + it.rng.u32(1..=4));
        // All of one App, or each of another.
        let (apps, start) = (if it.rng.bool() { 1 } else { count }, reporter(it).start);
        (0..count).for_each(|nth| start(&mut it.repo, &sha, nth % apps));
        Some(())
    }),
    change("checks finished", |it| recent(it).map(|sha| (reporter(it).finish)(&mut it.repo, &sha))),
    change("checks finished beyond the lookback", |it| {
        let old = it.beyond_the_lookback()?;
        let mut log = it.repo.log(MAIN);
        log.retain(|commit| old.contains(&commit.committer.date));
        let commit = it.rng.choice(log)?;
        (reporter(it).finish)(&mut it.repo, &commit.sha);
        Some(())
    }),
    change("late merge of checked commits", |it| {
        // Their checks have ended behind any watermark.
        (it.scenario.way.is_feed || it.scenario.way.is_full()).then(|| branch_off(it, SIDE))??;
        let (date, Reporter { start, finish }) =
            (it.rng.i64(it.oldest_to_change()..=it.now), reporter(it));
        let mut earlier = it.repo.at(date);
        let sha = earlier.add_commit(SIDE, |_| {});
        start(&mut earlier, &sha, 0);
        finish(&mut earlier, &sha);
        it.repo.merge(MAIN, SIDE)?;
        it.repo.delete_branch(SIDE).then_some(())
    }),
    change("force push", |it| branch_off(it, MAIN).and_then(|()| push(it))),
];

/// A key, a marker and a cursor.
type Reported = (String, String, Option<Time>);

fn along_the_history(repo: &Repo, rows: fn(&Checks) -> Vec<Reported>) -> Vec<(String, Truth)> {
    let rows = repo.checked_commits().flat_map(|(date, checks)| {
        rows(checks).into_iter().map(move |(key, marker, cursor)| {
            (key, Fact { marker, times: vec![cursor, Some(date)] }.into())
        })
    });
    rows.collect()
}

fn reporter(edit: &Edit<'_>) -> Reporter {
    if edit.scenario.subject.name == CHECK_RUNS.name { OF_RUNS } else { OF_STATUSES }
}

fn push(edit: &mut Edit<'_>) -> Option<()> {
    let (sha, Reporter { start, finish }) = (edit.repo.add_commit(MAIN, |_| {}), reporter(edit));
    start(&mut edit.repo, &sha, 0);
    if edit.rng.u32(..4) > 0 {
        finish(&mut edit.repo, &sha);
    }
    Some(())
}

/// The sha of a commit within the lookback.
fn recent(edit: &mut Edit<'_>) -> Option<String> {
    let mut log = edit.repo.log(MAIN);
    log.retain(|commit| commit.committer.date >= edit.oldest_to_change());
    Some(edit.rng.choice(log)?.sha.clone())
}
