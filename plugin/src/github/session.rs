//! The request loop: sign, pace, pass the gate, send, decode, and retry or wait.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use pz_plugin_abi::{Budget, LogLevel, Part, PartOutcome, Stats};
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use tokio::sync::SemaphorePermit;
use url::Url;

use super::limits::{Hold, InFlight, Quota};
use super::retry::{Failures, Retry};
use super::tickets::{self, Pass};
use super::{ApiUrl, Client, Credential, Request, Response, classify};
use crate::error::{Cause, Error, Result};
use crate::time::{SECOND, Time};

const MOST_REDIRECTS: u32 = 5;
/// From here on a wait is a warning, which is what pz prints.
const LONG_WAIT: Duration = Duration::from_secs(10);

/// What one read or check is about, and how patient it is.
#[derive(Debug)]
pub(crate) struct Terms {
    /// Opens its log lines and errors.
    pub(crate) context: String,
    /// These two choose an App's installation.
    pub(crate) owner: String,
    pub(crate) repository: Option<String>,
    pub(crate) timeout: Duration,
    /// Zero also turns retries off.
    pub(crate) max_wait: Duration,
    /// No wait starts that would end later than this after the session's start.
    pub(crate) max_duration: Option<Duration>,
}

pub(crate) struct Session {
    pub(crate) client: Arc<Client>,
    pub(crate) terms: Terms,
    pub(crate) stats: Mutex<Stats>,
    /// How far the read got in each repository, by id.
    pub(crate) parts: Mutex<BTreeMap<u64, Part>>,
    began: OnceLock<Time>,
}

/// Leave to send one request now.
struct Clearance<'a> {
    quota: Quota,
    bearer: Option<SecretString>,
    pass: Pass<'a>,
    _in_flight: InFlight<'a>,
    _slot: SemaphorePermit<'a>,
}

enum Outcome<T> {
    Done(T),
    Moved(Url),
}

impl Session {
    pub(crate) fn new(client: Arc<Client>, terms: Terms) -> Self {
        Self {
            client,
            terms,
            stats: Mutex::default(),
            parts: Mutex::default(),
            began: OnceLock::new(),
        }
    }

    pub(crate) fn api(&self) -> &ApiUrl {
        &self.client.settings.api
    }

    /// By GitHub's clock.
    pub(crate) fn now(&self) -> Time {
        self.client.clock.now()
    }

    /// GitHub's clock, rounded down, when the first request that gave data was sent.
    pub(crate) fn began(&self) -> Option<Time> {
        self.began.get().copied()
    }

    /// Makes a partition share its plan's start.
    pub(crate) fn begin_at(&self, time: Time) {
        self.began.get_or_init(|| time);
    }

    pub(crate) fn elapsed(&self) -> Duration {
        let waited = Duration::from_millis(self.stats.lock().waited_ms);
        self.began().map_or(waited, |began| self.now().since(began).max(waited))
    }

    pub(crate) fn log(&self, level: LogLevel, message: impl std::fmt::Display) {
        self.client.log(level, &format!("github: {}: {message}", self.terms.context));
    }

    pub(crate) fn report(&self, error: &Error) -> pz_plugin_abi::Error {
        self.client.secrets.report(&self.terms.context, error)
    }

    /// Boxed, since signing in as an App sends requests from inside the loop.
    pub(crate) fn json<T: DeserializeOwned + Send>(
        &self,
        request: Request,
    ) -> BoxFuture<'_, Result<T>> {
        async move { self.send(|_| request.clone(), |response, _| response.json()).await }.boxed()
    }

    /// Sends a request until `decode` accepts the answer or no retry is left. Both closures get the
    /// strain: how often the server has failed to produce the answer, so that less can be asked.
    pub(crate) async fn send<T>(
        &self,
        build: impl Fn(u32) -> Request,
        decode: impl Fn(Response, u32) -> Result<T>,
    ) -> Result<T> {
        let mut failures = Failures::default();
        let (mut request, mut redirects) = (build(0), 0);
        loop {
            let mut clearance = self.clear(&request).await?;
            let strain = failures.strain();
            let error = match self.attempt(&request, &clearance, |r| decode(r, strain)).await {
                Ok(Outcome::Done(value)) => return Ok(value),
                Ok(Outcome::Moved(_)) if redirects == MOST_REDIRECTS => Error::RedirectLoop,
                Ok(Outcome::Moved(url)) => {
                    (request.url, redirects) = (url, redirects + 1);
                    continue;
                }
                Err(error) => error,
            };
            if error.is_limit() {
                // `Date` is rounded down, hence the further second.
                let until = self.now() + failures.limit_duration(&error) + SECOND;
                let is_primary = error.refusal().is_some_and(|refusal| refusal.exhausted);
                self.client.limits.pause(is_primary.then_some(clearance.quota), until);
                self.stats.lock().throttled += 1;
            }
            if error.is_transient() && !request.is_optional {
                clearance.pass.failure = Some(self.report(&error));
            }
            let bearer = clearance.bearer.take();
            drop(clearance);

            let app = self.client.settings.credential.app();
            if let Some((app, bearer)) = app.zip(bearer)
                && error.is(&Cause::Unauthorized)
                && !request.as_app
            {
                app.discard(&bearer).await;
            }
            let too_long =
                |wait| request.is_optional || !self.may_retry() || wait > self.terms.max_wait;
            match failures.after(&error, &request) {
                Retry::AtOnce if app.is_some() || self.may_retry() => {}
                Retry::AfterPause if !too_long(error.retry_after().unwrap_or_default()) => {}
                Retry::After(wait) if !too_long(error.retry_after().unwrap_or_default()) => {
                    self.sit_out(wait, error).await?;
                }
                _ => return Err(error),
            }
            self.stats.lock().retries += 1;
            (request, redirects) = (build(failures.strain()), 0);
        }
    }

    /// False if retrying is left to the host.
    pub(crate) fn may_retry(&self) -> bool {
        !self.terms.max_wait.is_zero()
    }

    pub(crate) fn note_part(
        &self,
        id: u64,
        name: &str,
        outcome: PartOutcome,
        reason: Option<&str>,
    ) {
        let mut part = Part::default();
        (part.id, part.name, part.outcome) = (id, name.to_owned(), outcome);
        part.reason = reason.map(|reason| self.client.secrets.scrub(reason));
        self.parts.lock().insert(id, part);
        let mut stats = self.stats.lock();
        match outcome {
            PartOutcome::Partial => stats.partial += 1,
            PartOutcome::SwitchedOff => stats.switched_off += 1,
            PartOutcome::Refused => stats.refused += 1,
            PartOutcome::Failed => stats.failed += 1,
            _ => {}
        }
    }

    /// Waits until no limit applies, a slot is free and the host agrees.
    async fn clear(&self, request: &Request) -> Result<Clearance<'_>> {
        let Client { limits, slots, host, gates_passed, .. } = &*self.client;
        loop {
            // Anew after every wait, which can outlast a token.
            let (quota, bearer) = self.sign(request).await?;
            let landed = limits.landed.notified();
            // If waiting is left to the host, its gate gets the chance to do it.
            let mut hold =
                limits.hold(quota, self.now())?.filter(|_| self.may_retry() || request.is_optional);
            if hold.is_none() {
                let _slot = slots.acquire().await.map_err(|_| Error::Cancelled)?;
                let pass =
                    Pass::obtain(&**host, gates_passed.fetch_add(1, Ordering::Relaxed)).await?;
                hold = limits.hold(quota, self.now())?;
                if hold.is_none() {
                    let _in_flight = limits.take_off(quota);
                    return Ok(Clearance { quota, bearer, pass, _in_flight, _slot });
                }
            }
            if let Some(Hold::Until(until, cause)) = hold {
                let wait = until.since(self.now());
                let error = Error::Held { cause, until, wait };
                if wait > self.terms.max_wait + SECOND || !self.may_retry() || request.is_optional {
                    return Err(error);
                }
                self.sit_out(wait, error).await?;
            } else {
                landed.await;
            }
        }
    }

    pub(super) async fn sign(&self, request: &Request) -> Result<(Quota, Option<SecretString>)> {
        let (installation, bearer) = match &self.client.settings.credential {
            Credential::Anonymous => (None, None),
            Credential::Token(token) => (None, Some(token.clone())),
            Credential::App(app) if request.as_app => {
                let jwt = app.jwt(self.now())?;
                self.client.secrets.remember(&jwt);
                (None, Some(jwt))
            }
            Credential::App(app) => {
                let (installation, token) = app.token(self).await?;
                (Some(installation), Some(token))
            }
        };
        Ok((Quota { installation, is_graphql: request.query.is_some() }, bearer))
    }

    async fn attempt<T>(
        &self,
        request: &Request,
        clearance: &Clearance<'_>,
        decode: impl Fn(Response) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let Client { transport, clock, .. } = &*self.client;
        self.stats.lock().requests += 1;
        let (bearer, started) = (clearance.bearer.as_ref(), Instant::now());
        let observe = |head: &Response| self.observe_budget(head, clearance.quota, request);
        let exchanged =
            transport.exchange(request, bearer, self.terms.timeout, clock, observe).await;
        let duration = started.elapsed();
        self.stats.lock().remote_ms += duration.as_millis() as u64;
        let (response, wire_bytes) = exchanged?;

        self.stats.lock().wire_bytes += wire_bytes as u64;
        let is_free =
            request.free || request.as_app || (response.status == 304 && bearer.is_some());
        let outcome = self.interpret(request, response, duration, decode);
        let is_charged = !is_free && !outcome.as_ref().is_err_and(Error::is_limit);
        self.stats.lock().charged_requests += u64::from(is_charged);
        outcome
    }

    fn interpret<T>(
        &self,
        request: &Request,
        response: Response,
        duration: Duration,
        decode: impl Fn(Response) -> Result<T>,
    ) -> Result<Outcome<T>> {
        if let Some(failure) = classify::failure(&response) {
            return Err(failure);
        }
        if response.status >= 300 && !(response.status == 304 && request.etag.is_some()) {
            let target = response.header("location").ok_or(Error::BadHeader("Location"))?;
            return self.api().follow(&request.url, "Location", target).map(Outcome::Moved);
        }
        if !request.free && !request.as_app {
            self.begin_at((response.date - duration).whole_seconds());
        }
        decode(response).map(Outcome::Done)
    }

    fn observe_budget(&self, response: &Response, quota: Quota, request: &Request) {
        // An outage backs off by itself, whatever its headers claim, but a query that times out is
        // charged. The headers of a 401 are about the anonymous budget.
        let is_ours = (response.status < 500 || quota.is_graphql) && response.status != 401;
        let Some(allowance) = response.allowance().filter(|_| is_ours) else { return };
        self.client.limits.observe(quota, allowance);
        let would_pause_host = request.is_optional && allowance.remaining == 0;
        if !request.as_app && !would_pause_host {
            let mut budget = Budget::default();
            budget.resource = response.header("x-ratelimit-resource").unwrap_or("core").to_owned();
            budget.limit = allowance.limit.unwrap_or(allowance.remaining);
            budget.remaining = allowance.remaining;
            budget.reset_unix_ms = allowance.reset.micros() / 1000;
            self.client.host.budget(&budget);
        }
    }

    pub(super) async fn sit_out(&self, wait: Duration, cause: Error) -> Result<()> {
        if self.terms.max_duration.is_some_and(|most| self.elapsed() + wait > most) {
            return Err(Error::OutOfTime(Box::new(cause)));
        }
        match cause {
            Error::Held { cause, .. } => self.wait(wait, cause).await,
            _ => self.wait(wait, &cause.to_string()).await,
        }
    }

    /// Every deliberate pause comes through here.
    pub(crate) async fn wait(&self, duration: Duration, cause: &str) -> Result<()> {
        let until = self.now() + duration;
        let level = if duration >= LONG_WAIT { LogLevel::Warning } else { LogLevel::Info };
        self.log(level, format_args!("{cause}; waiting {} s, until {until}", duration.as_secs()));
        tickets::wait(&*self.client.host, duration, &self.client.secrets.scrub(cause)).await?;
        self.client.clock.advance_to(until);
        self.stats.lock().waited_ms += duration.as_millis() as u64;
        Ok(())
    }
}
