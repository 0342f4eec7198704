//! One scan for each repository of a wildcard. One that fails costs only itself.

use std::collections::VecDeque;

use crate::{Level, Outcome};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::json;

use super::fingerprint::{self, Fingerprint};
use super::gaps::MAX_FAILURES_IN_A_ROW;
use super::graphql::{self, FirstPage};
use super::repo_set::Listed;
use super::repository::outcome_of;
use super::{PriorRun, ReadContext, RepoCheckpoint, Scan, Wildcard, skip};
use crate::error::{Cause, RefusalKind, Result};
use crate::github::{Answer, FEW_RETRIES, Request, Response, Session};

struct Due {
    listed: Listed,
    checkpoint: RepoCheckpoint,
    fingerprint: Fingerprint,
    /// The first page of its list, if that came with those of others.
    first_page: Option<FirstPage>,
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
    let mut due = due(context, listed, resume.unwrap_or_default()).await?;
    let (mut visits, mut progress) = (FuturesUnordered::new(), Progress::default());
    loop {
        progress.is_stopped |= !due.is_empty() && context.is_spent() && context.has_advanced();
        let room = session.shared.config.concurrency - visits.len();
        for _ in 0..if progress.is_stopped { 0 } else { room } {
            // A visit that is not polled may hold what that query would wait for.
            if due.front().is_some_and(|it| {
                shares_first_page(context, it).is_some() && it.first_page.is_none()
            }) {
                if !visits.is_empty() {
                    break;
                }
                fetch_first_pages(context, &mut due).await?;
            }
            visits.extend(
                due.pop_front().map(|due| visit(context, due, progress.failures_in_a_row > 0)),
            );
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
) -> Result<VecDeque<Due>> {
    let plan = context.plan;
    let is_known = |listed: &Listed| resume.checkpoints.contains_key(&listed.repo.id);
    if let Some(entity) = &resume.former_entity
        && !listed.iter().any(is_known)
    {
        return Err(Cause::BadToken(format!("was made for {entity}")));
    }
    let (fingerprints, mut due) = (fingerprints(context, &listed).await?, Vec::new());
    for (listed, fingerprint) in listed.into_iter().zip(fingerprints) {
        let checkpoint = resume.checkpoints.remove(&listed.repo.id).unwrap_or_default();
        let may_skip = !plan.refresh_open && plan.parents.is_none();
        if may_skip && skip::can_skip(plan, &listed, &checkpoint, &fingerprint, context.cutoff()) {
            context.sender.send_outcome(&listed.repo, Outcome::Unchanged);
            context.refuse_the_future(&checkpoint)?;
        } else {
            context.sender.send_outcome(&listed.repo, Outcome::Unfinished);
            due.push(Due { listed, checkpoint, fingerprint, first_page: None });
        }
    }
    // Small ones lie together, so that they can share queries.
    let size = |due: &Due| shares_first_page(context, due).unwrap_or(u64::MAX);
    due.sort_by_key(|due| (due.checkpoint.has_failed, due.checkpoint.visited, size(due)));
    Ok(due.into())
}

/// One for each repository. It is empty where only a visit can tell.
async fn fingerprints(context: &ReadContext<'_>, listed: &[Listed]) -> Result<Vec<Fingerprint>> {
    let ReadContext { plan, session, .. } = context;
    if let Some(taken) = plan.set.as_ref().and_then(|set| set.fingerprints.as_ref()) {
        return Ok(listed
            .iter()
            .map(|it| taken.get(&it.repo.id).cloned().unwrap_or_default())
            .collect());
    }
    let is_of_use = listed.len() > 1
        && !plan.refresh_open
        && (plan.is_feed() || plan.list.probe.is_some())
        && !session.shared.config.credential.is_anonymous();
    let signals = if is_of_use { plan.list.signals(plan.recheck_days > 0) } else { [].into() };
    let ids: Vec<_> = listed.iter().map(|listed| listed.node_id.as_str()).collect();
    let lower_bound = plan.lower_bound(&RepoCheckpoint::default());
    fingerprint::take(session, signals, lower_bound, &ids).await
}

/// How many nodes the list has, if it is read from its start and they are few.
fn shares_first_page(context: &ReadContext<'_>, due: &Due) -> Option<u64> {
    let is_new = due.checkpoint == RepoCheckpoint::default();
    graphql::shared_size(context.plan, &due.fingerprint).filter(|_| is_new)
}

/// For the next few repositories. Each of them gets its page, or is left to ask by itself.
async fn fetch_first_pages(context: &ReadContext<'_>, due: &mut VecDeque<Due>) -> Result<()> {
    let small = due
        .iter()
        .map_while(|it| Some((it.listed.node_id.as_str(), shares_first_page(context, it)?)));
    let pages = graphql::first_pages(context, small).await?;
    due.iter_mut().zip(pages).for_each(|(due, page)| due.first_page = Some(page));
    Ok(())
}

/// `is_wary` says that the last visit to another repository has failed.
async fn visit(context: &ReadContext<'_>, due: Due, is_wary: bool) -> Result<Visit> {
    let Due { listed: Listed { repo, features, .. }, mut checkpoint, fingerprint, first_page } =
        due;
    let (plan, digest) = (context.plan, checkpoint.digest.take());
    let (repository, has_failed) =
        (repo.full_name.clone(), std::mem::take(&mut checkpoint.has_failed));
    let mut scan = Scan::listed(context, repo, features, checkpoint);
    *scan.first_page.get_mut() = first_page;
    if has_failed || is_wary {
        scan.retries = FEW_RETRIES;
    }
    let error = match scan.run().await {
        Ok(()) => {
            let is_useful =
                plan.recheck_days > 0 || matches!(plan.list.watch, super::Watch::Rows(_));
            let is_whole = scan.gaps.lock().reason.is_none();
            let new = plan
                .list
                .digest_in(&fingerprint, context.cutoff())
                .filter(|_| is_useful && is_whole);
            // A 304 sends nothing, and the visit must count all the same.
            if plan.list.probe.is_some()
                || plan.recheck_days > 0
                || has_failed
                || new.or(digest).is_some()
            {
                scan.save_visit(false, new).await?;
            }
            return Ok(Visit::Done);
        }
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
            return scan.save_visit(true, None).await.map(|()| Visit::PutOff);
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
            scan.save_visit(true, None).await?;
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
