//! Requests and responses.

use std::time::Duration;

use nom_language::error::VerboseError;
use nom_rfc8288::complete::link_lenient;
use reqwest::Method;
use reqwest::header::{HeaderMap, LINK};
use serde::de::DeserializeOwned;
use url::Url;

use super::ApiUrl;
use crate::error::{Cause, Result};
use crate::time::Time;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) url: Url,
    /// Makes the request conditional.
    pub(super) etag: Option<String>,
    /// The URL has answered before, so a 404 is worth a second try.
    pub(super) known: bool,
    pub(super) method: Method,
    /// Sign as the GitHub App itself, not as one of its installations.
    pub(super) as_app: bool,
    /// GitHub does not count it against the budget.
    pub(super) free: bool,
    /// How often it is sent again after the server has failed.
    pub(super) retries: u32,
    /// The read can do without it, so it waits for no rate limit and pauses no host. It keeps the pace.
    pub(super) is_optional: bool,
    /// The body of a GraphQL request.
    pub(super) query: Option<String>,
    /// A 302 is its answer, and is not followed.
    pub(super) wants_link: bool,
    /// Its address is signed, and may be on any host. So it goes without the credential.
    pub(super) is_download: bool,
}

impl Request {
    pub(crate) fn get(url: Url) -> Self {
        Self {
            url,
            etag: None,
            known: false,
            method: Method::GET,
            as_app: false,
            free: false,
            retries: super::RETRIES,
            is_optional: false,
            query: None,
            wants_link: false,
            is_download: false,
        }
    }

    pub(crate) fn rate_limit(api: &ApiUrl) -> Self {
        Self { free: true, ..Self::get(api.join(["rate_limit"])) }
    }

    pub(crate) fn graphql(api: &ApiUrl, query: &str, variables: &serde_json::Value) -> Self {
        let body = serde_json::json!({"query": query, "variables": variables});
        Self { method: Method::POST, query: Some(body.to_string()), ..Self::get(api.graphql()) }
    }

    pub(crate) fn unless(self, etag: Option<String>) -> Self {
        Self { etag, ..self }
    }

    pub(crate) fn known(self, known: bool) -> Self {
        Self { known, ..self }
    }

    pub(crate) fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    pub(crate) fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub(crate) fn for_a_link(self) -> Self {
        Self { wants_link: true, ..self }
    }

    pub(crate) fn signed_by_app(self) -> Self {
        Self { as_app: true, ..self }
    }
}

#[derive(Debug)]
pub(crate) struct Response {
    /// Where it came from, after redirects.
    pub(crate) url: Url,
    pub(crate) status: u16,
    pub(crate) body: String,
    pub(super) headers: HeaderMap,
    /// GitHub's clock when it answered.
    pub(crate) date: Time,
}

/// The budget that a response reports.
#[derive(Clone, Copy, Debug)]
pub(super) struct RateLimitHeaders {
    pub(super) limit: Option<u64>,
    pub(super) remaining: u64,
    pub(super) reset: Time,
}

impl Response {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.body)?)
    }

    /// The target of a `Link` relation. A header that cannot be read is an error, since taking it
    /// for the last page would lose the rest.
    pub(crate) fn link(&self, api: &ApiUrl, relation: &str) -> Result<Option<Url>> {
        const NAME: &str = "Link";
        for header in self.headers.get_all(LINK) {
            let header = header.to_str().map_err(|_| Cause::BadHeader(NAME))?;
            let links =
                link_lenient::<VerboseError<_>>(header).map_err(|_| Cause::BadHeader(NAME))?;
            for link in links.into_iter().flatten() {
                let rel = link.params.iter().find(|param| param.key.eq_ignore_ascii_case("rel"));
                let rel = rel.and_then(|rel| rel.val.as_deref()).ok_or(Cause::BadHeader(NAME))?;
                if rel.split_whitespace().any(|name| name.eq_ignore_ascii_case(relation)) {
                    return api.follow(&self.url, NAME, link.url).map(Some);
                }
            }
        }
        Ok(None)
    }

    /// Whether single sign-on kept something out of it.
    pub(super) fn is_partial(&self) -> bool {
        self.header("x-github-sso").is_some_and(|it| it.starts_with("partial-results"))
    }

    pub(super) fn remaining(&self) -> Option<u64> {
        self.header("x-ratelimit-remaining")?.parse().ok()
    }

    /// None from an Enterprise Server with limits off.
    pub(super) fn rate_limit(&self) -> Option<RateLimitHeaders> {
        Some(RateLimitHeaders {
            limit: self.header("x-ratelimit-limit").and_then(|limit| limit.parse().ok()),
            remaining: self.remaining()?,
            reset: Time::from_seconds(self.header("x-ratelimit-reset")?.parse().ok()?),
        })
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        let value = self.header("retry-after")?;
        (value.parse().ok().map(Duration::from_secs))
            .or_else(|| Some(Time::from_http_date(value)?.since(self.date)))
    }
}
