//! The one error that callers see, and the causes behind it.

mod cause;

use std::fmt;
use std::time::Duration;

pub(crate) use cause::{Cause, QueryFault, Refusal, RefusalKind, Result, SWITCH_ON};

/// A failed call. It shows as `context: cause; hint`, and holds no secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct Error {
    /// The class of the failure.
    pub kind: ErrorKind,
    /// What was being done, such as `reading acme/app/issues`.
    pub context: String,
    /// What went wrong. Options can have several problems at once.
    pub causes: Vec<String>,
    /// What to do about it.
    pub hint: Option<String>,
    /// The same for programs, where `kind` does not tell.
    pub remedy: Option<Remedy>,
    /// How long to wait before trying again, where GitHub said so.
    pub retry_after: Option<Duration>,
}

/// What went wrong, by what the caller can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A bug in this library.
    Internal,
    /// An option or a name is wrong.
    InvalidConfig,
    /// The stored checkpoint or watermark cannot be used.
    InvalidState,
    /// The credential was refused.
    Unauthorized,
    /// The credential may not read this.
    Forbidden,
    /// It does not exist, or the credential cannot see it.
    NotFound,
    /// GitHub refused the request for another reason.
    Rejected,
    /// A rate limit lasts longer than the client may wait.
    RateLimited,
    /// GitHub failed or could not be reached.
    Unavailable,
    /// The answer is not what GitHub's API sends.
    BadResponse,
    /// The read cannot deliver every row that it promises.
    Incomplete,
    /// The caller cancelled it, or its time-out passed.
    Cancelled,
}

/// What would mend an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Give the credential the kind's permission, scope or role.
    GrantPermission,
    /// The server is not GitHub's API.
    CheckUrl,
    /// The target cannot have such rows, as when a feature is switched off.
    SwitchOn,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, context: &str, causes: Vec<String>) -> Self {
        Self { kind, context: context.into(), causes, hint: None, remedy: None, retry_after: None }
    }

    pub(crate) fn invalid(problem: String) -> Self {
        Self::new(ErrorKind::InvalidConfig, "", vec![problem])
    }

    pub(crate) fn internal(cause: impl ToString) -> Self {
        Self::new(ErrorKind::Internal, "", vec![cause.to_string()])
    }

    /// Whether the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        self.kind.is_transient()
    }
}

impl ErrorKind {
    fn is_transient(self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.context.is_empty() { "" } else { ": " };
        let causes = self.causes.join("; ");
        let stop = if causes.ends_with("'?") { "" } else { ";" };
        write!(f, "{}{colon}{causes}", self.context)?;
        self.hint.iter().try_for_each(|hint| write!(f, "{stop} {hint}"))
    }
}
