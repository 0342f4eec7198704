//! Links between issues, and reactions.

use super::{InRepo, accounts, items, repository};
use crate::graphql::Context;
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, object, time};
use crate::store::{self, Reaction, node_id};
use crate::{Issue, Link, Time};

/// `None` if it is gone, or in a repository that the caller cannot see.
pub(super) fn find<'a>(cx: &'a Context, link: Link) -> Option<(InRepo<'a>, &'a Issue)> {
    let repo = cx.state.store.repo_by_id(link.repo_id).filter(|it| cx.may_see(it))?;
    let issue = repo.shown(link.number, false).or_else(|| repo.shown(link.number, true))?;
    Some((InRepo { cx, repo }, issue))
}

/// The item, or its repository's refusal.
pub(super) fn linked<'a>((at, issue): (InRepo<'a>, &'a Issue)) -> Value<'a> {
    repository::refusal(at.cx, &at.repo.full_name())
        .unwrap_or_else(|| at.contents(|| items::item(at, issue)))
}

pub(super) fn parent<'a>(cx: &'a Context, issue: &Issue) -> Value<'a> {
    let link = |(name, number): &(String, u64)| Some(cx.state.store.get(name)?.link(*number));
    issue.parent.as_ref().and_then(link).and_then(|it| find(cx, it)).map(linked).into()
}

pub(super) fn issues<'a>(cx: &'a Context, links: &[Link], field: &Field) -> Value<'a> {
    let found = links.iter().filter_map(|it| find(cx, *it));
    Connection::of(found, |(_, it)| by_number(0, it.id), |it| linked(*it)).serve(cx, field)
}

/// Those of the node with this id, all from the time when it was made.
pub(super) fn reactions<'a>(
    cx: &'a Context,
    (subject_id, created_at): (&str, Time),
    count: u64,
    field: &Field,
) -> Value<'a> {
    let node = move |it: &Reaction| {
        let it = it.clone();
        object("Reaction", move |field| match field.name {
            "id" => node_id("REA", it.id).into(),
            "databaseId" => it.id.into(),
            "content" => it.content.into(),
            "user" => accounts::actor(cx, &it.user),
            "createdAt" => time(created_at),
            _ => Value::Unresolved,
        })
    };
    let all = store::reactions(subject_id, count);
    Connection::of(all, |it| by_number(0, it.id), node).serve(cx, field)
}
