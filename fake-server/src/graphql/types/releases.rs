//! Releases, of which this list has no cap, and their assets.

use std::sync::Arc;

use super::{InRepo, accounts};
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, object, time};
use crate::store::node_id;
use crate::{Asset, Release};

pub(super) fn releases<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let listing = &at.repo.releases.listing;
    let rows = listing.sorted("by creation".into(), |it| Some((it.created_at, it.id)));
    let node = move |it: &Arc<Release>| release(at, &listing.shown()[&it.id]);
    Connection::of_sorted(rows, |it: &Arc<Release>| by_number(it.created_at, it.id), node)
        .serve(at.cx, field)
}

pub(super) fn release<'a>(at: InRepo<'a>, release: &'a Release) -> Value<'a> {
    object("Release", move |field| match field.name {
        "id" => node_id("RE", release.id).into(),
        "databaseId" => release.id.into(),
        "author" => release.author.clone().map(|it| accounts::account(at.cx, it)).into(),
        "createdAt" => time(release.created_at),
        "updatedAt" => time(release.updated_at.unwrap_or(release.created_at)),
        "releaseAssets" => Connection::in_order(&release.assets, asset).serve(at.cx, field),
        _ => Value::Unresolved,
    })
}

pub(super) fn asset(asset: &Asset) -> Value<'_> {
    object("ReleaseAsset", move |field| match field.name {
        "id" => node_id("RA", asset.id).into(),
        "name" => (&asset.name).into(),
        "downloadCount" => asset.download_count.into(),
        "createdAt" => time(asset.created_at),
        "updatedAt" => time(asset.updated_at),
        _ => Value::Unresolved,
    })
}
