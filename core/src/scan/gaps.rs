//! What a scan could not read, so that one bad item costs only itself and is never forgotten.

use crate::{Level, Outcome, ParentOutcome};

use super::checkpoint::Item;
use super::{RepoCheckpoint, Scan};
use crate::error::{Cause, Result};

/// So many failures in a row are an outage, and not bad items.
pub(super) const MAX_FAILURES_IN_A_ROW: u32 = 10;
/// In one repository.
const MAX_UNREADABLE: usize = 100;
const MAX_NAMED: usize = 10;

#[derive(Debug, Default)]
pub(super) struct Gaps {
    /// Why rows or values are missing.
    pub(super) reason: Option<String>,
    failures_in_a_row: u32,
    /// The keys of the items that have failed, in the feed's last run or in this one.
    known: Vec<String>,
    pub(super) reported: usize,
    /// A row that has no name is missing, so the feed must stay before it.
    pub(super) held_at: Option<RepoCheckpoint>,
    /// The last position that went out.
    pub(super) sent: Option<RepoCheckpoint>,
}

/// What a whole read could not get.
#[derive(Debug, Default)]
pub(super) struct Failures {
    names: Vec<String>,
    first: Option<Cause>,
}

impl Failures {
    pub(super) fn add(&mut self, name: String, error: Cause) {
        self.names.push(name);
        self.first.get_or_insert(error);
    }

    pub(super) fn into_result(self) -> Result<()> {
        let Some(cause) = self.first else { return Ok(()) };
        let mut names = self.names[..self.names.len().min(MAX_NAMED)].join(", ");
        if self.names.len() > MAX_NAMED {
            names += &format!(" and {} more", self.names.len() - MAX_NAMED);
        }
        Err(Cause::Unreadable { names, cause: Box::new(cause) })
    }
}

impl Scan<'_> {
    /// Makes the repository's outcome partial.
    pub(super) fn note_partial(&self, reason: impl ToString) {
        self.gaps.lock().reason.get_or_insert_with(|| reason.to_string());
    }

    /// The same, for something that each occurrence should be told of.
    pub(super) fn warn_of_gap(&self, reason: impl std::fmt::Display) {
        self.log(Level::Warning, &reason);
        self.note_partial(reason);
    }

    /// The items that the feed's last run could not read. Each stays in the checkpoint until
    /// [`Self::forget_unreadable`].
    pub(super) async fn earlier_unreadable(&mut self) -> Result<Vec<Item>> {
        if !self.checkpoint.unreadable.is_empty() {
            self.identify().await?;
        }
        let items = self.checkpoint.unreadable.clone();
        self.gaps.lock().known.extend(items.iter().map(|item| item.key.clone()));
        Ok(items)
    }

    pub(super) fn forget_unreadable(&mut self, item: &Item) {
        self.checkpoint.unreadable.retain(|other| other.key != item.key);
    }

    /// Whether the item has failed before, and so is not worth a wait.
    pub(super) fn has_failed_before(&self, key: &str) -> bool {
        self.gaps.lock().known.iter().any(|known| known == key)
    }

    pub(super) fn is_failing(&self) -> bool {
        self.gaps.lock().failures_in_a_row > 0
    }

    pub(super) fn note_success(&self) {
        self.gaps.lock().failures_in_a_row = 0;
    }

    /// Counts a new failure, and gives it back if there are too many to be single items.
    pub(super) fn tolerate(&self, error: Cause) -> Result<Cause> {
        let mut gaps = self.gaps.lock();
        gaps.failures_in_a_row += 1;
        let is_outage =
            gaps.failures_in_a_row > MAX_FAILURES_IN_A_ROW || gaps.reported >= MAX_UNREADABLE;
        if is_outage { Err(error) } else { Ok(error) }
    }

    /// Keeps the item in the checkpoint, which must come before the checkpoint passes it.
    pub(super) fn note_unreadable(&mut self, noun: &str, item: Item, error: Cause) {
        if self.checkpoint.unreadable.iter().all(|other| other.key != item.key) {
            self.report_unreadable(format!("{noun} {}", item.key), error);
            self.gaps.lock().known.push(item.key.clone());
            self.checkpoint.unreadable.push(item);
        }
    }

    /// For a row that only its place in a list stands for. The feed's position stays where it is,
    /// so each run reads on from there.
    pub(super) fn note_unreadable_row(&self, name: String, error: Cause) {
        self.gaps.lock().held_at.get_or_insert_with(|| self.checkpoint.clone());
        self.must_finish();
        self.report_unreadable(name, error);
    }

    fn report_unreadable(&self, name: String, error: Cause) {
        let next = if self.plan.is_feed() { "; the next run tries again" } else { "" };
        self.log(Level::Warning, format_args!("GitHub does not serve {name}: {error}{next}"));
        self.note_partial(format_args!("GitHub does not serve {name}: {error}"));
        self.gaps.lock().reported += 1;
        self.session.stats.lock().unreadable += 1;
        let name = match self.repo.as_ref().filter(|_| self.is_in_wildcard()) {
            Some(repo) => format!("{name} of {}", repo.full_name),
            None => name,
        };
        self.context.failures.lock().add(name, error);
    }
}

/// What is known of the parents and values of a batch.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    /// The numbers of the parents whose children have all been sent.
    pub(crate) completed: Vec<i64>,
    /// The other parents, with the reason.
    pub(crate) incomplete: Vec<(i64, Outcome, String)>,
    /// Columns in which a null may be a value that GitHub withheld.
    pub(crate) unknown_columns: Vec<&'static str>,
}

impl Coverage {
    pub(crate) fn into_outcomes(self) -> Vec<ParentOutcome> {
        let complete = self.completed.into_iter().map(|number| (number, Outcome::Complete, None));
        let others =
            self.incomplete.into_iter().map(|(number, outcome, why)| (number, outcome, Some(why)));
        let all = complete.chain(others);
        all.map(|(number, outcome, reason)| ParentOutcome { number, outcome, reason }).collect()
    }
}
