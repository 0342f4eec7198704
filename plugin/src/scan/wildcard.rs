//! `owner/*/kind`: which of an owner's repositories it stands for.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, RecordBatch};
use parking_lot::Mutex;
use pz_plugin_abi::{LogLevel, PartOutcome};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use wildmatch::WildMatch;

use super::features::{Features, Owner};
use super::{Chunk, Job, Outlet, Reading, Scan};
use crate::decode::{Column, Subject, boolean, int64, text};
use crate::error::Result;
use crate::github::Session;
use crate::time::Time;

#[derive(Debug)]
pub(crate) struct Wildcard {
    /// Reads the owner's repositories, with the columns [`Wildcard::COLUMNS`].
    pub(crate) listing: Job,
    /// Name patterns. No `include` means all.
    pub(crate) include: Vec<String>,
    pub(crate) exclude: Vec<String>,
    pub(crate) forks: bool,
    pub(crate) archived: bool,
    /// Takes the place of the listing.
    pub(crate) partition: Option<Partition>,
}

/// Some of a wildcard's repositories. Hosts carry it between processes.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Partition {
    /// When the plan was made, so that all its partitions share one ceiling.
    pub(crate) began: Time,
    /// The ids mean nothing elsewhere, and the names may be private.
    pub(crate) server: Option<String>,
    pub(crate) repositories: Vec<Listed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    #[serde(flatten)]
    pub(super) subject: Subject,
    pub(super) node_id: String,
    #[serde(default)]
    pub(super) features: Features,
}

impl Listed {
    pub(super) fn note(&self, session: &Session, outcome: PartOutcome) {
        session.note_part(self.subject.id, &self.subject.full_name, outcome, None);
    }
}

impl Wildcard {
    pub(crate) const COLUMNS: [Column; 9] = [
        int64("id", "id"),
        text("full_name", "full_name"),
        text("node_id", "node_id"),
        text("owner_type", "owner.type"),
        boolean("fork", "fork"),
        boolean("archived", "archived"),
        boolean("has_issues", "has_issues"),
        boolean("has_pull_requests", "has_pull_requests"),
        boolean("has_discussions", "has_discussions"),
    ];

    /// The repositories that the options choose.
    pub(super) async fn list(&self, session: &Session) -> Result<Vec<Listed>> {
        let batches = Arc::new(Mutex::new(Vec::new()));
        let collected = batches.clone();
        let collect = move |chunk: Chunk| collected.lock().push(chunk.batch);
        let outlet = Outlet::new(collect, Arc::new(Semaphore::new(Semaphore::MAX_PERMITS)), None);
        let reading = Reading::new(&self.listing, session, &outlet);
        let result = Scan::named(&reading, None).run().await;
        // The listing's own subject is the owner.
        session.parts.lock().clear();
        result.and(reading.failures.into_inner().into_result())?;
        let all: Vec<_> = batches.lock().iter().flat_map(listed).collect();

        let matches = |pattern: &str, listed: &Listed| {
            // A pattern may be written with its owner.
            let name = |text: &str| text.rsplit('/').next().unwrap_or(text).to_owned();
            WildMatch::new_case_insensitive(&name(pattern))
                .matches(&name(&listed.subject.full_name))
        };
        let warn = |message: &str| session.log(LogLevel::Warning, message);
        for pattern in self.include.iter().chain(&self.exclude) {
            if !all.iter().any(|(listed, ..)| matches(pattern, listed)) {
                warn(&format!("the pattern '{pattern}' matches no repository"));
            }
        }
        all.iter().for_each(|(listed, ..)| listed.note(session, PartOutcome::Excluded));
        let chosen = all.into_iter().filter(|(listed, is_fork)| {
            (self.forks || !is_fork)
                && (self.archived || listed.features.archived != Some(true))
                && (self.include.is_empty() || self.include.iter().any(|it| matches(it, listed)))
                && !self.exclude.iter().any(|it| matches(it, listed))
        });
        let mut chosen: Vec<_> = chosen.map(|(listed, ..)| listed).collect();
        chosen.sort_by_key(|listed| listed.subject.id);
        if chosen.is_empty() {
            warn("there is no repository to read; check what the credential can see, and 'forks'");
        }
        Ok(chosen)
    }
}

/// With whether each is a fork.
fn listed(batch: &RecordBatch) -> Vec<(Listed, bool)> {
    let [id, full_name, node_id, owner_type, flags @ ..] = batch.columns() else {
        return Vec::new();
    };
    let row = |row| {
        let text = |column: &dyn Array| column.as_string::<i32>().value(row).to_owned();
        let [is_fork, archived, has_issues, has_pull_requests, has_discussions] =
            std::array::from_fn(|index| {
                let column = flags.get(index).filter(|column| column.is_valid(row))?;
                Some(column.as_boolean().value(row))
            });
        let owner = Some(Owner { r#type: text(owner_type) });
        let id = id.as_primitive::<Int64Type>().value(row).cast_unsigned();
        let listed = Listed {
            subject: Subject { id, full_name: text(full_name) },
            node_id: text(node_id),
            features: Features { has_issues, has_pull_requests, has_discussions, archived, owner },
        };
        (listed, is_fork == Some(true))
    };
    (0..batch.num_rows()).map(row).collect()
}
