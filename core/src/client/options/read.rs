//! A read's options, and which kinds take them.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{LARGEST_EXACT, OptionSpec};
use crate::catalog::Kind;
use crate::client::Checkpoint;
use crate::scan::{GitRows, Graph, Method, Partition, RepoSet};

options! {
    /// What a read delivers, and where it starts. With none set, it reads everything.
    pub struct ReadOptions, "read option", "known" {
        /// Rows to ask for in one request. Smaller pages cost more budget.
        per_page: integer(1, 100) = 100,
        /// For commits: a branch, tag or SHA. By default, the repository's default branch. Kinds that
        /// are read with git need a SHA in full, and take `*` for every branch.
        git_ref as "ref": text,
        /// For file changes: rows for merge commits too, against the first parent.
        merges: flag = false,
        /// For runs, their jobs and their attempts: only those of these workflows, each given by its file
        /// (`ci.yml`), name or id. Looking them up costs a request per repository.
        workflow: names,
        /// For secret alerts: the types to read, such as `password`. `default` stands for GitHub's default
        /// patterns, which are read if this is not set, and `all` for those and the generic ones.
        secret_types: names,
        /// Only warn of an item or a repository that GitHub will not serve. Without it, a full or
        /// watermark read delivers the rest and then fails. A feed always warns, and tries again.
        skip_unreadable: flag = false,
        /// Opt-in columns to add, or `all` for every one but `raw` and those that need a further scope
        /// or a patch.
        extra_columns: names,
        /// Exactly these columns, opt-in ones too, in the kind's order. pz sends its contract here.
        columns: names,
        /// Columns never to deliver, such as bodies and addresses. Those that identify or place a row
        /// are refused, and so is `raw` beside it.
        exclude_columns: names,
        /// The timestamp column of a watermark. It holds unsettled rows back, even with no bound.
        cursor: filled,
        /// Let the connector keep the position, in a token. The recommended way to sync.
        feed: flag = false,
        /// Read nothing older, by the kind's cursor: `2025-01-31` (UTC), or RFC 3339. That also leaves
        /// out an open issue that has not changed since.
        start_date: time,
        /// Another name for `start_date`.
        since: time,
        /// How long GitHub may take to list a change: 30 by default, and in a feed, where it delays
        /// nothing, 3600.
        settle_seconds: integer(0, 30 * 24 * 60 * 60),
        /// How old a run or deployment may be and still change, or a commit and still get checks and
        /// statuses. A feed also follows unfinished ones of any age.
        lookback_days: integer(0, 36_500) = 35,
        /// For feeds: stop cleanly after about this many charged requests, once the position has advanced.
        max_requests: integer(1, LARGEST_EXACT),
        /// For feeds: stop cleanly after about this long, once the position has advanced. No wait starts
        /// that would pass it.
        max_seconds: integer(1, LARGEST_EXACT),
        /// For feeds: also read every open issue, pull request or discussion again, for changes that move no timestamp.
        refresh_open: flag = false,
        /// For feeds of wildcards, and all kinds of a wildcard in `sync`: how many days a change may go
        /// unnoticed that shows in no count or timestamp of its repository, such as an edited comment.
        /// Without such a sign, a repository is then visited once in that many days.
        recheck_days: integer(0, 365) = 0,
        /// For wildcards: read only repositories with one of these names. `*` and `?` match any text and
        /// any character.
        repos: names,
        /// For wildcards: leave out repositories with these names or patterns.
        exclude_repos: names,
        /// For wildcards: read forks too.
        forks: flag = false,
        /// For wildcards: read archived repositories too.
        archived: flag = true,
    }
    checkpoint: Option<Checkpoint>,
    bounds: Option<(Bound<DateTime<Utc>>, Option<DateTime<Utc>>)>,
    selected: Vec<String>,
    limit: Option<u64>,
    batch_size: (Option<u64>, Option<u64>),
    timeout: Option<Duration>,
    label: Option<String>,
    set: Option<RepoSet>,
    partition: Option<Partition>,
    parents: Option<BTreeMap<u64, Vec<i64>>>,
}

const FOR_FEEDS: [&str; 3] = ["max_requests", "max_seconds", "refresh_open"];

impl ReadOptions {
    /// The options that only a wildcard takes.
    pub const FOR_WILDCARDS: &[&str] =
        &["repos", "exclude_repos", "forks", "archived", "recheck_days"];

    /// Goes on with a feed from where its last run ended.
    #[must_use]
    pub fn resume(self, checkpoint: impl Into<Option<Checkpoint>>) -> Self {
        Self { checkpoint: checkpoint.into(), ..self }
    }

    /// For a watermark: only rows whose [`cursor`](Self::cursor) is above `lower`, and up to and
    /// including `upper`.
    #[must_use]
    pub fn between(self, lower: Bound<DateTime<Utc>>, upper: Option<DateTime<Utc>>) -> Self {
        Self { bounds: Some((lower, upper)), ..self }
    }

    /// Delivers only these columns of the schema, in this order.
    #[must_use]
    pub fn select(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { selected: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Ends after this many rows, and fetches nothing beyond them.
    #[must_use]
    pub fn limit(self, rows: impl Into<Option<u64>>) -> Self {
        Self { limit: rows.into(), ..self }
    }

    /// The most rows in a batch, and about the most bytes.
    #[must_use]
    pub fn batch_size(self, rows: Option<u64>, bytes: Option<u64>) -> Self {
        Self { batch_size: (rows, bytes), ..self }
    }

    /// Cancels the read after this long. A feed stops more gently with `max_seconds`.
    #[must_use]
    pub fn timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }

    /// The read's name in [`Hooks::progress`](crate::Hooks::progress). By default, its entity.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Takes the repositories from a listing of the same target, and spares its requests.
    #[must_use]
    pub fn within(self, set: impl Into<Option<RepoSet>>) -> Self {
        Self { set: set.into(), ..self }
    }

    /// Reads one part of a [plan](crate::Client::plan).
    #[must_use]
    pub fn partition(self, partition: impl Into<Option<Partition>>) -> Self {
        Self { partition: partition.into(), ..self }
    }

    /// Reads, in place of a feed, all children of some [parents](Kind::parents): their numbers by the
    /// id of a repository of the [set](Self::within).
    #[must_use]
    pub fn parents(self, parents: BTreeMap<u64, Vec<i64>>) -> Self {
        let (feed, max_requests, max_seconds, refresh_open) = Default::default();
        Self { parents: Some(parents), feed, max_requests, max_seconds, refresh_open, ..self }
    }

    /// Whether `repos` and `exclude_repos` let a repository with this name through.
    pub fn chooses(&self, name: &str) -> bool {
        crate::client::resolve::filter(self).chooses_name(name)
    }

    /// The time before which no row is read.
    pub fn start(&self) -> Option<DateTime<Utc>> {
        self.start_date.or(self.since)
    }

    /// How long a feed allows GitHub to list a change.
    pub fn feed_settle(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.settle_seconds.unwrap_or(3600))
    }

    /// What GitHub expires is read within half the shortest time that it is kept.
    pub(crate) fn recheck_days_of(&self, kind: &Kind) -> u64 {
        self.recheck_days.unwrap_or(0).min(if kind.expires { 7 } else { 365 })
    }

    /// The options that are set and would have no effect, each with the reason.
    pub(crate) fn misplaced(&self, kind: &Kind, is_wildcard: bool) -> Vec<String> {
        let is_feed = self.feed == Some(true);
        let problem = |name: &str| {
            let problem = if !self.has(name) || (name == "feed" && !is_feed) {
                return None;
            } else if Self::FOR_WILDCARDS.contains(&name) && !is_wildcard {
                "is only valid for a wildcard, 'owner/*/kind'".to_owned()
            } else if !kind.takes(name) {
                let takers: Vec<_> =
                    Kind::all().filter(|it| it.takes(name)).map(Kind::name).collect();
                format!("is only valid for {} entities, not {}", takers.join(", "), kind.name)
            } else if (FOR_FEEDS.contains(&name)
                || (name == "recheck_days" && kind.cursor.is_some() && self.parents.is_none()))
                && !is_feed
            {
                "needs 'feed: true'".to_owned()
            } else if name == "since" && self.start_date.is_some() {
                "is another name for 'start_date'; keep one".to_owned()
            } else {
                return None;
            };
            Some(format!("'{name}' {problem}"))
        };
        Self::SPECS.iter().filter_map(|spec| problem(spec.name)).collect()
    }
}

impl Kind {
    /// Whether the [read option](ReadOptions::SPECS) with this name applies to it.
    pub fn takes(&self, option: &str) -> bool {
        let source = self.list.source;
        let is_history = source.git().is_some() && source.graph().is_none();
        match option {
            "ref" => is_history || matches!(source.rest(), Some(Method::CommitGraph)),
            "per_page" => !is_history,
            "merges" => matches!(source.git(), Some(GitRows::Files | GitRows::PullFiles(_))),
            "workflow" => self.list.has_workflows,
            "secret_types" => self.list.has_secret_types,
            "lookback_days" => source.looks_back(),
            "refresh_open" => source.graph().is_some_and(Graph::is_numbered),
            "feed" | "start_date" | "since" | "max_requests" | "max_seconds" => {
                self.cursor.is_some()
            }
            _ if ReadOptions::FOR_WILDCARDS.contains(&option) => !self.is_of_owner(),
            _ => ReadOptions::SPECS.iter().any(|spec| spec.name == option),
        }
    }
}
