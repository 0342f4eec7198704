//! One scan for each repository of a wildcard. One that fails costs only itself.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::{ErrorKind, Level, Outcome};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::json;

use super::fingerprint::Fingerprint;
use super::gaps::MAX_FAILURES_IN_A_ROW;
use super::graphql::{self, FirstPage};
use super::owner_lists::Share;
use super::repo_set::Listed;
use super::repository::outcome_of;
use super::survey::{Interest, Survey};
use super::{PriorRun, ReadContext, ReadPlan, RepoCheckpoint, Scan, Watch, Wildcard, rest, skip};
use crate::error::{Cause, RefusalKind, Result, SWITCH_ON};
use crate::github::{Answer, FEW_RETRIES, Request, Response, Session};

struct Due {
    listed: Listed,
    checkpoint: RepoCheckpoint,
    fingerprint: Arc<Fingerprint>,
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
    let (mut visits, mut progress) = (FuturesUnordered::new(), Progress::default());
    let mut due = due(context, listed, resume.unwrap_or_default(), &mut progress).await?;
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
    progress: &mut Progress,
) -> Result<VecDeque<Due>> {
    let plan = context.plan;
    let is_known = |listed: &Listed| resume.checkpoints.contains_key(&listed.repo.id);
    if let Some(entity) = &resume.former_entity
        && !listed.iter().any(is_known)
    {
        return Err(Cause::BadToken(format!("was made for {entity}")));
    }
    let (survey, mut due) = (survey(context, &listed).await?, Vec::new());
    if plan.recheck_days > 0 {
        let known = listed.iter().filter_map(|it| resume.checkpoints.get(&it.repo.id));
        let watched = known.flat_map(|it| &it.watched).map(String::as_str).collect();
        survey.latest_runs.ask(context.session, watched).await?;
    }
    for listed in listed {
        let checkpoint = resume.checkpoints.remove(&listed.repo.id).unwrap_or_default();
        let fingerprint = survey.fingerprint(listed.repo.id);
        let (latest_run, cutoff) = (survey.latest_runs.of(&checkpoint.watched), context.cutoff());
        let is_skipped = !plan.refresh_open
            && plan.parents.is_none()
            && skip::can_skip(plan, &listed, &checkpoint, &fingerprint, latest_run, cutoff);
        if !is_skipped {
            context.sender.send_outcome(&listed.repo, Outcome::Unfinished);
            due.push(Due { listed, checkpoint, fingerprint, first_page: None });
        } else if checkpoint.is_off {
            progress.add(context, still_off(context, listed))?;
        } else {
            context.sender.send_outcome(&listed.repo, Outcome::Unchanged);
            context.refuse_the_future(&checkpoint)?;
        }
    }
    // Small ones lie together, so that they can share queries.
    let size = |due: &Due| shares_first_page(context, due).unwrap_or(u64::MAX);
    due.sort_by_key(|due| (due.checkpoint.has_failed, due.checkpoint.visited, size(due)));
    Ok(due.into())
}

/// That of the read's set, or else its own.
async fn survey(context: &ReadContext<'_>, listed: &[Listed]) -> Result<Arc<Survey>> {
    let ReadContext { plan, session, .. } = context;
    if let Some(taken) = plan.set.as_ref().and_then(|set| set.survey.clone()) {
        return Ok(taken);
    }
    let is_of_use = listed.len() > 1
        && !plan.refresh_open
        && (plan.is_feed() || plan.list.probe.is_some() || plan.list.watch == Watch::OwnerRows)
        && !session.shared.config.credential.is_anonymous();
    if !is_of_use {
        return Ok(Arc::default());
    }
    let ReadPlan { kind, list, recheck_days, settle, .. } = **plan;
    let (reads, listed) = ([Interest { kind, list, recheck_days, settle }], Vec::from_iter(listed));
    let lower_bound = plan.lower_bound(&RepoCheckpoint::default());
    Survey::take(session, &listed, &reads, [].into(), lower_bound).await.map(Arc::new)
}

/// For a repository whose last visit found the feature off, and that has shown no row since.
fn still_off(context: &ReadContext<'_>, Listed { repo, .. }: Listed) -> Visit {
    let reason = "this was switched off at the last visit, and shows no alert".to_owned();
    context.sender.send_explained(&repo, Outcome::SwitchedOff, Some(reason.clone()), 0);
    context.session.stats.lock().skipped += 1;
    let cause = Box::new(Cause::SwitchedOff { reason, fix: SWITCH_ON, code: ErrorKind::Forbidden });
    Visit::Skipped(Outcome::SwitchedOff, Cause::InRepository { repository: repo.full_name, cause })
}

/// How many nodes the list has, if they are few and the visit starts with its first page.
fn shares_first_page(context: &ReadContext<'_>, due: &Due) -> Option<u64> {
    let (list, checkpoint) = (&context.plan.list, &due.checkpoint);
    // One that has a probe is read from its start only once.
    let starts_there = match list.probe {
        Some(_) => *checkpoint == RepoCheckpoint::default(),
        None => checkpoint.sweep.is_none(),
    };
    let is_of_use = starts_there && !list.is_switched_off(&due.listed.features);
    graphql::shared_size(context.plan, &due.fingerprint).filter(|_| is_of_use)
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
    let (plan, repository) = (context.plan, repo.full_name.clone());
    let has_failed = std::mem::take(&mut checkpoint.has_failed);
    let had_note = checkpoint.digest.take().is_some() | std::mem::take(&mut checkpoint.is_off);
    let mut scan = Scan::listed(context, repo, features, checkpoint);
    *scan.first_page.get_mut() = first_page;
    if let Some(Share::Rows(rows)) = fingerprint.shares.get(plan.list.path) {
        scan.given_rows = Some(rows.clone());
    }
    if has_failed || is_wary {
        scan.retries = FEW_RETRIES;
    }
    let error = match scan.run().await {
        Ok(()) => {
            return conclude(&scan, &fingerprint, has_failed || had_note)
                .await
                .map(|()| Visit::Done);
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
            return scan.save_visit(|it| it.has_failed = true).await.map(|()| Visit::PutOff);
        }
    }
    match outcome {
        _ if error.is(&RefusalKind::EmptyRepository) => {
            context.session.stats.lock().skipped += 1;
            context.session.log(Level::Warning, format_args!("skipping {}", named(error)));
            Ok(Visit::Done)
        }
        Outcome::Refused | Outcome::SwitchedOff => {
            // Most repositories may have a scanner off, and the organization's list does not say.
            if outcome == Outcome::SwitchedOff && fingerprint.shares.contains_key(plan.list.path) {
                let digest = plan.list.digest_in(&fingerprint, context.cutoff());
                scan.save_visit(|it| (it.is_off, it.digest) = (true, digest)).await?;
            }
            context.session.stats.lock().skipped += 1;
            let error = if let Cause::OutOfTime(cause) = error { *cause } else { error };
            Ok(Visit::Skipped(outcome, named(error)))
        }
        Outcome::Failed => {
            scan.save_visit(|it| it.has_failed = true).await?;
            Ok(Visit::Failed(repository, error, has_failed))
        }
        _ if matches!(error, Cause::OutOfTime(_) | Cause::Cancelled) => Err(error),
        _ => Err(named(error)),
    }
}

/// Remembers what lets a later run skip the repository. `is_outdated` says that the stored
/// checkpoint has notes of the visit before.
async fn conclude(scan: &Scan<'_>, fingerprint: &Fingerprint, is_outdated: bool) -> Result<()> {
    let (plan, list) = (scan.plan, &scan.plan.list);
    let can_put_off = plan.recheck_days > 0 && list.probe.is_none();
    let is_useful = can_put_off
        || matches!(list.watch, Watch::Rows(_))
        || fingerprint.shares.contains_key(list.path);
    let is_whole = scan.gaps.lock().reason.is_none();
    let digest = list.digest_in(fingerprint, scan.cutoff()).filter(|_| is_useful && is_whole);
    // Only a run can have come from a workflow that is not watched yet.
    let has_news = scan.rows_sent.load(Ordering::Relaxed) > 0 && !fingerprint.signals.is_empty();
    let watched = match can_put_off && has_news && list.watch == Watch::Runs {
        true => rest::workflow_ids(scan).await.ok(),
        false => None,
    };
    let note = |checkpoint: &mut RepoCheckpoint| {
        checkpoint.digest = digest;
        watched.into_iter().for_each(|ids| checkpoint.watched = ids);
    };
    // A 304 sends nothing, and the visit must count all the same.
    match list.probe.is_some() || can_put_off || is_outdated || digest.is_some() {
        true => scan.save_visit(note).await,
        false => Ok(()),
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
