//! All that a seed decides before the first request.

use std::ops::Range;

use fake_github::{Cap, Caps, Config, DAY, Ending, GraphqlConfig, Time};
use fastrand::Rng;

use super::kinds::{SUBJECTS, Subject};
use super::ways::{WAYS, Way};
use super::{one_in, pick};

/// In points.
pub(super) const DEAREST_QUERY: u64 = 6;
const SMALL_BUDGETS: Range<u64> = DEAREST_QUERY..30;
/// Lists inside a parent whose count shows that they were cut short, and outer ones likewise.
const COUNTED_LISTS: [&str; 6] =
    ["reviews", "comments", "commits", "files", "statuses", "checkSuites"];
const OUTER_LISTS: [&str; 4] = ["pullRequests", "issues", "discussions", "refs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credential {
    Anonymous,
    Token,
    App,
}

/// A test may alter the public fields, to show that the oracle notices.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub subject: &'static Subject,
    pub(super) way: &'static Way,
    pub is_wildcard: bool,
    /// What `plan` is asked for.
    pub(super) most_partitions: u32,
    pub(super) refresh_open: bool,
    pub server: Config,
    pub credential: Credential,
    pub per_page: usize,
    /// The `settle_seconds` and `lookback_days` that reads are given.
    pub settle_seconds: Time,
    pub lookback_days: Time,
    pub has_faults: bool,
    pub changes_during_reads: bool,
    /// How late the server may list a change, and for how long a finished run may change.
    pub(super) listing_lag: Time,
    pub(super) runs_change_for: Time,
    pub(super) run_index_lag: Time,
    pub(super) first_rows: usize,
    pub(super) syncs: usize,
    pub(super) rng: Rng,
}

impl Scenario {
    pub fn new(seed: u64) -> Self {
        Self::among(SUBJECTS, seed)
    }

    pub fn among(subjects: &[&'static Subject], seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let per_page = pick(&mut rng, &[1, 2, 3, 4, 5, 7, 10, 10, 10, 20, 30, 100]);
        // One draw however many there are, so that a seed replays with its own kind alone.
        let subject = subjects[rng.u32(..) as usize % subjects.len()];
        let way = &WAYS[if subject.times.is_empty() { 0 } else { rng.usize(..WAYS.len()) }];
        let is_wildcard = one_in(&mut rng, 3);
        // Whether a cap excuses a failure is judged by all rows of the history.
        let may_have_caps = !is_wildcard && !subject.needs_credential;
        let has_small_caps = may_have_caps && (3..=20).contains(&per_page) && rng.bool();
        let server = Config {
            seed,
            order_jitter: pick(&mut rng, &[0, 0, 1, 2]),
            gzip: one_in(&mut rng, 20),
            limit_status: pick(&mut rng, &[403, 429]),
            caps: if has_small_caps { small_caps(&mut rng, per_page) } else { Caps::default() },
            graphql: GraphqlConfig {
                budget: one_in(&mut rng, 5).then(|| rng.u64(SMALL_BUDGETS)),
                limit_type: pick(&mut rng, &["RATE_LIMITED", "RATE_LIMIT"]),
                offset_cursors: rng.bool(),
                cut_after: match Some(pick(&mut rng, &COUNTED_LISTS)).filter(|_| rng.bool()) {
                    Some(field) => (field, rng.usize(1..=10)),
                    None => GraphqlConfig::default().cut_after,
                },
                false_ends: Some(pick(&mut rng, &OUTER_LISTS)).filter(|_| rng.bool()),
                ..GraphqlConfig::default()
            },
            ..match rng.u32(..4) {
                0 => Config::enterprise(),
                1 => Config { budget: Some(rng.u64(SMALL_BUDGETS)), ..Config::default() },
                _ => Config::default(),
            }
        };
        let settle_seconds = pick(&mut rng, &[1, 3, 10, 30, 30, 300, 3600]);
        let lookback_days = rng.i64(1..=3);
        let most_rows = if has_small_caps { 35 } else { (per_page * 6).min(75) };
        Self {
            subject,
            way,
            is_wildcard,
            most_partitions: pick(&mut rng, &[1, 1, 2, 5]),
            refresh_open: way.is_feed && subject.takes_refresh_open && rng.bool(),
            server,
            credential: {
                use Credential::*;
                let all = [Anonymous, App, Token, Token, Token, Token];
                pick(&mut rng, &all[subject.needs_credential.into()..])
            },
            per_page,
            settle_seconds,
            lookback_days,
            has_faults: !one_in(&mut rng, 5),
            changes_during_reads: true,
            listing_lag: if one_in(&mut rng, 4) { 0 } else { settle_seconds },
            runs_change_for: lookback_days * DAY,
            // Beyond its cap, the list of runs can only be read through the index.
            run_index_lag: if has_small_caps { 0 } else { 30 * DAY },
            first_rows: if one_in(&mut rng, 20) { 0 } else { rng.usize(..=most_rows) },
            syncs: rng.usize(2..=4),
            rng,
        }
    }

    /// The name of the way of reading.
    pub fn way(&self) -> &'static str {
        self.way.name
    }
}

/// Like GitHub's, these are round and longer than a page.
fn small_caps(rng: &mut Rng, per_page: usize) -> Caps {
    let mut cap = || Cap {
        rows: (per_page / 10 + rng.usize(1..=2)) * 10,
        ending: pick(rng, &[Ending::Silent, Ending::SilentThenRefused, Ending::Refused]),
    };
    let (comments, runs, filtered_runs, releases) = (cap(), cap(), cap(), cap());
    Caps {
        comments,
        runs,
        filtered_runs,
        releases: Cap { rows: releases.rows + 20, ending: Ending::Refused },
        issues_without_cursor: comments.rows,
        unpaged_compare: 5,
        total_count: pick(rng, &[filtered_runs.rows + 5, Caps::default().total_count]),
        ..Caps::default()
    }
}
