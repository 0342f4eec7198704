//! A plain row of each [`ExtraKind`].

use super::RepoMut;
use crate::{Asset, DAY, EventType, ExtraKind, Kind, Label, Milestone, Scanner, User};

impl RepoMut<'_> {
    /// Adds a plain row. A child goes under the newest possible parent, which is made if need be.
    pub fn add_extra(&mut self, kind: ExtraKind) {
        use ExtraKind::*;
        match kind {
            Reviews => self.under(Self::a_pull, |it, pull| it.add_review(pull, |_| {})),
            ReviewComments => {
                self.under(Self::a_pull, |it, pull| it.add_review_comment(pull, |_| {}))
            }
            Conversation => self.under(Self::a_pull, |it, pull| it.add_comment(pull, |_| {})),
            PullCommits => self.under(Self::a_pull, |it, pull| it.add_pull_commit(pull, |_| {})),
            PullFiles => self.under(Self::a_pull, |it, pull| it.add_pull_file(pull, |_| {})),
            PullStats => self.add(Kind::Pulls),
            PullTimeline => self.under(Self::a_pull, Self::label),
            IssueTimeline | Events => self.under(Self::an_issue, Self::label),
            Deployments => _ = self.add_deployment(|_| {}),
            DeploymentStatuses => {
                self.under(Self::a_deployment, |it, id| it.add_deployment_status(id, |_| {}))
            }
            Jobs => self.under(Self::a_run, |it, run| it.add_job(run, |_| {})),
            Attempts => match self.runs.current.keys().next_back() {
                Some(&run) => _ = self.rerun(run),
                None => self.add(Kind::Runs),
            },
            CheckRuns => self.under(Self::a_commit, |it, sha| it.add_check_run(&sha, "ci", |_| {})),
            Discussions => _ = self.add_discussion(|_| {}),
            DiscussionComments => self
                .under(Self::a_discussion, |it, number| it.add_discussion_comment(number, |_| {})),
            DependabotAlerts => _ = self.add_alert(Scanner::Dependabot, |_| {}),
            CodeAlerts => _ = self.add_alert(Scanner::Code, |_| {}),
            SecretAlerts => _ = self.add_alert(Scanner::Secrets, |_| {}),
            Views | Clones => {
                let today = self.now - self.now % DAY;
                let inventory = &mut self.inventory;
                let days = if kind == Views { &mut inventory.views } else { &mut inventory.clones };
                days.insert(days.keys().next().map_or(today, |first| first - DAY), 5);
            }
            Branches => self.named("branch", |it, name| it.add_commit(&name, |_| {})),
            Teams => self.named("team", |it, slug| it.add_team(&slug, |_| {})),
            Workflows => {
                self.named("flow", |it, name| it.add_workflow(&format!("{name}.yml"), &name))
            }
            CommitStatuses => self.named("context", |it, name| {
                it.under(Self::a_commit, |it, sha| it.post_status(&sha, &name, "SUCCESS"))
            }),
            Labels => self.named("label", |it, name| it.inventory.labels.push(Label::named(&name))),
            Milestones => self.named("milestone", |it, title| {
                let number = it.inventory.milestones.len() as u64 + 1;
                it.inventory.milestones.push(Milestone::titled(number, &title))
            }),
            Tags => self.named("tag", |it, name| {
                let sha = it.a_commit();
                it.set_tag(&name, &sha)
            }),
            Assets => self.named("asset", |it, name| {
                let (release, id, created_at) = (it.a_release(), it.next_id(), it.now);
                let asset =
                    Asset { id, name, download_count: 3, created_at, updated_at: created_at };
                it.edit_release(release, |release| release.assets.push(asset))
            }),
            Collaborators => self.named("user", |it, login| it.settings.collaborators.push(login)),
            Stargazers => self.named("user", |it, login| it.star(User::named(&login))),
            Languages => {
                self.named("language", |it, name| it.inventory.languages.insert(name, 100))
            }
            Properties => self
                .named("property", |it, name| it.inventory.properties.insert(name, "set".into())),
        }
    }

    fn under<P, T>(&mut self, parent: fn(&mut Self) -> P, add: impl FnOnce(&mut Self, P) -> T) {
        let parent = parent(self);
        add(self, parent);
    }

    /// Gives `add` a name that is not in use.
    fn named<T>(&mut self, noun: &str, add: impl FnOnce(&mut Self, String) -> T) {
        let name = format!("{noun}-{}", self.next_id());
        add(self, name);
    }

    fn label(&mut self, number: u64) {
        self.add_event(number, EventType::Labeled, |_| {});
    }

    fn newest(&self, is_pull: bool) -> Option<u64> {
        let mut items = self.issues.current.values();
        items.rfind(|issue| issue.pull.is_some() == is_pull).map(|issue| issue.number)
    }

    fn an_issue(&mut self) -> u64 {
        self.newest(false).unwrap_or_else(|| self.add_issue(|_| {}))
    }

    fn a_pull(&mut self) -> u64 {
        self.newest(true).unwrap_or_else(|| self.add_pull(|_, _| {}))
    }

    fn a_deployment(&mut self) -> u64 {
        let newest = self.deployments.current.keys().next_back().copied();
        newest.unwrap_or_else(|| self.add_deployment(|_| {}))
    }

    fn a_run(&mut self) -> u64 {
        self.runs.current.keys().next_back().copied().unwrap_or_else(|| self.add_run(|_| {}))
    }

    fn a_release(&mut self) -> u64 {
        let newest = self.releases.current.keys().next_back().copied();
        newest.unwrap_or_else(|| self.add_release(|_| {}))
    }

    fn a_discussion(&mut self) -> u64 {
        let newest = self.discussions.current.keys().next_back().copied();
        newest.unwrap_or_else(|| self.add_discussion(|_| {}))
    }

    fn a_commit(&mut self) -> String {
        let branch = self.default_branch.clone();
        let tip = self.graph.find(&branch).map(|tip| tip.sha.clone());
        tip.unwrap_or_else(|| self.add_commit(&branch, |_| {}))
    }
}
