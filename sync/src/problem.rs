//! What is wrong with a copy, as its state tells, and what mends it.

use std::collections::BTreeSet;

use pz_github_core::Entity;
use serde::{Deserialize, Serialize};

use crate::state::{Source, SourceState, TableState, Trouble};
use crate::{Destination, SyncConfig};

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
    /// Rows that may be gone are kept, until a later sync is sure.
    HeldBack,
    /// The same, for as long as the credential is weaker than the one that read them.
    WeakerCredential,
    /// The repository refuses or fails the kind.
    Unreadable,
    /// The repository is no longer listed.
    NotVisible,
    /// It was last synced longer ago than is allowed.
    Stale,
    /// Stored rows are lost or damaged.
    Damaged,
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

/// Words remedies for one copy.
pub(crate) struct Advice<'a> {
    /// As a shell takes it.
    destination: String,
    /// The one that this run was given, if the copy does not remember it.
    url: Option<&'a str>,
    config: &'a SyncConfig,
}

impl Problem {
    /// The table cannot be opened or written.
    pub(crate) fn of_table(kind: &'static str, error: &crate::Error) -> Self {
        let (problem, message) = (ProblemKind::Failed, error.to_string());
        Self { problem, kind, repo: String::new(), repo_id: None, message, remedy: None }
    }
}

impl<'a> Advice<'a> {
    pub(crate) fn new(destination: &dyn Destination, config: &'a SyncConfig) -> Self {
        let url = config.options.connection.get("url").filter(|_| destination.is_shared());
        Self { destination: quote(&destination.to_string()), url: url.map(String::as_str), config }
    }

    /// The command that syncs the copy, with these further arguments.
    pub(crate) fn sync(&self, arguments: &[&str]) -> String {
        let url = self.url.into_iter().flat_map(|url| ["--url", url]);
        let more: String =
            url.chain(arguments.iter().copied()).map(|it| format!(" {}", quote(it))).collect();
        format!("pz-github sync --to {}{more}", self.destination)
    }

    pub(crate) fn problem(
        &self,
        read: &Entity,
        repo: String,
        repo_id: Option<u64>,
        trouble: Trouble,
    ) -> Problem {
        let (Trouble { kind: problem, message }, kind) = (trouble, read.kind().name());
        let run =
            |purpose: &str, arguments: &[&str]| format!("{purpose}, run: {}", self.sync(arguments));
        let remedy = match problem {
            ProblemKind::SwitchedOff | ProblemKind::Partial | ProblemKind::Failed => None,
            ProblemKind::Behind | ProblemKind::Stale => Some(run("to go on", &[])),
            ProblemKind::Damaged => Some(run("to read its rows again", &[])),
            ProblemKind::UnreadableItem => Some(run("to look again", &[])),
            ProblemKind::HeldBack => Some(run(
                "if you know that they are gone, add --allow-mass-delete; to look again",
                &[],
            )),
            ProblemKind::WeakerCredential => Some(run(
                "if that is meant, sync once with --allow-mass-delete; if not, with the earlier credential",
                &[],
            )),
            ProblemKind::NeverRead | ProblemKind::Unreadable => {
                Some(run("once that is mended", &[]))
            }
            ProblemKind::NotVisible => Some(match (self.without(read, &repo), repo_id) {
                (Some(arguments), _) => run(
                    "restore access to it, or to keep its rows and stop syncing it",
                    &Vec::from_iter(arguments.iter().map(String::as_str)),
                ),
                (None, id) => format!(
                    "restore access to it; or, if its rows are not needed, run: pz-github forget {} {}",
                    self.destination,
                    id.unwrap_or_default()
                ),
            }),
        };
        Problem { problem, kind, repo, repo_id, message, remedy }
    }

    /// The arguments that deselect one repository and nothing else, if there are any.
    fn without(&self, read: &Entity, repo: &str) -> Option<Vec<String>> {
        const OPTION: &str = "exclude_repos";
        let (options, target) = (&self.config.options, read.target().to_string());
        if read.target().is_wildcard() {
            // A pattern holds for every owner, and a kind's own list takes the place of this one.
            let is_exact = self.config.targets.iter().filter(|it| it.ends_with('*')).count() == 1
                && options.by_kind.values().all(|own| !own.contains_key(OPTION));
            let mut names = options.of_read(read).exclude_repos.unwrap_or_default();
            names.push(repo.rsplit('/').next()?.to_owned());
            return is_exact
                .then(|| vec!["--set".to_owned(), format!("{OPTION}={}", names.join(","))]);
        }
        let others =
            Vec::from_iter(self.config.targets.iter().filter(|it| **it != target).cloned());
        Some(others).filter(|others| !others.is_empty() && !repo.contains('~'))
    }
}

fn quote(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.replace('\0', ""), Into::into)
}

/// Such as `1 row` and `2 rows`.
pub(crate) fn rows(count: u64) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}

impl ProblemKind {
    /// Whether the copy lacks what it could have, or may have what it should not.
    pub fn needs_attention(self) -> bool {
        self >= Self::UnreadableItem
    }

    /// Whether the repository still gives its rows, although not all.
    pub(crate) fn is_readable(self) -> bool {
        matches!(self, Self::Partial | Self::UnreadableItem)
    }

    pub(crate) fn with(self, message: impl ToString) -> Option<Trouble> {
        Some(Trouble { kind: self, message: message.to_string() })
    }
}

impl SourceState {
    pub(crate) fn trouble(&self) -> Option<Trouble> {
        let is_under_way = self.reread.is_some() || self.reading.is_some();
        match &self.problem {
            Some(own) if own.kind != ProblemKind::Partial => Some(own.clone()),
            _ if self.held.is_some() => self.held.clone(),
            _ if is_under_way => ProblemKind::Behind.with("is yet to be read to the end"),
            _ if !self.missing.is_empty() => ProblemKind::Behind.with("has deletions to confirm"),
            _ if self.synced_at.is_none() => ProblemKind::Behind.with("is yet to be synced"),
            None if self.has_gap => ProblemKind::Partial.with("GitHub has withheld rows or values"),
            own => own.clone(),
        }
    }
}

impl TableState {
    /// Those that the reads stand for.
    pub(crate) fn sources_of(&self, reads: &[Entity]) -> BTreeSet<Source> {
        let of_read = |read: &Entity| match read.kind().is_of_owner() {
            true => vec![Source::of(read, 0)],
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
    pub(crate) fn problems(&self, reads: &[Entity], advice: &Advice<'_>) -> Vec<Problem> {
        let mut problems = Vec::new();
        for read in reads {
            let mut add =
                |repo, id, trouble| problems.push(advice.problem(read, repo, id, trouble));
            let target = read.target().to_string();
            let whole = match self.feeds.get(&target) {
                Some(feed) => feed.problem.clone(),
                None => ProblemKind::Behind.with("is yet to be synced"),
            };
            for source in self.sources_of(std::slice::from_ref(read)) {
                let trouble = self.sources.get(&source).cloned().unwrap_or_default().trouble();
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
