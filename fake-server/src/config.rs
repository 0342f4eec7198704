//! The switches of a server. All but `port`, `tls` and `clock` may be changed while it runs.

use std::time::Duration;

use crate::{Clock, SecondaryLimits, ServerTime, Time, digest};

#[derive(Clone, Debug)]
pub struct Config {
    /// 0 takes any free port.
    pub port: u16,
    /// Serve HTTPS, with a certificate signed by [`Server::ca_pem`](crate::Server::ca_pem).
    pub tls: bool,
    /// The clock to start with. From then on it is [`State::clock`](crate::State::clock).
    pub clock: Clock,
    /// Decides the order of releases and of the entries in a `Link` header.
    pub seed: u64,
    /// Leave out the URLs and counters that make up most of a real body.
    pub slim: bool,
    /// Compress for clients that ask.
    pub gzip: bool,
    /// The least real time from a request to its response.
    pub latency: Duration,
    /// Makes answers take time by their size, which the [`Clock`] sleeps or skips.
    pub server_time: Option<ServerTime>,
    pub secondary_limits: Option<SecondaryLimits>,
    /// Keep a [`Record`](crate::Record) of each request.
    pub record: bool,
    /// Serve the API under `/api/v3`, and a web page everywhere else.
    pub api_v3_prefix: bool,
    /// Page `issues` by cursor, as github.com does, and not by number.
    pub issue_cursors: bool,
    /// Requests an hour for each caller. `None` turns limits, their headers and `/rate_limit` off.
    pub budget: Option<u64>,
    /// The status of a refusal for a limit: GitHub uses both 403 and 429.
    pub limit_status: u16,
    /// Runs, deployments and stargazers are sorted as if made up to this many seconds later.
    pub order_jitter: Time,
    /// Traffic has only the last 14 times 24 hours, so its oldest day is partial.
    pub traffic_window: bool,
    pub caps: Caps,
    pub graphql: GraphqlConfig,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            port: 0,
            tls: false,
            clock: Clock::real(),
            seed: 0,
            slim: false,
            gzip: true,
            latency: Duration::ZERO,
            server_time: None,
            secondary_limits: None,
            record: true,
            api_v3_prefix: false,
            issue_cursors: true,
            budget: Some(5000),
            limit_status: 403,
            order_jitter: 0,
            traffic_window: false,
            caps: Caps::default(),
            graphql: GraphqlConfig::default(),
        }
    }
}

impl Config {
    /// The time by which a list in order of creation sorts a row.
    pub(crate) fn sort_time(&self, id: u64, created_at: Time) -> Time {
        created_at
            + (digest::shuffled(self.seed, id) % (self.order_jitter as u64 + 1)).cast_signed()
    }

    /// GitHub Enterprise Server as it is installed, with rate limits off.
    pub fn enterprise() -> Self {
        Self { api_v3_prefix: true, issue_cursors: false, budget: None, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GraphqlConfig {
    /// Points an hour for each caller, if not as many as [`Config::budget`] has requests.
    pub budget: Option<u64>,
    /// The error type for a spent budget: GitHub uses both `RATE_LIMITED` and `RATE_LIMIT`.
    pub limit_type: &'static str,
    /// Cursors count rows, so paging skips one when an earlier one goes. Otherwise they are positions.
    pub offset_cursors: bool,
    /// The schema of an older Enterprise Server. It lacks issue types and fields, multi-select
    /// fields, the event for a project's status, `EnterpriseTeam`, `totalCommentsCount` and the
    /// argument `archivedStates`.
    pub older_schema: bool,
    /// Answer without a credential, which GitHub never does. For a client that cannot be given one.
    pub anonymous: bool,
    /// Every query that could return more nodes than this gets a 502.
    pub time_out_above_nodes: u64,
    /// The list of a pull's commits ends here, though its `totalCount` does not.
    pub pull_commits: usize,
    /// The list of a pull's files ends here, though its `changedFiles` does not.
    pub pull_files: usize,
    /// In one answer, the connections with this field name after so many are empty, with no error.
    pub cut_after: (&'static str, usize),
    /// The connections with this field name say of every page that it is the last.
    pub false_ends: Option<&'static str>,
    /// An IP allow list refuses every repository here, and none in REST.
    pub ip_allow_list: bool,
}

impl Default for GraphqlConfig {
    fn default() -> Self {
        Self {
            budget: None,
            limit_type: "RATE_LIMITED",
            offset_cursors: false,
            older_schema: false,
            anonymous: false,
            time_out_above_nodes: u64::MAX,
            pull_commits: 250,
            pull_files: 3000,
            cut_after: ("timelineItems", 10),
            false_ends: None,
            ip_allow_list: false,
        }
    }
}

/// How far into its result one query can reach. The defaults are those of github.com.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    /// Review comments too.
    pub comments: Cap,
    pub events: Cap,
    pub releases: Cap,
    pub runs: Cap,
    /// Runs asked for with `created` or another filter.
    pub filtered_runs: Cap,
    /// The rows of `issues` that a `page` without a cursor can reach.
    pub issues_without_cursor: usize,
    /// The commits of a comparison that is not paged.
    pub unpaged_compare: usize,
    /// The `total_count` of runs stops here.
    pub total_count: usize,
}

impl Default for Caps {
    fn default() -> Self {
        Self {
            comments: Cap { rows: 30_000, ending: Ending::SilentThenRefused },
            events: Cap { rows: 30_000, ending: Ending::SilentThenRefused },
            releases: Cap { rows: 10_000, ending: Ending::Refused },
            runs: Cap { rows: 40_000, ending: Ending::SilentThenRefused },
            filtered_runs: Cap { rows: 1000, ending: Ending::Silent },
            issues_without_cursor: 9900,
            unpaged_compare: 250,
            total_count: 2500,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cap {
    pub rows: usize,
    pub ending: Ending,
}

impl Cap {
    pub const NONE: Self = Self { rows: usize::MAX, ending: Ending::Silent };
}

/// What a client meets at a cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No `next` link, and the pages beyond are empty.
    Silent,
    /// No `next` link, and the pages beyond are 422.
    SilentThenRefused,
    /// A `next` link that leads to a 422.
    Refused,
}
