//! Changes to deployments and their statuses, by the deployment's id.

use std::sync::Arc;

use serde_json::json;

use super::{AUTHORS, RepoMut, raise_version};
use crate::{Deployment, DeploymentStatus, User};

impl RepoMut<'_> {
    /// Deploys the default branch; there is no status yet. Returns the id.
    pub fn add_deployment(&mut self, adjust: impl FnOnce(&mut Deployment)) -> u64 {
        let id = self.next_id();
        let tip = self.graph.find(&self.default_branch);
        let mut deployment = Deployment {
            id,
            sha: tip.map_or_else(|| self.next_sha(), |tip| tip.sha.clone()),
            git_ref: self.default_branch.clone(),
            task: "deploy".into(),
            environment: "staging".into(),
            original_environment: "staging".into(),
            description: Some(format!("deployment {id} v1")),
            payload: json!({}),
            creator: Some(User::numbered(id % AUTHORS)),
            created_at: self.now,
            updated_at: self.now,
            ..Deployment::default()
        };
        adjust(&mut deployment);
        self.put_deployment(deployment)
    }

    /// Moves `updated_at`, and not `created_at`.
    pub fn edit_deployment(&mut self, id: u64, change: impl FnOnce(&mut Deployment)) -> bool {
        let Some(mut deployment) = self.deployment(id).cloned() else { return false };
        deployment.updated_at = self.now;
        deployment.description.iter_mut().for_each(raise_version);
        change(&mut deployment);
        self.put_deployment(deployment);
        true
    }

    pub fn delete_deployment(&mut self, id: u64) -> bool {
        let due = self.due(0);
        self.deployments.write(id, None, due)
    }

    /// Posts `SUCCESS` and moves the deployment's `updated_at`. Returns the status's id, or
    /// `None` if there is no such deployment.
    pub fn add_deployment_status(
        &mut self,
        deployment_id: u64,
        adjust: impl FnOnce(&mut DeploymentStatus),
    ) -> Option<u64> {
        let id = self.add_deployment_status_quietly(deployment_id, adjust)?;
        self.edit_deployment(deployment_id, |_| {});
        Some(id)
    }

    /// Leaves the deployment's `updated_at`: it is not known that GitHub always moves it.
    pub fn add_deployment_status_quietly(
        &mut self,
        deployment_id: u64,
        adjust: impl FnOnce(&mut DeploymentStatus),
    ) -> Option<u64> {
        let mut deployment = self.deployment(deployment_id)?.clone();
        let id = self.next_id();
        let mut status = DeploymentStatus {
            id,
            state: "SUCCESS",
            environment: Some(deployment.environment.clone()),
            description: Some(format!("status {id} v1")),
            creator: deployment.creator.clone(),
            log_url: Some(format!("https://ci.example.com/logs/{id}")),
            environment_url: Some("https://app.example.com".into()),
            created_at: self.now,
        };
        adjust(&mut status);
        let id = status.id;
        deployment.statuses.push(status);
        self.put_deployment(deployment);
        Some(id)
    }

    fn put_deployment(&mut self, deployment: Deployment) -> u64 {
        let (id, due) = (deployment.id, self.due(0));
        self.deployments.write(id, Some(Arc::new(deployment)), due);
        id
    }
}
