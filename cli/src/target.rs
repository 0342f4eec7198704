//! Repositories and entities, as people type or paste them.

use std::fmt;

use anyhow::Result;
use pz_plugin_abi::KindInfo;
use url::Url;

use crate::catalog::{Catalog, is_of_owner};
use crate::credentials::site;
use crate::exit::usage;
use crate::settings::Settings;

const EVERY_REPOSITORY: &str = "*";
const OWNER_ITSELF: &str = "-";

/// `owner/repo`, `owner/*` or `owner/-`, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    pub(crate) owner: String,
    repository: String,
}

impl Target {
    pub(crate) fn parse(typed: &str, settings: &Settings) -> Result<Self> {
        match split(typed, settings)? {
            // A pasted address may be of any page of the repository.
            Some((target, rest)) if rest.is_empty() || address(typed).is_some() => Ok(target),
            Some((target, rest)) => {
                Err(usage!("'{typed}' is not a target; write {target} --kinds {rest}"))
            }
            None => {
                Err(usage!("'{typed}' is not a target; write owner/repo, or 'owner/*' for all"))
            }
        }
    }

    pub(crate) fn parse_entity<'a>(
        typed: &str,
        catalog: &'a Catalog,
        settings: &Settings,
    ) -> Result<(Self, &'a KindInfo)> {
        let (target, kind) = match split(typed, settings)? {
            Some((target, rest)) if rest.is_empty() => {
                return Err(usage!("'{typed}' names no kind; add one, as in {target}/issues"));
            }
            Some((target, rest)) => (target, catalog.kind(&rest)?),
            None => return Err(usage!("'{typed}' is not an entity; write owner/repo/kind")),
        };
        let (owner, name) = (&target.owner, &kind.name);
        match (is_of_owner(kind), target.repository == OWNER_ITSELF) {
            (true, false) => Err(usage!("{name} belongs to an owner; write {owner}/{name}")),
            (false, true) => {
                Err(usage!("{name} belongs to a repository; write {owner}/REPO/{name}"))
            }
            _ => Ok((target, kind)),
        }
    }

    /// What `kind` is read from for this target, if it can be.
    pub(crate) fn scope_of(&self, kind: &KindInfo) -> Option<Self> {
        if is_of_owner(kind) {
            Some(self.with(OWNER_ITSELF))
        } else {
            (self.repository != OWNER_ITSELF).then(|| self.clone())
        }
    }

    pub(crate) fn widened(&self) -> Self {
        self.with(EVERY_REPOSITORY)
    }

    pub(crate) fn is_wildcard(&self) -> bool {
        self.repository == EVERY_REPOSITORY
    }

    pub(crate) fn is_one_repository(&self) -> bool {
        !self.is_wildcard() && self.repository != OWNER_ITSELF
    }

    pub(crate) fn entity(&self, kind: &KindInfo) -> String {
        if is_of_owner(kind) {
            format!("{}/{}", self.owner, kind.name)
        } else {
            format!("{self}/{}", kind.name)
        }
    }

    fn with(&self, repository: &str) -> Self {
        Self { owner: self.owner.clone(), repository: repository.to_owned() }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.repository)
    }
}

/// The target that the text starts with, and the path after it.
fn split(typed: &str, settings: &Settings) -> Result<Option<(Target, String)>> {
    let path = match address(typed) {
        Some(url) => {
            let (pasted, own) = (site(&url), settings.site());
            if pasted != "github.com" && pasted != own {
                let fix =
                    format!("add --url with its API's address, such as https://{pasted}/api/v3");
                return Err(usage!("that address is on {pasted}, not on {own}; {fix}"));
            }
            url.path().to_lowercase()
        }
        None => typed.trim().to_lowercase(),
    };
    let mut parts = path.trim_matches('/').splitn(3, '/');
    let [owner, repository, rest] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let repository = repository.strip_suffix(".git").unwrap_or(repository);
    let is_name = |name: &str| {
        !name.trim_matches('.').is_empty()
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let is_target = is_name(owner)
        && owner != OWNER_ITSELF
        && (is_name(repository) || repository == EVERY_REPOSITORY);
    let target = Target { owner: owner.to_owned(), repository: repository.to_owned() };
    Ok(is_target.then(|| (target, rest.to_owned())))
}

/// The text as a web or clone address, if it is one.
fn address(typed: &str) -> Option<Url> {
    let typed = typed.trim().to_lowercase();
    let text = match typed.strip_prefix("git@") {
        Some(rest) => format!("https://{}", rest.replacen(':', "/", 1)),
        None if typed.trim_start_matches("www.").starts_with("github.com/") => {
            format!("https://{typed}")
        }
        None => typed,
    };
    Url::parse(&text).ok().filter(Url::has_host)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(typed: &str) -> Result<String> {
        Ok(Target::parse(typed, &Settings::default())?.to_string())
    }

    #[test]
    fn every_spelling_of_a_repository_is_one_target() {
        for typed in [
            "Acme/App",
            "acme/app.git",
            " acme/app/ ",
            "github.com/acme/app",
            "https://www.github.com/Acme/App/pull/7?w=1#top",
            "git@github.com:acme/app.git",
            "ssh://git@github.com/acme/app.git",
        ] {
            assert_eq!(parsed(typed).unwrap(), "acme/app", "{typed}");
        }
    }

    #[test]
    fn what_is_no_repository_of_this_host_is_refused() {
        for typed in ["", "acme", "../app", "acme/..", "*/app", "a/b/issues", "https://x.test/a/b"]
        {
            assert!(parsed(typed).is_err(), "{typed}");
        }
    }
}
