//! From a global id to its node.

use super::{
    InRepo, accounts, actions, checks, deployments, discussions, git, inventory, items, people,
    releases, repository, timeline,
};
use crate::graphql::Context;
use crate::graphql::value::{Value, failed};
use crate::store::parse_node_id;
use crate::{Issue, Permission, Workflow};

pub(super) fn node<'a>(cx: &'a Context, global_id: &str) -> Value<'a> {
    cx.work.borrow_mut().nodes += 1;
    find(cx, global_id).map(|node| cx.unless_broken(node)).unwrap_or_else(|| {
        failed(
            "NOT_FOUND",
            format!("Could not resolve to a node with the global id of '{global_id}'"),
        )
    })
}

fn find<'a>(cx: &'a Context, global_id: &str) -> Option<Value<'a>> {
    let store = &cx.state.store;
    let (prefix, id) = parse_node_id(global_id)?;
    match prefix {
        "R" => repository::asked_for(cx, store.repo_by_id(id)?),
        "O" | "U" => {
            let stars = store.repos().flat_map(|repo| repo.stargazers.listing.shown().values());
            let members = store.owners().flat_map(|owner| &owner.members).map(|it| &it.user);
            let mut known =
                store.owners().map(|it| &it.account).chain(members).chain(stars.map(|it| &it.user));
            known.find(|it| it.id == id).map(|it| accounts::account(cx, it.clone()))
        }
        "REF" => (store.repos().filter(|repo| cx.may_see(repo)))
            .find_map(|repo| git::ref_by_id(InRepo { cx, repo }, id)),
        "PVT" => accounts::project_by_id(cx, id),
        "PVTI" => accounts::project_item_by_id(cx, id),
        "T" => people::team_by_id(cx, id).map(|(_, it)| accounts::account(cx, it.account())),
        _ => {
            let id = if prefix == "I" { store.forwarded(id) } else { id };
            let likely = store.repo_by_id(Workflow::repo_id(id)).filter(|_| prefix == "W");
            let (at, value) = (likely.into_iter().chain(store.repos_that_may_hold(id)))
                .map(|repo| InRepo { cx, repo })
                .find_map(|at| Some((at, in_repo(at, prefix, id)?)))?;
            cx.may_see(at.repo).then(|| at.contents(|| value))
        }
    }
}

fn in_repo<'a>(at: InRepo<'a>, prefix: &str, id: u64) -> Option<Value<'a>> {
    let (repo, settings) = (at.repo, &at.repo.settings);
    let resolves = |is_on: bool| is_on || !repo.quirks.off_hides_nodes;
    let is_on =
        |is_pull| resolves(if is_pull { settings.has_pull_requests } else { settings.has_issues });
    let item = |it: &'a Issue| is_on(it.pull.is_some()).then(|| items::item(at, it));
    let mut all_items = repo.issues.versions().filter(|it| is_on(it.pull.is_some()));
    let mut all_discussions =
        repo.discussions.versions().filter(|_| resolves(settings.has_discussions));
    let guarded = |permission, value: Option<Value<'a>>| {
        value.map(|it| at.cx.if_permitted(permission, || it))
    };
    match prefix {
        "I" => guarded(
            Permission::Issues,
            repo.issues.find(&id).filter(|it| it.pull.is_none()).and_then(item),
        ),
        "PR" => repo.pull_by_id(id).and_then(item),
        "IC" => {
            repo.comments.find(&id).filter(|it| is_on(it.on_pull)).map(|it| items::comment(at, it))
        }
        "PRRC" => repo
            .review_comments
            .find(&id)
            .filter(|_| is_on(true))
            .map(|it| items::review_comment(at, it)),
        "PRR" => all_items.find_map(|pull| {
            Some(items::review(
                at,
                pull,
                pull.pull.as_ref()?.reviews.iter().find(|it| it.id == id)?,
            ))
        }),
        "E" => all_items.find_map(|item| timeline::event_by_id(at, item, id)),
        "D" => all_discussions.find(|it| it.id == id).map(|it| discussions::discussion(at, it)),
        "DC" => all_discussions.find_map(|it| discussions::comment_by_id(at, it, id)),
        "RE" => repo.releases.find(&id).map(|it| releases::release(at, it)),
        "RA" => (repo.releases.versions().flat_map(|it| &it.assets))
            .find(|it| it.id == id)
            .map(releases::asset),
        "DE" => repo.deployments.find(&id).map(|it| deployments::deployment(at, it)),
        "DES" => (repo.deployments.versions().flat_map(|it| &it.statuses))
            .find(|it| it.id == id)
            .map(|it| deployments::status(at, it)),
        "LA" => (repo.inventory.labels.iter().find(|it| it.id == id))
            .map(|it| inventory::label(at, &it.name)),
        "MI" => (repo.inventory.milestones.iter().find(|it| it.id == id))
            .map(|it| inventory::milestone(at, it.clone())),
        "W" => guarded(
            Permission::Actions,
            repo.workflows.iter().find(|it| it.id == id).map(|it| actions::workflow(at, it)),
        ),
        "WFR" => guarded(Permission::Actions, repo.runs.find(&id).map(actions::run)),
        "C" => git::commit_by_id(at, id),
        "CS" => (repo.checks.listing.shown().values().flat_map(|it| &it.suites))
            .find(|it| it.id == id)
            .map(|it| checks::suite(at, it)),
        _ => None,
    }
}
