//! A target's repositories at one time, which several reads can share.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, RecordBatch};
use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::features::{Features, Owner};
use super::survey::{Interest, Survey};
use super::{BatchSender, List, Message, ReadContext, ReadPlan, Scan, Signal, skip};
use crate::Stats;
use crate::decode::{Column, RepoRef, boolean, int64, text};
use crate::error::Result;
use crate::github::Session;
use crate::time::Time;

/// The repositories that a target stood for at one time. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct RepoSet {
    pub(super) listed: Arc<Vec<Listed>>,
    /// All reads of the set share one cutoff.
    pub(super) began: Time,
    pub(super) survey: Option<Arc<Survey>>,
    stats: Stats,
    is_used: Arc<AtomicBool>,
}

/// How many rows of a kind a repository had, by GitHub's own count. That can be off for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The number.
    pub rows: u64,
    /// GitHub's time when it counted.
    pub time: DateTime<Utc>,
    /// The latest update among them, where GitHub tells.
    pub newest_update: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listed {
    #[serde(flatten)]
    pub(super) repo: RepoRef,
    pub(super) node_id: String,
    #[serde(default)]
    pub(super) features: Features,
    #[serde(skip)]
    pub(super) is_fork: bool,
}

impl RepoSet {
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

    /// The id and the full name of each, forks and archived ones too.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, &str)> {
        self.listed.iter().map(|listed| (listed.repo.id, listed.repo.full_name.as_str()))
    }

    /// GitHub's time when the listing began.
    pub fn time(&self) -> DateTime<Utc> {
        self.began.into()
    }

    /// What the listing cost.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Only those whose ids pass.
    #[must_use]
    pub fn only(&self, is_wanted: impl Fn(u64) -> bool) -> Self {
        let listed = self.listed.iter().filter(|listed| is_wanted(listed.repo.id)).cloned();
        Self { listed: Arc::new(listed.collect()), ..self.clone() }
    }

    pub(super) fn get(&self, id: u64) -> Option<&Listed> {
        self.listed.binary_search_by_key(&id, |it| it.repo.id).ok().map(|at| &self.listed[at])
    }

    pub(crate) fn counted(&self, id: u64, signal: Signal) -> Option<Count> {
        let observed = *self.survey.as_ref()?.fingerprint(id).get(signal)?;
        let newest_update = observed.newest_update.map(Into::into);
        Some(Count { rows: observed.count?, time: observed.time.into(), newest_update })
    }

    pub(crate) fn digest_of(&self, list: &List, id: u64) -> Option<u64> {
        let survey = self.survey.as_ref()?;
        list.digest_in(&survey.fingerprint(id), self.began - survey.settle)
    }

    /// Whether a list shows no sign of change since a visit, and the next is not due yet.
    pub(crate) fn seems_unchanged(
        &self,
        list: &List,
        id: u64,
        (visited, digest): (Time, Option<u64>),
        days: u64,
    ) -> bool {
        let Some(survey) = &self.survey else { return false };
        !skip::is_due(id, visited, self.began, days)
            && list.seems_unchanged(&survey.fingerprint(id), visited - survey.settle, digest)
    }

    pub(crate) fn chosen(&self, filter: &super::Filter) -> Vec<u64> {
        self.listed.iter().filter(|it| filter.chooses(it)).map(|it| it.repo.id).collect()
    }

    /// The same set, with what these reads want to know of the repositories with these ids.
    pub(crate) async fn surveyed(
        self,
        reads: Vec<Interest>,
        counts: BTreeSet<Signal>,
        ids: BTreeSet<u64>,
        session: &Session,
    ) -> Result<Self> {
        let mut asked = Vec::from_iter(self.listed.iter().filter(|it| ids.contains(&it.repo.id)));
        // When time is short, it must not always be the same ones that are left out.
        if session.config.max_duration.is_some() && !asked.is_empty() {
            let first = self.began.seconds().unsigned_abs() as usize % asked.len();
            asked.rotate_left(first);
        }
        let survey = Survey::take(session, &asked, &reads, counts, None).await?;
        Ok(Self { survey: Some(Arc::new(survey)), ..self })
    }

    /// What holds for the whole set is said by one read only.
    pub(super) fn is_first_use(&self) -> bool {
        !self.is_used.swap(true, Ordering::Relaxed)
    }

    /// `plan` reads an owner's repositories, with the columns [`Self::COLUMNS`].
    pub(crate) async fn list(plan: impl Borrow<ReadPlan>, session: &Session) -> Result<Self> {
        let all = Arc::new(Mutex::new(Vec::new()));
        let collected = all.clone();
        let collect = move |message| {
            if let Message::Rows(delivery) = message {
                collected.lock().extend(listed(&delivery.batch));
            }
        };
        let sender =
            BatchSender::new(collect, Arc::new(Semaphore::new(Semaphore::MAX_PERMITS)), None);
        let context = ReadContext::new(plan.borrow(), session, &sender);
        let mut scan = Scan::named(&context, None);
        let mut listed = if session.config.repository.is_some() {
            match scan.describe_repository().await {
                Ok(listed) => vec![listed],
                Err(cause) => return Err(scan.explain_missing(cause).await),
            }
        } else {
            scan.run().await?;
            std::mem::take(&mut *context.failures.lock()).into_result()?;
            std::mem::take(&mut *all.lock())
        };
        listed.sort_by_key(|listed| listed.repo.id);
        let began = session.began().unwrap_or_else(|| session.now());
        Ok(Self {
            listed: Arc::new(listed),
            began,
            survey: None,
            stats: session.stats.lock().clone(),
            is_used: Arc::default(),
        })
    }
}

fn listed(batch: &RecordBatch) -> Vec<Listed> {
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
        Listed {
            repo: RepoRef { id, full_name: text(full_name) },
            node_id: text(node_id),
            features: Features {
                has_issues,
                has_pull_requests,
                has_discussions,
                archived,
                owner,
                created_at: None,
            },
            is_fork: is_fork == Some(true),
        }
    };
    (0..batch.num_rows()).map(row).collect()
}
