//! Tries what the scans assume of GitHub on one repository, by reading only.

mod budget;
mod costs;
mod kinds;
mod lists;
mod probe;
mod timestamps;

use std::sync::Arc;

use super::{Client, ClientOptions, Target};
use crate::{Error, ErrorKind};
use budget::Budget;
use probe::Probe;

/// How a server has behaved. It holds no name and no text from there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiveCheck {
    /// One for each assumption, and for each kind that did not come as expected.
    pub findings: Vec<Finding>,
    /// How many were sent.
    pub requests: u64,
}

/// What a [`LiveCheck`] has seen of one thing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The assumption in a word or two, or the kind.
    pub name: &'static str,
    /// Whether it holds.
    pub verdict: Verdict,
    /// What was seen, in numbers.
    pub detail: String,
}

/// Whether an assumption holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The server behaved as assumed.
    Holds,
    /// It did not, in a way that reads allow for.
    Tolerated,
    /// It did not, and reads rely on it.
    Differs,
    /// The repository has nothing that would show it, or the request failed.
    Unknown,
}

type Observed = Result<(Verdict, String), Error>;
type Trial = fn(&Probe) -> Observed;

const TRIALS: [(&str, Trial); 14] = [
    ("since-filter", lists::since_filter),
    ("node-ids", lists::node_ids),
    ("counts", lists::counts),
    ("pull-order", lists::pull_order),
    ("timelines", lists::timelines),
    ("update-times", timestamps::update_times),
    ("new-comments", timestamps::new_comments),
    ("edited-comments", timestamps::edited_comments),
    ("reviews", timestamps::reviews),
    ("pushes", timestamps::pushes),
    ("tags", timestamps::tags),
    ("not-modified", costs::not_modified),
    ("count-cost", costs::count_cost),
    ("fingerprint", costs::fingerprint),
];

impl LiveCheck {
    /// It never sends more, redirects and signing in included.
    pub const MAX_REQUESTS: u64 = 200;

    /// Needs a credential and one repository. It neither retries nor waits, and stops at a rate limit.
    pub fn run(options: &ClientOptions, target: &Target) -> Result<Self, Error> {
        let budget = Arc::new(Budget::default());
        let client = Client::with_hooks(&options.clone().max_wait_seconds(0), budget.clone())?;
        if target.repository().is_none() || client.is_anonymous() {
            let problem = "a live check needs a credential and one repository, as owner/repo";
            return Err(Error::invalid(problem.to_owned()));
        }
        let set = client.repositories(target, None)?;
        let probe = Probe::new(&client, target);
        let try_one = |(name, trial): (&'static str, Trial)| {
            let (verdict, detail) = trial(&probe).unwrap_or_else(|error| failure(&error));
            Finding { name, verdict, detail }
        };
        let mut findings = Vec::from(TRIALS.map(try_one));
        findings.extend(kinds::read_each(&client, &budget, target, &set));
        Ok(Self { findings, requests: budget.spent() })
    }
}

/// Only its class, since the message has names.
fn failure(error: &Error) -> (Verdict, String) {
    let (verdict, detail) = match error.kind {
        ErrorKind::Cancelled => (Verdict::Unknown, "no request was left"),
        ErrorKind::RateLimited => (Verdict::Unknown, "a rate limit was reached"),
        ErrorKind::Unavailable => (Verdict::Unknown, "the server failed"),
        _ if is_closed(error) => (Verdict::Unknown, "refused, or switched off"),
        ErrorKind::Rejected => (Verdict::Differs, "the server rejected the request"),
        _ => (Verdict::Differs, "the answer was not as expected"),
    };
    (verdict, detail.to_owned())
}

fn is_closed(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Unauthorized | ErrorKind::Forbidden | ErrorKind::NotFound)
        || error.remedy == Some(crate::Remedy::SwitchOn)
}

/// `odd` of `all` things are not as assumed, which would be `verdict`.
fn tally(odd: usize, all: usize, verdict: Verdict, what: &str) -> Observed {
    let verdict = match (all, odd) {
        (0, _) => Verdict::Unknown,
        (_, 0) => Verdict::Holds,
        _ => verdict,
    };
    Ok((verdict, format!("{odd} of {all} {what}")))
}
