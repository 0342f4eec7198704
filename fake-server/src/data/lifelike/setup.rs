//! What the organisation has besides its code and its daily work. It changes seldom.

use std::collections::BTreeMap;

use serde_json::json;

use super::operations::SEATS;
use super::{MEMBERS, OWNER, START};
use crate::{Account, Kind, OwnerMut, RepoMut, State, Tag, User};

const OUTSIDERS: [u64; 2] = [MEMBERS, MEMBERS + 1];

/// `names` are those of the repositories, whose history must be there already.
pub(super) fn fill(state: &mut State, names: &[String]) {
    for (place, name) in names.iter().enumerate() {
        let mut repo = state.repo(name);
        settings(&mut repo.at(START), place);
        publish(&mut repo);
    }
    let mut owner = OwnerMut { now: START, ..state.owner(OWNER) };
    people(&mut owner, names);
    ["Bug", "Task"]
        .into_iter()
        .for_each(|it| owner.add_row(Kind::IssueTypes, json!({ "name": it })));
    owner.add_row(Kind::PropertyDefinitions, json!({ "name": "tier" }));
    let main = json!({ "include": ["~DEFAULT_BRANCH"], "exclude": [] });
    let conditions =
        json!({ "refName": main, "repositoryName": { "include": ["~ALL"], "exclude": [] } });
    let rules = json!([{ "type": "DELETION" }, { "type": "NON_FAST_FORWARD" }]);
    owner.add_row(
        Kind::OwnerRulesets,
        json!({ "name": "Keep history", "conditions": conditions, "rules": rules }),
    );
    ["builder-1", "builder-2"]
        .into_iter()
        .for_each(|it| owner.add_row(Kind::Runners, json!({ "name": it })));
    let url = format!("https://api.github.com/repos/{}/security-advisories/1", names[0]);
    let advisory = json!({
        "summary": "Exports can be read without signing in", "url": url,
        "state": "published", "closed_at": null, "withdrawn_at": null,
    });
    owner.add_row(Kind::Advisories, advisory);
}

fn people(owner: &mut OwnerMut, names: &[String]) {
    let slugs = names.iter().map(|it| format!("{}-team", &it[OWNER.len() + 1..]));
    let slugs = Vec::from_iter(slugs.chain(["platform".into()]));
    for (first, slug) in (0..).zip(&slugs) {
        let members = (first..MEMBERS).step_by(slugs.len());
        let role = |number| if number == first { "MAINTAINER" } else { "MEMBER" };
        owner.add_team(slug, |it| {
            it.members = members.map(|it| (User::numbered(it), role(it))).collect()
        });
    }
    for (number, user) in (0..MEMBERS).map(|it| (it, User::numbered(it))) {
        owner.add_row(
            Kind::Identities,
            json!({ "name": user.login, "user": { "login": user.login } }),
        );
        if number < SEATS {
            let seat = json!({
                "assignee": user.to_json(), "last_activity_at": null,
                "assigning_team": null, "pending_cancellation_date": null,
            });
            owner.add_row(Kind::CopilotSeats, seat);
        }
    }
    for number in OUTSIDERS {
        owner.add_row(Kind::OutsideCollaborators, User::numbered(number).to_json());
    }
    owner.add_row(Kind::Invitations, json!({ "login": null }));
}

/// The first repository has a ruleset, the second a protected branch, and the third neither.
fn settings(repo: &mut RepoMut, place: usize) {
    match place {
        0 => repo.add_row(Kind::Rulesets, json!({ "name": "Review" })),
        1 => repo.add_row(Kind::Protection, json!({ "name": "main" })),
        _ => {}
    }
    let people = (0..MEMBERS).chain(OUTSIDERS.get(place).copied());
    repo.settings.collaborators = people.map(|it| User::numbered(it).login).collect();
    repo.inventory.languages = [("Rust".into(), 240_000 >> place), ("C".into(), 9000)].into();
    repo.inventory
        .properties
        .insert("tier".into(), json!(if place < 2 { "gold" } else { "silver" }));
    ["bug", "chore", "dependencies", "feature", "fix"]
        .into_iter()
        .for_each(|it| _ = repo.add_label(it));
    repo.add_milestone("1.0");
    for (kind, names) in [
        (Kind::Environments, ["staging", "production"]),
        (Kind::Categories, ["Q&A", "Ideas"]),
        (Kind::Dependencies, ["parser", "serde"]),
        (Kind::Referrers, ["search", "news"]),
        (Kind::Paths, ["pulls", "issues"]),
    ] {
        names.into_iter().for_each(|name| repo.add_row(kind, json!({ "name": name })));
    }
}

/// A release for every twentieth commit, a question, and who has contributed.
fn publish(repo: &mut RepoMut) {
    let (log, mut commits) = (repo.log("main"), BTreeMap::<_, u64>::new());
    for (minor, commit) in log.iter().rev().step_by(20).enumerate() {
        let (tag, mut repo) = (format!("v0.{minor}.0"), repo.at(commit.committer.date));
        repo.inventory.tags.insert(tag.clone(), Tag { sha: commit.sha.clone(), annotation: None });
        repo.add_release(|it| (it.name, it.tag_name) = (Some(tag.clone()), tag));
        repo.add(Kind::Assets);
        repo.add_row(Kind::CommitComments, json!({ "commit_id": commit.sha, "body": "Released." }));
    }
    for commit in &log {
        if let Account::Linked(user) = &commit.author.account {
            *commits.entry(user.login.clone()).or_default() += 1;
        }
    }
    for (login, count) in commits {
        let mut row = User::named(&login).to_json();
        (row["contributions"], row["name"]) = (json!(count), json!(null));
        repo.add_row(Kind::Contributors, row);
    }
    let question = repo.add_discussion(|it| it.title = "How do I export a year?".into());
    repo.add_discussion_comment(question, |it| it.body = "Give a range.".into());
}
