//! What a caller may read: a token's scopes, an App's permissions, and closed repositories.

use crate::{Caller, Fault, Repo, State};

/// What an App installation or a fine-grained token can lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    Actions,
    Administration,
    /// Those of all three scanners.
    Alerts,
    Checks,
    Deployments,
    Discussions,
    /// Issue types and issue fields.
    IssueSettings,
    Members,
    Projects,
    Statuses,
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
    pub(crate) fn may_see(&self, caller: &Caller, repo: &Repo) -> bool {
        match caller {
            _ if repo.settings.hidden => false,
            _ if !repo.private => true,
            Caller::User(_) => true,
            Caller::Installation(id) => (self.accounts.installations.get(id))
                .is_some_and(|it| it.account.eq_ignore_ascii_case(&repo.owner)),
            Caller::Anonymous | Caller::App(_) => false,
        }
    }

    pub(crate) fn is_behind_saml(&self, repo: &Repo) -> bool {
        repo.private && self.store.owner(&repo.owner).is_some_and(|owner| owner.saml_protected)
    }

    /// What goes wrong with every request for a repository, which need not exist.
    pub(crate) fn repo_fault(&self, caller: &Caller, full_name: &str) -> Option<Fault> {
        if let Some(fault) = self.failing_repos.get(&full_name.to_lowercase()) {
            return Some(fault.clone());
        }
        match self.store.get(full_name).filter(|repo| self.may_see(caller, repo))? {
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
