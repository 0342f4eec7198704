//! Workflows and their runs, which only a node id leads to.

use std::sync::Arc;

use super::InRepo;
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Value, object, time};
use crate::store::node_id;
use crate::{Run, Workflow};

pub(super) fn workflow<'a>(at: InRepo<'a>, workflow: &'a Workflow) -> Value<'a> {
    object("Workflow", move |field| match field.name {
        "id" => node_id("W", workflow.id).into(),
        "databaseId" => workflow.id.into(),
        "name" => (&workflow.name).into(),
        "state" => workflow.state.to_uppercase().into(),
        "createdAt" => time(workflow.created_at),
        "updatedAt" => time(workflow.updated_at),
        "runs" => {
            let (listing, rank) =
                (&at.repo.runs.listing, |it: &Run| by_number(it.created_at, it.id));
            let rows = listing.sorted(format!("of {}", workflow.id), |it| {
                (it.workflow_id == workflow.id).then(|| rank(it))
            });
            let node = |it: &Arc<Run>| run(&listing.shown()[&it.id]);
            let runs = Connection::of_sorted(rows, move |it: &Arc<Run>| rank(it), node);
            at.miscounted(field, runs.serve(at.cx, field))
        }
        _ => Value::Unresolved,
    })
}

pub(super) fn run(run: &Run) -> Value<'_> {
    object("WorkflowRun", move |field| match field.name {
        "id" => node_id("WFR", run.id).into(),
        "databaseId" => run.id.into(),
        "runNumber" => run.run_number.into(),
        "runAttempt" => run.run_attempt.into(),
        "createdAt" => time(run.created_at),
        "updatedAt" => time(run.updated_at),
        _ => Value::Unresolved,
    })
}
