//! One scan for each repository of a wildcard. One that fails costs only itself.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use pz_plugin_abi::{LogLevel, PartOutcome};
use serde_json::json;

use super::gaps::MAX_FAILURES_IN_A_ROW;
use super::graph::{self, Probed};
use super::subject::outcome_of;
use super::wildcard::Listed;
use super::{Position, Reading, Resume, Scan, Wildcard};
use crate::error::{Cause, Error, Result};
use crate::github::{Answer, FEW_RETRIES, Request, Response, Session};
use crate::time::Time;

const WEEK: Duration = Duration::from_hours(7 * 24);
/// Runs do not start at the same minute each night.
const LATE_START: Duration = Duration::from_hours(12);

struct Due {
    listed: Listed,
    position: Position,
}

enum Visit {
    Done,
    Stopped,
    /// GitHub failed, and there was no time left to ask again.
    PutOff,
    Skipped(PartOutcome, Error),
    /// With whether the last visit failed too.
    Failed(String, Error, bool),
}

/// How the visits so far have gone.
#[derive(Default)]
struct Progress {
    is_stopped: bool,
    is_behind: bool,
    failures_in_a_row: u32,
    /// Repositories that gave nothing.
    unread: usize,
    last_refusal: Option<Error>,
    /// How many have the feature off, and the first.
    switched_off: Option<(usize, Error)>,
}

pub(super) async fn run(
    wildcard: &Wildcard,
    reading: &Reading<'_>,
    resume: Option<Resume>,
) -> Result<()> {
    let session = reading.session;
    let listed = match &wildcard.partition {
        Some(partition) => partition.repositories.clone(),
        None => wildcard.list(session).await?,
    };
    let count = listed.len();
    let mut due = due(reading, listed, resume.unwrap_or_default()).await?.into_iter();
    let (mut visits, mut progress) = (FuturesUnordered::new(), Progress::default());
    loop {
        progress.is_stopped |= due.len() > 0 && reading.is_spent() && reading.has_advanced();
        let room = session.client.settings.concurrency - visits.len();
        for due in due.by_ref().take(if progress.is_stopped { 0 } else { room }) {
            visits.push(visit(reading, due, progress.failures_in_a_row > 0));
        }
        let Some(visit) = visits.next().await.transpose()? else { break };
        progress.add(reading, visit)?;
    }
    if let Some((count, first)) = &progress.switched_off {
        let others = Some(count - 1).filter(|others| *others > 0);
        let others = others.map(|it| format!(", and {it} more like it")).unwrap_or_default();
        session.log(LogLevel::Warning, format_args!("{}{first}{others}", super::NOTE_SKIPPING));
    }
    match progress.last_refusal.or(progress.switched_off.map(|(_, error)| error)) {
        // A partition cannot know how the others fare.
        Some(cause) if progress.unread == count && wildcard.partition.is_none() => {
            Err(Error::AllRefused { count, cause: Box::new(cause) })
        }
        _ if progress.is_stopped || progress.is_behind => Err(Error::Stopped),
        _ => Ok(()),
    }
}

impl Progress {
    fn add(&mut self, reading: &Reading<'_>, visit: Visit) -> Result<()> {
        let Reading { job, session, .. } = *reading;
        let warn = |message: String| session.log(LogLevel::Warning, message);
        match visit {
            Visit::Done => self.failures_in_a_row = 0,
            Visit::Stopped => self.is_stopped = true,
            Visit::PutOff => self.is_behind = true,
            Visit::Skipped(PartOutcome::SwitchedOff, error) => {
                self.unread += 1;
                self.switched_off.get_or_insert((0, error)).0 += 1;
            }
            Visit::Skipped(_, error) => {
                let advice = job.bounds().map_or(
                    "",
                    |_| "; the watermark passes its rows, so it needs a full read later",
                );
                warn(format!("skipping {error}{advice}"));
                (self.unread, self.last_refusal) = (self.unread + 1, Some(error));
            }
            Visit::Failed(repository, cause, has_failed_before) => {
                self.failures_in_a_row += u32::from(!has_failed_before);
                if self.failures_in_a_row > MAX_FAILURES_IN_A_ROW {
                    return Err(Error::InRepository { repository, cause: Box::new(cause) });
                }
                let plan = if job.is_feed() { "; the next run tries again" } else { "" };
                warn(format!("cannot read {repository}: {cause}{plan}"));
                self.unread += 1;
                match job.is_feed() || job.skip_unreadable {
                    true => {
                        let cause = Box::new(cause);
                        self.last_refusal = Some(Error::InRepository { repository, cause });
                    }
                    false => reading.failures.lock().add(repository, cause),
                }
            }
        }
        Ok(())
    }
}

/// The repositories that may have rows to read: those that have waited longest first, and those
/// that failed last.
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
    let floor = job.floor(&Position::default());
    let probes = match job.list.probe.filter(|_| can_probe) {
        Some(connection) => graph::newest_updates(session, connection, floor, &ids).await?,
        None => vec![None; ids.len()],
    };
    let mut due = Vec::new();
    for (listed, probed) in listed.into_iter().zip(probes) {
        let position = resume.positions.remove(&listed.subject.id).unwrap_or_default();
        let is_on = job.list.feature.is_none_or(|it| it.check(&listed.features, None).is_ok());
        if is_on && probed.is_some_and(|probed| can_skip(reading, &listed, &position, probed)) {
            listed.note(session, PartOutcome::Unchanged);
            reading.refuse_the_future(&position)?;
        } else {
            listed.note(session, PartOutcome::Unfinished);
            due.push(Due { listed, position });
        }
    }
    due.sort_by_key(|due| (due.position.has_failed, due.position.visited));
    Ok(due)
}

/// A probe that is not exact is a hint. A feed can act on it, since its position stays put and it
/// visits each repository once a week whatever the probe says.
fn can_skip(reading: &Reading<'_>, listed: &Listed, position: &Position, probed: Probed) -> bool {
    // The position, not the newest time seen, which would miss a change that is listed late.
    let is_quiet = probed.newest_update <= reading.job.floor(position).unwrap_or(Time::EPOCH);
    let has_work =
        position.sweep.is_some() || !position.unreadable.is_empty() || position.has_failed;
    is_quiet
        && !has_work
        && position.visited.map_or(probed.is_exact, |visited| {
            !is_weekly_visit_due(listed.subject.id, visited, reading.ceiling())
        })
}

/// Each repository has its own day of the week, so that no night has them all.
fn is_weekly_visit_due(id: u64, visited: Time, now: Time) -> bool {
    let start = Time::EPOCH + WEEK / 7 * (id % 7) as u32;
    let week = |time: Time| time.since(start).as_secs() / WEEK.as_secs();
    let waited = now.since(visited);
    waited >= WEEK - LATE_START || (week(now) != week(visited) && waited >= LATE_START)
}

/// `is_wary` says that the last visit to another repository has failed.
async fn visit(reading: &Reading<'_>, due: Due, is_wary: bool) -> Result<Visit> {
    let Due { listed: Listed { subject, features, .. }, mut position } = due;
    let (repository, has_failed) =
        (subject.full_name.clone(), std::mem::take(&mut position.has_failed));
    let is_noted = reading.job.is_feed() && reading.job.list.probe.is_some();
    let mut scan = Scan::listed(reading, subject, features, position);
    if has_failed || is_wary {
        scan.retries = FEW_RETRIES;
    }
    let error = match scan.run().await {
        // A 304 sends nothing, and the visit must count all the same.
        Ok(()) if is_noted || has_failed => {
            return scan.save_visit(false).await.map(|()| Visit::Done);
        }
        Ok(()) => return Ok(Visit::Done),
        Err(Error::Stopped) => return Ok(Visit::Stopped),
        Err(error) => error,
    };
    let outcome = outcome_of(&error);
    let named =
        |cause| Error::InRepository { repository: repository.clone(), cause: Box::new(cause) };
    if error.is_server_failure() {
        if !is_in_service(reading).await {
            return Err(if matches!(error, Error::OutOfTime(_)) { error } else { named(error) });
        }
        if matches!(error, Error::OutOfTime(_)) {
            scan.log(LogLevel::Warning, format_args!("{error}; no time is left to ask again"));
            return scan.save_visit(true).await.map(|()| Visit::PutOff);
        }
    }
    match outcome {
        _ if error.is(&Cause::EmptyRepository) => {
            reading.session.stats.lock().skipped += 1;
            reading.session.log(LogLevel::Warning, format_args!("skipping {}", named(error)));
            Ok(Visit::Done)
        }
        PartOutcome::Refused | PartOutcome::SwitchedOff => {
            reading.session.stats.lock().skipped += 1;
            let error = if let Error::OutOfTime(cause) = error { *cause } else { error };
            Ok(Visit::Skipped(outcome, named(error)))
        }
        PartOutcome::Failed => {
            scan.save_visit(true).await?;
            Ok(Visit::Failed(repository, error, has_failed))
        }
        _ if matches!(error, Error::OutOfTime(_) | Error::Cancelled) => Err(error),
        _ => Err(named(error)),
    }
}

/// Whether the API that the kind needs answers a question about no repository. Where retrying is
/// left to the host, a failure is too.
async fn is_in_service(reading: &Reading<'_>) -> bool {
    let session: &Session = reading.session;
    let (api, owner) = (session.api(), &session.terms.owner);
    let query = "query($owner:String!){repositoryOwner(login:$owner){login} rateLimit{cost}}";
    let is_graphql = reading.job.list.method.uses_graphql();
    let request = match is_graphql {
        true => Request::graphql(api, query, &json!({"owner": owner})),
        false => Request::get(api.join(["users", owner])),
    };
    let decode = |response: Response, _| match is_graphql {
        true => Answer::of(&response, session, false).map(drop),
        false => response.json().map(|serde::de::IgnoredAny| ()),
    };
    session.may_retry() && session.send(|_| request.clone().retries(0), decode).await.is_ok()
}
