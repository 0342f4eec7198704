//! The resolvers: one function for each type of the schema. This file has the root.

mod accounts;
mod actions;
mod boards;
mod checks;
mod deployments;
mod discussions;
mod git;
mod inventory;
mod items;
mod links;
mod nodes;
mod people;
mod releases;
mod repository;
mod stored;
mod timeline;

use super::Context;
use super::value::{Object, Value, big_int, list, not_found, object, time};
use crate::store::{id_of_name, node_id};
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
            "viewer" => match &cx.viewer.caller {
                Caller::User(login) => accounts::account(cx, User::named(login)),
                _ => accounts::account(cx, User::of_type("User", "app[bot]")),
            },
            "node" => nodes::node(cx, text("id")),
            "nodes" => list(
                field.arguments.texts("ids").into_iter().flatten().map(|id| nodes::node(cx, id)),
            ),
            "rateLimit" => cx.usage.map(|usage| rate_limit(cx, usage)).into(),
            _ => Value::Unresolved,
        }
    })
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
