//! The resolvers: one function for each type of the schema. This file has the root.

mod accounts;
mod boards;
mod checks;
mod deployments;
mod discussions;
mod git;
mod items;
mod people;
mod releases;
mod repository;
mod timeline;

use super::Context;
use super::value::{Object, Value, big_int, failed, list, not_found, object, time};
use crate::store::{id_of_name, node_id, parse_node_id};
use crate::{Caller, Repo, Usage, User};

/// Where an item is.
#[derive(Clone, Copy)]
struct InRepo<'a> {
    cx: &'a Context<'a>,
    repo: &'a Repo,
}

pub(super) fn query<'a>(cx: &'a Context) -> Object<'a> {
    Object::new("Query", move |field| {
        let text = |name| field.arguments.text(name).unwrap_or_default();
        let owner = || cx.state.store.owner(text("login"));
        let login_not_found =
            |what| not_found(&format!("{what} with the login of '{}'", text("login")));
        match field.name {
            "repository" => repository::by_name(cx, text("owner"), field),
            "repositoryOwner" => owner().map(|it| accounts::account(cx, it.account.clone())).into(),
            "organization" => match owner().filter(|it| it.is_organization()) {
                Some(owner) => accounts::account(cx, owner.account.clone()),
                None => login_not_found("an Organization"),
            },
            "user" => match owner().filter(|it| !it.is_organization()) {
                Some(owner) => accounts::account(cx, owner.account.clone()),
                None => login_not_found("a User"),
            },
            "viewer" => match cx.caller {
                Caller::User(login) => accounts::account(cx, User::named(login)),
                _ => accounts::account(cx, User::of_type("User", "app[bot]")),
            },
            "node" => node(cx, text("id")),
            "nodes" => {
                list(field.arguments.texts("ids").into_iter().flatten().map(|id| node(cx, id)))
            }
            "rateLimit" => cx.usage.map(|usage| rate_limit(cx, usage)).into(),
            _ => Value::Unresolved,
        }
    })
}

fn node<'a>(cx: &'a Context, global_id: &str) -> Value<'a> {
    find_node(cx, global_id).map(|node| cx.unless_broken(node)).unwrap_or_else(|| {
        failed(
            "NOT_FOUND",
            format!("Could not resolve to a node with the global id of '{global_id}'"),
        )
    })
}

fn find_node<'a>(cx: &'a Context, global_id: &str) -> Option<Value<'a>> {
    let store = &cx.state.store;
    let (prefix, id) = parse_node_id(global_id)?;
    let in_some_repo = |find: &dyn Fn(InRepo<'a>) -> Option<Value<'a>>| {
        let (at, value) = store
            .repos_that_may_hold(id)
            .map(|repo| InRepo { cx, repo })
            .find_map(|at| Some((at, find(at)?)))?;
        cx.state.may_see(cx.caller, at.repo).then(|| at.contents(|| value))
    };
    match prefix {
        "R" => repository::asked_for(cx, store.repo_by_id(id)?),
        "O" | "U" => {
            let stars = store.repos().flat_map(|repo| repo.stargazers.listing.shown().values());
            let members = store.owners().flat_map(|owner| &owner.members).map(|it| &it.user);
            let mut known =
                store.owners().map(|it| &it.account).chain(members).chain(stars.map(|it| &it.user));
            known.find(|it| it.id == id).map(|it| accounts::account(cx, it.clone()))
        }
        "REF" => store.repos().find_map(|repo| {
            let at = InRepo { cx, repo };
            git::ref_by_id(at, id).filter(|_| cx.state.may_see(cx.caller, repo))
        }),
        "PVT" => accounts::project_by_id(cx, id),
        "PVTI" => accounts::project_item_by_id(cx, id),
        "T" => people::team_by_id(cx, id).map(|(_, it)| accounts::account(cx, it.account())),
        "C" => in_some_repo(&|at| git::commit_by_id(at, id)),
        "CS" => in_some_repo(&|at| {
            let mut suites = at.repo.checks.listing.shown().values().flat_map(|it| &it.suites);
            suites.find(|it| it.id == id).map(|it| checks::suite(at, it))
        }),
        "D" => in_some_repo(&|at| {
            let found = at.repo.discussions.listing.shown().values().find(|it| it.id == id);
            found.map(|it| discussions::discussion(at, it))
        }),
        "DC" => in_some_repo(&|at| {
            let mut parents = at.repo.discussions.listing.shown().values();
            parents.find_map(|it| discussions::comment_by_id(at, it, id))
        }),
        "I" => in_some_repo(&|at| {
            let issue = at.repo.issues.listing.shown().get(&id)?;
            issue.pull.is_none().then(|| items::item(at, issue))
        }),
        "PR" => in_some_repo(&|at| Some(items::item(at, at.repo.shown_pull_by_id(id)?))),
        "DE" => in_some_repo(&|at| {
            Some(deployments::deployment(at, at.repo.deployments.listing.shown().get(&id)?))
        }),
        _ => None,
    }
}

fn rate_limit<'a>(cx: &'a Context, usage: Usage) -> Value<'a> {
    object("RateLimit", move |field| match field.name {
        "cost" => cx.estimate.cost().into(),
        "nodeCount" => cx.estimate.nodes.into(),
        "limit" => usage.limit.min(i32::MAX as u64).into(),
        "remaining" => usage.remaining().min(i32::MAX as u64).into(),
        "used" => usage.used.into(),
        "resetAt" => time(usage.reset),
        _ => Value::Unresolved,
    })
}

/// Something that the store knows by its name.
fn named<'a>(type_name: &'a str, id_prefix: &'a str, name: &'a str) -> Value<'a> {
    object(type_name, move |field| match field.name {
        "id" => node_id(id_prefix, id_of_name(name)).into(),
        "databaseId" => id_of_name(name).into(),
        "fullDatabaseId" => big_int(id_of_name(name)),
        "name" | "slug" | "title" => name.into(),
        _ => Value::Unresolved,
    })
}
