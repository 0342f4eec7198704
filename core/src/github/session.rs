//! The request loop: sign, pace, pass the gate, send, decode, and retry or wait.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use tokio::sync::SemaphorePermit;
use url::{Position, Url};

use super::limits::{Hold, InFlight, Quota};
use super::retry::{Failures, Retry};
use super::{ApiUrl, Credential, Request, Response, Shared, classify};
use crate::error::{Cause, RefusalKind, Result};
use crate::time::{SECOND, Time};
use crate::{Error, Hooks, Level, Stats, Wait};

const MAX_REDIRECTS: u32 = 5;
/// From here on a wait is a warning, which is what pz prints.
const LONG_WAIT: Duration = Duration::from_secs(10);
pub(crate) const PACING: &str = "keeping under the secondary rate limits";

/// What one read or check is about, and how patient it is.
#[derive(Debug)]
pub(crate) struct SessionConfig {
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
    pub(crate) shared: Arc<Shared>,
    pub(crate) config: SessionConfig,
    pub(crate) stats: Mutex<Stats>,
    began: OnceLock<Time>,
    /// The end of its last wait, in steady time. Requests that wait together count once.
    waited_until: Mutex<Duration>,
}

/// Leave to send one request now.
struct Permit<'a> {
    quota: Quota,
    bearer: Option<SecretString>,
    announced: Announced<'a>,
    _in_flight: InFlight<'a>,
    _slot: SemaphorePermit<'a>,
}

/// A request that the hooks know of. Dropping it tells them how it ended.
struct Announced<'a> {
    hooks: &'a dyn Hooks,
    id: u64,
    failure: Option<Error>,
}

impl Drop for Announced<'_> {
    fn drop(&mut self) {
        self.hooks.after_request(self.id, self.failure.as_ref());
    }
}

enum Attempt<T> {
    Done(T),
    Moved(Url),
}

impl Session {
    pub(crate) fn new(shared: Arc<Shared>, config: SessionConfig) -> Self {
        let (stats, began, waited_until) = Default::default();
        Self { shared, config, stats, began, waited_until }
    }

    pub(crate) fn api(&self) -> &ApiUrl {
        &self.shared.config.api
    }

    /// By GitHub's clock.
    pub(crate) fn now(&self) -> Time {
        self.shared.clock.now()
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

    pub(crate) fn log(&self, level: Level, message: impl std::fmt::Display) {
        let message = self.shared.secrets.scrub(&message.to_string());
        self.shared.hooks.log(level, &self.config.context, &message);
    }

    pub(crate) fn report(&self, error: &Cause) -> Error {
        self.shared.secrets.report(&self.config.context, error)
    }

    /// Boxed, since signing in as an App sends requests from inside the loop.
    pub(crate) fn json<T: DeserializeOwned + Send>(
        &self,
        request: Request,
    ) -> BoxFuture<'_, Result<T>> {
        async move { self.send(|_| request.clone(), |response, _| response.json()).await }.boxed()
    }

    /// Sends a request until `decode` accepts the answer or no retry is left. Both closures get the
    /// shrink level: how often the server has failed to produce the answer, so that less can be asked.
    pub(crate) async fn send<T>(
        &self,
        build: impl Fn(u32) -> Request,
        decode: impl Fn(Response, u32) -> Result<T>,
    ) -> Result<T> {
        let mut failures = Failures::default();
        let (mut request, mut redirects) = (build(0), 0);
        loop {
            let mut permit = self.clear(&request).await?;
            let shrink_level = failures.shrink_level();
            let error = match self.attempt(&request, &permit, |r| decode(r, shrink_level)).await {
                Ok(Attempt::Done(value)) => return Ok(value),
                Ok(Attempt::Moved(_)) if redirects == MAX_REDIRECTS => Cause::RedirectLoop,
                Ok(Attempt::Moved(url)) => {
                    (request.url, redirects) = (url, redirects + 1);
                    continue;
                }
                Err(error) => error,
            };
            if error.is_limit() {
                // `Date` is rounded down, hence the further second.
                let until = self.now() + failures.limit_duration(&error) + SECOND;
                let is_primary = error.refusal().is_some_and(|refusal| refusal.exhausted);
                self.shared.limits.pause(is_primary.then_some(permit.quota), until);
                self.stats.lock().throttled += 1;
            }
            if error.is_transient() && !request.is_optional {
                permit.announced.failure = Some(self.report(&error));
            }
            let bearer = permit.bearer.take();
            drop(permit);

            let app = self.shared.config.credential.app();
            if let Some((app, bearer)) = app.zip(bearer)
                && error.is(&RefusalKind::Unauthorized)
                && !request.as_app
            {
                app.discard(&bearer).await;
            }
            let too_long =
                |wait| request.is_optional || !self.may_retry() || wait > self.config.max_wait;
            match failures.after(&error, &request) {
                Retry::AtOnce if app.is_some() || self.may_retry() => {}
                Retry::AfterPause if !too_long(error.retry_after().unwrap_or_default()) => {}
                Retry::After(wait) if !too_long(error.retry_after().unwrap_or_default()) => {
                    self.wait_if_time_allows(wait, error).await?;
                }
                _ => return Err(error),
            }
            self.stats.lock().retries += 1;
            (request, redirects) = (build(failures.shrink_level()), 0);
        }
    }

    /// Whether `max_seconds` is reached.
    pub(crate) fn is_out_of_time(&self) -> bool {
        self.config.max_duration.is_some_and(|most| self.elapsed() >= most)
    }

    /// False if retrying is left to the host.
    pub(crate) fn may_retry(&self) -> bool {
        !self.config.max_wait.is_zero()
    }

    /// Waits until no limit applies, a slot is free and the host agrees.
    async fn clear(&self, request: &Request) -> Result<Permit<'_>> {
        let Shared { limits, slots, hooks, requests_begun, clock, .. } = &*self.shared;
        loop {
            // Anew after every wait, which can outlast a token.
            let (quota, bearer) = self.sign(request).await?;
            let finished = limits.finished.notified();
            let pace = || limits.pace(quota, clock);
            // If waiting is left to the host, its gate gets the chance to do it.
            let mut hold = (limits.hold(quota, self.now())?)
                .filter(|_| self.may_retry() || request.is_optional)
                .or_else(pace);
            if hold.is_none() {
                let _slot = slots.acquire().await.map_err(|_| Cause::Cancelled)?;
                let id = requests_begun.fetch_add(1, Ordering::Relaxed);
                let announced = Announced { hooks: &**hooks, id, failure: None };
                if !hooks.before_request(id).await {
                    return Err(Cause::Cancelled);
                }
                hold = limits.hold(quota, self.now())?.or_else(pace);
                if hold.is_none() {
                    let _in_flight = limits.start(quota, clock);
                    return Ok(Permit { quota, bearer, announced, _in_flight, _slot });
                }
            }
            match hold {
                Some(Hold::Until(until, cause)) => {
                    let wait = until.since(self.now());
                    let error = Cause::Held { cause, until, wait };
                    let is_too_long = wait > self.config.max_wait + SECOND || !self.may_retry();
                    if is_too_long || request.is_optional {
                        return Err(error);
                    }
                    self.wait_if_time_allows(wait, error).await?;
                }
                // GitHub has refused nothing, so `max_wait` must not make this a failure.
                Some(Hold::Pace(wait)) => {
                    let error = Cause::Held { cause: PACING, until: self.now() + wait, wait };
                    self.wait_if_time_allows(wait, error).await?;
                }
                // Time makes room too, while a request hangs.
                Some(Hold::InFlight) | None => drop(tokio::time::timeout(SECOND, finished).await),
            }
        }
    }

    pub(super) async fn sign(&self, request: &Request) -> Result<(Quota, Option<SecretString>)> {
        let (installation, bearer) = match &self.shared.config.credential {
            _ if request.is_download => (None, None),
            Credential::Anonymous => (None, None),
            Credential::Token(token) => (None, Some(token.clone())),
            Credential::App(app) if request.as_app => {
                let jwt = app.jwt(self.now())?;
                self.shared.secrets.remember(&jwt);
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
        permit: &Permit<'_>,
        decode: impl Fn(Response) -> Result<T>,
    ) -> Result<Attempt<T>> {
        let Shared { transport, clock, .. } = &*self.shared;
        self.stats.lock().requests += 1;
        let (bearer, started) = (permit.bearer.as_ref(), Instant::now());
        let observe = |head: &Response| self.observe_budget(head, permit.quota, request);
        let exchanged =
            transport.exchange(request, bearer, self.config.timeout, clock, observe).await;
        let duration = started.elapsed();
        self.stats.lock().remote_ms += duration.as_millis() as u64;
        // The query of a download is its signature.
        let end = if request.is_download { Position::AfterPath } else { Position::AfterQuery };
        let (method, url, ms) = (&request.method, &request.url[..end], duration.as_millis() as u64);
        let (response, wire_bytes) = exchanged.inspect_err(|cause| {
            let error = self.shared.secrets.scrub(&cause.to_string());
            tracing::debug!(ms, error, "{method} {}", self.shared.secrets.scrub(url));
        })?;
        let (status, points_before) = (response.status, self.stats.lock().points);

        self.stats.lock().wire_bytes += wire_bytes as u64;
        let is_free =
            request.free || request.as_app || (response.status == 304 && bearer.is_some());
        let outcome = self.interpret(request, response, duration, decode);
        let is_charged = !is_free && !outcome.as_ref().is_err_and(Cause::is_limit);
        self.stats.lock().charged_requests += u64::from(is_charged);
        let points = self.stats.lock().points - points_before;
        let cost = if request.query.is_some() { points } else { is_charged.into() };
        tracing::debug!(
            status,
            ms,
            cost,
            bytes = wire_bytes,
            "{method} {}",
            self.shared.secrets.scrub(url)
        );
        outcome
    }

    fn interpret<T>(
        &self,
        request: &Request,
        response: Response,
        duration: Duration,
        decode: impl Fn(Response) -> Result<T>,
    ) -> Result<Attempt<T>> {
        if let Some(failure) = classify::failure(&response) {
            return Err(failure);
        }
        let is_answer = (response.status == 304 && request.etag.is_some())
            || (response.status == 302 && request.wants_link);
        if response.status >= 300 && !is_answer {
            let target = response.header("location").ok_or(Cause::BadHeader("Location"))?;
            return self.api().follow(&request.url, "Location", target).map(Attempt::Moved);
        }
        if !request.free && !request.as_app {
            self.begin_at((response.date - duration).whole_seconds());
        }
        decode(response).map(Attempt::Done)
    }

    fn observe_budget(&self, response: &Response, quota: Quota, request: &Request) {
        // An outage backs off by itself, whatever its headers claim, but a query that times out is
        // charged. The headers of a 401 are about the anonymous budget.
        let is_ours = (response.status < 500 || quota.is_graphql) && response.status != 401;
        let Some(rate_limit) = response.rate_limit().filter(|_| is_ours && !request.is_download)
        else {
            return;
        };
        self.shared.limits.observe(quota, rate_limit);
        let would_pause_host = request.is_optional && rate_limit.remaining == 0;
        if !request.as_app && !would_pause_host {
            self.shared.hooks.rate_limit(&crate::RateLimit {
                resource: response.header("x-ratelimit-resource").unwrap_or("core").to_owned(),
                limit: rate_limit.limit.unwrap_or(rate_limit.remaining),
                remaining: rate_limit.remaining,
                reset: rate_limit.reset.into(),
            });
        }
    }

    pub(super) async fn wait_if_time_allows(&self, wait: Duration, cause: Cause) -> Result<()> {
        if self.config.max_duration.is_some_and(|most| self.elapsed() + wait > most) {
            return Err(Cause::OutOfTime(Box::new(cause)));
        }
        match cause {
            Cause::Held { cause, .. } => self.wait(wait, cause).await,
            _ => self.wait(wait, &cause.to_string()).await,
        }
    }

    /// Every deliberate pause comes through here.
    pub(crate) async fn wait(&self, duration: Duration, cause: &str) -> Result<()> {
        let (until, start) = (self.now() + duration, self.shared.clock.steady());
        let shared = {
            let mut last = self.waited_until.lock();
            let shared = last.saturating_sub(start).min(duration);
            *last = (start + duration).max(*last);
            shared
        };
        if shared.is_zero() || duration - shared > SECOND {
            let is_notable = duration >= LONG_WAIT && cause != PACING;
            let (level, seconds) =
                (if is_notable { Level::Warning } else { Level::Info }, duration.as_secs());
            self.log(level, format_args!("{cause}; waiting {seconds} s, until {until}"));
        }
        let due = tokio::time::sleep(duration);
        match self.shared.hooks.wait(duration, &self.shared.secrets.scrub(cause)).await {
            Wait::Sleep => due.await,
            Wait::Over => {}
            Wait::Cancel => return Err(Cause::Cancelled),
        }
        self.shared.clock.advance_to(until, start + duration);
        self.stats.lock().waited_ms += (duration - shared).as_millis() as u64;
        Ok(())
    }
}
