//! What a caller may read: a token's scopes, an App's permissions, and closed repositories.

use crate::{Caller, Fault, Repo, State};

/// What an App installation or a fine-grained token can lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    Actions,
    Administration,
    /// Those of all three scanners, and advisories.
    Alerts,
    Checks,
    Copilot,
    Deployments,
    Discussions,
    /// Issue types and issue fields.
    IssueSettings,
    Issues,
    Members,
    /// An organisation's bills, audit log, rulesets and runners.
    Organization,
    Projects,
    /// The custom properties of an organisation.
    Properties,
    Statuses,
}

impl Permission {
    /// As an App's permissions are named.
    pub(crate) const NAMES: [(Self, &str); 20] = [
        (Self::Actions, "actions"),
        (Self::Administration, "administration"),
        (Self::Alerts, "secret_scanning_alerts"),
        (Self::Alerts, "security_events"),
        (Self::Alerts, "vulnerability_alerts"),
        (Self::Alerts, "repository_advisories"),
        (Self::Checks, "checks"),
        (Self::Copilot, "organization_copilot_metrics"),
        (Self::Copilot, "organization_copilot_seat_management"),
        (Self::Deployments, "deployments"),
        (Self::Discussions, "discussions"),
        (Self::IssueSettings, "issue_fields"),
        (Self::IssueSettings, "issue_types"),
        (Self::Issues, "issues"),
        (Self::Members, "members"),
        (Self::Organization, "organization_administration"),
        (Self::Organization, "organization_self_hosted_runners"),
        (Self::Projects, "organization_projects"),
        (Self::Properties, "organization_custom_properties"),
        (Self::Statuses, "statuses"),
    ];
}

/// A caller, with the scopes of the token that it sent if that is a classic one.
#[derive(Clone, Debug)]
pub(crate) struct Viewer {
    pub caller: Caller,
    pub scopes: Option<Scopes>,
}

impl Viewer {
    pub(crate) const ANONYMOUS: Self = Self { caller: Caller::Anonymous, scopes: None };

    pub(crate) fn lacks_scope(&self, any_of: &[&str]) -> bool {
        self.scopes.as_ref().is_some_and(|scopes| !scopes.cover(any_of))
    }
}

/// Any one of each list will do.
pub(crate) const EMAIL_SCOPES: &[&str] = &["user:email", "read:user"];
pub(crate) const ORG_SCOPES: &[&str] = &["read:org"];
pub(crate) const PROJECT_SCOPES: &[&str] = &["read:project"];

/// The scopes of a classic token.
#[derive(Clone, Debug)]
pub(crate) struct Scopes(pub Vec<String>);

impl Scopes {
    pub(crate) fn cover(&self, any_of: &[&str]) -> bool {
        self.0.iter().any(|granted| {
            let implied = match granted.as_str() {
                "user" => "read:user",
                "admin:org" | "write:org" => "read:org",
                "project" => "read:project",
                other => other,
            };
            any_of.contains(&implied)
        })
    }
}

pub(crate) fn not_accessible(caller: &Caller) -> &'static str {
    match caller {
        Caller::User(_) => "Resource not accessible by personal access token",
        _ => "Resource not accessible by integration",
    }
}

impl State {
    pub(crate) fn may_see(&self, viewer: &Viewer, repo: &Repo) -> bool {
        match &viewer.caller {
            _ if repo.settings.hidden => false,
            _ if !repo.private => true,
            caller if !self.accounts.has_selected(caller, repo) => false,
            Caller::User(_) => !viewer.lacks_scope(&["repo"]),
            Caller::Installation(id) => (self.accounts.installations.get(id))
                .is_some_and(|it| it.account.eq_ignore_ascii_case(&repo.owner)),
            Caller::Anonymous | Caller::App(_) => false,
        }
    }

    pub(crate) fn is_behind_saml(&self, repo: &Repo) -> bool {
        repo.private && self.store.owner(&repo.owner).is_some_and(|owner| owner.saml_protected)
    }

    /// What goes wrong with every request for a repository, which need not exist.
    pub(crate) fn repo_fault(&self, viewer: &Viewer, full_name: &str) -> Option<Fault> {
        if let Some(fault) = self.failing_repos.get(&full_name.to_lowercase()) {
            return Some(fault.clone());
        }
        match self.store.get(full_name).filter(|repo| self.may_see(viewer, repo))? {
            repo if repo.settings.blocked => Some(Fault::blocked(451)),
            repo if repo.settings.disabled => Some(Fault::blocked(403)),
            repo if self.is_behind_saml(repo) => Some(Fault::saml_required(&repo.owner)),
            _ => None,
        }
    }
}

/// The value of `x-github-sso` on a list that lacks what these organisations protect.
pub(crate) fn partial_results(organization_ids: impl IntoIterator<Item = u64>) -> String {
    let ids: Vec<_> = organization_ids.into_iter().map(|id| id.to_string()).collect();
    format!("partial-results; organizations={}", ids.join(","))
}
