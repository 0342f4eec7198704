//! Commits, branches and releases, whose dates are whatever their authors say.

use fake_github::{DAY, Kind, Repo, Time};

use super::{Change, Edit, Subject, Truth, change, one_in, timed_truth, truth};

pub(super) const MAIN: &str = "main";
pub(super) const SIDE: &str = "side";
/// A scan with a floor ends after this many commits in a row at or below it.
const OLD_COMMITS_IN_A_ROW: usize = 50;

pub(super) static COMMITS: Subject = Subject {
    name: "commits",
    key: "sha",
    marker: "message",
    times: &["committed_at", "authored_at"],
    truth: commits,
    changes: &[
        change("commit pushed", |it| it.add(Kind::Commits)),
        change("commits tied over a page", |it| it.more_than_a_page(|it| it.add(Kind::Commits))),
        change("commit dated in the past", |it| commit_dated(it, MAIN, -DAY)),
        change("commit dated in the future", |it| commit_dated(it, MAIN, DAY)),
        change("late merge", |it| {
            branch_off(it, SIDE)?;
            (0..it.rng.u32(1..=4)).try_for_each(|_| commit_dated(it, SIDE, -DAY))?;
            it.repo.merge(MAIN, SIDE)?;
            it.repo.delete_branch(SIDE).then_some(())
        }),
        change("force push", force_push),
        Change {
            pulls_the_rug: true,
            ..change("force push with garbage collection", |it| {
                force_push(it).map(|()| it.repo.collect_garbage())
            })
        },
        change("history replaced", |it| {
            // Rarely, or no history would grow long.
            one_in(it.rng, 8).then(|| it.repo.add_commit(SIDE, |_| {}))?;
            (it.repo.set_branch(MAIN, SIDE) && it.repo.delete_branch(SIDE)).then_some(())
        }),
    ],
    options: |spec, scenario| match scenario.server.seed % 2 {
        0 => spec.option("ref", MAIN),
        _ => spec,
    },
    ..Subject::PLAIN
};

fn commits(repo: &Repo) -> Vec<(String, Truth)> {
    let mut log =
        truth(repo, Kind::Commits, |row| vec![Some(row.updated_at), Some(row.created_at)]);
    let dates: Vec<_> = log.iter().filter_map(|(_, row)| row.fact.times[0]).collect();
    let behind = log.iter_mut().skip(OLD_COMMITS_IN_A_ROW);
    let mut floor = Time::MAX;
    for ((_, row), stretch) in behind.zip(dates.windows(OLD_COMMITS_IN_A_ROW)) {
        floor = floor.min(*stretch.iter().max().unwrap());
        row.hidden_by_floor = Some(floor);
    }
    log
}

/// The date is off by up to `error`, and as often by seconds as by hours.
fn commit_dated(edit: &mut Edit<'_>, branch: &str, error: Time) -> Option<()> {
    let date = edit.now + (error >> edit.rng.u32(..16));
    edit.repo.add_commit(branch, |commit| commit.set_date(date));
    Some(())
}

/// Points a branch at one of the latest commits.
pub(super) fn branch_off(edit: &mut Edit<'_>, branch: &str) -> Option<()> {
    let base = edit.rng.choice(edit.repo.log(MAIN).into_iter().take(6))?;
    edit.repo.set_branch(branch, &base.sha).then_some(())
}

fn force_push(edit: &mut Edit<'_>) -> Option<()> {
    branch_off(edit, MAIN)?;
    (0..edit.rng.u32(..4)).try_for_each(|_| edit.add(Kind::Commits))
}

pub(super) static RELEASES: Subject = Subject {
    name: "releases",
    marker: "name",
    times: &["created_at", "updated_at"],
    truth: |repo| {
        truth(repo, Kind::Releases, |row| vec![Some(row.created_at), Some(row.updated_at)])
    },
    changes: &[
        change("release published", |it| it.add(Kind::Releases)),
        change("release back-dated", |it| {
            let created_at = it.now - it.rng.i64(1..30 * DAY);
            it.repo.add_release(|release| release.created_at = created_at);
            Some(())
        }),
        change("release edited", |it| {
            it.any(Kind::Releases, |repo, id| repo.edit_release(id, |_| {}))
        }),
        change("release deleted", |it| it.any(Kind::Releases, |repo, id| repo.delete_release(id))),
    ],
    is_capped: |caps, history, _| history.rows() > caps.releases.rows,
    ..Subject::PLAIN
};

pub(super) static BRANCHES: Subject = Subject {
    name: "branches",
    key: "name",
    marker: "head_sha",
    needs_credential: true,
    truth: |repo| timed_truth(repo, Kind::Branches, 0),
    changes: &[
        change("branch made", |it| {
            // Anywhere in the order of names.
            it.repo.add_commit(&format!("branch-{}", it.rng.u32(..)), |_| {});
            Some(())
        }),
        change("branch pushed to", |it| {
            let name = any_branch(it)?;
            commit_dated(it, &name, 0)
        }),
        change("branches deleted", |it| {
            it.several(|it| {
                any_branch(it).and_then(|name| it.repo.delete_branch(&name).then_some(()))
            })
        }),
    ],
    ..Subject::PLAIN
};

fn any_branch(edit: &mut Edit<'_>) -> Option<String> {
    Some(edit.rng.choice(edit.repo.truth(Kind::Branches))?.key)
}
