//! Labels, milestones and languages.

use super::{InRepo, accounts, named};
use crate::graphql::connection::{Connection, by_number, by_text};
use crate::graphql::value::{Field, Value, object, time};
use crate::store::node_id;
use crate::{Label, Milestone, User};

pub(super) fn labels<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let (labels, node) = (&at.repo.inventory.labels, move |it: &'a Label| label(at, &it.name));
    match field.arguments.within("orderBy").text("field") {
        Some("NAME") => Connection::of(labels, |it| by_text(&it.name, it.id), move |it| node(it)),
        _ => Connection::in_order(labels, node),
    }
    .serve(at.cx, field)
}

pub(super) fn label<'a>(at: InRepo<'a>, name: &str) -> Value<'a> {
    let label = at.repo.label(name);
    object("Label", move |field| match field.name {
        "id" => node_id("LA", label.id).into(),
        "name" => (&label.name).into(),
        "color" => label.color.into(),
        "description" => label.description.as_ref().into(),
        "isDefault" => false.into(),
        "updatedAt" => time(label.updated_at.unwrap_or(at.repo.created_at)),
        _ => Value::Unresolved,
    })
}

pub(super) fn milestones<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let is_by_update = field.arguments.within("orderBy").text("field") == Some("UPDATED_AT");
    let rank = move |it: &&Milestone| {
        by_number(it.updated_at.filter(|_| is_by_update).unwrap_or(at.repo.created_at), it.number)
    };
    let states = field.arguments.texts("states");
    let is_wanted = |it: &&Milestone| states.as_ref().is_none_or(|all| all.contains(&state(it)));
    let rows = at.repo.inventory.milestones.iter().filter(is_wanted);
    Connection::of(rows, rank, move |&it| milestone(at, it.clone())).serve(at.cx, field)
}

fn state(milestone: &Milestone) -> &'static str {
    if milestone.closed_at.is_some() { "CLOSED" } else { "OPEN" }
}

/// Its counts leave out the pulls, which REST includes.
pub(super) fn milestone(at: InRepo, it: Milestone) -> Value {
    let issues = move |closed| at.repo.items_of(it.number, closed).filter(|it| it.pull.is_none());
    object("Milestone", move |field| match field.name {
        "id" => node_id("MI", it.id).into(),
        "number" => it.number.into(),
        "title" => (&it.title).into(),
        "description" => it.description().into(),
        "url" => format!("{}/milestone/{}", at.url(), it.number).into(),
        "creator" => accounts::account(at.cx, User::numbered(0)),
        "state" => state(&it).into(),
        "closed" => it.closed_at.is_some().into(),
        "closedAt" | "dueOn" => it.closed_at.map(time).into(),
        "openIssueCount" => issues(false).count().into(),
        "closedIssueCount" => issues(true).count().into(),
        "createdAt" => time(at.repo.created_at),
        "updatedAt" => time(it.updated_at.unwrap_or(at.repo.created_at)),
        _ => Value::Unresolved,
    })
}

pub(super) fn languages<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let is_by_size = field.arguments.within("orderBy").text("field").is_some();
    let rank = move |(name, size): &(&String, &u64)| {
        (if is_by_size { size.cast_signed() } else { 0 }, (*name).clone(), 0)
    };
    let mut rows = Vec::from_iter(&at.repo.inventory.languages);
    rows.sort_by_cached_key(rank);
    Connection::of_sorted(rows.clone(), rank, |(name, _)| named("Language", "LAN", name))
        .with_edge_field(move |index| (*rows[index].1).into())
        .serve(at.cx, field)
}
