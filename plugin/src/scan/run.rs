//! One read, from its first request to the verdict on whether it is whole.

use std::time::Duration;

use pz_plugin_abi::LogLevel;

use super::{Job, Method, Outlet, Position, Scan, commit_graph, newest_first, since, whole};
use crate::error::{Error, Result};
use crate::github::{Request, Session};
use crate::time::Time;

/// The ceiling's two seconds of rounding, and three for a host whose clock is ahead.
const WINDOW_SLACK: Duration = Duration::from_secs(5);

/// Where a feed's last run ended.
#[derive(Debug)]
pub(crate) struct Resume {
    pub(crate) repository_id: u64,
    pub(crate) position: Position,
    /// The entity that the token was made for, if it is spelled differently now.
    pub(crate) former_entity: Option<String>,
}

/// Whether the read has caught up, or stopped early and cleanly.
pub(crate) async fn run(
    job: &Job,
    session: &Session,
    outlet: &Outlet,
    resume: Option<Resume>,
) -> Result<bool> {
    let mut scan = Scan::new(job, session, outlet, resume);
    match read(&mut scan).await {
        Ok(()) => Ok(true),
        Err(Error::Stopped) => Ok(false),
        // An outage that leaves the feed where it was must not pass for a quiet run.
        Err(Error::OutOfTime(cause)) if cause.is_limit() || scan.has_advanced() => {
            let message = format_args!("{cause}; stopping, as waiting would pass 'max_seconds'");
            session.log(LogLevel::Warning, message);
            Ok(false)
        }
        Err(error) => Err(error),
    }
}

async fn read(scan: &mut Scan<'_>) -> Result<()> {
    let job = scan.job;
    scan.outlet.await_demand().await?;
    let window_end = job.bounds().and_then(|bounds| bounds.until).map(Time::whole_seconds);
    if let Some(end) = window_end {
        let_settle(job, scan.session, end).await?;
    }
    scan.begin().await?;
    match job.list.method {
        Method::Since => since::read(scan).await?,
        Method::NewestFirst => newest_first::by_update(scan).await?,
        Method::Lookback { .. } => newest_first::by_creation(scan).await?,
        Method::Whole => whole::read(scan).await?,
        Method::CommitGraph => commit_graph::read(scan).await?,
    }
    match window_end {
        // pz moves its watermark to the end of a window that has no rows.
        Some(upper) if upper > scan.ceiling() && scan.outlet.rows() == 0 => {
            Err(Error::OpenWindow { upper, ceiling: scan.ceiling() })
        }
        _ => Ok(()),
    }
}

/// Waits for the ceiling to reach a window's end, if that is near.
async fn let_settle(job: &Job, session: &Session, end: Time) -> Result<()> {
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
