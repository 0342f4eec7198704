//! Why a request or a read ends early, and what would mend it.

use std::time::Duration;

use super::{ErrorKind, Remedy};
use crate::time::Time;

pub(crate) type Result<T, E = Cause> = std::result::Result<T, E>;

/// The texts name the cause; [`Cause::hint`] has the fix. They may quote the server, so they
/// reach a host only through `Secrets::scrub`.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}")]
    Refused(Box<Refusal>),
    #[error("{cause} until {until}")]
    Held { cause: &'static str, until: Time, wait: Duration },
    #[error("'reserve_requests' leaves nothing of the budget of {limit} requests")]
    ReserveTooLarge { limit: u64 },
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Interrupted(String),
    #[error("the response is cut short or garbled: {0}")]
    Garbled(String),
    #[error("the response is not the JSON that GitHub sends: {0}")]
    UnexpectedJson(String),
    #[error("the server sent a web page (HTTP {status}) where the API should be")]
    WebPage { status: u16 },
    #[error("the response is larger than {megabytes} MB")]
    TooLarge { megabytes: u64 },
    #[error("the server redirects in a loop")]
    RedirectLoop,
    #[error("the server points to another origin, {0}, which is not followed")]
    ForeignOrigin(String),
    #[error("the server's {0} header cannot be read")]
    BadHeader(&'static str),
    #[error("the server's Link headers lead in a loop, so the list has no end")]
    LinkLoop,
    #[error("the GitHub App has no installation for {0}")]
    NotInstalled(String),
    #[error("unauthorized (HTTP 401): GitHub refuses the App's signature: {0}")]
    AppRefused(String),
    #[error("the GitHub App's private key cannot sign")]
    CannotSign,
    #[error("GitHub left out results that SAML single sign-on protects")]
    HiddenBySingleSignOn,
    /// An entry of `errors` in an answer of the GraphQL API.
    #[error("{message}")]
    Query { fault: QueryFault, message: String },
    #[error("{cause} (column '{column}' needs that)")]
    ForColumn { column: &'static str, cause: Box<Cause> },
    /// The scan knows a better fix than the cause does.
    #[error("{cause}")]
    Advised { cause: Box<Cause>, fix: String, remedy: Option<Remedy> },
    #[error("GitHub does not serve {names}: {cause}")]
    Unreadable { names: String, cause: Box<Cause> },
    #[error("{repository}: {cause}")]
    InRepository { repository: String, cause: Box<Cause> },
    #[error("none of the {count} repositories can be read, for example {cause}")]
    AllRefused { count: usize, cause: Box<Cause> },

    #[error("this kind is read with git, and {0}")]
    NoGit(String),
    #[error("the disk cannot be written to: {0}")]
    Disk(String),
    #[error("git fails on the cached clone: {0}")]
    DamagedClone(String),
    #[error("GitHub no longer has a commit that it has just listed")]
    CommitGone,

    #[error("GitHub stops listing {0}, and the query cannot be narrowed further")]
    Capped(String),
    #[error("the list keeps changing faster than it can be read")]
    Unsettled,
    #[error("not found (HTTP 404): the repository has no branch, tag or commit '{0}'")]
    UnknownRef(String),
    #[error("there is no workflow '{name}'; the repository has {known}")]
    UnknownWorkflow { name: String, known: String },
    /// The target cannot have such rows. `code` is that of GitHub's own refusal.
    #[error("{reason}")]
    SwitchedOff { reason: String, fix: &'static str, code: ErrorKind },
    #[error("GitHub counts {count} {list}, and lists none of them for this credential")]
    Withheld { list: &'static str, count: u64 },
    #[error(
        "the {what} {time} is in the future by GitHub's clock ({now}), so rows would be missed"
    )]
    FromTheFuture { what: &'static str, time: Time, now: Time },
    #[error(
        "the window ends at {upper}, GitHub has settled only up to {cutoff}, and there is no \
         row, so the watermark would pass changes that are still to come"
    )]
    OpenWindow { upper: Time, cutoff: Time },
    #[error("the feed token {0}")]
    BadToken(String),
    #[error("the batch cannot be built: {0}")]
    Arrow(#[from] arrow_schema::ArrowError),

    #[error("cancelled")]
    Cancelled,
    /// The cause of a wait that would pass `max_seconds`.
    #[error("{0}")]
    OutOfTime(Box<Cause>),
    /// Not a failure: the read has reached its `limit`, `max_requests` or `max_seconds`.
    #[error("stopped early")]
    Stopped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QueryFault {
    NotFound,
    Forbidden,
    SingleSignOn,
    IpAllowList,
    MissingScope,
    /// The server's schema does not allow the query.
    Invalid,
    StaleCursor,
    /// A time-out, a resource limit or an outage: a smaller query may work.
    Failed,
}

/// A failing status.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) status: u16,
    pub(crate) cause: RefusalKind,
    /// The body's `message`.
    pub(crate) message: Option<String>,
    pub(crate) body: String,
    pub(crate) retry_after: Option<Duration>,
    /// No budget was left, so the status may be the limit's doing.
    pub(crate) exhausted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RefusalKind {
    PrimaryLimit,
    SecondaryLimit,
    ServerError,
    Unauthorized,
    MissingPermission(String),
    /// Of a classic token. The message names it.
    MissingScope,
    /// The account behind the credential needs more than read access.
    MissingRole,
    /// The repository does not have the feature.
    SwitchedOff,
    SingleSignOn,
    IpAllowList,
    Blocked,
    Forbidden,
    NotFound,
    EmptyRepository,
    RetiredVersion,
    /// The page lies beyond one of GitHub's caps.
    TooDeep,
    Other,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let status = self.status;
        match (&self.cause, &self.message) {
            (RefusalKind::PrimaryLimit | RefusalKind::SecondaryLimit, _) => {
                write!(f, "rate limited (HTTP {status})")
            }
            (RefusalKind::ServerError, _) => write!(f, "server error (HTTP {status})"),
            (RefusalKind::Unauthorized, _) => write!(f, "unauthorized (HTTP {status})"),
            (RefusalKind::NotFound, _) => write!(f, "not found (HTTP {status})"),
            (RefusalKind::Forbidden, _) => write!(f, "forbidden (HTTP {status})"),
            (_, Some(message)) if status == 403 => write!(f, "forbidden (HTTP 403): {message}"),
            (_, Some(message)) => f.write_str(message),
            (_, None) if status == 422 => f.write_str("unprocessable (HTTP 422)"),
            (_, None) => write!(f, "HTTP {status}"),
        }
    }
}

impl Refusal {
    fn code(&self) -> ErrorKind {
        match self.cause {
            RefusalKind::ServerError => ErrorKind::Unavailable,
            RefusalKind::PrimaryLimit | RefusalKind::SecondaryLimit => ErrorKind::RateLimited,
            _ if self.exhausted => ErrorKind::RateLimited,
            RefusalKind::Unauthorized => ErrorKind::Unauthorized,
            RefusalKind::SwitchedOff if self.status == 410 => ErrorKind::Rejected,
            RefusalKind::MissingPermission(_)
            | RefusalKind::MissingScope
            | RefusalKind::MissingRole
            | RefusalKind::SwitchedOff
            | RefusalKind::SingleSignOn
            | RefusalKind::IpAllowList
            | RefusalKind::Blocked
            | RefusalKind::Forbidden => ErrorKind::Forbidden,
            RefusalKind::NotFound => ErrorKind::NotFound,
            RefusalKind::TooDeep => ErrorKind::Incomplete,
            RefusalKind::EmptyRepository | RefusalKind::RetiredVersion | RefusalKind::Other => {
                ErrorKind::Rejected
            }
        }
    }

    fn hint(&self) -> Option<String> {
        let hint = match &self.cause {
            RefusalKind::PrimaryLimit | RefusalKind::SecondaryLimit => AFTER_THE_RESET,
            RefusalKind::Unauthorized => "check token",
            RefusalKind::MissingPermission(needed) => {
                return Some(format!("give the credential the permission {needed}"));
            }
            RefusalKind::MissingScope => THAT_SCOPE,
            RefusalKind::MissingRole => MORE_ACCESS,
            RefusalKind::SwitchedOff => SWITCH_ON,
            RefusalKind::SingleSignOn => AUTHORIZE,
            RefusalKind::IpAllowList => ALLOW_ADDRESS,
            RefusalKind::RetiredVersion => "upgrade the connector",
            RefusalKind::Forbidden => "check token scopes (private repos need the repo scope)",
            RefusalKind::NotFound => CHECK_NAME,
            RefusalKind::TooDeep => "GitHub lists no further, so the read would be incomplete",
            RefusalKind::ServerError
            | RefusalKind::Blocked
            | RefusalKind::EmptyRepository
            | RefusalKind::Other => {
                return None;
            }
        };
        Some(hint.to_owned())
    }
}

const AFTER_THE_RESET: &str = "retrying after the reset";
const AUTHORIZE: &str = "authorize the token for the organization's SAML single sign-on";
const THAT_SCOPE: &str = "give the token that scope";
const MORE_ACCESS: &str = "sign in as someone with write or admin access to the repository";
const ALLOW_ADDRESS: &str = "add this machine's address to the organization's IP allow list";
pub(crate) const SWITCH_ON: &str =
    "switch the feature on in the repository's settings, or leave the kind out";
const CHECK_NAME: &str = "check owner/repo and that the token can see it";

impl Cause {
    pub(crate) fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// Whether GitHub refused for this cause, and a rate limit is ruled out.
    pub(crate) fn is(&self, cause: &RefusalKind) -> bool {
        self.refusal().is_some_and(|refusal| refusal.cause == *cause && !refusal.exhausted)
    }

    pub(crate) fn code(&self) -> ErrorKind {
        match self {
            Self::Refused(refusal) => refusal.code(),
            Self::OutOfTime(cause)
            | Self::ForColumn { cause, .. }
            | Self::Advised { cause, .. }
            | Self::Unreadable { cause, .. }
            | Self::InRepository { cause, .. }
            | Self::AllRefused { cause, .. } => cause.code(),
            Self::SwitchedOff { code, .. } => *code,
            Self::Query { fault: QueryFault::NotFound, .. } => ErrorKind::NotFound,
            Self::Query { fault: QueryFault::Invalid | QueryFault::StaleCursor, .. } => {
                ErrorKind::Rejected
            }
            Self::Query { fault: QueryFault::Failed, .. } => ErrorKind::Unavailable,
            Self::Query { .. } | Self::HiddenBySingleSignOn | Self::Withheld { .. } => {
                ErrorKind::Forbidden
            }
            Self::Held { .. } => ErrorKind::RateLimited,
            Self::NoGit(_) | Self::Disk(_) | Self::UnknownWorkflow { .. } => {
                ErrorKind::InvalidConfig
            }
            Self::DamagedClone(_) | Self::CommitGone => ErrorKind::Unavailable,
            Self::Unreachable(_) | Self::Interrupted(_) | Self::Garbled(_) | Self::Unsettled => {
                ErrorKind::Unavailable
            }
            Self::ReserveTooLarge { .. } | Self::WebPage { .. } | Self::OpenWindow { .. } => {
                ErrorKind::InvalidConfig
            }
            Self::UnexpectedJson(_)
            | Self::TooLarge { .. }
            | Self::RedirectLoop
            | Self::ForeignOrigin(_)
            | Self::BadHeader(_)
            | Self::LinkLoop => ErrorKind::BadResponse,
            Self::NotInstalled(_) | Self::UnknownRef(_) => ErrorKind::NotFound,
            Self::AppRefused(_) => ErrorKind::Unauthorized,
            Self::Capped(_) => ErrorKind::Incomplete,
            Self::FromTheFuture { .. } | Self::BadToken(_) => ErrorKind::InvalidState,
            Self::Cancelled => ErrorKind::Cancelled,
            Self::CannotSign | Self::Arrow(_) | Self::Stopped => ErrorKind::Internal,
        }
    }

    pub(crate) fn is_query(&self, fault: QueryFault) -> bool {
        matches!(self, Self::Query { fault: found, .. } if *found == fault)
    }

    /// Without what was wrapped around it on the way up.
    pub(crate) fn root(&self) -> &Self {
        match self {
            Self::OutOfTime(cause)
            | Self::ForColumn { cause, .. }
            | Self::Advised { cause, .. }
            | Self::InRepository { cause, .. } => cause.root(),
            _ => self,
        }
    }

    /// Whether the server failed to produce an answer: in an outage, or for one item in it.
    pub(crate) fn is_server_failure(&self) -> bool {
        let error = self.root();
        error.is(&RefusalKind::ServerError)
            || error.is_query(QueryFault::Failed)
            || matches!(error, Self::Garbled(_) | Self::Interrupted(_))
    }

    pub(crate) fn is_switched_off(&self) -> bool {
        matches!(self.root(), Self::SwitchedOff { .. }) || self.root().is(&RefusalKind::SwitchedOff)
    }

    /// How an Enterprise Server with its limits off answers `/rate_limit`.
    pub(crate) fn says_no_rate_limits(&self) -> bool {
        let message = self.refusal().and_then(|refusal| refusal.message.as_deref());
        self.is(&RefusalKind::NotFound)
            && message.is_some_and(|it| it.to_lowercase().contains("rate limit"))
    }

    pub(crate) fn advised(self, fix: impl Into<String>, remedy: Option<Remedy>) -> Self {
        Self::Advised { cause: Box::new(self), fix: fix.into(), remedy }
    }

    pub(crate) fn remedy(&self) -> Option<Remedy> {
        let root = self.root();
        let is_of_network =
            [RefusalKind::SingleSignOn, RefusalKind::IpAllowList].iter().any(|it| root.is(it))
                || [QueryFault::SingleSignOn, QueryFault::IpAllowList]
                    .into_iter()
                    .any(|it| root.is_query(it))
                || matches!(root, Self::HiddenBySingleSignOn);
        match self {
            Self::Advised { remedy, .. } => *remedy,
            Self::InRepository { cause, .. } | Self::AllRefused { cause, .. } => cause.remedy(),
            _ if self.is_switched_off() => Some(Remedy::SwitchOn),
            _ => (self.code() == ErrorKind::Forbidden && !is_of_network)
                .then_some(Remedy::GrantPermission),
        }
    }

    pub(crate) fn is_limit(&self) -> bool {
        self.code() == ErrorKind::RateLimited
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.code().is_transient()
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused(refusal) => refusal.retry_after,
            Self::Held { wait, .. } => Some(*wait),
            Self::OutOfTime(cause) | Self::InRepository { cause, .. } => cause.retry_after(),
            _ => None,
        }
    }

    pub(crate) fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Refused(refusal) => return refusal.hint(),
            Self::OutOfTime(cause)
            | Self::ForColumn { cause, .. }
            | Self::InRepository { cause, .. }
            | Self::AllRefused { cause, .. } => return cause.hint(),
            Self::Advised { fix, .. } => fix,
            Self::Unreadable { .. } => {
                "all else was delivered; set 'skip_unreadable' to make this a warning, or use a \
                 feed, which tries again in each run"
            }
            Self::Query { fault: QueryFault::IpAllowList, .. } => ALLOW_ADDRESS,
            Self::Query { fault: QueryFault::NotFound, .. } => CHECK_NAME,
            Self::Query { fault: QueryFault::Forbidden, .. } => {
                "give the credential the kind's permission"
            }
            Self::Query { fault: QueryFault::MissingScope, .. } => THAT_SCOPE,
            Self::Query { fault: QueryFault::SingleSignOn, .. } | Self::HiddenBySingleSignOn => {
                AUTHORIZE
            }
            Self::Held { .. } => AFTER_THE_RESET,
            Self::ReserveTooLarge { .. } => "lower it",
            Self::NoGit(_) => "install git 2.32 or later",
            Self::Disk(_) => "make room, or set 'cache_dir' to a folder that has some",
            Self::DamagedClone(_) => "the next read clones again",
            Self::CommitGone => "read again",
            Self::Unreachable(_) => "check 'url', the proxy variables and 'ca_file'",
            Self::WebPage { .. } => "check 'url': on Enterprise Server it ends in /api/v3",
            Self::TooLarge { .. } => "lower 'per_page' or raise 'max_response_mb'",
            Self::UnexpectedJson(_)
            | Self::RedirectLoop
            | Self::ForeignOrigin(_)
            | Self::BadHeader(_)
            | Self::LinkLoop => "check that 'url' is the API's own address",
            Self::NotInstalled(_) => "install it on the repository, or check 'installation_id'",
            Self::AppRefused(_) => "check 'app_id' and that the private key belongs to that App",
            Self::UnknownRef(_) => "check 'ref'",
            Self::UnknownWorkflow { .. } => "give 'workflow' a workflow's file name, name or id",
            Self::SwitchedOff { fix, .. } => fix,
            Self::Withheld { .. } => MORE_ACCESS,
            Self::FromTheFuture { .. } | Self::BadToken(_) => {
                "run once with --full-refresh to start over"
            }
            Self::OpenWindow { .. } => "set 'until: now' on the sync",
            Self::Interrupted(_)
            | Self::Query { .. }
            | Self::Garbled(_)
            | Self::CannotSign
            | Self::Capped(_)
            | Self::Unsettled
            | Self::Arrow(_)
            | Self::Cancelled
            | Self::Stopped => return None,
        };
        Some(hint.to_owned())
    }
}

impl From<serde_json::Error> for Cause {
    fn from(error: serde_json::Error) -> Self {
        if error.is_data() {
            Self::UnexpectedJson(error.to_string())
        } else {
            Self::Garbled(error.to_string())
        }
    }
}
