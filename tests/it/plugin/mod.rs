//! The plugin's behaviour, through its table and against the fake server.

mod actions;
mod baseline_defects;
mod catalogue;
mod checks;
mod columns;
mod errors;
mod failing_parts;
mod feeds;
mod graphql;
mod hostile_servers;
mod limits;
mod links;
mod options;
mod planning;
mod properties;
mod refusals;
mod reports;
mod scans;
mod sign_in;
mod switched_off;
mod tokens;
mod watermarks;
mod wildcards;
mod wrong_answers;

use std::collections::BTreeSet;

use fake_github::{Config, EventType, HOUR, Kind, RepoMut, Request, Time};
use pz_github_tests::{NOW, Outcome, REPO, Rig};
use pz_plugin_abi::ReadSpec;

/// Long enough ago for a feed to count it as settled.
const SETTLED: Time = NOW - 2 * HOUR;

fn spec(kind: &str) -> ReadSpec {
    ReadSpec::named(format!("{REPO}/{kind}"))
}

fn feed(kind: &str, prior: Option<&Outcome>) -> ReadSpec {
    let mut spec = spec(kind).option("feed", true);
    spec.prior_token = prior.map(Outcome::token);
    spec
}

fn truth(rig: &Rig, kind: Kind) -> BTreeSet<String> {
    change(rig, |repo| repo.truth(kind).into_iter().map(|row| row.key).collect())
}

/// Adds settled rows to the rig's repository, `per_second` of them with each timestamp.
fn fill(rig: &Rig, kind: Kind, rows: usize, per_second: usize) {
    let mut state = rig.server.state();
    let mut repo = state.repo(REPO);
    for row in 0..rows {
        let mut repo = repo.at(SETTLED - ((rows - 1) / per_second - row / per_second) as Time);
        match kind {
            Kind::Runs => drop(repo.add_run(|run| run.complete("success"))),
            Kind::Comments => drop(repo.import_comment(1, |_| {})),
            _ => repo.add(kind),
        }
    }
}

fn filled(kind: Kind, rows: usize) -> Rig {
    let rig = Rig::default();
    fill(&rig, kind, rows, 1);
    rig
}

fn change<T>(rig: &Rig, change: impl FnOnce(&mut RepoMut) -> T) -> T {
    change(&mut rig.server.state().repo(REPO))
}

/// Changes the repository just before the server answers its `nth` request from now, from 1.
fn before_request(rig: &Rig, nth: u32, change: impl Fn(&mut RepoMut) + Send + 'static) {
    let mut seen = 0;
    rig.server.state().set_hook(move |state, _: &Request| {
        seen += 1;
        if seen == nth {
            change(&mut state.repo(REPO));
        }
        None
    });
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}

/// Pull requests 1 to `count`, a second apart, each with a child of every kind.
fn with_pulls(config: Config, count: Time) -> Rig {
    let rig = Rig::new(config);
    for age in (0..count).rev() {
        change(&rig, |repo| add_full_pull(&mut repo.at(SETTLED - age)));
    }
    rig
}

fn add_full_pull(repo: &mut RepoMut) -> u64 {
    let number = repo.add_pull(|_, _| {});
    repo.add_review(number, |_| {});
    repo.add_comment(number, |_| {});
    repo.add_pull_file(number, |_| {});
    repo.add_event(number, EventType::Labeled, |_| {});
    number
}

fn warnings(rig: &Rig) -> String {
    rig.host.events().warnings().join("\n")
}
