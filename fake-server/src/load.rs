//! The time that requests take on GitHub's side, and the secondary limits on their rate.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use crate::clock::{Millis, millis};
use crate::{Caller, Resource, Time};

const MINUTE: Millis = 60_000;

/// What an answer takes. The defaults fit public measurements, in which two counts for each of
/// 30, 50 and 100 repositories took 3, 4.5 and 9 seconds.
#[derive(Clone, Copy, Debug)]
pub struct ServerTime {
    /// For every request, REST or GraphQL.
    pub request: Duration,
    /// For each repository whose contents a query selects.
    pub repository: Duration,
    /// For each connection that is read, be it only for its count.
    pub connection: Duration,
    /// For each node of a page, and each that is asked for by id.
    pub node: Duration,
    /// A query that would take longer is a 502 after this time.
    pub query_limit: Duration,
}

impl Default for ServerTime {
    fn default() -> Self {
        Self {
            request: Duration::from_millis(100),
            repository: Duration::from_millis(70),
            connection: Duration::from_millis(10),
            node: Duration::from_millis(1),
            query_limit: Duration::from_secs(10),
        }
    }
}

/// For each caller. All but the first are for the last minute, and the defaults are GitHub's.
#[derive(Clone, Copy, Debug)]
pub struct SecondaryLimits {
    /// Requests in flight, whoever sent them.
    pub concurrent: usize,
    /// A read is one point, be it a 304 or a large query.
    pub rest_points: usize,
    pub graphql_points: usize,
    pub graphql_time: Duration,
    pub total_time: Duration,
}

impl Default for SecondaryLimits {
    fn default() -> Self {
        Self {
            concurrent: 100,
            rest_points: 900,
            graphql_points: 2000,
            graphql_time: Duration::from_secs(60),
            total_time: Duration::from_secs(90),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Load(BTreeMap<Caller, Recent>);

#[derive(Debug, Default)]
struct Recent {
    /// When each began and ended, in order of arrival.
    requests: VecDeque<(Resource, Millis, Millis)>,
    refused_until: Option<Millis>,
}

impl Load {
    /// The seconds that the caller must wait, if it is over a limit. A refusal lasts a minute.
    pub(crate) fn wait(
        &mut self,
        limits: &SecondaryLimits,
        (caller, resource): (&Caller, Resource),
        in_flight: usize,
        now: Millis,
    ) -> Option<Time> {
        let recent = self.0.entry(caller.clone()).or_default();
        recent.refused_until.take_if(|until| *until <= now);
        if in_flight > limits.concurrent || recent.is_over(limits, resource, now) {
            recent.refused_until.get_or_insert(now + MINUTE);
        }
        recent.refused_until.map(|until| (until - now + 999) / 1000)
    }

    pub(crate) fn add(&mut self, caller: &Caller, resource: Resource, now: Millis, time: Duration) {
        let requests = &mut self.0.entry(caller.clone()).or_default().requests;
        while requests.pop_front_if(|(.., end)| *end <= now - MINUTE).is_some() {}
        requests.push_back((resource, now, now + millis(time)));
    }
}

impl Recent {
    fn is_over(&self, limits: &SecondaryLimits, asked: Resource, now: Millis) -> bool {
        let since = now - MINUTE;
        let (mut points, mut graphql_time, mut total_time) = (0, 0, 0);
        for &(resource, start, end) in &self.requests {
            let time = (end.min(now) - start.max(since)).max(0);
            points += usize::from(resource == asked && start > since);
            graphql_time += if resource == Resource::Graphql { time } else { 0 };
            total_time += time;
        }
        total_time > millis(limits.total_time)
            || match asked {
                Resource::Graphql => {
                    points >= limits.graphql_points || graphql_time > millis(limits.graphql_time)
                }
                _ => points >= limits.rest_points,
            }
    }
}
