//! What a sync would read, and about what that would cost.

use std::collections::BTreeSet;

use pz_github_core::{Checkpoint, Client};
use serde::Serialize;

use crate::run::{Deadline, Listings, plan, require_server};
use crate::store::Store;
use crate::{Destination, Observer, Requests, Result, RunOptions, SyncConfig};

/// What a sync would do. Rows that GitHub does not count, such as comments, cost more than it says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Those that some kind would be read in.
    pub repositories: BTreeSet<String>,
    /// In the catalogue's order.
    pub kinds: Vec<KindEstimate>,
    /// What the estimate itself has cost. The sync spends that too.
    pub requests: Requests,
}

/// What a sync would do for one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct KindEstimate {
    /// The kind's name.
    pub kind: &'static str,
    /// Or owners.
    pub repositories: u64,
    /// Those of them that would be read from their start.
    pub from_start: u64,
    /// About how many requests it would take.
    pub requests: u64,
    /// Whether they count against the budget for GraphQL, and not that for REST.
    pub is_graphql: bool,
}

/// Lists the repositories and asks for their counts, as [`sync`](crate::sync) would. It takes no lock
/// and writes nothing.
pub fn estimate(
    client: &Client,
    destination: &dyn Destination,
    config: &SyncConfig,
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<Estimate> {
    let (deadline, last) = (Deadline::start(None), destination.config()?);
    require_server(client, destination, last.as_ref())?;
    options.cancel.attach(client);
    let plans = plan::kinds(client, destination, config, observer)?;
    let mut listings = Listings::take(client, &plans, last.as_ref(), &deadline)?;
    listings.errors().next().cloned().map_or(Ok(()), Err)?;
    listings.take_fingerprints(client, &plans, &deadline);
    let mut estimate = Estimate { requests: listings.requests, ..Estimate::default() };
    for plan in &plans {
        let (kind, store) =
            (plan.kind, last.as_ref().map(|_| Store::open(destination, plan.kind)).transpose()?);
        let mut own = KindEstimate {
            kind: kind.name(),
            is_graphql: kind.needs_credential(),
            ..KindEstimate::default()
        };
        for read in &plan.reads {
            let target = read.entity.target();
            let Some(listed) = listings.of(target) else {
                (own.repositories, own.from_start, own.requests) =
                    (own.repositories + 1, own.from_start + 1, own.requests + 1);
                continue;
            };
            let Ok(set) = listed else { continue };
            let feed = store.as_ref().and_then(|it| it.state.feeds.get(&target.to_string()));
            let token = feed.and_then(|it| it.token.as_deref()).filter(|_| !options.full);
            let checkpoint = token.and_then(|it| it.parse::<Checkpoint>().ok());
            for id in set.chosen_by(&read.entity, &read.options) {
                let is_new = checkpoint.as_ref().is_none_or(|it| !it.contains(id));
                estimate.repositories.extend(listings.names.get(&id).cloned());
                own.repositories += 1;
                own.from_start += u64::from(is_new);
                let since = store.as_ref().and_then(|it| {
                    it.state.sources.get(&crate::state::Source::Repository(id))?.synced_at
                });
                own.requests += set.requests_to_read(
                    kind,
                    id,
                    since.filter(|_| !is_new).map(|it| it - read.settle()),
                );
            }
        }
        estimate.kinds.push(own);
    }
    Ok(estimate)
}
