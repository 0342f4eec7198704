//! `owner/*/kind`: one scan for each of an owner's repositories.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use pz_plugin_abi::{ErrorCode, LogLevel, PartOutcome};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use wildmatch::WildMatch;

use super::graph::{self, Probed};
use super::{Chunk, Job, Outlet, Position, Reading, Resume, Scan};
use crate::decode::Subject;
use crate::error::{Cause, Error, Fault, Result};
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
    subject: Subject,
    node_id: String,
}

impl Listed {
    fn note(&self, session: &Session, outcome: PartOutcome) {
        session.note_part(self.subject.id, &self.subject.full_name, outcome);
    }
}

struct Due {
    listed: Listed,
    position: Position,
    /// Known without a visit.
    refusal: Option<Error>,
}

enum Visit {
    Done,
    Stopped,
    Refused(Error),
}

impl Wildcard {
    pub(crate) const COLUMNS: [&str; 5] = ["id", "full_name", "node_id", "fork", "archived"];

    /// The repositories that the options choose.
    pub(super) async fn list(&self, session: &Session) -> Result<Vec<Listed>> {
        let batches = Arc::new(Mutex::new(Vec::new()));
        let collected = batches.clone();
        let collect = move |chunk: Chunk| collected.lock().push(chunk.batch);
        let outlet = Outlet::new(collect, Arc::new(Semaphore::new(Semaphore::MAX_PERMITS)), None);
        Scan::named(&Reading::new(&self.listing, session, &outlet), None).run().await?;
        // The listing's own subject is the owner.
        session.parts.lock().clear();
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
        let chosen = all.into_iter().filter(|(listed, is_fork, is_archived)| {
            (self.forks || !is_fork)
                && (self.archived || !is_archived)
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

    pub(super) async fn read(&self, reading: &Reading<'_>, resume: Option<Resume>) -> Result<()> {
        let listed = match &self.partition {
            Some(partition) => partition.repositories.clone(),
            None => self.list(reading.session).await?,
        };
        let count = listed.len();
        let mut due = due(reading, listed, resume.unwrap_or_default()).await?.into_iter();
        let mut visits = FuturesUnordered::new();
        let (mut is_stopped, mut refused, mut last_refusal) = (false, 0, None);
        loop {
            is_stopped |= due.len() > 0 && reading.is_spent() && reading.has_advanced();
            let room = if is_stopped {
                0
            } else {
                reading.session.client.settings.concurrency - visits.len()
            };
            for due in due.by_ref().take(room) {
                visits.push(visit(reading, due));
            }
            match visits.next().await.transpose()? {
                Some(Visit::Done) => {}
                Some(Visit::Stopped) => is_stopped = true,
                Some(Visit::Refused(error)) => (refused, last_refusal) = (refused + 1, Some(error)),
                None => break,
            }
        }
        match last_refusal {
            // A partition cannot know how the others fare.
            Some(cause) if refused == count && self.partition.is_none() => {
                Err(Error::AllRefused { count, cause: Box::new(cause) })
            }
            _ if is_stopped => Err(Error::Stopped),
            _ => Ok(()),
        }
    }
}

/// With whether each is a fork, and archived.
fn listed(batch: &RecordBatch) -> Vec<(Listed, bool, bool)> {
    let [id, full_name, node_id, fork, archived] = batch.columns() else { return Vec::new() };
    let row = |row| {
        let text =
            |column: &dyn arrow_array::Array| column.as_string::<i32>().value(row).to_owned();
        let id = id.as_primitive::<Int64Type>().value(row).cast_unsigned();
        let listed =
            Listed { subject: Subject { id, full_name: text(full_name) }, node_id: text(node_id) };
        (listed, fork.as_boolean().value(row), archived.as_boolean().value(row))
    };
    (0..batch.num_rows()).map(row).collect()
}

/// The repositories that may have rows to read, those that have waited longest first.
async fn due(reading: &Reading<'_>, listed: Vec<Listed>, mut resume: Resume) -> Result<Vec<Due>> {
    let Reading { job, session, .. } = reading;
    let is_known = |listed: &Listed| resume.positions.contains_key(&listed.subject.id);
    if let Some(entity) = &resume.former_entity
        && !listed.iter().any(is_known)
    {
        return Err(Error::BadToken(format!("was made for {entity}")));
    }
    let can_probe =
        listed.len() > 1 && !job.refresh_open && !session.client.settings.credential.is_anonymous();
    let ids: Vec<_> = listed.iter().map(|listed| listed.node_id.as_str()).collect();
    let guard = job.list.method.graph().and_then(|graph| graph.guard);
    let probes = match job.list.probe.filter(|_| can_probe) {
        Some(connection) => graph::newest_updates(session, connection, guard, &ids).await?,
        None => vec![Probed::Unknown; ids.len()],
    };
    let mut due = Vec::new();
    for (listed, probed) in listed.into_iter().zip(probes) {
        let position = resume.positions.remove(&listed.subject.id).unwrap_or_default();
        // The position, not the newest time seen, which would miss a change that is listed late.
        let floor = job.floor(&position).unwrap_or(Time::EPOCH);
        if !matches!(probed, Probed::NewestUpdate(newest) if newest <= floor)
            || position.sweep.is_some()
        {
            listed.note(session, PartOutcome::Unfinished);
            let switched_off = job.list.probe.filter(|_| matches!(probed, Probed::SwitchedOff));
            due.push(Due { listed, position, refusal: switched_off.map(Error::SwitchedOff) });
        } else {
            listed.note(session, PartOutcome::Unchanged);
            reading.refuse_the_future(&position)?;
        }
    }
    due.sort_by_key(|due| due.position.visited);
    Ok(due)
}

async fn visit(reading: &Reading<'_>, due: Due) -> Result<Visit> {
    let Due { listed, position, refusal } = due;
    let repository = listed.subject.full_name.clone();
    let result = match refusal {
        Some(error) => Err(error),
        None => Scan::listed(reading, listed.subject.clone(), position).run().await,
    };
    let error = match result {
        Ok(()) => return Ok(Visit::Done),
        Err(Error::Stopped) => return Ok(Visit::Stopped),
        // Or a repository that is not found would end every short run.
        Err(Error::OutOfTime(cause)) if cause.is(&Cause::NotFound) => *cause,
        Err(error @ (Error::OutOfTime(_) | Error::Cancelled)) => return Err(error),
        Err(error) => error,
    };
    let (is_empty, is_refusal) = (error.is(&Cause::EmptyRepository), is_refusal(&error));
    let error = Error::InRepository { repository, cause: Box::new(error) };
    if !is_empty && !is_refusal {
        return Err(error);
    }
    reading.session.stats.lock().skipped += 1;
    listed
        .note(reading.session, if is_empty { PartOutcome::Complete } else { PartOutcome::Refused });
    let is_left_behind = is_refusal && reading.job.bounds().is_some();
    let advice = if is_left_behind {
        "; the watermark passes its rows, so it needs a full read later"
    } else {
        ""
    };
    reading.session.log(LogLevel::Warning, format_args!("skipping {error}{advice}"));
    Ok(if is_empty { Visit::Done } else { Visit::Refused(error) })
}

/// Whether the repository itself is closed to this read. A rate limit, an outage, and what would
/// hold for all repositories are not that.
fn is_refusal(error: &Error) -> bool {
    match error.refusal() {
        Some(refusal) if refusal.status == 410 => {
            !refusal.exhausted && refusal.message.as_ref().is_some_and(|it| it.contains("disabled"))
        }
        Some(refusal) => {
            matches!(error.code(), ErrorCode::Forbidden | ErrorCode::NotFound)
                && !matches!(refusal.cause, Cause::SingleSignOn | Cause::IpAllowList)
        }
        None => matches!(
            error,
            Error::UnknownRef(_)
                | Error::UnknownWorkflow { .. }
                | Error::SwitchedOff(_)
                | Error::Withheld { .. }
                | Error::Query { fault: Fault::NotFound | Fault::Forbidden, .. }
        ),
    }
}
