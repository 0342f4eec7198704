//! Deployments, their statuses and their environments.

use serde_json::json;

use super::{Entry, Kind, Paging, Row};
use crate::data::{AWKWARD_TEXT, BOT};
use crate::{Deployment, RepoMut, User, WEB, node_id};

kinds!(
    Deployments("deployments") = Entry::of_repo(
        |repo| repo.deployments.map(|it| row!(it.description)),
        |it| _ = it.add_deployment(|_| {}),
    ),
    DeploymentStatuses("deployments/statuses") = Entry::of_repo(
        |repo| repo.deployments.flat_map(statuses),
        |it| {
            let id = it.deployments.last_key().unwrap_or_else(|| it.add_deployment(|_| {}));
            it.add_deployment_status(id, |_| {});
        },
    ),
    Environments("environments") = Entry::stored("/id", "/name", |new| json!({
        "id": new.id, "node_id": node_id("EN", new.id), "name": new.name,
        "html_url": format!("{WEB}/deployments/activity_log?environments_filter={}", new.name),
        "protection_rules": [{ "id": new.id + 1, "type": "wait_timer", "wait_timer": 30 }],
        "deployment_branch_policy": { "protected_branches": true, "custom_branch_policies": false },
        "created_at": new.now, "updated_at": new.now,
    }))
    .served("actions", Paging::Wrapped("environments")),
);

fn statuses(of: &Deployment) -> impl Iterator<Item = Row> {
    of.statuses.iter().map(|it| {
        Row::new(it.id, it.created_at, it.created_at, &it.description)
            .keyed(it.node_id())
            .under(of.id)
    })
}

pub(crate) fn sample(repo: &mut RepoMut) {
    let promoted = repo.add_deployment(|it| {
        (it.environment, it.production_environment) = ("production".into(), true);
        it.payload = json!({ "replicas": 3, "note": AWKWARD_TEXT });
    });
    repo.add_deployment_status(promoted, |status| status.state = "IN_PROGRESS");
    repo.add_deployment_status(promoted, |status| status.creator = Some(User::named(BOT)));
    let bare = repo.add_deployment(|it| {
        (it.description, it.creator, it.transient_environment) = (None, None, true);
        it.payload = json!("{\"given\":\"as a string\"}");
    });
    repo.add_deployment_status(bare, |it| {
        (it.state, it.description, it.environment, it.log_url, it.environment_url) =
            ("INACTIVE", None, None, None, None);
    });
    repo.add_deployment(|_| {});
}
