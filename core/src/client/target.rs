//! Repositories and entities, as people type or paste them.

use std::fmt;
use std::str::FromStr;

use url::Url;

use crate::catalog::Kind;
use crate::error::Error;
use crate::github::site;
use crate::text::quoted;

const EVERY_REPOSITORY: &str = "*";
const OWNER_ITSELF: &str = "-";

/// `owner/repo`, `owner/*` for all of an owner's repositories, or `owner/-` for the owner itself.
///
/// It also parses from a web or clone address, and with a `.git` suffix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    owner: String,
    repository: String,
    /// That of a pasted address, unless it is github.com.
    pub(super) site: Option<String>,
}

/// A target and a kind, such as `acme/app/issues`, `acme/*/pulls` or `acme/-/teams`.
#[derive(Clone, Debug)]
pub struct Entity {
    pub(super) target: Target,
    pub(super) kind: &'static Kind,
}

impl Target {
    /// The organization or the person.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// The name of the one repository, if it is one.
    pub fn repository(&self) -> Option<&str> {
        Some(&*self.repository).filter(|name| ![EVERY_REPOSITORY, OWNER_ITSELF].contains(name))
    }

    /// The host of a pasted address, unless that is github.com.
    pub fn site(&self) -> Option<&str> {
        self.site.as_deref()
    }

    /// Whether it is `owner/*`.
    pub fn is_wildcard(&self) -> bool {
        self.repository == EVERY_REPOSITORY
    }

    /// What to read for a kind: the owner, for a kind of owners. None if the target is an owner and
    /// the kind belongs to repositories.
    pub fn entity(&self, kind: &'static Kind) -> Option<Entity> {
        let repository = if kind.is_of_owner() { OWNER_ITSELF } else { &self.repository };
        let target = Self { repository: repository.to_owned(), ..self.clone() };
        (kind.is_of_owner() || repository != OWNER_ITSELF).then_some(Entity { target, kind })
    }

    /// The target that the text starts with, and the path after it.
    fn split(typed: &str) -> Option<(Self, String)> {
        let address = address(typed);
        let path = address.as_ref().map_or(typed.trim(), Url::path).trim_matches('/');
        let (owner, rest) = path.split_once('/')?;
        let (repository, rest) = rest.split_once('/').unwrap_or((rest, ""));
        let (owner, repository, rest) = match (address.is_some(), owner) {
            // An organization's own pages.
            (true, "orgs") => {
                (repository, EVERY_REPOSITORY, rest.trim_start_matches("repositories"))
            }
            _ => (owner, repository.strip_suffix(".git").unwrap_or(repository), rest),
        };
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..")
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
        };
        let is_target = is_name(owner)
            && owner != OWNER_ITSELF
            && (is_name(repository) || repository == EVERY_REPOSITORY);
        let site = address.as_ref().map(site).filter(|site| site != "github.com");
        is_target.then(|| {
            (Self { owner: owner.into(), repository: repository.into(), site }, rest.into())
        })
    }
}

/// The text as a web or clone address, if it is one.
fn address(typed: &str) -> Option<Url> {
    let lower = typed.trim().to_lowercase();
    let text = match lower.strip_prefix("git@") {
        Some(rest) => format!("https://{}", rest.replacen(':', "/", 1)),
        None if lower.trim_start_matches("www.").starts_with("github.com/") => {
            format!("https://{lower}")
        }
        None => lower,
    };
    Url::parse(&text).ok().filter(Url::has_host)
}

/// In lower case, so that all spellings of a target are equal.
impl FromStr for Target {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let fix = match Self::split(&typed.to_lowercase()) {
            // A pasted address may be of any page of the repository.
            Some((target, rest)) if rest.is_empty() || address(typed).is_some() => {
                return Ok(target);
            }
            Some((target, rest)) => format!("write {target} --kinds {rest}"),
            None => "write owner/repo, or 'owner/*' for all".to_owned(),
        };
        Err(Error::invalid(format!("{} is not a target; {fix}", quoted(typed))))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.repository)
    }
}

impl Entity {
    /// Whose rows.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Which rows.
    pub fn kind(&self) -> &'static Kind {
        self.kind
    }
}

impl FromStr for Entity {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self, Error> {
        let refuse = |why: String| Err(Error::invalid(format!("{} {why}", quoted(typed))));
        let Some((target, rest)) = Target::split(typed) else {
            return refuse("is not an entity; write owner/repo/kind".to_owned());
        };
        let (owner, is_owner) = (&target.owner, target.repository == OWNER_ITSELF);
        let of_owner =
            |name: &str| Kind::named(&format!("-/{name}")).ok().filter(|it| it.is_of_owner());
        if rest.is_empty() {
            return refuse(match of_owner(&target.repository) {
                Some(Kind { name, .. }) => format!("names no kind; did you mean '{owner}/{name}'?"),
                None => format!("names no kind; add one, as in {target}/issues"),
            });
        }
        match of_owner(&rest).filter(|_| is_owner).map_or_else(|| Kind::named(&rest), Ok)? {
            kind if kind.is_of_owner() == is_owner => Ok(Self { target, kind }),
            Kind { name, .. } if is_owner => {
                refuse(format!("belongs to a repository; write {owner}/REPO/{name}"))
            }
            Kind { name, .. } => refuse(format!(
                "belongs to an owner; did you mean '{name}'? Then write {owner}/{name}"
            )),
        }
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.target, self.kind.name.trim_start_matches("-/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_target_is_one() {
        for typed in [
            "Acme/App",
            "acme/app.git",
            " acme/app/ ",
            "github.com/acme/app",
            "https://www.github.com/Acme/App/pull/7?w=1#top",
            "git@github.com:acme/app.git",
            "ssh://git@github.com/acme/app.git",
        ] {
            assert_eq!(typed.parse::<Target>(), "acme/app".parse(), "{typed}");
        }
        assert_eq!("github.com/orgs/acme/repositories".parse::<Target>(), "acme/*".parse());
    }

    #[test]
    fn what_is_no_target_is_refused() {
        for typed in ["", "acme", "../app", "acme/..", "*/app", "a/b/issues"] {
            assert!(typed.parse::<Target>().is_err(), "{typed}");
        }
    }
}
