//! The connection check, for each kind of credential.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::error::Cause;
use crate::github::{App, Credential, Request, Response, Session, SessionConfig, Shared};

/// The result of trying a credential.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// Whether it works.
    pub ok: bool,
    /// Who is signed in, or why it does not work.
    pub message: String,
}

/// pz gives the whole check 30 s.
const LONGEST_REQUEST: Duration = Duration::from_secs(12);

/// A scope with those that imply it, and what needs it.
const SCOPES: [(&[&str], &str); 3] = [
    (&["repo"], "private repositories"),
    (&["read:org", "write:org", "admin:org"], "members and teams"),
    (&["read:project", "project"], "projects and board events"),
];

#[derive(Deserialize)]
struct RateLimit {
    rate: Rate,
}

#[derive(Deserialize)]
struct Rate {
    remaining: u64,
    limit: u64,
}

#[derive(Deserialize)]
struct Account {
    #[serde(alias = "slug")]
    login: String,
}

/// The path that failed, and how.
type Failure = (&'static str, Cause);

pub(super) fn session(shared: Arc<Shared>) -> Session {
    let config = SessionConfig {
        context: "checking the connection".to_owned(),
        owner: String::new(),
        repository: None,
        timeout: shared.config.timeout.min(LONGEST_REQUEST),
        max_wait: Duration::ZERO,
        max_duration: None,
    };
    Session::new(shared, config)
}

pub(super) async fn run(session: &Session) -> Result<Check, Cause> {
    let outcome = match &session.shared.config.credential {
        Credential::Anonymous => {
            budget(session).await.map(|left| format!("unauthenticated, {left}"))
        }
        Credential::Token(_) => user(session).await,
        Credential::App(app) => installation(session, app).await,
    };
    let ok = outcome.is_ok();
    let message = session.shared.secrets.scrub(&match outcome {
        Ok(message) => match crate::git::require_git().await {
            Ok(()) => message,
            Err(Cause::NoGit(problem)) => {
                format!("{message}; some kinds are read with git, and {problem}")
            }
            Err(_) => message,
        },
        Err((_, Cause::Cancelled)) => return Err(Cause::Cancelled),
        Err((path, Cause::Refused(refusal))) => {
            format!("GET /{path} returned HTTP {}: {}", refusal.status, refusal.body)
        }
        Err((_, error)) => format!("github: {}", session.report(&error)),
    });
    Ok(Check { ok, message })
}

async fn budget(session: &Session) -> Result<String, Failure> {
    match session.json(Request::rate_limit(session.api())).await {
        Ok(RateLimit { rate }) => {
            Ok(format!("{}/{} requests remaining", rate.remaining, rate.limit))
        }
        Err(error) if error.says_no_rate_limits() => Ok("no rate limit".to_owned()),
        Err(error) => Err(("rate_limit", error)),
    }
}

async fn user(session: &Session) -> Result<String, Failure> {
    let left = budget(session).await?;
    let decode = |response: Response, _| {
        Ok((response.json()?, response.header("x-oauth-scopes").map(missing_scopes)))
    };
    match session.send(|_| Request::get(session.api().join(["user"])), decode).await {
        Ok((Account { login }, missing)) => {
            Ok(format!("authenticated as {login}, {left}{}", missing.unwrap_or_default()))
        }
        // The token is good, or the first request would have failed. One from an App or from
        // Actions belongs to no user.
        Err(error) if error.is_limit() || error.refusal().is_some_and(|it| it.status == 403) => {
            Ok(format!("authenticated, {left}"))
        }
        Err(error) => Err(("user", error)),
    }
}

/// Only a classic token tells its scopes.
fn missing_scopes(granted: &str) -> String {
    let has = |scope: &&str| granted.split(',').any(|it| it.trim() == *scope);
    let missing = SCOPES.iter().filter(|(any_of, _)| !any_of.iter().any(has));
    let missing: Vec<_> =
        missing.map(|(any_of, what)| format!("{} (for {what})", any_of[0])).collect();
    if missing.is_empty() {
        String::new()
    } else {
        format!("; the token lacks {}", missing.join(", "))
    }
}

async fn installation(session: &Session, app: &App) -> Result<String, Failure> {
    let Account { login } = ask_as_app(session, "app").await?;
    let detail = match app.installation_id {
        Some(id) => format!("installation {id}, {}", budget(session).await?),
        None if ask_as_app::<Vec<IgnoredAny>>(session, "app/installations").await?.is_empty() => {
            return Err(("app/installations", Cause::NotInstalled("any owner".to_owned())));
        }
        None => "which finds its installation for each owner".to_owned(),
    };
    Ok(format!("authenticated as the App {login}, {detail}"))
}

async fn ask_as_app<T: DeserializeOwned + Send>(
    session: &Session,
    path: &'static str,
) -> Result<T, Failure> {
    let request = Request::get(session.api().join(path.split('/'))).signed_by_app();
    session.json(request).await.map_err(|error| (path, error))
}
