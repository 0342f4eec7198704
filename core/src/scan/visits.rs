//! One scan for each repository of a wildcard. One that fails costs only itself.

use std::time::Duration;

use crate::{Level, Outcome};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::json;

use super::fingerprint::{self, Observed, Signal};
use super::gaps::MAX_FAILURES_IN_A_ROW;
use super::repo_set::Listed;
use super::repository::outcome_of;
use super::{PriorRun, ReadContext, RepoCheckpoint, Scan, Wildcard};
use crate::error::{Cause, RefusalKind, Result};
use crate::github::{Answer, FEW_RETRIES, Request, Response, Session};
use crate::time::Time;

const WEEK: Duration = Duration::from_hours(7 * 24);
/// Runs do not start at the same minute each night.
const LATE_START: Duration = Duration::from_hours(12);

struct Due {
    listed: Listed,
    checkpoint: RepoCheckpoint,
}

enum Visit {
    Done,
    Stopped,
    /// GitHub failed, and there was no time left to ask again.
    PutOff,
    Skipped(Outcome, Cause),
    /// With whether the last visit failed too.
    Failed(String, Cause, bool),
}

/// How the visits so far have gone.
#[derive(Default)]
struct Progress {
    is_stopped: bool,
    is_behind: bool,
    failures_in_a_row: u32,
    /// Repositories that gave nothing.
    unread: usize,
    last_refusal: Option<Cause>,
    /// How many have the feature off, and the first.
    switched_off: Option<(usize, Cause)>,
}

pub(super) async fn run(
    wildcard: &Wildcard,
    context: &ReadContext<'_>,
    resume: Option<PriorRun>,
) -> Result<()> {
    let session = context.session;
    let (listed, excluded) = wildcard.list(context.plan.set.as_ref(), session).await?;
    excluded.iter().for_each(|it| context.sender.send_outcome(&it.repo, Outcome::Excluded));
    let count = listed.len();
    let mut due = due(context, listed, resume.unwrap_or_default()).await?.into_iter();
    let (mut visits, mut progress) = (FuturesUnordered::new(), Progress::default());
    loop {
        progress.is_stopped |= due.len() > 0 && context.is_spent() && context.has_advanced();
        let room = session.shared.config.concurrency - visits.len();
        for due in due.by_ref().take(if progress.is_stopped { 0 } else { room }) {
            visits.push(visit(context, due, progress.failures_in_a_row > 0));
        }
        let Some(visit) = visits.next().await.transpose()? else { break };
        progress.add(context, visit)?;
    }
    if let Some((count, first)) = &progress.switched_off {
        let others = Some(count - 1).filter(|others| *others > 0);
        let others = others.map(|it| format!(", and {it} more like it")).unwrap_or_default();
        session.log(Level::Note, format_args!("skipping {first}{others}"));
    }
    match progress.last_refusal.or(progress.switched_off.map(|(_, error)| error)) {
        // A part of a listing cannot know how the others fare.
        Some(cause)
            if progress.unread == count
                && wildcard.partition.is_none()
                && context.plan.set.is_none() =>
        {
            Err(Cause::AllRefused { count, cause: Box::new(cause) })
        }
        _ if progress.is_stopped || progress.is_behind => Err(Cause::Stopped),
        _ => Ok(()),
    }
}

impl Progress {
    fn add(&mut self, context: &ReadContext<'_>, visit: Visit) -> Result<()> {
        let ReadContext { plan, session, .. } = *context;
        let warn = |message: String| session.log(Level::Warning, message);
        match visit {
            Visit::Done => self.failures_in_a_row = 0,
            Visit::Stopped => self.is_stopped = true,
            Visit::PutOff => self.is_behind = true,
            Visit::Skipped(Outcome::SwitchedOff, error) => {
                self.unread += 1;
                self.switched_off.get_or_insert((0, error)).0 += 1;
            }
            Visit::Skipped(_, error) => {
                let advice = plan.bounds().map_or(
                    "",
                    |_| "; the watermark passes its rows, so it needs a full read later",
                );
                warn(format!("skipping {error}{advice}"));
                (self.unread, self.last_refusal) = (self.unread + 1, Some(error));
            }
            Visit::Failed(repository, cause, has_failed_before) => {
                self.failures_in_a_row += u32::from(!has_failed_before);
                if self.failures_in_a_row > MAX_FAILURES_IN_A_ROW {
                    return Err(Cause::InRepository { repository, cause: Box::new(cause) });
                }
                let next = if plan.is_feed() { "; the next run tries again" } else { "" };
                warn(format!("cannot read {repository}: {cause}{next}"));
                self.unread += 1;
                match plan.is_feed() || plan.skip_unreadable {
                    true => {
                        let cause = Box::new(cause);
                        self.last_refusal = Some(Cause::InRepository { repository, cause });
                    }
                    false => context.failures.lock().add(repository, cause),
                }
            }
        }
        Ok(())
    }
}

/// The repositories that may have rows to read: those that have waited longest first, and those
/// that failed last.
async fn due(
    context: &ReadContext<'_>,
    listed: Vec<Listed>,
    mut resume: PriorRun,
) -> Result<Vec<Due>> {
    let plan = context.plan;
    let is_known = |listed: &Listed| resume.checkpoints.contains_key(&listed.repo.id);
    if let Some(entity) = &resume.former_entity
        && !listed.iter().any(is_known)
    {
        return Err(Cause::BadToken(format!("was made for {entity}")));
    }
    let probes = probes(context, &listed).await?;
    let mut due = Vec::new();
    for (listed, probed) in listed.into_iter().zip(probes) {
        let checkpoint = resume.checkpoints.remove(&listed.repo.id).unwrap_or_default();
        let is_on = plan.list.feature.is_none_or(|it| it.check(&listed.features, None).is_ok());
        if is_on && probed.is_some_and(|probed| can_skip(context, &listed, &checkpoint, probed)) {
            context.sender.send_outcome(&listed.repo, Outcome::Unchanged);
            context.refuse_the_future(&checkpoint)?;
        } else {
            context.sender.send_outcome(&listed.repo, Outcome::Unfinished);
            due.push(Due { listed, checkpoint });
        }
    }
    due.sort_by_key(|due| (due.checkpoint.has_failed, due.checkpoint.visited));
    Ok(due)
}

/// For each repository, None if only a visit can tell whether it has changed.
async fn probes(context: &ReadContext<'_>, listed: &[Listed]) -> Result<Vec<Option<Observed>>> {
    let ReadContext { plan, session, .. } = context;
    let can_probe = listed.len() > 1
        && !plan.refresh_open
        && plan.parents.is_none()
        && !session.shared.config.credential.is_anonymous();
    let Some(signal) = plan.list.probe.filter(|_| can_probe).map(Signal::Updates) else {
        return Ok(vec![None; listed.len()]);
    };
    if let Some(taken) = plan.set.as_ref().and_then(|set| set.fingerprints.as_ref()) {
        return Ok(listed.iter().map(|it| taken.get(&it.repo.id)?.get(&signal).copied()).collect());
    }
    let ids: Vec<_> = listed.iter().map(|listed| listed.node_id.as_str()).collect();
    let lower_bound = plan.lower_bound(&RepoCheckpoint::default());
    let taken = fingerprint::take(session, [signal].into(), lower_bound, &ids).await?;
    Ok(taken.iter().map(|it| it.get(&signal).copied()).collect())
}

/// A probe that is not exact is a hint. A feed can act on it, since its checkpoint stays put and it
/// visits each repository once a week whatever the probe says.
fn can_skip(
    context: &ReadContext<'_>,
    listed: &Listed,
    checkpoint: &RepoCheckpoint,
    probed: Observed,
) -> bool {
    // The checkpoint, not the newest time seen, which would miss a change that is listed late.
    let lower_bound = context.plan.lower_bound(checkpoint).unwrap_or(Time::EPOCH);
    let is_quiet = probed.newest_update.is_some_and(|it| it <= lower_bound);
    let has_work =
        checkpoint.sweep.is_some() || !checkpoint.unreadable.is_empty() || checkpoint.has_failed;
    is_quiet
        && !has_work
        && checkpoint.visited.map_or(probed.is_exact, |visited| {
            !is_weekly_visit_due(listed.repo.id, visited, context.cutoff())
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
async fn visit(context: &ReadContext<'_>, due: Due, is_wary: bool) -> Result<Visit> {
    let Due { listed: Listed { repo, features, .. }, mut checkpoint } = due;
    let (repository, has_failed) =
        (repo.full_name.clone(), std::mem::take(&mut checkpoint.has_failed));
    let is_noted = context.plan.is_feed() && context.plan.list.probe.is_some();
    let mut scan = Scan::listed(context, repo, features, checkpoint);
    if has_failed || is_wary {
        scan.retries = FEW_RETRIES;
    }
    let error = match scan.run().await {
        // A 304 sends nothing, and the visit must count all the same.
        Ok(()) if is_noted || has_failed => {
            return scan.save_visit(false).await.map(|()| Visit::Done);
        }
        Ok(()) => return Ok(Visit::Done),
        Err(Cause::Stopped) => return Ok(Visit::Stopped),
        Err(error) => error,
    };
    let outcome = outcome_of(&error);
    let named =
        |cause| Cause::InRepository { repository: repository.clone(), cause: Box::new(cause) };
    if error.is_server_failure() {
        if !is_in_service(context).await {
            return Err(if matches!(error, Cause::OutOfTime(_)) { error } else { named(error) });
        }
        if matches!(error, Cause::OutOfTime(_)) {
            scan.log(Level::Warning, format_args!("{error}; no time is left to ask again"));
            return scan.save_visit(true).await.map(|()| Visit::PutOff);
        }
    }
    match outcome {
        _ if error.is(&RefusalKind::EmptyRepository) => {
            context.session.stats.lock().skipped += 1;
            context.session.log(Level::Warning, format_args!("skipping {}", named(error)));
            Ok(Visit::Done)
        }
        Outcome::Refused | Outcome::SwitchedOff => {
            context.session.stats.lock().skipped += 1;
            let error = if let Cause::OutOfTime(cause) = error { *cause } else { error };
            Ok(Visit::Skipped(outcome, named(error)))
        }
        Outcome::Failed => {
            scan.save_visit(true).await?;
            Ok(Visit::Failed(repository, error, has_failed))
        }
        _ if matches!(error, Cause::OutOfTime(_) | Cause::Cancelled) => Err(error),
        _ => Err(named(error)),
    }
}

/// Whether the API that the kind needs answers a question about no repository. Where retrying is
/// left to the host, a failure is too.
async fn is_in_service(context: &ReadContext<'_>) -> bool {
    let session: &Session = context.session;
    let (api, owner) = (session.api(), &session.config.owner);
    let query = "query($owner:String!){repositoryOwner(login:$owner){login} rateLimit{cost}}";
    let is_graphql = context.plan.list.source.uses_graphql();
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
