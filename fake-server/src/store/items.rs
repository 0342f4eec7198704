//! The rows of a repository, commits aside.

use std::sync::Arc;

use super::{Commit, Event, Job, Link, Milestone, Review, Verbatim, id_of_name, node_id};
use crate::{Kind, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct User {
    pub id: u64,
    pub login: String,
    /// `User`, `Bot` or `Organization`. GraphQL also has `Mannequin` and `EnterpriseUserAccount`,
    /// and `Team` and `EnterpriseTeam` as reviewers.
    pub account_type: &'static str,
}

impl User {
    /// The same login always has the same id. One that ends in `[bot]` is a bot.
    pub fn named(login: &str) -> Self {
        Self {
            id: id_of_name(login),
            login: login.to_owned(),
            account_type: if login.ends_with("[bot]") { "Bot" } else { "User" },
        }
    }

    /// `user7` for 7.
    pub fn numbered(number: u64) -> Self {
        Self::named(&format!("user{number}"))
    }

    pub fn organization(login: &str) -> Self {
        Self::of_type("Organization", login)
    }

    /// A team's login is its slug.
    pub fn of_type(account_type: &'static str, login: &str) -> Self {
        Self { account_type, ..Self::named(login) }
    }

    pub fn node_id(&self) -> String {
        let prefix = match self.account_type {
            "Organization" => "O",
            "Bot" => "BOT",
            "Team" => "T",
            _ => "U",
        };
        node_id(prefix, self.id)
    }
}

/// How an author stands to the repository.
pub(crate) fn association(author: &Option<User>) -> &'static str {
    match author {
        Some(user) if user.account_type == "User" => {
            ["MEMBER", "CONTRIBUTOR"][user.id as usize % 2]
        }
        _ => "NONE",
    }
}

/// An issue, or the part of a pull request that is one.
#[derive(Clone, Debug, Default)]
pub struct Issue {
    pub id: u64,
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    pub author: Option<User>,
    pub labels: Vec<String>,
    pub assignees: Vec<User>,
    pub milestone: Option<Milestone>,
    pub comments: u64,
    pub reactions: u64,
    /// It is locked if there is a reason.
    pub lock_reason: Option<String>,
    pub issue_type: Option<String>,
    /// The parent issue's `owner/name` and number.
    pub parent: Option<(String, u64)>,
    pub blocked_by: Vec<Link>,
    pub relates_to: Vec<Link>,
    /// They are in its timeline, and not among REST's events.
    pub mentions: Vec<Arc<Event>>,
    /// Custom fields: name and text.
    pub field_values: Vec<(String, String)>,
    pub created_at: Time,
    pub updated_at: Time,
    /// It is open while this is `None`.
    pub closed_at: Option<Time>,
    pub closed_by: Option<User>,
    pub state_reason: Option<String>,
    /// Its timeline. Children are held by their parent, so that a late listing delays both.
    pub events: Vec<Arc<Event>>,
    pub pull: Option<Pull>,
    pub verbatim: Option<Verbatim>,
}

impl Issue {
    pub fn node_id(&self) -> String {
        self.pull.as_ref().map_or_else(|| node_id("I", self.id), |it| node_id("PR", it.id))
    }

    /// A pull is in both lists, unless it was given as the JSON of one.
    pub(crate) fn is_listed_in(&self, kind: Kind) -> bool {
        match &self.verbatim {
            Some(verbatim) => verbatim.kind == kind,
            None => kind == Kind::Issues || self.pull.is_some(),
        }
    }
}

/// What a pull request has beyond its [`Issue`].
#[derive(Clone, Debug, Default)]
pub struct Pull {
    /// Its id in `pulls`, which differs from its id in `issues`.
    pub id: u64,
    pub draft: bool,
    pub base_ref: String,
    pub base_sha: String,
    pub head_ref: String,
    pub head_sha: String,
    /// The head's repository is gone, and its owner and label with it.
    pub fork_deleted: bool,
    pub requested_reviewers: Vec<User>,
    pub requested_teams: Vec<String>,
    pub auto_merge: bool,
    pub merge_commit_sha: Option<String>,
    pub merged_at: Option<Time>,
    pub merged_by: Option<User>,
    /// `APPROVED`, `CHANGES_REQUESTED` or `REVIEW_REQUIRED`, if reviews are required.
    pub review_decision: Option<&'static str>,
    pub additions: u64,
    pub deletions: u64,
    pub changed_files: u64,
    pub review_comments: u64,
    /// The numbers of the issues that merging it closes.
    pub closes: Vec<u64>,
    pub reviews: Vec<Arc<Review>>,
    /// Oldest first.
    pub commits: Vec<Arc<Commit>>,
    pub files: Vec<Arc<ChangedFile>>,
}

#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub path: String,
    /// `ADDED`, `DELETED`, `MODIFIED` and so on.
    pub change_type: &'static str,
    pub additions: u64,
    pub deletions: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Comment {
    pub id: u64,
    pub issue_number: u64,
    pub on_pull: bool,
    pub body: String,
    pub author: Option<User>,
    /// The slug of the App that wrote it.
    pub app: Option<String>,
    pub reactions: u64,
    pub created_at: Time,
    pub updated_at: Time,
    pub verbatim: Option<Verbatim>,
}

#[derive(Clone, Debug, Default)]
pub struct Release {
    pub id: u64,
    pub tag_name: String,
    pub target_commitish: String,
    pub name: Option<String>,
    pub body: Option<String>,
    pub author: Option<User>,
    pub prerelease: bool,
    /// The date of the tagged commit, so it can be long before the release was made.
    pub created_at: Time,
    pub updated_at: Option<Time>,
    /// It is a draft while this is `None`.
    pub published_at: Option<Time>,
    pub assets: Vec<Asset>,
    pub verbatim: Option<Verbatim>,
}

#[derive(Clone, Debug)]
pub struct Asset {
    pub id: u64,
    pub name: String,
    pub download_count: u64,
    pub created_at: Time,
    pub updated_at: Time,
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub id: u64,
    pub name: Option<String>,
    pub display_title: String,
    pub run_number: u64,
    pub run_attempt: u64,
    pub workflow_id: u64,
    pub workflow_path: String,
    pub check_suite_id: u64,
    pub event: String,
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub head_branch: Option<String>,
    pub head_sha: String,
    pub head_commit: Option<Arc<Commit>>,
    pub pull_numbers: Vec<u64>,
    pub actor: Option<User>,
    pub triggering_actor: Option<User>,
    pub created_at: Time,
    pub updated_at: Time,
    pub run_started_at: Time,
    /// Those of all attempts.
    pub jobs: Vec<Arc<Job>>,
    /// The run as it was before each re-run.
    pub earlier_attempts: Vec<Arc<Run>>,
    pub verbatim: Option<Verbatim>,
}

impl Run {
    /// The first is the earliest, and the last the run itself.
    pub fn attempts(&self) -> impl Iterator<Item = &Self> {
        self.earlier_attempts.iter().map(Arc::as_ref).chain([self])
    }

    pub fn complete(&mut self, conclusion: &str) {
        self.status = Some("completed".into());
        self.conclusion = Some(conclusion.into());
    }
}
