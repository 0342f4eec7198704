//! One read, from its first request to the verdict on whether it is whole.

use std::time::Duration;

use pz_plugin_abi::LogLevel;

use super::{Job, Outlet, Partition, Reading, Resume, Scan, Target};
use crate::error::{Error, Result};
use crate::github::{Request, Session};
use crate::time::Time;

/// The ceiling's two seconds of rounding, and three for a host whose clock is ahead.
const WINDOW_SLACK: Duration = Duration::from_secs(5);

/// Whether the read has caught up, or stopped early and cleanly.
pub(crate) async fn run(
    job: &Job,
    session: &Session,
    outlet: &Outlet,
    resume: Option<Resume>,
) -> Result<bool> {
    let reading = Reading::new(job, session, outlet);
    match read(&reading, resume).await {
        Ok(()) => Ok(true),
        Err(Error::Stopped) => Ok(false),
        // An outage that leaves the feed where it was must not pass for a quiet run.
        Err(Error::OutOfTime(cause)) if cause.is_limit() || reading.has_advanced() => {
            let message = format_args!("{cause}; stopping, as waiting would pass 'max_seconds'");
            session.log(LogLevel::Warning, message);
            Ok(false)
        }
        Err(error) => Err(error),
    }
}

/// Splits a wildcard into at most `most` parts. None for a read that stays whole.
pub(crate) async fn plan(
    job: &Job,
    session: &Session,
    most: usize,
) -> Result<Option<Vec<Partition>>> {
    // A feed has one token, and the pages of one list can only be read in turn.
    let Target::Wildcard(wildcard) = &job.target else { return Ok(None) };
    if most == 1 || job.is_feed() || wildcard.partition.is_some() {
        return Ok(None);
    }
    require_tools(job).await?;
    let_settle(job, session).await?;
    let listed = wildcard.list(session).await?;
    let (began, count) =
        (session.began().unwrap_or_else(|| session.now()), listed.len().clamp(1, most));
    let part = |first| Partition {
        began,
        server: Some(session.api().origin()),
        repositories: listed.iter().skip(first).step_by(count).cloned().collect(),
    };
    Ok(Some((0..count).map(part).collect()))
}

async fn read(reading: &Reading<'_>, resume: Option<Resume>) -> Result<()> {
    let Reading { job, session, outlet, .. } = *reading;
    outlet.await_demand().await?;
    require_tools(job).await?;
    match &job.target {
        Target::Wildcard(wildcard) => {
            match &wildcard.partition {
                Some(partition) => session.begin_at(partition.began),
                None => let_settle(job, session).await?,
            }
            super::visits::run(wildcard, reading, resume).await?;
        }
        Target::Named => {
            let_settle(job, session).await?;
            Scan::named(reading, resume).run().await?;
        }
    }
    // A feed keeps what it could not read in its token.
    if !job.is_feed() && !job.skip_unreadable {
        std::mem::take(&mut *reading.failures.lock()).into_result()?;
    }
    match window_end(job) {
        // pz moves its watermark to the end of a window that has no rows.
        Some(upper) if upper > reading.ceiling() && outlet.rows() == 0 => {
            Err(Error::OpenWindow { upper, ceiling: reading.ceiling() })
        }
        _ => Ok(()),
    }
}

async fn require_tools(job: &Job) -> Result<()> {
    if job.list.method.git().is_some() { crate::git::require_git().await } else { Ok(()) }
}

fn window_end(job: &Job) -> Option<Time> {
    job.bounds()?.until.map(Time::whole_seconds)
}

/// Waits for the ceiling to reach a window's end, if that is near.
async fn let_settle(job: &Job, session: &Session) -> Result<()> {
    let Some(end) = window_end(job) else { return Ok(()) };
    // This request is free, and even its refusal tells the time.
    match session.send(|_| Request::rate_limit(session.api()), |_, _| Ok(())).await {
        Err(error) if error.refusal().is_none() || error.is_transient() => return Err(error),
        _ => {}
    }
    let next_request = session.now() - crate::time::SECOND;
    let wait = end.since(job.ceiling(next_request)).min(job.settle + WINDOW_SLACK);
    if !wait.is_zero() {
        session.wait(wait, "the end of the window has not settled yet").await?;
    }
    Ok(())
}
