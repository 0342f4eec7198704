//! An answer of the GraphQL API, where a 200 can carry any failure.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Response, Session};
use crate::error::{Cause, QueryFault, Refusal, RefusalKind, Result};

/// Data in which some values may be null because they are gone or forbidden.
#[derive(Debug)]
pub(crate) struct Answer<'a> {
    pub(crate) data: &'a str,
    pub(crate) problems: Vec<Problem>,
    /// Single sign-on hides something, and no error says what.
    pub(crate) is_filtered: bool,
}

#[derive(Clone, Debug, Deserialize)]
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
    /// If it `salvages`, a failure that has a path costs only what lies there.
    pub(crate) fn of(response: &'a Response, session: &Session, salvages: bool) -> Result<Self> {
        let Envelope { data, errors } = serde_json::from_str(&response.body)?;
        let problems = errors.unwrap_or_default();
        if let Some(limit) = problems.iter().find_map(|problem| problem.limit(response)) {
            return Err(limit);
        }
        // An answer is salvaged only after it was read once.
        let priced = data.filter(|_| !salvages);
        let priced = priced.and_then(|data| serde_json::from_str::<Priced>(data.get()).ok());
        session.stats.lock().points += priced.and_then(|it| it.rate_limit).map_or(0, |it| it.cost);
        let is_local = |problem: &&Problem| match problem.fault() {
            QueryFault::NotFound | QueryFault::Forbidden => true,
            QueryFault::SingleSignOn | QueryFault::IpAllowList => problem.path.is_some(),
            QueryFault::Failed => salvages && problem.path.is_some(),
            QueryFault::MissingScope | QueryFault::Invalid | QueryFault::StaleCursor => false,
        };
        let is_filtered = response.is_partial() && problems.is_empty();
        match (problems.iter().find(|problem| !is_local(problem)), data) {
            (Some(problem), _) => Err(problem.error()),
            (None, Some(data)) => Ok(Self { data: data.get(), problems, is_filtered }),
            (None, None) => Err(problems.first().map_or_else(unexplained, Problem::error)),
        }
    }

    /// The problem that made the value at `path` null, which may lie below it.
    pub(crate) fn problem_at(&self, path: &[Value]) -> Option<&Problem> {
        self.problems.iter().find(|it| it.path.as_ref().is_none_or(|at| at.starts_with(path)))
    }

    /// Those at `path` or below it, each with the rest of its own.
    pub(crate) fn problems_below(
        &self,
        path: &[Value],
    ) -> impl Iterator<Item = (&Problem, &[Value])> {
        self.problems.iter().filter_map(move |it| Some((it, it.path.as_ref()?.strip_prefix(path)?)))
    }

    /// The error for a null where a list or its holder must be.
    pub(crate) fn null_at(&self, path: &[Value]) -> Cause {
        self.problem_at(path).map_or_else(unexplained, Problem::error)
    }
}

fn unexplained() -> Cause {
    Cause::Garbled("data is missing, and no error says why".to_owned())
}

impl Problem {
    pub(crate) fn fault(&self) -> QueryFault {
        match self.label.as_deref() {
            Some("NOT_FOUND") => QueryFault::NotFound,
            Some("FORBIDDEN") if self.message.contains("SAML") => QueryFault::SingleSignOn,
            Some("FORBIDDEN") if self.message.contains("IP allow list") => QueryFault::IpAllowList,
            Some("FORBIDDEN") => QueryFault::Forbidden,
            Some("INSUFFICIENT_SCOPES") => QueryFault::MissingScope,
            None if self.message.contains("required scopes") => QueryFault::MissingScope,
            Some("INVALID_CURSOR_ARGUMENTS") => QueryFault::StaleCursor,
            // Only the validator's errors come with extensions and no type.
            None if self.extensions.is_some() => QueryFault::Invalid,
            _ => QueryFault::Failed,
        }
    }

    /// Whether the credential lacks a permission, as opposed to access to one thing.
    pub(crate) fn is_of_permission(&self) -> bool {
        self.fault() == QueryFault::Forbidden && self.message.contains("not accessible")
    }

    pub(crate) fn error(&self) -> Cause {
        Cause::Query { fault: self.fault(), message: self.message.clone() }
    }

    fn limit(&self, response: &Response) -> Option<Cause> {
        let message = self.message.to_lowercase();
        let is_secondary =
            message.contains("secondary rate limit") || message.contains("abuse detection");
        let is_primary = matches!(self.label.as_deref(), Some("RATE_LIMITED" | "RATE_LIMIT"))
            || (message.contains("rate limit") && message.contains("exceeded"));
        // A query can cost more than is left, so `remaining` need not be 0.
        let reset = response.rate_limit().filter(|_| !is_secondary).map(|it| it.reset);
        (is_primary || is_secondary).then(|| {
            Cause::Refused(Box::new(Refusal {
                status: response.status,
                cause: if is_secondary {
                    RefusalKind::SecondaryLimit
                } else {
                    RefusalKind::PrimaryLimit
                },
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
