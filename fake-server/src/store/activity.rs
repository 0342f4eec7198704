//! What happens on a pull or an issue, and deployments. Enums are spelled as in GraphQL.

use super::{Link, User};
use crate::Time;

#[derive(Clone, Debug, Default)]
pub struct Review {
    pub id: u64,
    /// `APPROVED`, `CHANGES_REQUESTED`, `COMMENTED`, `DISMISSED` or `PENDING`.
    pub state: &'static str,
    pub author: Option<User>,
    pub body: String,
    pub commit_sha: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
    /// `None` while it is pending.
    pub submitted_at: Option<Time>,
}

/// A comment on a line or a file of a pull.
#[derive(Clone, Debug, Default)]
pub struct ReviewComment {
    pub id: u64,
    pub pull_number: u64,
    pub review_id: Option<u64>,
    pub in_reply_to_id: Option<u64>,
    pub author: Option<User>,
    pub body: String,
    pub path: String,
    /// `None` once the code has moved on.
    pub line: Option<u64>,
    pub start_line: Option<u64>,
    /// `None` for a comment on the whole file.
    pub original_line: Option<u64>,
    pub original_start_line: Option<u64>,
    pub commit_sha: String,
    pub original_commit_sha: String,
    pub diff_hunk: String,
    /// For the first comment of a thread.
    pub resolved_by: Option<User>,
    pub reactions: u64,
    pub created_at: Time,
    pub updated_at: Time,
}

/// An entry of a timeline. Each type shows only the fields that it has on GitHub.
#[derive(Clone, Debug)]
pub struct Event {
    pub id: u64,
    pub event_type: EventType,
    pub created_at: Time,
    pub actor: Option<User>,
    /// Who was assigned, or asked to review.
    pub target: Option<User>,
    /// The label, milestone, title, status, issue type, field value, dismissal message or new head.
    pub value: Option<String>,
    /// The title, status, issue type, field value, review state or head before.
    pub previous_value: Option<String>,
    /// A multi-select field has these in place of values.
    pub options: Option<Vec<String>>,
    pub previous_options: Option<Vec<String>>,
    /// The name of one of the owner's issue fields. Any other name stands for a text field.
    pub field: Option<String>,
    pub state_reason: Option<&'static str>,
    /// The commit that closed, merged or referenced the item.
    pub commit_sha: Option<String>,
    /// The pull that closed the item, in place of a commit.
    pub closing_pull: Option<u64>,
    pub review_id: Option<u64>,
    /// One of the owner's projects. Any other number shows as a deleted project.
    pub project_number: Option<u64>,
    pub sub_issue: Option<u64>,
    /// Where the item was mentioned.
    pub source: Option<Link>,
    /// The slug of the App that acted.
    pub app: Option<String>,
}

impl Event {
    pub fn node_id(&self) -> String {
        super::node_id("E", self.id)
    }
}

/// Named as in GraphQL, without `Event`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventType {
    Closed,
    Reopened,
    Assigned,
    Unassigned,
    Labeled,
    Unlabeled,
    Milestoned,
    Demilestoned,
    RenamedTitle,
    Locked,
    Unlocked,
    Mentioned,
    Referenced,
    ProjectV2ItemStatusChanged,
    Merged,
    ReadyForReview,
    ConvertToDraft,
    ReviewRequested,
    ReviewRequestRemoved,
    ReviewDismissed,
    HeadRefForcePushed,
    AutoMergeEnabled,
    AutoMergeDisabled,
    AddedToMergeQueue,
    RemovedFromMergeQueue,
    IssueTypeAdded,
    IssueTypeChanged,
    IssueTypeRemoved,
    IssueFieldAdded,
    IssueFieldChanged,
    IssueFieldRemoved,
    Subscribed,
    Unsubscribed,
    Pinned,
    /// No timeline shows it here.
    SubIssueAdded,
    /// See [`RepoMut::add_mention`](super::RepoMut::add_mention).
    CrossReferenced,
}

impl EventType {
    pub const ON_BOTH: [Self; 14] = [
        Self::Closed,
        Self::Reopened,
        Self::Assigned,
        Self::Unassigned,
        Self::Labeled,
        Self::Unlabeled,
        Self::Milestoned,
        Self::Demilestoned,
        Self::RenamedTitle,
        Self::Locked,
        Self::Unlocked,
        Self::Mentioned,
        Self::Referenced,
        Self::ProjectV2ItemStatusChanged,
    ];
    pub const ON_PULLS: [Self; 11] = [
        Self::Merged,
        Self::ReadyForReview,
        Self::ConvertToDraft,
        Self::ReviewRequested,
        Self::ReviewRequestRemoved,
        Self::ReviewDismissed,
        Self::HeadRefForcePushed,
        Self::AutoMergeEnabled,
        Self::AutoMergeDisabled,
        Self::AddedToMergeQueue,
        Self::RemovedFromMergeQueue,
    ];
    pub const ON_ISSUES: [Self; 6] = [
        Self::IssueTypeAdded,
        Self::IssueTypeChanged,
        Self::IssueTypeRemoved,
        Self::IssueFieldAdded,
        Self::IssueFieldChanged,
        Self::IssueFieldRemoved,
    ];
    /// These are no rows of a timeline kind, so a reader has to filter them out.
    pub const NOISE: [Self; 3] = [Self::Subscribed, Self::Unsubscribed, Self::Pinned];

    /// `RenamedTitleEvent` for `RenamedTitle`.
    pub fn type_name(self) -> String {
        format!("{self:?}Event")
    }

    /// `RENAMED_TITLE_EVENT` for `RenamedTitle`.
    pub(crate) fn item_type(self) -> String {
        let mut name = String::new();
        for letter in self.type_name().chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('_');
            }
            name.push(letter.to_ascii_uppercase());
        }
        name
    }
}

#[derive(Clone, Debug, Default)]
pub struct Deployment {
    pub id: u64,
    pub sha: String,
    pub git_ref: String,
    pub task: String,
    pub environment: String,
    pub original_environment: String,
    pub production_environment: bool,
    pub transient_environment: bool,
    pub description: Option<String>,
    /// An object, or a string.
    pub payload: serde_json::Value,
    pub creator: Option<User>,
    pub created_at: Time,
    pub updated_at: Time,
    pub statuses: Vec<DeploymentStatus>,
}

#[derive(Clone, Debug, Default)]
pub struct DeploymentStatus {
    pub id: u64,
    /// `SUCCESS`, `IN_PROGRESS`, `INACTIVE` and so on.
    pub state: &'static str,
    pub environment: Option<String>,
    pub description: Option<String>,
    /// GraphQL allows no null here, and shows `ghost`.
    pub creator: Option<User>,
    pub log_url: Option<String>,
    pub environment_url: Option<String>,
    pub created_at: Time,
}

impl DeploymentStatus {
    pub fn node_id(&self) -> String {
        super::node_id("DES", self.id)
    }
}
