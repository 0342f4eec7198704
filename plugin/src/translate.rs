//! The library's errors, outcomes and counts in the table's types.

use pz_github_core::{Error, ErrorKind, Outcome, RepoOutcome, Stats};
use pz_plugin_abi::{self as abi, ErrorCode, Part, PartOutcome};

pub(crate) fn error(error: Error) -> abi::Error {
    let code = match error.kind {
        ErrorKind::InvalidConfig => ErrorCode::InvalidConfig,
        ErrorKind::InvalidState => ErrorCode::InvalidState,
        ErrorKind::Unauthorized => ErrorCode::Unauthorized,
        ErrorKind::Forbidden => ErrorCode::Forbidden,
        ErrorKind::NotFound => ErrorCode::NotFound,
        ErrorKind::Rejected => ErrorCode::Rejected,
        ErrorKind::RateLimited => ErrorCode::RateLimited,
        ErrorKind::Unavailable => ErrorCode::Unavailable,
        ErrorKind::BadResponse => ErrorCode::BadResponse,
        ErrorKind::Incomplete => ErrorCode::Incomplete,
        ErrorKind::Cancelled => ErrorCode::Cancelled,
        _ => ErrorCode::Internal,
    };
    let mut translated = abi::Error::new(code, format!("github: {error}"));
    translated.transient = error.is_transient();
    (translated.hint, translated.retry_after) = (error.hint, error.retry_after);
    translated
}

pub(crate) fn outcome(outcome: Outcome) -> PartOutcome {
    match outcome {
        Outcome::Complete => PartOutcome::Complete,
        Outcome::Unchanged => PartOutcome::Unchanged,
        Outcome::Partial => PartOutcome::Partial,
        Outcome::SwitchedOff => PartOutcome::SwitchedOff,
        Outcome::Refused => PartOutcome::Refused,
        Outcome::Failed => PartOutcome::Failed,
        Outcome::Excluded => PartOutcome::Excluded,
        _ => PartOutcome::Unfinished,
    }
}

pub(crate) fn part(repo: RepoOutcome) -> Part {
    let mut part = Part::default();
    (part.id, part.name, part.reason) = (repo.id, repo.name, repo.reason);
    part.outcome = outcome(repo.outcome);
    part
}

/// The two have the same names.
pub(crate) fn stats(stats: &Stats) -> abi::Stats {
    serde_json::from_value(serde_json::json!(stats)).unwrap_or_default()
}
