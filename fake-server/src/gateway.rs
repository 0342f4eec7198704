//! What happens to every request: faults, sign-in, the budget, ETags and the record.

use std::time::Duration;

use crate::access::Viewer;
use crate::clock::{Millis, millis};
use crate::fault::outage_page;
use crate::limits::Warning;
use crate::{
    Caller, Config, Fault, Record, Reply, Request, Resource, Secondary, State, Symptom, Time, Usage,
};
use crate::{clock, digest, graphql, limits, rest};

/// What the socket is to do.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub reply: Reply,
    /// The socket plays out the faults that are about bytes and connections.
    pub fault: Option<Fault>,
    pub delay: Duration,
    pub gzip: bool,
    /// It counts once the reply is sent.
    pub warning: Option<Warning>,
    /// Where the clock skips to once the reply is sent.
    pub ends_at: Option<Millis>,
}

/// What an API made of a request.
#[derive(Debug)]
pub(crate) enum Served {
    /// A reply, and its cost in requests or points.
    Reply(Reply, u64),
    /// It costs more than is left.
    OverBudget,
}

/// `origin` is the scheme and authority by which the client reached the server. `in_flight`
/// includes this request.
pub(crate) fn answer(
    state: &mut State,
    request: Request,
    origin: &str,
    in_flight: usize,
) -> Outcome {
    let fault = state.next_fault(&request);
    let (now, start) = (state.clock.now(), state.clock.now_millis());
    let route = rest::Route::of(&request, &state.config);
    let resource = route.resource();
    let signed_in = state.accounts.identify(request.header("authorization"), now);
    let caller = signed_in.as_ref().ok().map(|it| it.caller.clone());
    let viewer = signed_in.clone().unwrap_or(Viewer::ANONYMOUS);
    let payer = viewer.caller.clone();
    let throttled = throttle(state, (&payer, resource), in_flight);
    let is_throttled = throttled.is_some();
    let mut fault = (throttled.or(fault))
        .or_else(|| state.repo_fault(signed_in.as_ref().ok()?, &route.repo_name(state)?));

    let mut time = state.config.server_time.map_or(Duration::ZERO, |it| it.request);
    let mut usage = state.usage(&payer, resource).filter(|_| route.is_api());
    let script = |config: &Config, fault: &Option<Fault>| {
        let reply = scripted(config, fault.as_ref()?, &request, &payer, (resource, usage), now)?;
        Some(Served::Reply(reply, 0))
    };
    let served = if let Some(served) = script(&state.config, &fault) {
        served
    } else if let Err(refusal) = route.admit(&request).and(signed_in) {
        Served::Reply(refusal, 0)
    } else if resource == Resource::Graphql {
        // Only running a query shows which repositories it is about.
        let answer = graphql::answer(state, &request, &viewer, fault.as_ref());
        (fault, time) = (answer.repo_fault.or(fault), time.max(answer.time));
        script(&state.config, &fault).unwrap_or(answer.served)
    } else if !route.is_free() && usage.is_some_and(|usage| usage.remaining() == 0) {
        Served::OverBudget
    } else {
        let reply = rest::answer(state, &route, &request, &viewer, origin);
        let reply = conditional(&request, unless_broken(state, reply));
        let charged = !route.is_free()
            && reply.status != 502
            && (reply.status != 304 || payer == Caller::Anonymous);
        Served::Reply(reply, charged.into())
    };

    let mut wait = None;
    let (mut reply, cost) = match served {
        Served::Reply(reply, cost) => (reply, cost),
        Served::OverBudget => {
            wait = usage.map(|usage| (Some(resource), usage.reset));
            (limits::refusal(&state.config, resource, state.config.limit_status, &payer), 0)
        }
    };
    if let Some(scopes) = &viewer.scopes {
        reply = reply.with_default_header("x-oauth-scopes", scopes.0.join(", "));
    }
    if let Some(usage) = &mut usage {
        if cost > 0 {
            usage.used += cost;
            state.limits.save(&payer, *usage);
        }
        if !matches!(
            fault,
            Some(Fault::SecondaryLimit { form: Secondary::MessageWithoutHeaders, .. })
        ) {
            reply = usage.describe_in(reply);
        }
    }
    if !is_throttled {
        charge(state, (&payer, resource), start, time);
    }
    let end = start + millis(time);
    let ends_at = (state.clock.skips_server_time() && !time.is_zero()).then_some(end);
    let mut delay = state.config.latency.max(if ends_at.is_some() { Duration::ZERO } else { time });
    match &fault {
        Some(Fault::Header(name, value)) => reply = reply.with_header(name, value),
        Some(Fault::HalfJson) => reply.body.truncate(reply.body.len() / 2),
        Some(Fault::EmptyBody) => reply.body.clear(),
        Some(Fault::Delay(extra)) => delay += *extra,
        Some(Fault::SecondaryLimit { form, .. }) => wait = Some((None, now + form.seconds())),
        _ => {}
    }
    let reply = reply.with_default_header("date", clock::http_date(end.div_euclid(1000)));

    let is_sent = !matches!(fault, Some(Fault::Raw(_) | Fault::Reset | Fault::Hang));
    let while_limited = !route.is_free() && state.limits.is_warned(&payer, resource, now);
    let gzip = state.config.gzip
        && request.header("accept-encoding").is_some_and(|it| it.contains("gzip"));
    let status = is_sent.then_some(reply.status);
    let points = if resource == Resource::Graphql { cost } else { 0 };
    let charged = cost > 0;
    record(
        state,
        resource,
        Record { request, caller, status, charged, points, while_limited, time: now },
    );

    let wait = wait.or_else(|| limits::announced_end(&reply, resource, now)).filter(|_| is_sent);
    let warning = wait.map(|(resource, until)| Warning { caller: payer, resource, until });
    Outcome { reply, fault, delay, gzip, warning, ends_at }
}

/// The refusal of a caller that is over a secondary limit.
fn throttle(state: &mut State, who: (&Caller, Resource), in_flight: usize) -> Option<Fault> {
    let limits = state.config.secondary_limits.as_ref()?;
    let form =
        Secondary::RetryAfter(state.load.wait(limits, who, in_flight, state.clock.now_millis())?);
    state.traffic.secondary_refusals += 1;
    Some(Fault::SecondaryLimit { status: state.config.limit_status, form })
}

fn charge(
    state: &mut State,
    (caller, resource): (&Caller, Resource),
    start: Millis,
    time: Duration,
) {
    state.traffic.server_time += time;
    if resource == Resource::Graphql {
        state.traffic.graphql_time += time;
    }
    if state.config.secondary_limits.is_some() {
        state.load.add(caller, resource, start, time.max(state.config.latency));
    }
}

/// The reply of a fault that keeps the request from reaching the API.
fn scripted(
    config: &Config,
    fault: &Fault,
    request: &Request,
    caller: &Caller,
    (resource, usage): (Resource, Option<Usage>),
    now: Time,
) -> Option<Reply> {
    match fault {
        Fault::Reply(reply) => Some(reply.clone()),
        Fault::Raw(_) | Fault::Reset | Fault::Hang => Some(Reply::empty(500)),
        Fault::PrimaryLimit { status, reset_in } => {
            let limit = usage.map_or(0, |usage| usage.limit);
            let spent = Usage { resource, limit, used: limit, reset: now + reset_in };
            Some(spent.describe_in(limits::refusal(config, resource, *status, caller)))
        }
        Fault::SecondaryLimit { status, form } => Some(form.refusal(*status)),
        Fault::TimeOutAbove { per_page, status } => {
            // What is not a list has no page size, and must not count as one of 30.
            let is_list = request.param("per_page").is_some()
                || crate::Kind::BASIC.iter().any(|kind| request.path().ends_with(kind.path()));
            (is_list && request.per_page() > *per_page).then(|| outage_page(*status))
        }
        _ => None,
    }
}

fn unless_broken(state: &State, reply: Reply) -> Reply {
    let mut fatal = state.broken.iter().filter(|(_, it)| it.symptom == Symptom::BadGatewayInRest);
    let holds = |id: &str| String::from_utf8_lossy(&reply.body).contains(&format!("\"{id}\""));
    if fatal.any(|(id, _)| holds(id)) { outage_page(502) } else { reply }
}

/// Tags a page, or answers 304 if the client has it. A tag holds for one URL and one token.
fn conditional(request: &Request, reply: Reply) -> Reply {
    if reply.status != 200 {
        return reply;
    }
    let token = request.header("authorization").unwrap_or_default();
    let tag =
        format!("\"{}\"", digest::hex(&[token.as_bytes(), request.target.as_bytes(), &reply.body]));
    let mut known = request.header("if-none-match").unwrap_or_default().split(',');
    let unchanged = known.any(|known| known.trim().trim_start_matches("W/") == tag);
    if unchanged { Reply::empty(304) } else { reply }.with_header("etag", format!("W/{tag}"))
}

fn record(state: &mut State, resource: Resource, record: Record) {
    let traffic = &mut state.traffic;
    traffic.requests += 1;
    traffic.queries += u64::from(resource == Resource::Graphql);
    traffic.points += record.points;
    traffic.charged += u64::from(record.charged);
    traffic.while_limited += u64::from(record.while_limited);
    if state.config.record {
        traffic.records.push(record);
    }
}
