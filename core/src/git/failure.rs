//! What it means that git failed.

use std::io;
use std::process::ExitStatus;

use crate::error::{Cause, Refusal, RefusalKind};

const OUT_OF_ROOM: [&str; 4] = ["no space left", "quota exceeded", "file too large", "disk full"];
const NO_CONTACT: [&str; 4] = ["could not resolve", "failed to connect", " certificate", "ca cert"];
const BROKEN_TRANSFER: [&str; 8] = [
    "unable to access",
    "rpc failed",
    "early eof",
    "hung up",
    "unexpected disconnect",
    "protocol error",
    "expected flush",
    "is this a git repository",
];

/// `complaint` is git's standard error. What neither the server nor the disk explains is put down
/// to the clone, since a new one is the only cure left. Each sign has a space, as the repository's
/// URL, which git quotes, has none.
pub(super) fn classify(exit: ExitStatus, complaint: &str) -> Cause {
    let lower = complaint.to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
    let status = lower.split_once("returned error: ").and_then(|(_, it)| it.get(..3)?.parse().ok());
    // A signal, or on Windows an exception.
    let has_crashed = exit.code().is_none_or(i32::is_negative);
    let (status, cause) = match status {
        _ if has_crashed => return Cause::Interrupted(format!("git ended by {exit}")),
        _ if says(&OUT_OF_ROOM) => return Cause::Disk(format!("git: {complaint}")),
        // Throttling arrives as 403 too.
        Some(status) if status == 429 || says(&["rate limit", "too many requests"]) => {
            (status, RefusalKind::SecondaryLimit)
        }
        Some(403) if says(&[" saml"]) => (403, RefusalKind::SingleSignOn),
        Some(403) if says(&["ip allow list"]) => (403, RefusalKind::IpAllowList),
        Some(403) => (403, RefusalKind::MissingPermission("Contents".to_owned())),
        Some(status @ 500..) => (status, RefusalKind::ServerError),
        Some(401) => (401, RefusalKind::Unauthorized),
        Some(status) => (status, RefusalKind::Other),
        None if says(&["could not read username", "authentication failed"]) => {
            (401, RefusalKind::Unauthorized)
        }
        None if says(&["' not found"]) => (404, RefusalKind::NotFound),
        None if says(&["not our ref", "unadvertised object"]) => return Cause::CommitGone,
        None if says(&NO_CONTACT) => return Cause::Unreachable(format!("git: {complaint}")),
        None if says(&BROKEN_TRANSFER) => return Cause::Interrupted(format!("git: {complaint}")),
        None => return Cause::DamagedClone(complaint.to_owned()),
    };
    Cause::Refused(Box::new(Refusal {
        status,
        cause,
        message: Some(format!("git: {complaint}")),
        body: String::new(),
        retry_after: None,
        exhausted: false,
    }))
}

pub(super) fn unreadable(what: &str) -> Cause {
    Cause::DamagedClone(format!("git's output lacks {what}"))
}

pub(super) fn temporary_file(error: io::Error) -> Cause {
    Cause::Disk(format!("a file in {}: {error}", std::env::temp_dir().display()))
}
