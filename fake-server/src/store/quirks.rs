//! The ways in which GitHub has been seen to misbehave over one repository's rows.

use std::collections::{BTreeMap, BTreeSet};

use crate::Time;

#[derive(Clone, Debug, Default)]
pub struct Quirks {
    /// By the number of an issue, pull or discussion: the time by which GraphQL and REST's `pulls`
    /// sort it when they sort by update, whatever time it shows.
    pub misplaced: BTreeMap<u64, Time>,
    /// Pulls with `changedFiles: 0` and `files: null`. REST lists their files.
    pub huge_diffs: BTreeSet<u64>,
    /// Either list of comments is a 502 when it ascends from a `since` before this.
    pub comments_time_out_before: Option<Time>,
    /// What leaves `pushed_at` as it is.
    pub pushed_at_ignores: RefChanges,
    /// By the name of a GraphQL connection, such as `issues` or a workflow's `runs`: what is added
    /// to its `totalCount`. Filters take the rows for closed, and as old as the repository.
    pub count_errors: BTreeMap<&'static str, i64>,
    /// `totalCount` includes the issues, pulls and comments that are hidden as spam.
    pub counts_include_hidden: bool,
    /// The paths, such as `releases`, of REST lists that answer 200 with no rows.
    pub empty_lists: BTreeSet<&'static str>,
    /// With issues switched off, `issues` is no 410. It lists the pulls alone, so it may be empty.
    pub issues_off_answers_200: bool,
    /// For so many seconds a bill of materials is not ready.
    pub sbom_delay: Time,
    /// Issues, pulls, discussions and their children are not found by id while switched off.
    pub off_hides_nodes: bool,
}

/// No source says whether tags and deleted branches move `pushed_at`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RefChanges {
    #[default]
    None,
    TagsAndDeletions,
    All,
}

impl Quirks {
    pub(crate) fn sort_time(&self, number: u64, updated_at: Time) -> Time {
        self.misplaced.get(&number).copied().unwrap_or(updated_at)
    }
}

/// What is wrong with one node, for as long as it is in [`State::broken`](crate::State::broken).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Breakage {
    /// The GraphQL field that fails. `None` for the node itself, however little is asked of it.
    pub field: Option<&'static str>,
    pub symptom: Symptom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// A null with `FORBIDDEN`, from another organisation's single sign-on.
    SingleSignOn,
    /// The same, from another organisation's IP allow list.
    IpAllowList,
    /// A null with an error that has no type.
    Error,
    /// Every query that reaches it is a 200 with that error and no data.
    NoData,
    /// Every query that reaches it is a 502.
    BadGateway,
    /// So is every REST answer that would hold it.
    BadGatewayInRest,
}
