//! The kinds that are read from a clone, against real repositories behind the fake server.

mod access;
mod cache;
mod contents;
mod generated;
mod oracle;
#[cfg(target_os = "linux")]
mod processes;
mod reads;

use std::collections::BTreeSet;
use std::path::PathBuf;

use fake_github::{Config, DAY, Time};
use pz_github_tests::{Draft, GitHistory, NOW, Outcome, REPO, Rig};
use pz_plugin_abi::ReadSpec;
use serde_json::Value;
use tempfile::TempDir;

const START: Time = NOW - 100 * DAY;

/// A rig whose repository is `history`, with a cache of its own.
struct Site {
    rig: Rig,
    history: GitHistory,
    cache: TempDir,
}

impl Site {
    fn new(config: Config, history: GitHistory) -> Self {
        let cache = TempDir::new().unwrap();
        let rig = Rig::new(config).with("cache_dir", cache.path().to_str().unwrap());
        let site = Self { rig, history, cache };
        site.publish();
        site
    }

    fn empty() -> Self {
        Self::new(Config::default(), GitHistory::default())
    }

    fn with_commits(count: Time) -> Self {
        Self::new(Config::default(), linear(count))
    }

    fn publish(&self) {
        self.rig.server.state().repo(REPO).serve_git(self.history.path()).unwrap();
    }

    fn push(&self, draft: Draft) -> String {
        let sha = self.history.import([draft]);
        self.publish();
        sha
    }

    #[track_caller]
    fn read(&self, spec: &ReadSpec) -> Outcome {
        self.rig.read(spec).ok()
    }

    fn clones(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.cache.path().join("clones")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path().join("git")).filter(|it| it.exists()).collect()
    }

    fn delete_cache(&self) {
        std::fs::remove_dir_all(self.cache.path()).unwrap();
        std::fs::create_dir(self.cache.path()).unwrap();
    }
}

/// Commits a second apart, each of which changes one file.
fn linear(count: Time) -> GitHistory {
    let history = GitHistory::default();
    history.import((0..count).map(|n| Draft::on("main", START + n).put("file", format!("{n}\n"))));
    history
}

fn kind(name: &str) -> ReadSpec {
    ReadSpec::named(format!("{REPO}/{name}"))
}

fn fed(spec: ReadSpec, prior: Option<&Outcome>) -> ReadSpec {
    let mut spec = spec.option("feed", true);
    spec.prior_token = prior.map(Outcome::token);
    spec
}

/// Each row as a list of the named columns.
fn rows(outcome: &Outcome, names: &str) -> Vec<Value> {
    let columns: Vec<_> = names.split_whitespace().map(|name| outcome.column(name)).collect();
    (0..outcome.rows()).map(|row| columns.iter().map(|it| it[row].clone()).collect()).collect()
}

fn set(shas: &[&String]) -> BTreeSet<String> {
    shas.iter().copied().cloned().collect()
}
