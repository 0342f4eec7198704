//! `owner/repo/kind`, `owner/*/kind` and `owner/-/kind`.

use std::fmt;

use super::options::{did_you_mean, quoted};
use crate::catalog::{KINDS, Kind};

#[derive(Clone, Debug)]
pub(super) struct Entity {
    pub(super) owner: String,
    pub(super) scope: Scope,
    pub(super) kind: &'static Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Repository(String),
    Wildcard,
    Owner,
}

impl Entity {
    /// The error completes a sentence about the option.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut parts = text.trim().trim_end_matches('/').splitn(3, '/');
        let [owner, repository, kind] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        let (scope, kind) = match repository {
            "-" => (Some(Scope::Owner), format!("-/{kind}")),
            "*" => (Some(Scope::Wildcard), kind.to_owned()),
            name => (is_name(name).then(|| Scope::Repository(name.to_owned())), kind.to_owned()),
        };
        let found =
            Kind::named(&kind).filter(|kind| kind.is_of_owner() == (scope == Some(Scope::Owner)));
        match (found, scope) {
            (Some(kind), Some(scope)) if is_name(owner) => {
                Ok(Self { owner: owner.to_owned(), scope, kind })
            }
            _ => {
                let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
                let others = names.iter().copied().filter(|_| found.is_none());
                Err(format!(
                    "value {} is not a valid GitHub entity reference (expected \
                     '{{owner}}/{{repo}}/{{kind}}' where kind is one of: {}){}",
                    quoted(text),
                    names.join(", "),
                    did_you_mean(&kind, others)
                ))
            }
        }
    }
}

fn is_name(text: &str) -> bool {
    !matches!(text, "" | "." | ".." | "-")
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (owner, kind) = (&self.owner, self.kind.name);
        match &self.scope {
            Scope::Repository(name) => write!(f, "{owner}/{name}/{kind}"),
            Scope::Wildcard => write!(f, "{owner}/*/{kind}"),
            Scope::Owner => write!(f, "{owner}/{kind}"),
        }
    }
}
