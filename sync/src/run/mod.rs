//! One sync: plan the reads, list the targets, and let the kinds take turns.

mod buffer;
mod deadline;
mod feed;
mod kind;
mod listing;
mod plan;
mod reading;
mod schedule;

use std::time::Duration;

use pz_github_core::Client;

use crate::error::usage;
use crate::{Cancel, Destination, Error, Event, Observer, Result, SyncConfig, SyncReport};
use deadline::Deadline;
use kind::KindSync;
use listing::Listings;

/// What holds for one run, and is not remembered.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Read everything again, remove what GitHub has deleted, and take up new columns.
    pub full: bool,
    /// Stop after about this long. The next run goes on from there.
    pub max_time: Option<Duration>,
    /// Stops it from outside.
    pub cancel: Cancel,
}

/// What all kinds of a run share.
pub(crate) struct Run<'a> {
    pub(crate) client: &'a Client,
    pub(crate) destination: &'a dyn Destination,
    pub(crate) options: &'a RunOptions,
    pub(crate) observer: &'a dyn Observer,
    pub(crate) deadline: Deadline,
    pub(crate) listings: Listings,
}

/// Brings a destination up to date, and has it remember `config`.
///
/// An error means that nothing was synced. A kind that fails is in the report, and does not stop
/// the others.
pub fn sync(
    client: &Client,
    destination: &dyn Destination,
    config: &SyncConfig,
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<SyncReport> {
    let _span = tracing::info_span!("sync", %destination).entered();
    let (deadline, last) = (Deadline::start(options.max_time), destination.config()?);
    require_server(client, destination, last.as_ref())?;
    options.cancel.attach(client);
    let plans = plan::kinds(client, config, observer)?;
    // A mistyped target must leave nothing behind, and a second writer must spend nothing.
    last.iter().try_for_each(|_| destination.lock())?;
    let listings = Listings::take(client, &plans, last.as_ref(), &deadline)?;
    destination.lock()?;
    if destination.config()? != last {
        return Err(Error::Conflict(format!(
            "another sync has just changed {destination}; run this one again"
        )));
    }
    destination.save_config(&SyncConfig { server: Some(client.server()), ..config.clone() })?;
    listings.errors().for_each(|error| observer.event(Event::Failed(error)));

    let run = Run { client, destination, options, observer, deadline, listings };
    let mut kinds: Vec<_> = plans.into_iter().map(|plan| KindSync::open(&run, plan)).collect();
    observer.event(Event::Planned { repositories: kinds.iter().map(|it| it.size(&run)).sum() });
    schedule::run(&run, &mut kinds);

    let mut report = SyncReport { requests: run.listings.requests, ..SyncReport::default() };
    for (kind, problems) in kinds.iter_mut().map(|kind| kind.finish(&run)) {
        report.state = report.state.max(kind.state);
        report.requests.add(kind.requests);
        report.kinds.push(kind);
        report.problems.extend(problems);
    }
    Ok(SyncReport { interrupted: options.cancel.is_cancelled(), ..report })
}

/// Ids mean nothing on another server.
pub(crate) fn require_server(
    client: &Client,
    destination: &dyn Destination,
    stored: Option<&SyncConfig>,
) -> Result<()> {
    match stored.and_then(SyncConfig::known_server).filter(|server| *server != client.server()) {
        Some(server) => Err(usage!(
            "{destination} holds data from {server}; give --url that server's address, or sync this one \
             to another folder, bucket or schema"
        )),
        None => Ok(()),
    }
}
