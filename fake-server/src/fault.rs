//! The ways in which one request can go wrong.

use std::time::Duration;

use serde_json::json;

use crate::{Reply, Time};

pub(crate) const IP_NOT_ALLOWED: &str = "Although you appear to have the correct authorization \
    credentials, the organization has an IP allow list enabled, and your IP address is not \
    permitted to access this resource.";
pub(crate) const SAML_REQUIRED: &str = "Resource protected by organization SAML enforcement. \
    You must grant your Personal Access token access to this organization.";
pub(crate) const SOMETHING_WENT_WRONG: &str = "Something went wrong while executing your query.";

/// A fault spoils one request. To make it last, return it from the hook each time.
#[derive(Clone, Debug)]
pub enum Fault {
    /// This reply, free of charge. `Date` and the budget's headers are added unless it has them.
    Reply(Reply),
    /// These bytes in place of an HTTP response; then the connection closes.
    Raw(Vec<u8>),
    /// A TCP reset in place of a response.
    Reset,
    /// No response, until the client gives up.
    Hang,
    /// A refusal with 0 remaining, whatever the real budget is. GraphQL sends it with 200.
    PrimaryLimit {
        status: u16,
        reset_in: Time,
    },
    SecondaryLimit {
        status: u16,
        form: Secondary,
    },
    /// An HTML page with this status if a larger page was asked for, and otherwise nothing. In
    /// GraphQL, the outermost connections count.
    TimeOutAbove {
        per_page: usize,
        status: u16,
    },
    /// The usual response, this much real time later.
    Delay(Duration),
    /// The usual response, with this header set.
    Header(String, String),
    /// The usual headers, and half of the promised body; then the connection closes.
    CutBody,
    /// The usual headers and half of the body; then nothing more.
    StalledBody,
    /// A complete HTTP response that holds half of the JSON.
    HalfJson,
    /// The usual headers, with no body.
    EmptyBody,
    /// The usual headers, and a JSON array that never ends.
    EndlessBody,
    /// Does nothing to a REST request.
    Graphql(GraphqlFault),
}

/// A query's weight is the number of nodes that it could return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphqlFault {
    /// For a heavier query, this status and a double charge. The body is a web page, or JSON with
    /// `data: null`.
    TimeOut { above_nodes: u64, status: u16, html: bool },
    /// For a heavier query, `RESOURCE_LIMITS_EXCEEDED` in place of the second half of each page.
    ResourceLimits { above_nodes: u64 },
    /// An error in place of the first connection with this field name. Where the schema allows no
    /// null, the null rises to the parent.
    NullConnection { field: &'static str, error_type: Option<&'static str> },
    /// An error in place of the first node of a connection with this field name.
    NullNode { field: &'static str, error_type: Option<&'static str> },
}

impl From<GraphqlFault> for Fault {
    fn from(fault: GraphqlFault) -> Self {
        Self::Graphql(fault)
    }
}

/// How a secondary limit shows itself. Without `retry-after` it lasts a minute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secondary {
    RetryAfter(Time),
    /// Only the message tells; the headers show budget left.
    Message,
    /// Only the message tells, and there are no rate-limit headers.
    MessageWithoutHeaders,
    /// The older message, about "abuse detection".
    Abuse,
}

impl From<Reply> for Fault {
    fn from(reply: Reply) -> Self {
        Self::Reply(reply)
    }
}

impl Fault {
    /// Any status, with GitHub's JSON error body.
    pub fn status(status: u16, message: &str) -> Self {
        Reply::error(status, message).into()
    }

    /// Any status, with the web page of an outage.
    pub fn html(status: u16) -> Self {
        outage_page(status).into()
    }

    pub fn unauthorized() -> Self {
        Reply::bad_credentials().into()
    }

    pub fn not_found() -> Self {
        Reply::not_found().into()
    }

    pub fn redirect(status: u16, url: &str) -> Self {
        Reply::redirect(status, url).into()
    }

    /// The usual page, with a `Link` whose `next` is this URL.
    pub fn next_link(url: &str) -> Self {
        Self::Header("link".into(), format!("<{url}>; rel=\"next\""))
    }

    pub fn saml_required(organization: &str) -> Self {
        let url = format!("https://github.com/orgs/{organization}/sso?authorization_request=1");
        Reply::error(403, SAML_REQUIRED)
            .with_header("x-github-sso", format!("required; url={url}"))
            .into()
    }

    /// `permission` is written as in GitHub's header: `issues=read`.
    pub fn missing_permission(permission: &str) -> Self {
        Reply::error(403, "Resource not accessible by personal access token")
            .with_header("x-accepted-github-permissions", permission)
            .into()
    }

    pub fn ip_not_allowed() -> Self {
        Self::status(403, IP_NOT_ALLOWED)
    }

    /// A repository that was taken down: 451 for legal reasons, or 403.
    pub fn blocked(status: u16) -> Self {
        let block = json!({ "reason": if status == 451 { "dmca" } else { "tos" } });
        Reply::value(status, &json!({ "message": "Repository access blocked", "block": block }))
            .into()
    }

    pub fn issues_disabled() -> Self {
        Reply::issues_disabled().into()
    }

    pub fn version_retired() -> Self {
        Reply::error(410, "The requested API version is no longer supported")
            .with_header("deprecation", "Tue, 10 Mar 2026 00:00:00 GMT")
            .with_header("sunset", "Fri, 10 Mar 2028 00:00:00 GMT")
            .into()
    }
}

pub(crate) fn outage_page(status: u16) -> Reply {
    Reply::html(status, "Unicorn! &middot; GitHub")
}

impl Secondary {
    pub(crate) fn seconds(self) -> Time {
        if let Self::RetryAfter(seconds) = self { seconds } else { 60 }
    }

    pub(crate) fn refusal(self, status: u16) -> Reply {
        let cause = match self {
            Self::Abuse => "triggered an abuse detection mechanism",
            _ => "exceeded a secondary rate limit",
        };
        let message = format!("You have {cause}. Please wait a few minutes before you try again.");
        match self {
            Self::RetryAfter(seconds) => {
                Reply::error(status, &message).with_header("retry-after", seconds)
            }
            _ => Reply::error(status, &message),
        }
    }
}
