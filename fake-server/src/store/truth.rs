//! The kinds beyond [`Kind`](super::Kind), and what a complete read of each must deliver.

use super::{EventType, Issue, Pull, Repo, Store, id_of_name};
use crate::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExtraKind {
    Reviews,
    ReviewComments,
    Conversation,
    PullCommits,
    PullStats,
    PullTimeline,
    IssueTimeline,
    Branches,
    Deployments,
    DeploymentStatuses,
    Teams,
}

impl ExtraKind {
    pub const ALL: [Self; 11] = [
        Self::Reviews,
        Self::ReviewComments,
        Self::Conversation,
        Self::PullCommits,
        Self::PullStats,
        Self::PullTimeline,
        Self::IssueTimeline,
        Self::Branches,
        Self::Deployments,
        Self::DeploymentStatuses,
        Self::Teams,
    ];

    /// The kind's name under its repository.
    pub fn path(self) -> &'static str {
        match self {
            Self::Reviews => "pulls/reviews",
            Self::ReviewComments => "pulls/comments",
            Self::Conversation => "pulls/conversation",
            Self::PullCommits => "pulls/commits",
            Self::PullStats => "pulls/stats",
            Self::PullTimeline => "pulls/timeline",
            Self::IssueTimeline => "issues/timeline",
            Self::Branches => "branches",
            Self::Deployments => "deployments",
            Self::DeploymentStatuses => "deployments/statuses",
            Self::Teams => "teams",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OwnerKind {
    Repos,
    Members,
    Projects,
    IssueTypes,
    IssueFields,
}

impl OwnerKind {
    pub const ALL: [Self; 5] =
        [Self::Repos, Self::Members, Self::Projects, Self::IssueTypes, Self::IssueFields];

    /// The kind's name under its owner.
    pub fn path(self) -> &'static str {
        match self {
            Self::Repos => "-/repos",
            Self::Members => "-/members",
            Self::Projects => "-/projects",
            Self::IssueTypes => "-/issue-types",
            Self::IssueFields => "-/issue-fields",
        }
    }
}

/// What a complete read must deliver for one row of an [`ExtraKind`] or an [`OwnerKind`].
///
/// | Kind | `key` | `marker` |
/// |---|---|---|
/// | reviews, comments, conversation | `id` | `body` |
/// | a pull's commits | `sha`, unique under its parent | `message` |
/// | stats | `number` | `additions` |
/// | timelines | `node_id` | the label or value, if the event has one |
/// | branches | `name` | the head's sha |
/// | deployments, issue types, issue fields | `id` | `description` |
/// | statuses | `node_id` | `description` |
/// | repositories | `id` | `full_name` |
/// | members | `id` | `name` |
/// | projects | `node_id` | `title` |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtraRow {
    pub key: String,
    /// What [`RepoMut`](super::RepoMut) takes to change it: a pull's number for stats, or else
    /// the id. 0 for a commit or a branch.
    pub handle: u64,
    /// The number of its pull or issue, or the id of its deployment.
    pub parent: Option<u64>,
    pub created_at: Time,
    /// The parent's, for the kinds that are read under a pull or an issue.
    pub updated_at: Time,
    pub marker: String,
}

impl ExtraRow {
    fn new(id: u64, created_at: Time, updated_at: Time, marker: Option<&String>) -> Self {
        let marker = marker.cloned().unwrap_or_default();
        Self { key: id.to_string(), handle: id, parent: None, created_at, updated_at, marker }
    }

    fn child(parent: &Issue, id: u64, created_at: Time, marker: Option<&String>) -> Self {
        Self::new(id, created_at, parent.updated_at, marker).under(parent.number)
    }

    fn under(self, parent: u64) -> Self {
        Self { parent: Some(parent), ..self }
    }

    fn keyed(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }
}

impl Repo {
    /// The rows as they are now, listed yet or not. Timelines leave out [`EventType::NOISE`]. A
    /// pull's commits are all here, even those beyond the end of the API's list.
    pub fn extra_truth(&self, kind: ExtraKind) -> Vec<ExtraRow> {
        let items = || self.issues.current.values().map(|it| &**it);
        let pulls = items().filter_map(|issue| Some((issue, issue.pull.as_ref()?)));
        let deployments = self.deployments.current.values();
        match kind {
            ExtraKind::Reviews => pulls.flat_map(reviews).collect(),
            ExtraKind::ReviewComments => (self.review_comments.current.values())
                .map(|it| {
                    ExtraRow::new(it.id, it.created_at, it.updated_at, Some(&it.body))
                        .under(it.pull_number)
                })
                .collect(),
            ExtraKind::Conversation => pulls
                .flat_map(|(issue, _)| {
                    let comments = self.conversation(issue).into_iter();
                    comments.map(|it| ExtraRow::child(issue, it.id, it.created_at, Some(&it.body)))
                })
                .collect(),
            ExtraKind::PullCommits => pulls.flat_map(commits).collect(),
            ExtraKind::PullStats => pulls
                .map(|(it, pull)| {
                    ExtraRow::new(
                        it.number,
                        it.created_at,
                        it.updated_at,
                        Some(&pull.additions.to_string()),
                    )
                })
                .collect(),
            ExtraKind::PullTimeline => pulls.flat_map(|(issue, _)| events(issue)).collect(),
            ExtraKind::IssueTimeline => {
                items().filter(|it| it.pull.is_none()).flat_map(events).collect()
            }
            ExtraKind::Branches => (self.graph.branches.current.iter())
                .map(|(name, tip)| {
                    ExtraRow::new(0, tip.author.date, tip.committer.date, Some(&tip.sha))
                        .keyed(name)
                })
                .collect(),
            ExtraKind::Teams => (self.teams.iter())
                .map(|it| ExtraRow::new(it.account().id, 0, 0, it.description.as_ref()))
                .collect(),
            ExtraKind::Deployments => deployments
                .map(|it| {
                    ExtraRow::new(it.id, it.created_at, it.updated_at, it.description.as_ref())
                })
                .collect(),
            ExtraKind::DeploymentStatuses => deployments
                .flat_map(|deployment| {
                    deployment.statuses.iter().map(|it| {
                        ExtraRow::new(it.id, it.created_at, it.created_at, it.description.as_ref())
                            .keyed(it.node_id())
                            .under(deployment.id)
                    })
                })
                .collect(),
        }
    }
}

fn reviews<'a>((issue, pull): (&'a Issue, &'a Pull)) -> impl Iterator<Item = ExtraRow> {
    pull.reviews.iter().map(|it| ExtraRow::child(issue, it.id, it.created_at, Some(&it.body)))
}

fn commits<'a>((issue, pull): (&'a Issue, &'a Pull)) -> impl Iterator<Item = ExtraRow> {
    pull.commits
        .iter()
        .map(|it| ExtraRow::child(issue, 0, it.author.date, Some(&it.message)).keyed(&it.sha))
}

fn events(issue: &Issue) -> impl Iterator<Item = ExtraRow> {
    (issue.events.iter()).filter(|it| !EventType::NOISE.contains(&it.event_type)).map(|it| {
        ExtraRow::child(issue, it.id, it.created_at, it.value.as_ref()).keyed(it.node_id())
    })
}

impl Store {
    /// An owner's rows as they are now. Hidden repositories are left out.
    pub fn owner_truth(&self, login: &str, kind: OwnerKind) -> Vec<ExtraRow> {
        let Some(owner) = self.owner(login) else { return Vec::new() };
        match kind {
            OwnerKind::Repos => (self.repos_of(login).filter(|it| !it.settings.hidden))
                .map(|it| {
                    ExtraRow::new(it.id, it.created_at, it.updated_at(), Some(&it.full_name()))
                })
                .collect(),
            OwnerKind::Members => (owner.members.iter())
                .map(|it| ExtraRow::new(it.user.id, it.created_at, it.updated_at, it.name.as_ref()))
                .collect(),
            OwnerKind::Projects => (owner.projects.iter())
                .map(|it| {
                    ExtraRow::new(it.id, it.created_at, it.updated_at, Some(&it.title))
                        .keyed(it.node_id())
                })
                .collect(),
            OwnerKind::IssueTypes => (owner.issue_types.iter())
                .map(|it| {
                    ExtraRow::new(
                        id_of_name(&it.name),
                        it.created_at,
                        it.updated_at,
                        it.description.as_ref(),
                    )
                })
                .collect(),
            OwnerKind::IssueFields => (owner.issue_fields.iter())
                .map(|it| {
                    ExtraRow::new(
                        id_of_name(&it.name),
                        it.created_at,
                        it.updated_at,
                        it.description.as_ref(),
                    )
                })
                .collect(),
        }
    }
}
