//! Deployments and their statuses.

use std::sync::Arc;

use super::InRepo;
use super::accounts::actor_or_ghost;
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, object, time};
use crate::store::node_id;
use crate::{Deployment, DeploymentStatus, Permission};

pub(super) fn deployments<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let listing = &at.repo.deployments.listing;
    let rank =
        move |it: &Deployment| by_number(at.cx.state.config.sort_time(it.id, it.created_at), it.id);
    let rows = listing.sorted(field.name.into(), |it| Some(rank(it)));
    at.cx.if_permitted(Permission::Deployments, || {
        Connection::of_sorted(
            rows,
            move |it: &Arc<Deployment>| rank(it),
            move |it| deployment(at, &listing.shown()[&it.id]),
        )
        .serve(at.cx, field)
    })
}

pub(super) fn deployment<'a>(at: InRepo<'a>, deployment: &'a Deployment) -> Value<'a> {
    let rank = |it: &&DeploymentStatus| by_number(it.created_at, it.id);
    let latest = deployment.statuses.iter().max_by_key(rank);
    object("Deployment", move |field| match field.name {
        "id" => node_id("DE", deployment.id).into(),
        "databaseId" => deployment.id.into(),
        "commitOid" => (&deployment.sha).into(),
        "creator" => actor_or_ghost(at.cx, &deployment.creator),
        "description" => deployment.description.as_ref().into(),
        "environment" => (&deployment.environment).into(),
        "originalEnvironment" => (&deployment.original_environment).into(),
        "task" => (&deployment.task).into(),
        "createdAt" => time(deployment.created_at),
        "updatedAt" => time(deployment.updated_at),
        "latestStatus" => latest.map(|it| status(at, it)).into(),
        "state" => match latest.map_or("PENDING", |it| it.state) {
            "SUCCESS" => "ACTIVE".into(),
            state => state.into(),
        },
        "statuses" => Connection::of(&deployment.statuses, rank, move |it| status(at, it))
            .descending()
            .serve(at.cx, field),
        _ => Value::Unresolved,
    })
}

pub(super) fn status<'a>(at: InRepo<'a>, status: &'a DeploymentStatus) -> Value<'a> {
    object("DeploymentStatus", move |field| match field.name {
        "id" => status.node_id().into(),
        "state" => status.state.into(),
        "creator" => actor_or_ghost(at.cx, &status.creator),
        "description" => status.description.as_ref().into(),
        "environment" => status.environment.as_ref().into(),
        "environmentUrl" => status.environment_url.as_ref().into(),
        "logUrl" => status.log_url.as_ref().into(),
        "createdAt" | "updatedAt" => time(status.created_at),
        _ => Value::Unresolved,
    })
}
