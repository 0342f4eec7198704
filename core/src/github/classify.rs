//! What a response means.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Response;
use crate::error::{Cause, Refusal, RefusalKind};

/// Parts of the three 422 messages that refuse a page for its depth.
const TOO_DEEP: [&str; 3] = ["cursor based pagination", "pagination is limited", "only the first"];
/// A refusal with one word of each list says that a security feature is not in use.
const FEATURES: [&str; 4] = ["alerts", "scanning", "security", "analysis"];
const NOT_IN_USE: [&str; 5] =
    ["disabled", "not enabled", "must be enabled", "not available", "no analysis found"];

#[derive(Default, Deserialize)]
struct ErrorBody {
    message: Option<String>,
    block: Option<IgnoredAny>,
}

/// None for a success, a 304 and a redirect.
pub(super) fn failure(response: &Response) -> Option<Cause> {
    let status = response.status;
    let is_web_page = response.body.trim_start().starts_with('<');
    // The API sends HTML only with a 5xx, and a proxy's own refusal says more by its status.
    if is_web_page && matches!(status, 200..300 | 404 | 406) {
        return Some(Cause::WebPage { status });
    }
    if status < 400 {
        // An answer of GraphQL says itself which nodes are hidden.
        let is_partial = response.is_partial() && !response.url.path().ends_with("/graphql");
        return is_partial.then_some(Cause::HiddenBySingleSignOn);
    }
    let parsed = serde_json::from_str::<ErrorBody>(&response.body);
    let cut = parsed.as_ref().err().filter(|error| error.is_eof()).map(ToString::to_string);
    let body = parsed.unwrap_or_default();
    let is_outage = matches!(status, 500 | 502 | 503 | 504);
    let exhausted = response.remaining() == Some(0) && !is_outage;
    let until_reset = response.rate_limit().filter(|_| exhausted);
    let cause =
        if is_outage { RefusalKind::ServerError } else { cause(response, &body, exhausted) };
    // Only the message tells a limit from a missing permission, or a cap from a bad request.
    let is_json = response.header("content-type").is_some_and(|it| it.contains("json"));
    if let Some(cut) = cut.filter(|_| {
        is_json && !exhausted && matches!(cause, RefusalKind::Forbidden | RefusalKind::Other)
    }) {
        return Some(Cause::Garbled(cut));
    }
    Some(Cause::Refused(Box::new(Refusal {
        status,
        cause,
        message: body.message.filter(|message| !message.is_empty()),
        body: response.body.clone(),
        retry_after: (response.retry_after())
            .or(until_reset.map(|rate_limit| rate_limit.reset.since(response.date))),
        exhausted,
    })))
}

fn cause(response: &Response, body: &ErrorBody, exhausted: bool) -> RefusalKind {
    let message = body.message.as_deref().unwrap_or_default().to_lowercase();
    let says = |phrase: &str| message.contains(phrase);
    let permission = response.header("x-accepted-github-permissions");
    match response.status {
        403 | 429 if response.retry_after().is_some() => RefusalKind::SecondaryLimit,
        403 | 429 if exhausted => RefusalKind::PrimaryLimit,
        403 if says("rate limit") || says("abuse detection") => RefusalKind::SecondaryLimit,
        429 => RefusalKind::SecondaryLimit,
        401 => RefusalKind::Unauthorized,
        403 if response.header("x-github-sso").is_some() => RefusalKind::SingleSignOn,
        403 if says("ip allow list") => RefusalKind::IpAllowList,
        403 | 451 if body.block.is_some() => RefusalKind::Blocked,
        403 | 404 if FEATURES.into_iter().any(says) && NOT_IN_USE.into_iter().any(says) => {
            RefusalKind::SwitchedOff
        }
        403 if says(" scope") => RefusalKind::MissingScope,
        403 if says("must have push access") || says("must have admin") => RefusalKind::MissingRole,
        403 => (permission.filter(|_| says("not accessible")))
            .map_or(RefusalKind::Forbidden, |needed| {
                RefusalKind::MissingPermission(needed.to_owned())
            }),
        404 => RefusalKind::NotFound,
        409 if says("repository is empty") => RefusalKind::EmptyRepository,
        410 if says("disabled") => RefusalKind::SwitchedOff,
        410 if says("api version") => RefusalKind::RetiredVersion,
        422 if TOO_DEEP.into_iter().any(says) => RefusalKind::TooDeep,
        _ => RefusalKind::Other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::Time;

    type Headers = &'static [(&'static str, &'static str)];

    const NONE_LEFT: Headers = &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1090")];
    const SOME_LEFT: Headers = &[("x-ratelimit-remaining", "7"), ("x-ratelimit-reset", "1090")];

    fn classify(status: u16, headers: Headers, message: &str) -> Option<Cause> {
        failure(&Response {
            url: "https://git.example".parse().unwrap(),
            status,
            body: serde_json::json!({ "message": message }).to_string(),
            headers: headers
                .iter()
                .map(|(k, v)| (k.parse().unwrap(), v.parse().unwrap()))
                .collect(),
            date: Time::from_seconds(1000),
        })
    }

    #[test]
    fn refusals_have_their_cause_class_and_wait() {
        use RefusalKind::*;
        let both: Headers = &[("x-ratelimit-remaining", "0"), ("retry-after", "30")];
        let dated: Headers = &[("retry-after", "Thu, 01 Jan 1970 00:17:00 GMT")];
        let permission: Headers = &[("x-accepted-github-permissions", "issues=read")];
        let missing = MissingPermission("issues=read".to_owned());
        for (status, headers, message, cause, transient, wait) in [
            (403, NONE_LEFT, "API rate limit exceeded", PrimaryLimit, true, Some(90)),
            (429, NONE_LEFT, "", PrimaryLimit, true, Some(90)),
            (403, both, "", SecondaryLimit, true, Some(30)),
            (429, dated, "", SecondaryLimit, true, Some(20)),
            (
                403,
                SOME_LEFT,
                "You have exceeded a Secondary Rate Limit",
                SecondaryLimit,
                true,
                None,
            ),
            (
                403,
                &[],
                "You have triggered an abuse detection mechanism",
                SecondaryLimit,
                true,
                None,
            ),
            (429, &[], "", SecondaryLimit, true, None),
            (502, NONE_LEFT, "", ServerError, true, None),
            (404, NONE_LEFT, "", NotFound, true, Some(90)),
            (404, SOME_LEFT, "", NotFound, false, None),
            (401, &[], "", Unauthorized, false, None),
            (403, permission, "Resource not accessible by integration", missing, false, None),
            (403, &[("x-github-sso", "required")], "", SingleSignOn, false, None),
            (403, &[], "has an IP allow list enabled", IpAllowList, false, None),
            (403, SOME_LEFT, "No", Forbidden, false, None),
            (403, &[], "Dependabot alerts are disabled.", SwitchedOff, false, None),
            (403, &[], "Code Security must be enabled", SwitchedOff, false, None),
            (404, &[], "no analysis found", SwitchedOff, false, None),
            (404, &[], "Rate limiting is not enabled.", NotFound, false, None),
            (403, &[], "You need at least read:org scope.", MissingScope, false, None),
            (403, &[], "Must have push access to repository", MissingRole, false, None),
            (409, &[], "Git Repository is empty.", EmptyRepository, false, None),
            (409, &[], "Git Repository is unavailable.", Other, false, None),
            (422, &[], "Only the first 1000 results are available.", TooDeep, false, None),
            (422, &[], "Validation Failed", Other, false, None),
            (501, &[], "", Other, false, None),
        ] {
            let error = classify(status, headers, message).unwrap();
            let seconds = error.retry_after().map(|wait| wait.as_secs());
            assert_eq!(
                (&error.refusal().unwrap().cause, error.is_transient(), seconds),
                (&cause, transient, wait),
                "{status} {message}"
            );
        }
    }

    #[test]
    fn the_last_allowed_page_is_kept() {
        assert!(classify(200, NONE_LEFT, "").is_none());
    }
}
