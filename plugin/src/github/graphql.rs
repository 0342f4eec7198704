//! An answer of the GraphQL API, where a 200 can carry any failure.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Response, Session};
use crate::error::{Cause, Error, Fault, Refusal, Result};

/// Data in which some values may be null because they are gone or forbidden.
#[derive(Debug)]
pub(crate) struct Answer<'a> {
    pub(crate) data: &'a str,
    pub(crate) problems: Vec<Problem>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Problem {
    #[serde(default)]
    pub(crate) message: String,
    #[serde(rename = "type")]
    label: Option<String>,
    pub(crate) path: Option<Vec<Value>>,
    extensions: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    errors: Option<Vec<Problem>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Priced {
    rate_limit: Option<Price>,
}

#[derive(Deserialize)]
struct Price {
    cost: u64,
}

impl<'a> Answer<'a> {
    pub(crate) fn of(response: &'a Response, session: &Session) -> Result<Self> {
        let Envelope { data, errors } = serde_json::from_str(&response.body)?;
        let problems = errors.unwrap_or_default();
        if let Some(limit) = problems.iter().find_map(|problem| problem.limit(response)) {
            return Err(limit);
        }
        let priced = data.and_then(|data| serde_json::from_str::<Priced>(data.get()).ok());
        session.stats.lock().points += priced.and_then(|it| it.rate_limit).map_or(0, |it| it.cost);
        let is_local = |it: &&Problem| matches!(it.fault(), Fault::NotFound | Fault::Forbidden);
        match (problems.iter().find(|problem| !is_local(problem)), data) {
            (Some(problem), _) => Err(problem.error()),
            (None, Some(data)) => Ok(Self { data: data.get(), problems }),
            (None, None) => Err(problems.first().map_or_else(unexplained, Problem::error)),
        }
    }

    /// The problem that made the value at `path` null, which may lie below it.
    pub(crate) fn problem_at(&self, path: &[Value]) -> Option<&Problem> {
        self.problems.iter().find(|it| it.path.as_ref().is_none_or(|at| at.starts_with(path)))
    }

    /// The error for a null where a list or its holder must be.
    pub(crate) fn null_at(&self, path: &[Value]) -> Error {
        self.problem_at(path).map_or_else(unexplained, Problem::error)
    }
}

fn unexplained() -> Error {
    Error::Garbled("data is missing, and no error says why".to_owned())
}

impl Problem {
    pub(crate) fn fault(&self) -> Fault {
        match self.label.as_deref() {
            Some("NOT_FOUND") => Fault::NotFound,
            Some("FORBIDDEN") if self.message.contains("SAML") => Fault::SingleSignOn,
            Some("FORBIDDEN") => Fault::Forbidden,
            Some("INSUFFICIENT_SCOPES") => Fault::MissingScope,
            None if self.message.contains("required scopes") => Fault::MissingScope,
            Some("INVALID_CURSOR_ARGUMENTS") => Fault::StaleCursor,
            // Only the validator's errors come with extensions and no type.
            None if self.extensions.is_some() => Fault::Invalid,
            _ => Fault::Failed,
        }
    }

    pub(crate) fn error(&self) -> Error {
        Error::Query { fault: self.fault(), message: self.message.clone() }
    }

    fn limit(&self, response: &Response) -> Option<Error> {
        let message = self.message.to_lowercase();
        let is_secondary =
            message.contains("secondary rate limit") || message.contains("abuse detection");
        let is_primary = matches!(self.label.as_deref(), Some("RATE_LIMITED" | "RATE_LIMIT"))
            || (message.contains("rate limit") && message.contains("exceeded"));
        // A query can cost more than is left, so `remaining` need not be 0.
        let reset = response.allowance().filter(|_| !is_secondary).map(|it| it.reset);
        (is_primary || is_secondary).then(|| {
            Error::Refused(Box::new(Refusal {
                status: response.status,
                cause: if is_secondary { Cause::SecondaryLimit } else { Cause::PrimaryLimit },
                message: Some(self.message.clone()),
                body: String::new(),
                retry_after: response
                    .retry_after()
                    .or(reset.map(|reset| reset.since(response.date))),
                exhausted: !is_secondary,
            }))
        })
    }
}
