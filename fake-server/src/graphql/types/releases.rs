//! Releases, of which this list has no cap.

use std::sync::Arc;

use super::InRepo;
use crate::Release;
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, object, time};
use crate::store::node_id;

pub(super) fn releases<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let rows =
        at.repo.releases.listing.sorted("by creation".into(), |it| Some((it.created_at, it.id)));
    let node = |it: &Arc<Release>| {
        let (id, created_at, updated_at) = (it.id, it.created_at, it.updated_at);
        object("Release", move |field| match field.name {
            "id" => node_id("RE", id).into(),
            "databaseId" => id.into(),
            "createdAt" => time(created_at),
            "updatedAt" => time(updated_at.unwrap_or(created_at)),
            _ => Value::Unresolved,
        })
    };
    Connection::of_sorted(rows, |it: &Arc<Release>| by_number(it.created_at, it.id), node)
        .serve(at.cx, field)
}
