//! `owner/repo/kind`.

use std::fmt;

use super::options::{did_you_mean, quoted};
use crate::catalog::{KINDS, Kind};

#[derive(Clone, Debug)]
pub(super) struct Entity {
    pub(super) owner: String,
    pub(super) repository: String,
    pub(super) kind: &'static Kind,
}

impl Entity {
    /// The error completes a sentence about the option.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut parts = text.trim().trim_end_matches('/').splitn(3, '/');
        let [owner, repository, kind] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        match Kind::named(kind) {
            Some(kind) if is_name(owner) && is_name(repository) => {
                Ok(Self { owner: owner.to_owned(), repository: repository.to_owned(), kind })
            }
            found => {
                let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
                let others = names.iter().copied().filter(|_| found.is_none());
                Err(format!(
                    "value {} is not a valid GitHub entity reference (expected \
                     '{{owner}}/{{repo}}/{{kind}}' where kind is one of: {}){}",
                    quoted(text),
                    names.join(", "),
                    did_you_mean(kind, others)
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
        write!(f, "{}/{}/{}", self.owner, self.repository, self.kind.name)
    }
}
