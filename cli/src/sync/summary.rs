//! How each kind fared, and the exit status that follows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use indicatif::HumanCount;
use pz_plugin_abi::Stats;

use super::Job;
use crate::exit::Exit;
use crate::source::Source;
use crate::terminal::{listing, say};

#[derive(Debug, Default)]
pub(super) struct Tally {
    rows: u64,
    requests: u64,
    pub(super) charged_requests: u64,
    pub(super) dropped: u64,
    pub(super) finished_reads: usize,
    has_failed: bool,
    /// Repositories that a target no longer reaches. Another may, after a transfer.
    pub(super) missing: BTreeSet<u64>,
    pub(super) in_sight: BTreeSet<u64>,
    /// Repositories that are there but refused or failed this kind, with the reason.
    pub(super) unread: BTreeMap<String, String>,
    unreadable_items: u64,
}

impl Tally {
    pub(super) fn count(&mut self, stats: &Stats) {
        self.rows += stats.rows;
        self.unreadable_items += stats.unreadable;
        self.requests += stats.requests;
        self.charged_requests += stats.charged_requests;
    }

    pub(super) fn fail(&mut self, source: &Source, error: &anyhow::Error) {
        self.has_failed = true;
        source.meter.say(format_args!("error: {error:#}"));
    }
}

impl Job<'_> {
    /// The repositories that have rows here, and could not be read.
    fn gone(&self) -> Vec<String> {
        let Some(shelf) = &self.shelf else { return Vec::new() };
        let named = |id: &u64| shelf.state.names.get(id).cloned().unwrap_or_default();
        self.tally.missing.difference(&self.tally.in_sight).map(named).collect()
    }

    fn verdict(&self) -> (Exit, &'static str) {
        if self.tally.has_failed {
            (Exit::Failure, "failed")
        } else if self.tally.finished_reads < self.plan.reads.len() {
            (Exit::Behind, "behind")
        } else if !self.gone().is_empty() {
            (Exit::Behind, "a repository is not visible")
        } else if !self.tally.unread.is_empty() {
            (Exit::Behind, "a repository cannot be read")
        } else if self.tally.unreadable_items > 0 {
            (Exit::Behind, "an item cannot be read")
        } else {
            (Exit::Success, "up to date")
        }
    }
}

pub(super) fn report(source: &Source, jobs: &[Job<'_>], folder: &Path) -> Exit {
    let header = ["KIND", "ROWS READ", "DROPPED", "REQUESTS", "STATE"].map(String::from);
    let row = |job: &Job<'_>| {
        let Tally { rows, dropped, requests, .. } = job.tally;
        let [rows, dropped, requests] =
            [rows, dropped, requests].map(|it| HumanCount(it).to_string());
        [job.plan.kind.name.clone(), rows, dropped, requests, job.verdict().1.to_owned()]
    };
    listing([header].into_iter().chain(jobs.iter().map(row))).lines().for_each(say);

    let folder = folder.display();
    for name in jobs.iter().flat_map(Job::gone).collect::<BTreeSet<_>>() {
        say(format_args!(
            "warning: {name} is no longer visible to this credential, and its rows are kept; if it \
             still exists, restore access to it"
        ));
    }
    for job in jobs {
        for (name, reason) in &job.tally.unread {
            let kind = &job.plan.kind.name;
            say(format_args!(
                "warning: {name}/{kind} cannot be read, and its rows are kept: {reason}"
            ));
        }
    }
    if jobs
        .iter()
        .any(|job| !job.tally.has_failed && job.tally.finished_reads < job.plan.reads.len())
    {
        say(format_args!("To go on, run: pz-github sync --to {folder}"));
    }
    let exit = jobs.iter().map(|job| job.verdict().0).max().unwrap_or(Exit::Success);
    if source.is_interrupted() { Exit::Interrupted } else { exit }
}
