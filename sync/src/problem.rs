//! What is wrong with a copy, as its state tells, and what mends it.

use std::collections::BTreeSet;

use pz_github_core::{Entity, Kind};
use serde::{Deserialize, Serialize};

use crate::state::{Source, SourceState, TableState, Trouble};

/// The class of a [`Problem`], the gravest last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProblemKind {
    /// The repository cannot have such rows.
    SwitchedOff,
    /// GitHub withholds some rows or values from this credential.
    Partial,
    /// The credential has never been able to read the kind in this repository.
    NeverRead,
    /// GitHub does not serve some items.
    UnreadableItem,
    /// The repository refuses or fails the kind.
    Unreadable,
    /// The repository is no longer listed.
    NotVisible,
    /// The last sync did not get to the end.
    Behind,
    /// The last sync failed.
    Failed,
}

/// One thing that is wrong with one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its class.
    pub problem: ProblemKind,
    /// The kind's name.
    pub kind: &'static str,
    /// The repository, the owner or the whole target.
    pub repo: String,
    /// Set for a repository.
    pub repo_id: Option<u64>,
    /// For people.
    pub message: String,
    /// What to do about it. Following it loses no data.
    pub remedy: Option<String>,
}

impl Problem {
    /// The table cannot be opened or written.
    pub(crate) fn of_table(kind: &Kind, error: &crate::Error) -> Self {
        let (problem, message) = (ProblemKind::Failed, error.to_string());
        Self {
            problem,
            kind: kind.name(),
            repo: String::new(),
            repo_id: None,
            message,
            remedy: None,
        }
    }
}

impl ProblemKind {
    /// Whether the copy lacks what it could have, or may have what it should not.
    pub fn needs_attention(self) -> bool {
        self >= Self::UnreadableItem
    }

    pub(crate) fn with(self, message: impl ToString) -> Option<Trouble> {
        Some(Trouble { kind: self, message: message.to_string() })
    }

    fn remedy(self, destination: &str) -> Option<String> {
        Some(match self {
            Self::Behind => format!("to go on, run: pz-github sync --to {destination}"),
            Self::NotVisible => "if it still exists, restore access to it".to_owned(),
            Self::UnreadableItem => "each sync tries again".to_owned(),
            _ => return None,
        })
    }
}

impl SourceState {
    pub(crate) fn trouble(&self) -> Option<Trouble> {
        let is_under_way = self.reread.is_some() || self.reading.is_some();
        match &self.problem {
            Some(own) if own.kind != ProblemKind::Partial || !is_under_way => Some(own.clone()),
            _ if is_under_way => ProblemKind::Behind.with("is yet to be read to the end"),
            _ if self.synced_at.is_none() => ProblemKind::Behind.with("is yet to be synced"),
            _ => None,
        }
    }
}

impl TableState {
    /// Those that the reads stand for.
    pub(crate) fn sources_of(&self, reads: &[Entity]) -> BTreeSet<Source> {
        let of_read = |read: &Entity| match read.kind().is_of_owner() {
            true => vec![Source::Owner(read.target().owner().to_owned())],
            false => {
                let ids = self
                    .feeds
                    .get(&read.target().to_string())
                    .into_iter()
                    .flat_map(|it| &it.repositories);
                ids.copied().map(Source::Repository).collect()
            }
        };
        reads.iter().flat_map(of_read).collect()
    }

    /// `reads` are those of one kind.
    pub(crate) fn problems(&self, reads: &[Entity], destination: &str) -> Vec<Problem> {
        let mut problems = Vec::new();
        for read in reads {
            let mut add = |repo: String, repo_id, Trouble { kind, message }| {
                let remedy = ProblemKind::remedy(kind, destination);
                problems.push(Problem {
                    problem: kind,
                    kind: read.kind().name(),
                    repo,
                    repo_id,
                    message,
                    remedy,
                });
            };
            let target = read.target().to_string();
            let whole = match self.feeds.get(&target) {
                Some(feed) => feed.problem.clone(),
                None => ProblemKind::Behind.with("is yet to be synced"),
            };
            for source in self.sources_of(std::slice::from_ref(read)) {
                let trouble =
                    self.sources.get(&source).unwrap_or(&SourceState::default()).trouble();
                let is_news = |it: &Trouble| whole.is_none() || it.kind != ProblemKind::Behind;
                trouble
                    .filter(is_news)
                    .into_iter()
                    .for_each(|it| add(self.name(&source), source.repository(), it));
            }
            whole.into_iter().for_each(|trouble| add(target.clone(), None, trouble));
        }
        // Two targets can have a repository in common.
        problems
            .sort_by_cached_key(|it| (std::cmp::Reverse(it.problem), it.repo.clone(), it.repo_id));
        problems.dedup();
        problems
    }
}
