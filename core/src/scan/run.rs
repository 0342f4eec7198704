//! One read, from its first request to the verdict on whether it is whole.

use std::time::Duration;

use crate::Level;

use super::{BatchSender, Partition, PriorRun, ReadContext, ReadPlan, Repositories, Scan};
use crate::error::{Cause, Result};
use crate::github::{PACING, Request, Session};
use crate::time::Time;

/// The cutoff's two seconds of rounding, and three for a host whose clock is ahead.
const WINDOW_SLACK: Duration = Duration::from_secs(5);

/// Whether the read has caught up, or stopped early and cleanly.
pub(crate) async fn run(
    plan: &ReadPlan,
    session: &Session,
    sender: &BatchSender,
    resume: Option<PriorRun>,
) -> Result<bool> {
    let context = ReadContext::new(plan, session, sender);
    match read(&context, resume).await {
        Ok(()) => Ok(true),
        Err(Cause::Stopped) => Ok(false),
        // An outage that leaves the feed where it was must not pass for a quiet run.
        Err(Cause::OutOfTime(cause)) if cause.is_limit() || context.has_advanced() => {
            let message = format_args!("{cause}; stopping, as waiting would pass the time limit");
            let is_routine = matches!(*cause, Cause::Held { cause: PACING, .. });
            session.log(if is_routine { Level::Info } else { Level::Warning }, message);
            Ok(false)
        }
        Err(error) => Err(error),
    }
}

/// Splits a wildcard into at most `most` parts. None for a read that stays whole.
pub(crate) async fn partitions(
    plan: ReadPlan,
    session: &Session,
    most: usize,
) -> Result<Option<Vec<Partition>>> {
    // A feed has one token, and the pages of one list can only be read in turn.
    let Repositories::Wildcard(wildcard) = &plan.target else { return Ok(None) };
    if most <= 1 || plan.is_feed() || wildcard.partition.is_some() {
        return Ok(None);
    }
    require_tools(&plan).await?;
    let_settle(&plan, session).await?;
    let (listed, _) = wildcard.list(plan.set.as_ref(), session).await?;
    let (began, count) =
        (session.began().unwrap_or_else(|| session.now()), listed.len().clamp(1, most));
    let part = |first| Partition {
        began,
        server: Some(session.api().origin()),
        repositories: listed.iter().skip(first).step_by(count).cloned().collect(),
    };
    Ok(Some((0..count).map(part).collect()))
}

async fn read(context: &ReadContext<'_>, resume: Option<PriorRun>) -> Result<()> {
    let ReadContext { plan, session, sender, .. } = *context;
    sender.await_demand().await?;
    require_tools(plan).await?;
    plan.set.iter().for_each(|set| session.begin_at(set.began));
    match &plan.target {
        Repositories::Wildcard(wildcard) => {
            match &wildcard.partition {
                Some(partition) => session.begin_at(partition.began),
                None => let_settle(plan, session).await?,
            }
            super::visits::run(wildcard, context, resume).await?;
        }
        Repositories::Named => {
            let_settle(plan, session).await?;
            let mut scan = Scan::named(context, resume);
            if let Some(listed) = plan.set.as_ref().and_then(|set| set.listed.first()) {
                scan.adopt(listed.repo.clone())?;
                scan.features = Some(listed.features.clone());
            }
            scan.run().await?;
        }
    }
    // A feed keeps what it could not read in its token.
    if !plan.is_feed() && !plan.skip_unreadable {
        std::mem::take(&mut *context.failures.lock()).into_result()?;
    }
    match window_end(plan) {
        // pz moves its watermark to the end of a window that has no rows.
        Some(upper) if upper > context.cutoff() && sender.rows() == 0 => {
            Err(Cause::OpenWindow { upper, cutoff: context.cutoff() })
        }
        _ => Ok(()),
    }
}

async fn require_tools(plan: &ReadPlan) -> Result<()> {
    if plan.list.source.git().is_some() { crate::git::require_git().await } else { Ok(()) }
}

fn window_end(plan: &ReadPlan) -> Option<Time> {
    plan.bounds()?.until.map(Time::whole_seconds)
}

/// Waits for the cutoff to reach a window's end, if that is near.
async fn let_settle(plan: &ReadPlan, session: &Session) -> Result<()> {
    let Some(end) = window_end(plan) else { return Ok(()) };
    // This request is free, and even its refusal tells the time.
    match session.send(|_| Request::rate_limit(session.api()), |_, _| Ok(())).await {
        Err(error) if error.refusal().is_none() || error.is_transient() => return Err(error),
        _ => {}
    }
    let next_request = session.now() - crate::time::SECOND;
    let wait = end.since(plan.cutoff(next_request)).min(plan.settle + WINDOW_SLACK);
    if !wait.is_zero() {
        session.wait(wait, "the end of the window has not settled yet").await?;
    }
    Ok(())
}
