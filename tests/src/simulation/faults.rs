//! What can go wrong with a request.

use fake_github::{Caller, Fault, GraphqlFault, Request, Resource, Secondary, State};
use fastrand::Rng;

use super::pick;

/// The failure that a fault can excuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Limit,
    Outage,
    Unauthorized,
    NotFound,
}

#[derive(Debug)]
pub(super) struct Mishap {
    pub(super) name: &'static str,
    pub(super) class: Class,
    pub(super) strike: fn(&mut Target<'_>) -> Strike,
}

pub(super) struct Target<'a> {
    pub(super) state: &'a mut State,
    pub(super) request: &'a Request,
    pub(super) caller: &'a Caller,
    pub(super) rng: &'a mut Rng,
    /// The largest page that the server can produce while it is slow.
    pub(super) bearable_page: usize,
}

pub(super) enum Strike {
    Reply(Fault),
    /// The server's state has changed so that it refuses the request by itself.
    State,
    /// The fault cannot happen to this request.
    Miss,
}

const fn mishap(name: &'static str, class: Class, strike: fn(&mut Target<'_>) -> Strike) -> Mishap {
    Mishap { name, class, strike }
}

pub(super) static FAULTS: &[Mishap] = &[
    mishap("primary limit, 403", Class::Limit, |it| it.primary(403)),
    mishap("primary limit, 429", Class::Limit, |it| it.primary(429)),
    mishap("budget spent by another program", Class::Limit, |it| {
        if it.state.config.budget.is_none() || !asks_for_data(it.request) {
            return Strike::Miss;
        }
        let resource =
            if it.request.graphql.is_some() { Resource::Graphql } else { Resource::Core };
        it.state.set_remaining_of(it.caller, resource, 0);
        Strike::State
    }),
    mishap("secondary limit with retry-after", Class::Limit, |it| {
        let seconds = it.rng.i64(1..=120);
        it.secondary(Secondary::RetryAfter(seconds))
    }),
    mishap("secondary limit by message", Class::Limit, |it| it.secondary(Secondary::Message)),
    mishap("secondary limit without headers", Class::Limit, |it| {
        it.secondary(Secondary::MessageWithoutHeaders)
    }),
    mishap("abuse detection", Class::Limit, |it| it.secondary(Secondary::Abuse)),
    mishap("5xx as HTML", Class::Outage, |it| Strike::Reply(Fault::html(it.outage_status()))),
    mishap("5xx as JSON", Class::Outage, |it| {
        Strike::Reply(Fault::status(it.outage_status(), "Server Error"))
    }),
    mishap("time-out above a page size", Class::Outage, |it| {
        let per_page = it.bearable_page;
        if it.request.param("per_page").is_none() || it.request.per_page() <= per_page {
            return Strike::Miss;
        }
        Strike::Reply(Fault::TimeOutAbove { per_page, status: pick(it.rng, &[502, 504]) })
    }),
    mishap("cut body", Class::Outage, |_| Strike::Reply(Fault::CutBody)),
    mishap("empty body", Class::Outage, |_| Strike::Reply(Fault::EmptyBody)),
    mishap("half of the JSON", Class::Outage, |_| Strike::Reply(Fault::HalfJson)),
    mishap("connection reset", Class::Outage, |_| Strike::Reply(Fault::Reset)),
    mishap("spurious 401", Class::Unauthorized, |_| Strike::Reply(Fault::unauthorized())),
    mishap("revoked App token", Class::Unauthorized, |it| {
        if !matches!(it.caller, Caller::Installation(_)) || !asks_for_data(it.request) {
            return Strike::Miss;
        }
        it.state.accounts.revoke_tokens(it.caller);
        Strike::State
    }),
    mishap("spurious 404", Class::NotFound, |it| {
        if it.has_just_been_singled_out() {
            Strike::Miss
        } else {
            Strike::Reply(Fault::not_found())
        }
    }),
];

/// These happen only to GraphQL queries, besides the others.
pub(super) static QUERY_FAULTS: &[Mishap] = &[
    mishap("GraphQL time-out", Class::Outage, |it| {
        let (status, html) = (pick(it.rng, &[502, 504]), it.rng.bool());
        it.if_too_heavy(|above_nodes| GraphqlFault::TimeOut { above_nodes, status, html })
    }),
    mishap("GraphQL resource limits", Class::Outage, |it| {
        it.if_too_heavy(|above_nodes| GraphqlFault::ResourceLimits { above_nodes })
    }),
    mishap("null connection", Class::Outage, |it| {
        it.in_a_connection(|field, error_type| GraphqlFault::NullConnection { field, error_type })
    }),
    mishap("null node", Class::Outage, |it| {
        it.in_a_connection(|field, error_type| GraphqlFault::NullNode { field, error_type })
    }),
];

const CONNECTIONS: [&str; 16] = [
    "pullRequests",
    "issues",
    "deployments",
    "refs",
    "reviews",
    "comments",
    "commits",
    "timelineItems",
    "statuses",
    "files",
    "history",
    "checkSuites",
    "checkRuns",
    "discussions",
    "replies",
    "stargazers",
];

impl Target<'_> {
    fn if_too_heavy(&self, fault: impl FnOnce(u64) -> GraphqlFault) -> Strike {
        let bearable = 3 * self.bearable_page as u64;
        if nodes_asked_for(self.request) <= bearable {
            return Strike::Miss;
        }
        Strike::Reply(fault(bearable).into())
    }

    fn in_a_connection(
        &mut self,
        fault: fn(&'static str, Option<&'static str>) -> GraphqlFault,
    ) -> Strike {
        let Some(body) = &self.request.graphql else { return Strike::Miss };
        let mut fields = CONNECTIONS.to_vec();
        fields.retain(|field| body.query.contains(&format!("{field}(")));
        let error_type = pick(self.rng, &[None, Some("INTERNAL"), Some("SERVICE_UNAVAILABLE")]);
        self.rng
            .choice(fields)
            .map_or(Strike::Miss, |field| Strike::Reply(fault(field, error_type).into()))
    }

    /// What is under a run and answers 404 both before and after another request counts as deleted.
    fn has_just_been_singled_out(&self) -> bool {
        let (path, records) = (self.request.path(), &self.state.traffic.records);
        let since =
            records.iter().rposition(|it| it.request.path() == path && it.status == Some(404));
        path.contains("/actions/runs/")
            && since.is_some_and(|at| records[at..].iter().any(|it| it.request.path() != path))
    }

    fn primary(&mut self, status: u16) -> Strike {
        Strike::Reply(Fault::PrimaryLimit { status, reset_in: self.rng.i64(0..=3600) })
    }

    fn secondary(&mut self, form: Secondary) -> Strike {
        Strike::Reply(Fault::SecondaryLimit { status: pick(self.rng, &[403, 429]), form })
    }

    fn outage_status(&mut self) -> u16 {
        pick(self.rng, &[500, 502, 503, 504])
    }
}

/// By the page sizes among a query's variables.
fn nodes_asked_for(request: &Request) -> u64 {
    let Some(variables) = request.graphql.as_ref().and_then(|it| it.variables.as_object()) else {
        return 0;
    };
    let sizes = variables.iter().filter(|(name, _)| name.starts_with("first"));
    let children = variables.get("children").and_then(|size| size.as_u64()).unwrap_or(0);
    let items = variables.keys().filter(|name| name.starts_with("key")).count() as u64;
    sizes.filter_map(|(_, size)| size.as_u64()).sum::<u64>() * (1 + children) + items * children
}

/// As opposed to signing in, or asking for the time.
pub(super) fn asks_for_data(request: &Request) -> bool {
    !["/installation", "/access_tokens", "/rate_limit"]
        .iter()
        .any(|it| request.path().ends_with(it))
}
