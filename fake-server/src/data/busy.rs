//! An organisation in which every kind has rows, and the days that go by in it.

use serde_json::json;

use crate::{DAY, EventType, HOUR, Kind, OwnerMut, RepoMut, Run, State, Time, digest};

/// More than a page.
const MANY: usize = 120;
/// So 3,000 repositories have 2,000 changed items and 3,000 runs a day.
const ITEMS_IN_THREE_ACTIVE: usize = 20;
const RUNS_IN_ONE_ACTIVE: usize = 10;

/// What [`State::play_night`] changed.
#[derive(Clone, Debug)]
pub struct Night {
    /// The names of the repositories.
    pub active: Vec<String>,
    /// The issues and pulls that were opened or changed.
    pub changed_items: usize,
}

impl State {
    /// As [`generate_organization`](Self::generate_organization) with three rows, and with rows of
    /// every other kind too. Every tenth repository has over 100 releases and deployments.
    pub fn generate_busy_organization(&mut self, login: &str, repos: u64) {
        self.generate_organization(login, repos, &Kind::BASIC, 3);
        let settled = self.clock.now() - HOUR;
        for number in 1..=repos {
            let mut repo = self.repo(&format!("{login}/repo-{number}"));
            let mut repo = repo.at(settled);
            for _ in 0..if number.is_multiple_of(10) { MANY } else { 0 } {
                repo.add(Kind::Releases);
                deploy(&mut repo);
            }
            Kind::of_repositories()
                .filter(|it| !Kind::BASIC.contains(it))
                .for_each(|it| repo.add(it));
            finish_checks(&mut repo);
        }
        fill_owner(&mut OwnerMut { now: settled, ..self.owner(login) });
    }

    /// Advances the clock by a day, during which a tenth of an owner's repositories were active,
    /// each day others. Every change has settled by then.
    pub fn play_night(&mut self, login: &str) -> Night {
        let start = self.clock.now();
        let mut repos = Vec::from_iter(self.store.repos_of(login));
        repos.sort_by_key(|it| digest::shuffled((start / DAY).cast_unsigned(), it.id));
        let active =
            Vec::from_iter(repos[..repos.len().div_ceil(10)].iter().map(|it| it.full_name()));
        let items_before = |place| place * ITEMS_IN_THREE_ACTIVE / 3;
        for (place, name) in active.iter().enumerate() {
            let time = start + HOUR + (place as Time * 211) % (20 * HOUR);
            let mut repo = self.repo(name);
            work(&mut repo.at(time), place, items_before(place + 1) - items_before(place));
        }
        self.clock.advance(DAY);
        Night { changed_items: items_before(active.len()), active }
    }
}

fn fill_owner(owner: &mut OwnerMut) {
    (0..20).for_each(|number| owner.add_member(&format!("user{number}"), |_| {}));
    let members = owner.members.iter().map(|it| (it.user.clone(), "MEMBER")).collect();
    owner.add_team("staff", |team| team.members = members);
    owner.add_row(Kind::IssueTypes, json!({ "name": "Bug" }));
    owner.add_row(Kind::IssueFields, json!({ "name": "Priority" }));
    owner.owner.lists.fill(&owner.owner.account.login, owner.now, 1);
    owner.add_project(|project| {
        project.add_field("Note", "TEXT");
        project.add_item(|item| item.values = vec![("Note".into(), "soon".into())]);
    });
}

/// Changes `items` issues and pulls, of which the first two are old. There is also a push with its
/// checks and runs, and in some repositories a deployment, a release, a discussion or an alert.
fn work(repo: &mut RepoMut, place: usize, items: usize) {
    for nth in 0..items {
        let kind = if nth.is_multiple_of(2) { Kind::Issues } else { Kind::Pulls };
        let old = (nth < 2).then(|| repo.truth(kind).first().map(|it| it.handle)).flatten();
        let number = old.unwrap_or_else(|| match kind {
            Kind::Issues => repo.add_issue(|_| {}),
            _ => repo.add_pull(|_, _| {}),
        });
        repo.add_comment(number, |_| {});
        repo.add_event(number, EventType::Labeled, |_| {});
        if kind == Kind::Pulls {
            repo.add_pull_commit(number, |_| {});
            repo.add_pull_file(number, |_| {});
            repo.add_review(number, |_| {});
            repo.add_review_comment(number, |_| {});
        }
    }
    repo.add(Kind::Commits);
    repo.add(Kind::CheckRuns);
    for _ in 0..RUNS_IN_ONE_ACTIVE {
        repo.add(Kind::Runs);
        repo.add(Kind::Jobs);
    }
    finish_checks(repo);
    match place % 10 {
        0 => repo.add(Kind::Releases),
        1 => repo.add(Kind::DiscussionComments),
        2 => repo.add(Kind::DependabotAlerts),
        3..6 => deploy(repo),
        _ => {}
    }
}

fn deploy(repo: &mut RepoMut) {
    let id = repo.add_deployment(|_| {});
    repo.add_deployment_status(id, |_| {});
}

/// What is in progress would be asked for again in every sync.
fn finish_checks(repo: &mut RepoMut) {
    let is_running =
        |it: &Run| it.conclusion.is_none() || it.jobs.iter().any(|it| it.ending.is_none());
    for id in Vec::from_iter(repo.runs.current.values().filter(|it| is_running(it)).map(|it| it.id))
    {
        repo.finish_jobs(id, "success");
        repo.finish_run(id, "success");
    }
    if let Some(tip) = repo.graph.find(&repo.default_branch) {
        repo.finish_check_runs(&tip.sha, "SUCCESS");
    }
}
