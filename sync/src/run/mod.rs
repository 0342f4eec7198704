//! One sync: plan the reads, list the targets, and let the kinds take turns.

mod advice;
mod buffer;
mod columns;
mod deadline;
mod feed;
mod kind;
mod listing;
pub(crate) mod plan;
mod read_ahead;
mod reading;
pub(crate) mod reconcile;
mod schedule;
mod trust;

use std::time::Duration;

use pz_github_core::{Client, Entity};

use crate::error::usage;
use crate::metadata::Metadata;
use crate::{
    Cancel, Destination, Error, Event, KindState, Observer, Problem, Result, SyncConfig,
    SyncReport, metadata,
};
pub(crate) use deadline::Deadline;
use kind::KindSync;
pub(crate) use listing::Listings;
pub(crate) use reading::is_within;

/// What holds for one run, and is not remembered.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Read everything again, remove what GitHub has deleted, and take up new columns.
    pub full: bool,
    /// Read these from their start.
    pub reread: Vec<Entity>,
    /// Let a large removal through without a second look, and trust a credential that has changed.
    /// A row that GitHub still finds by its id stays all the same.
    pub allow_mass_delete: bool,
    /// Stop after about this long. The next run goes on from there.
    pub max_time: Option<Duration>,
    /// Stops it from outside.
    pub cancel: Cancel,
}

/// What all kinds of a run share.
pub(crate) struct Run<'a> {
    /// Tells it from earlier runs.
    pub(crate) id: i64,
    pub(crate) client: &'a Client,
    /// Some kinds were synced with a credential, and this run has none.
    pub(crate) lacks_credential: bool,
    pub(crate) config: &'a SyncConfig,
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
    let plans = plan::kinds(client, destination, config, observer)?;
    require_synced(&plans, &options.reread)?;
    // A mistyped target must leave nothing behind, and a second writer must spend nothing.
    last.iter().try_for_each(|_| destination.lock())?;
    let is_known = |last: &SyncConfig| config.targets.iter().all(|it| last.targets.contains(it));
    if options.full && last.as_ref().is_some_and(is_known) {
        kind::announce_full(destination, &plans);
    }
    let mut listings = Listings::take(client, &plans, last.as_ref(), &deadline)?;
    destination.lock()?;
    if destination.config()? != last {
        return Err(Error::Conflict(format!(
            "another sync has just changed {destination}; run this one again"
        )));
    }
    destination.save_config(&SyncConfig { server: Some(client.server()), ..config.clone() })?;
    listings.errors().for_each(|error| observer.event(Event::Failed(error)));

    listings.ask_access(client, &plans, &deadline);
    listings.take_fingerprints(client, &plans, &deadline);

    let (id, lacks_credential) =
        (chrono::Utc::now().timestamp_micros(), plans.iter().any(|it| it.lacks_credential));
    if lacks_credential {
        let names = plans.iter().filter(|it| it.lacks_credential).map(|it| it.kind.name());
        let names = Vec::from_iter(names).join(", ");
        observer.event(Event::NeedsCredential(&format!(
            "{names} were synced before, and need a credential"
        )));
    }
    let run = Run {
        id,
        client,
        lacks_credential,
        config,
        destination,
        options,
        observer,
        deadline,
        listings,
    };
    let mut kinds: Vec<_> = plans.into_iter().map(|plan| KindSync::open(&run, plan)).collect();
    kind::note_children(&mut kinds);
    observer.event(Event::Planned { repositories: kinds.iter().map(|it| it.size(&run)).sum() });
    // Reconciling can ask for a repository to be read again, once.
    while schedule::run(&run, &mut kinds) && kind::reconcile_all(&run, &mut kinds) {}
    advice::suggest_recheck_days(&run, &mut kinds);

    let mut report = SyncReport { requests: run.listings.requests, ..SyncReport::default() };
    let mut metadata = Metadata::default();
    for (kind, problems) in kinds.into_iter().map(|kind| kind.finish(&run, &mut metadata)) {
        report.state = report.state.max(kind.state);
        report.requests.add(kind.requests);
        report.kinds.push(kind);
        report.problems.extend(problems);
    }
    // The fingerprints and the shared pages make room for `_status`.
    drop(run);
    if let Err(error) = metadata.write(destination, config) {
        observer.event(Event::Failed(&error));
        report.problems.push(Problem::of_table(metadata::STATUS, &error));
        report.state = KindState::Failed;
    }
    Ok(SyncReport { interrupted: options.cancel.is_cancelled(), ..report })
}

fn require_synced(plans: &[plan::KindPlan], entities: &[Entity]) -> Result<()> {
    let reads = || plans.iter().flat_map(|plan| &plan.reads).map(|read| &read.entity);
    let is_synced = |entity: &&Entity| {
        let (owner, name) = (entity.target().owner(), entity.target().repository());
        reads()
            .filter(|it| {
                it.kind() == entity.kind() && it.target().owner().eq_ignore_ascii_case(owner)
            })
            .any(|it| {
                it.target().repository().zip(name).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
            })
    };
    entities.iter().find(|it| !is_synced(it)).map_or(Ok(()), |entity| {
        Err(usage!("{entity} is not among what is synced, so it cannot be read again"))
    })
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
