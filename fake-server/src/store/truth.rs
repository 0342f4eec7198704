//! The kinds beyond [`Kind`](super::Kind), and what a complete read of each must deliver.

use std::collections::BTreeMap;

use super::{Checks, EventType, Issue, Pull, Repo, Scanner, Store, Team, User, id_of_name};
use crate::Time;

macro_rules! kinds {
    ($name:ident { $($variant:ident => $path:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $($variant),*
        }

        impl $name {
            pub const ALL: [Self; [$($path),*].len()] = [$(Self::$variant),*];

            /// The kind's name under its repository or owner.
            pub fn path(self) -> &'static str {
                match self {
                    $(Self::$variant => $path),*
                }
            }
        }
    };
}

kinds!(ExtraKind {
    Reviews => "pulls/reviews",
    ReviewComments => "pulls/comments",
    Conversation => "pulls/conversation",
    PullCommits => "pulls/commits",
    PullStats => "pulls/stats",
    PullTimeline => "pulls/timeline",
    IssueTimeline => "issues/timeline",
    Branches => "branches",
    Deployments => "deployments",
    DeploymentStatuses => "deployments/statuses",
    Teams => "teams",
    Workflows => "actions/workflows",
    Jobs => "actions/jobs",
    Attempts => "actions/runs/attempts",
    CheckRuns => "commits/check-runs",
    CommitStatuses => "commits/statuses",
    Labels => "labels",
    Milestones => "milestones",
    Events => "issues/events",
    PullFiles => "pulls/files",
    Tags => "tags",
    Assets => "releases/assets",
    Discussions => "discussions",
    DiscussionComments => "discussions/comments",
    Collaborators => "collaborators",
    Stargazers => "stargazers",
    Languages => "languages",
    Properties => "properties/values",
    Views => "traffic/views",
    Clones => "traffic/clones",
    DependabotAlerts => "dependabot/alerts",
    CodeAlerts => "code-scanning/alerts",
    SecretAlerts => "secret-scanning/alerts",
});

kinds!(OwnerKind {
    Repos => "-/repos",
    Members => "-/members",
    Projects => "-/projects",
    IssueTypes => "-/issue-types",
    IssueFields => "-/issue-fields",
    Teams => "-/teams",
    TeamMembers => "-/teams/members",
    ProjectFields => "-/projects/fields",
    ProjectItems => "-/projects/items",
    ProjectValues => "-/projects/items/values",
});

/// What a complete read must deliver for one row of an [`ExtraKind`] or an [`OwnerKind`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtraRow {
    /// The last column of the kind's key, so a child's may be unique only under its parent.
    pub key: String,
    /// What [`RepoMut`](super::RepoMut) takes to change it: the number of a pull, a discussion
    /// or an alert, or else the id. 0 if it has only a name.
    pub handle: u64,
    /// The number of its pull, issue or discussion, or the id of its deployment or run.
    pub parent: Option<u64>,
    pub created_at: Time,
    /// The parent's, for the kinds that come again when that changes.
    pub updated_at: Time,
    /// The value of one further column, such as a body or a title. Empty stands for null.
    pub marker: String,
}

impl ExtraRow {
    fn new(id: u64, created_at: Time, updated_at: Time, marker: Option<&String>) -> Self {
        let marker = marker.cloned().unwrap_or_default();
        Self { key: id.to_string(), handle: id, parent: None, created_at, updated_at, marker }
    }

    /// For a row that has no times.
    fn plain(id: u64, marker: impl ToString) -> Self {
        Self::new(id, 0, 0, Some(&marker.to_string()))
    }

    fn named(name: impl ToString, marker: impl ToString) -> Self {
        Self::plain(0, marker).keyed(name.to_string())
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
    /// The rows as they are now, listed yet or not. Timelines leave out [`EventType::NOISE`]. Rows
    /// beyond the end of the API's list are here too.
    pub fn extra_truth(&self, kind: ExtraKind) -> Vec<ExtraRow> {
        let items = || self.issues.current.values().map(|it| &**it);
        let pulls = items().filter_map(|issue| Some((issue, issue.pull.as_ref()?)));
        let deployments = self.deployments.current.values();
        let (runs, discussions) = (self.runs.current.values(), self.discussions.current.values());
        let inventory = &self.inventory;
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
            ExtraKind::Teams => teams(&self.teams),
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
            ExtraKind::Workflows => {
                self.workflows.iter().map(|it| ExtraRow::plain(it.id, &it.path)).collect()
            }
            ExtraKind::Jobs => runs
                .flat_map(|run| {
                    run.jobs.iter().map(|it| {
                        ExtraRow::new(it.id, it.created_at, run.updated_at, Some(&it.name))
                            .under(run.id)
                    })
                })
                .collect(),
            ExtraKind::Attempts => runs
                .flat_map(|run| {
                    run.attempts().map(|it| {
                        let (number, marker) = (it.run_attempt, it.name.as_ref());
                        ExtraRow::new(number, it.run_started_at, run.updated_at, marker)
                            .under(run.id)
                    })
                })
                .collect(),
            ExtraKind::CheckRuns => (self.checked_commits())
                .flat_map(|(_, checks)| checks.suites.iter().flat_map(|suite| &suite.runs))
                .map(|it| ExtraRow::plain(it.id, &it.title))
                .collect(),
            ExtraKind::CommitStatuses => (self.checked_commits())
                .flat_map(|(_, checks)| &checks.statuses)
                .map(|it| ExtraRow::named(&it.context, &it.description))
                .collect(),
            ExtraKind::Labels => {
                (inventory.labels.iter()).map(|it| ExtraRow::plain(it.id, &it.name)).collect()
            }
            ExtraKind::Milestones => {
                (inventory.milestones.iter()).map(|it| ExtraRow::plain(it.id, &it.title)).collect()
            }
            ExtraKind::Events => items()
                .flat_map(|issue| {
                    issue.events.iter().map(|it| {
                        ExtraRow::new(it.id, it.created_at, it.created_at, Some(&it.node_id()))
                            .under(issue.number)
                    })
                })
                .collect(),
            ExtraKind::PullFiles => pulls.flat_map(files).collect(),
            ExtraKind::Tags => {
                inventory.tags.iter().map(|(name, it)| ExtraRow::named(name, &it.sha)).collect()
            }
            ExtraKind::Assets => (self.releases.current.values().flat_map(|it| &it.assets))
                .map(|it| ExtraRow::plain(it.id, &it.name))
                .collect(),
            ExtraKind::Discussions => discussions
                .map(|it| {
                    ExtraRow::new(it.number, it.created_at, it.updated_at, Some(&it.title))
                        .keyed(it.id.to_string())
                })
                .collect(),
            ExtraKind::DiscussionComments => discussions
                .flat_map(|parent| {
                    parent.comments.iter().map(|it| {
                        ExtraRow::new(it.id, it.created_at, parent.updated_at, Some(&it.body))
                            .under(parent.number)
                    })
                })
                .collect(),
            ExtraKind::Collaborators => (self.settings.collaborators.iter())
                .map(|login| ExtraRow::plain(User::named(login).id, login))
                .collect(),
            ExtraKind::Stargazers => (self.stargazers.current.values())
                .map(|it| {
                    ExtraRow::new(it.user.id, it.starred_at, it.starred_at, Some(&it.user.login))
                })
                .collect(),
            ExtraKind::Languages => entries(&inventory.languages),
            ExtraKind::Properties => entries(&inventory.properties),
            ExtraKind::Views => entries(&inventory.views),
            ExtraKind::Clones => entries(&inventory.clones),
            ExtraKind::DependabotAlerts => self.alerts_of(Scanner::Dependabot),
            ExtraKind::CodeAlerts => self.alerts_of(Scanner::Code),
            ExtraKind::SecretAlerts => self.alerts_of(Scanner::Secrets),
        }
    }

    /// What is reported on the commits of the default branch, each with the commit's date.
    pub fn checked_commits(&self) -> impl Iterator<Item = (Time, &Checks)> {
        let log = self.log(&self.default_branch).into_iter();
        log.filter_map(|it| Some((it.committer.date, self.checks(&it.sha)?)))
    }

    fn alerts_of(&self, scanner: Scanner) -> Vec<ExtraRow> {
        (self.alerts(scanner))
            .map(|it| {
                let updated_at = it.updated_at.unwrap_or(it.created_at);
                ExtraRow::new(it.number, it.created_at, updated_at, Some(&it.title))
            })
            .collect()
    }
}

fn entries(map: &BTreeMap<impl ToString, impl ToString>) -> Vec<ExtraRow> {
    map.iter().map(|(name, value)| ExtraRow::named(name.to_string(), value.to_string())).collect()
}

fn teams(teams: &[Team]) -> Vec<ExtraRow> {
    teams.iter().map(|it| ExtraRow::new(it.account().id, 0, 0, it.description.as_ref())).collect()
}

fn files<'a>((issue, pull): (&'a Issue, &'a Pull)) -> impl Iterator<Item = ExtraRow> {
    (pull.files.iter())
        .map(|it| ExtraRow::child(issue, 0, 0, Some(&it.additions.to_string())).keyed(&it.path))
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
    let is_row = |it| !EventType::NOISE.contains(&it) && it != EventType::SubIssueAdded;
    issue.events.iter().filter(move |it| is_row(it.event_type)).map(|it| {
        ExtraRow::child(issue, it.id, it.created_at, it.value.as_ref()).keyed(it.node_id())
    })
}

impl Store {
    /// An owner's rows as they are now. Hidden repositories are left out.
    pub fn owner_truth(&self, login: &str, kind: OwnerKind) -> Vec<ExtraRow> {
        let Some(owner) = self.owner(login) else { return Vec::new() };
        let setting = |name: &str, created_at, updated_at, description: &Option<String>| {
            ExtraRow::new(id_of_name(name), created_at, updated_at, description.as_ref())
        };
        let items =
            owner.projects.iter().flat_map(|it| it.items.iter().map(move |item| (it, item)));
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
                .map(|it| setting(&it.name, it.created_at, it.updated_at, &it.description))
                .collect(),
            OwnerKind::IssueFields => (owner.issue_fields.iter())
                .map(|it| setting(&it.name, it.created_at, it.updated_at, &it.description))
                .collect(),
            OwnerKind::Teams => teams(&owner.teams),
            OwnerKind::TeamMembers => (owner.teams.iter().flat_map(|it| owner.members_of(it)))
                .map(|(user, role)| ExtraRow::plain(user.id, role.to_lowercase()))
                .collect(),
            OwnerKind::ProjectFields => (owner.projects.iter().flat_map(|it| &it.fields))
                .map(|it| ExtraRow::named(it.node_id(), &it.name))
                .collect(),
            OwnerKind::ProjectItems => {
                items.map(|(_, it)| ExtraRow::named(it.node_id(), it.is_archived)).collect()
            }
            OwnerKind::ProjectValues => items
                .flat_map(|(project, item)| project.values_of(item).map(move |(it, _)| (item, it)))
                .filter(|(_, field)| !field.is_mirrored())
                .map(|(item, field)| ExtraRow::named(field.node_id(), item.node_id()))
                .collect(),
        }
    }
}
