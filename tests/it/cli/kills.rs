//! Syncs that are killed at seeded points, while the data changes under them.

use std::os::unix::process::ExitStatusExt;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use fake_github::{HOUR, Kind, State};
use fastrand::Rng;
use pz_github_tests::REPO;
use rayon::prelude::*;

use super::folder::Rows;
use super::{Ran, Shell};

const SEEDS: u64 = 10;
const KILLS_PER_SEED: u32 = 20;
const REPOSITORIES: [&str; 2] = [REPO, "acme/site"];
const SYNC: &str = "sync acme/* --to lake --kinds issues,pulls/reviews --set per_page=4";

#[test]
fn two_hundred_killed_syncs_converge() {
    (0..SEEDS).into_par_iter().for_each(live_through);
}

/// With an odd seed, issues are deleted halfway, and one `--full` begins and is killed too.
fn live_through(seed: u64) {
    let (shell, mut rng) = (Shell::new(), Rng::with_seed(seed));
    shell.rig.server.state().create_repo(REPOSITORIES[1]);
    (0..70).for_each(|_| change(&mut shell.rig.server.state(), &mut rng));

    let (mut kills, mut awaits_full) = (0, seed % 2 == 1);
    let mut held = Rows::new();
    while kills < KILLS_PER_SEED {
        let is_full = awaits_full && kills == KILLS_PER_SEED / 2;
        if is_full {
            awaits_full = false;
            delete_issues(&mut shell.rig.server.state());
        }
        kills += u32::from(sync_until_killed(&shell, &mut rng, is_full));

        let (issues, truth) = (shell.issues(), shell.truth(Kind::Issues));
        let lost = held.keys().find(|key| truth.contains_key(key) && !issues.contains_key(key));
        assert_eq!(lost, None, "seed {seed}, kill {kills}");
        shell.reviews();
        held = issues;
    }
    shell.ok(SYNC);
    assert_eq!(shell.issues(), shell.truth(Kind::Issues), "seed {seed}");
    assert_eq!(shell.reviews(), shell.truth(Kind::Reviews), "seed {seed}");
}

/// The kill follows a chosen request by a chosen delay, so that many land in a commit. False if
/// the sync ended first.
fn sync_until_killed(shell: &Shell, rng: &mut Rng, is_full: bool) -> bool {
    let (reached, point) = mpsc::channel();
    let (mut requests_left, mut changes) = (rng.i32(1..20), rng.fork());
    shell.rig.server.state().set_hook(move |state, _| {
        requests_left -= 1;
        if requests_left == 0 {
            _ = reached.send(());
        }
        // Changes end at the kill point, so that the seed decides them and not the delay.
        if requests_left >= 0 && changes.bool() {
            change(state, &mut changes);
        }
        None
    });
    let line = if is_full { format!("{SYNC} --full") } else { SYNC.to_owned() };
    let mut child = shell.command(&line).spawn().unwrap();
    while point.recv_timeout(Duration::from_millis(5)) == Err(RecvTimeoutError::Timeout)
        && child.try_wait().unwrap().is_none()
    {}
    thread::sleep(Duration::from_micros(rng.u64(0..30_000)));
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    shell.rig.server.state().clear_hook();
    if output.status.signal().is_some() {
        return true;
    }
    Ran::from(output).exits(0);
    false
}

fn change(state: &mut State, rng: &mut Rng) {
    state.clock.advance(rng.i64(1..HOUR / 2));
    let mut repo = state.repo(rng.choice(REPOSITORIES).unwrap());
    let (issues, pulls) = (repo.truth(Kind::Issues), repo.truth(Kind::Pulls));
    let reviews = repo.truth(Kind::Reviews);
    // Far apart, so that a page spans several files.
    let number = issues.iter().chain(&pulls).map(|row| row.handle).max().unwrap_or(0) + 150;
    match (rng.u8(0..8), rng.choice(issues), rng.choice(pulls), rng.choice(reviews)) {
        (0 | 1, Some(issue), ..) => _ = repo.edit_issue(issue.handle, |_| {}),
        (2 | 3, _, Some(pull), _) => _ = repo.add_review(pull.handle, |_| {}),
        (4, .., Some(review)) => _ = repo.delete_review(review.parent.unwrap(), review.handle),
        (5, ..) => _ = repo.add_pull(|issue, _| issue.number = number),
        _ => _ = repo.add_issue(|issue| issue.number = number),
    }
}

fn delete_issues(state: &mut State) {
    let mut repo = state.repo(REPO);
    for issue in repo.truth(Kind::Issues).iter().step_by(3) {
        assert!(repo.delete_issue(issue.handle));
    }
}
