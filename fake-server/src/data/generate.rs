//! Large repositories and organisations, for benchmarks and for reaching caps.

use crate::{EventType, HOUR, Issue, Kind, RepoMut, State, Time, User, digest};

const SECONDS_APART: Time = 60;
const WORDS: [&str; 16] = [
    "the",
    "page",
    "cursor",
    "fails",
    "when",
    "a",
    "request",
    "is",
    "retried",
    "after",
    "timeout",
    "`config`",
    "\"quoted\"",
    "naïve",
    "rows",
    "again.\n",
];

impl State {
    /// Makes a repository with `rows` rows of each of `kinds`, a minute apart. The last is an
    /// hour old, so all have settled.
    pub fn generate(&mut self, full_name: &str, kinds: &[Kind], rows: u64) {
        let start = self.clock.now() - HOUR - rows.cast_signed() * SECONDS_APART;
        let words = if self.config.slim { 4 } else { 80 };
        let mut repo = self.create_repo(full_name);
        repo.created_at = start;
        for i in 1..=rows {
            let time = start + i.cast_signed() * SECONDS_APART;
            for kind in kinds {
                add_row(&mut repo.at(time), *kind, i, prose(i, words));
            }
        }
    }

    /// Makes an organisation with `repos` repositories, named `repo-1` and so on, each as
    /// [`generate`](Self::generate) makes it.
    pub fn generate_organization(&mut self, login: &str, repos: u64, kinds: &[Kind], rows: u64) {
        self.create_organization(login);
        (1..=repos).for_each(|i| self.generate(&format!("{login}/repo-{i}"), kinds, rows));
    }

    /// Makes a repository of settled pulls, each with one to three reviews, a review comment, a
    /// comment, an event and one to five commits. Every twentieth has 21 to 40 commits.
    pub fn generate_pulls(&mut self, full_name: &str, pulls: u64) {
        self.generate(full_name, &[Kind::Pulls], pulls);
        let mut repo = self.repo(full_name);
        for row in repo.truth(Kind::Pulls) {
            let (number, mut repo) = (row.handle, repo.at(row.updated_at));
            let commits =
                if number.is_multiple_of(20) { 21 + number / 20 % 20 } else { 1 + number % 5 };
            (0..commits).for_each(|_| _ = repo.add_pull_commit(number, |_| {}));
            (0..=number % 3).for_each(|_| _ = repo.add_review(number, |_| {}));
            repo.add_review_comment(number, |_| {});
            repo.add_comment(number, |_| {});
            repo.add_event(number, EventType::ReviewRequested, |_| {});
        }
    }
}

fn add_row(repo: &mut RepoMut, kind: Kind, i: u64, text: String) {
    match kind {
        Kind::Issues => _ = repo.add_issue(|issue| vary(issue, i, text)),
        Kind::Pulls => {
            repo.add_pull(|issue, pull| {
                vary(issue, i, text);
                pull.merged_at = issue.closed_at;
            });
        }
        Kind::Comments => {
            repo.import_comment(i, |comment| comment.body = format!("{text} {}", comment.body));
        }
        Kind::Releases => _ = repo.add_release(|release| release.body = Some(text)),
        Kind::Runs => {
            _ = repo.add_run(|run| {
                run.complete(if i.is_multiple_of(5) { "failure" } else { "success" })
            })
        }
        _ => repo.add(kind),
    }
}

fn vary(issue: &mut Issue, i: u64, body: String) {
    issue.body = Some(body);
    issue.labels = (0..i % 3).map(|label| format!("area-{label}")).collect();
    issue.assignees = Vec::from_iter(i.is_multiple_of(4).then(|| User::numbered(i % 7)));
    issue.closed_at = (!i.is_multiple_of(5)).then_some(issue.updated_at);
}

/// Text that differs from row to row, so that it compresses no better than it should.
fn prose(seed: u64, words: u64) -> String {
    let word = |place| WORDS[digest::shuffled(seed, place) as usize % WORDS.len()];
    (0..words).map(word).collect::<Vec<_>>().join(" ")
}
