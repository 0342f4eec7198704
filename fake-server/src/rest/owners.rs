//! Organisations and users, and the lists of repositories.

use std::collections::BTreeSet;

use super::paging::Page;
use super::render::{self, array, object};
use super::{Answer, Call, alerts, inventory, table};
use crate::access::partial_results;
use crate::{Caller, Kind, Owner, Reply, Repo, Scanner, State};

#[derive(Debug)]
pub(crate) enum Route {
    /// `rest` is the path below the owner, if any.
    Owner {
        key: String,
        by_id: bool,
        as_organization: bool,
        rest: Option<String>,
    },
    OwnRepos,
    InstallationRepos,
}

impl Route {
    pub(super) fn of(segments: &[&str]) -> Option<Self> {
        Some(match segments {
            ["user", "repos"] => Self::OwnRepos,
            ["installation", "repositories"] => Self::InstallationRepos,
            [root @ ("orgs" | "organizations" | "users" | "user"), key, rest @ ..] => Self::Owner {
                key: (*key).into(),
                by_id: matches!(*root, "organizations" | "user"),
                as_organization: root.starts_with("org"),
                rest: (!rest.is_empty()).then(|| rest.join("/")),
            },
            _ => return None,
        })
    }
}

pub(super) fn answer(state: &State, route: &Route, call: Call) -> Answer {
    let (key, by_id, as_organization, rest) = match route {
        Route::OwnRepos => return own_repos(state, &call.at("/user/repos")),
        Route::InstallationRepos => {
            return installation_repos(state, &call.at("/installation/repositories"));
        }
        Route::Owner { key, by_id, as_organization, rest } => (key, *by_id, *as_organization, rest),
    };
    // Bills are under `organizations`, but by login.
    let owner = if by_id && rest.as_deref() != Some("settings/billing/usage") {
        key.parse().ok().and_then(|id| state.store.owner_by_id(id))
    } else {
        state.store.owner(key)
    };
    let owner =
        owner.filter(|it| it.is_organization() || !as_organization).ok_or_else(Reply::not_found)?;
    let id = owner.account.id;
    let Some(path) = rest.as_deref() else {
        let public_repos = state.store.repos_of(&owner.account.login).filter(|it| !it.private);
        let is_admin = as_organization
            && call.require_member(&state.accounts, "organization_administration").is_ok();
        return Ok(render::reply(render::owner(call.api, owner, public_repos.count(), is_admin)));
    };
    let root = if as_organization { "organizations" } else { "user" };
    let call = call.at(&format!("/{root}/{id}/{path}"));
    match (path, Kind::served_at(path, true)) {
        ("repos", _) if !as_organization => user_repos(state, &call, owner),
        _ if !as_organization => Err(Reply::not_found()),
        (_, Some(list)) => table::of_organization(state, &call, owner, list),
        ("repos", _) => organization_repos(state, &call, owner),
        ("properties/values", _) => {
            call.require_member(&state.accounts, "organization_custom_properties")?;
            Ok(Page::uncapped(&call, &readable(state, &call, owner))?.reply(&call, |repo| {
                object(|o| {
                    o.put("repository_id", repo.id);
                    o.put("repository_name", &repo.name);
                    o.put("repository_full_name", repo.full_name());
                    let values = repo.inventory.properties.iter().map(inventory::property);
                    o.put("properties", array(values));
                })
            }))
        }
        _ => {
            let name = path.strip_suffix("/alerts");
            let scanner = Scanner::ALL.into_iter().find(|it| Some(it.name()) == name);
            let scanner = scanner.ok_or_else(Reply::not_found)?;
            call.require_credential()?;
            call.require_for(&state.accounts, path)?;
            alerts::of_organization(&call, owner, &readable(state, &call, owner), scanner)
        }
    }
}

/// The owner's repositories whose contents the caller can read.
fn readable<'a>(state: &'a State, call: &Call, owner: &'a Owner) -> Vec<&'a Repo> {
    let is_selected = |it| match call.viewer.caller {
        Caller::Installation(_) => state.accounts.has_selected(&call.viewer.caller, it),
        _ => true,
    };
    let mut repos = Listed::of(state, call, state.store.repos_of(&owner.account.login)).repos;
    repos.retain(|it| is_selected(it) && !it.settings.blocked && !it.settings.disabled);
    repos
}

fn organization_repos(state: &State, call: &Call, owner: &Owner) -> Answer {
    let is_wanted: fn(&&Repo) -> bool = match call.request.param("type").unwrap_or("all") {
        "all" | "member" => |_| true,
        "public" => |it| !it.private,
        "private" => |it| it.private,
        "forks" => |it| it.settings.fork,
        "sources" => |it| !it.settings.fork,
        _ => return Err(Reply::invalid()),
    };
    Listed::of(state, call, state.store.repos_of(&owner.account.login).filter(is_wanted))
        .sorted(call, "created")?
        .reply(call)
}

fn user_repos(state: &State, call: &Call, owner: &Owner) -> Answer {
    let login = &owner.account.login;
    let (owned, shared) = match call.request.param("type").unwrap_or("owner") {
        "owner" => (true, false),
        "member" => (false, true),
        "all" => (true, true),
        _ => return Err(Reply::invalid()),
    };
    let repos = (state.store.repos()).filter(|it| {
        !it.private && (owned && it.is_owned_by(login) || shared && it.is_shared_with(login))
    });
    Listed::of(state, call, repos).sorted(call, "full_name")?.reply(call)
}

fn own_repos(state: &State, call: &Call) -> Answer {
    let login = call.login()?;
    let param = |name| call.request.param(name);
    if param("type").is_some() && param("affiliation").or(param("visibility")).is_some() {
        return Err(Reply::error(
            422,
            "If you specify visibility or affiliation, you cannot specify type.",
        ));
    }
    let affiliation = match param("type") {
        Some("owner") => "owner",
        Some("member") => "collaborator,organization_member",
        _ => param("affiliation").unwrap_or("owner,collaborator,organization_member"),
    };
    let is_affiliated = |repo: &Repo| {
        affiliation.split(',').any(|affiliation| match affiliation.trim() {
            "owner" => repo.is_owned_by(login),
            "collaborator" => repo.is_shared_with(login),
            "organization_member" => {
                state.store.owner(&repo.owner).is_some_and(|it| it.member(login).is_some())
            }
            _ => false,
        })
    };
    let private = match param("visibility").or(param("type")) {
        Some("public") => Some(false),
        Some("private") => Some(true),
        _ => None,
    };
    let repos = (state.store.repos())
        .filter(|it| is_affiliated(it) && private.is_none_or(|private| private == it.private));
    Listed::of(state, call, repos).sorted(call, "full_name")?.reply(call)
}

fn installation_repos(state: &State, call: &Call) -> Answer {
    let caller = &call.viewer.caller;
    let installation = match caller {
        Caller::Installation(id) => state.accounts.installations.get(id),
        Caller::Anonymous => return Err(Reply::error(401, "Requires authentication")),
        _ => None,
    };
    let message = "You must authenticate with an installation access token in order to list \
                   repositories for an installation.";
    let installation = installation.ok_or_else(|| Reply::error(403, message))?;
    let repos = state.store.repos_of(&installation.account);
    let listed =
        Listed::of(state, call, repos.filter(|it| state.accounts.has_selected(caller, it)));
    let page = Page::uncapped(call, &listed.repos)?;
    let body = object(|o| {
        o.put("total_count", listed.repos.len());
        o.put("repository_selection", state.accounts.repository_selection(caller));
        o.put(
            "repositories",
            array(page.rows.iter().map(|it| call.renderer(it).into_repository())),
        );
    });
    Ok(listed.confess_in(page.reply_with(call, body)))
}

/// The repositories that the caller is shown.
struct Listed<'a> {
    repos: Vec<&'a Repo>,
    /// The ids of the organisations whose single sign-on kept some out.
    protected: BTreeSet<u64>,
}

impl<'a> Listed<'a> {
    fn of(state: &State, call: &Call, repos: impl Iterator<Item = &'a Repo>) -> Self {
        let (withheld, repos): (Vec<_>, Vec<_>) = repos
            .filter(|it| state.may_see(call.viewer, it))
            .partition(|it| state.is_behind_saml(it));
        Self { repos, protected: withheld.iter().map(|it| it.owner_account().id).collect() }
    }

    fn sorted(mut self, call: &Call, default_sort: &str) -> Result<Self, Reply> {
        let sort = call.request.param("sort").unwrap_or(default_sort);
        match sort {
            "created" => self.repos.sort_by_key(|it| it.created_at),
            "updated" => self.repos.sort_by_key(|it| it.updated_at()),
            "pushed" => self.repos.sort_by_key(|it| it.pushed_at),
            "full_name" => self.repos.sort_by_cached_key(|it| it.full_name().to_lowercase()),
            _ => return Err(Reply::invalid()),
        }
        if call.request.param("direction").map_or(sort != "full_name", |it| it == "desc") {
            self.repos.reverse();
        }
        Ok(self)
    }

    fn reply(&self, call: &Call) -> Answer {
        let page = Page::uncapped(call, &self.repos)?;
        Ok(self.confess_in(page.reply(call, |it| call.renderer(it).into_repository())))
    }

    fn confess_in(&self, reply: Reply) -> Reply {
        if self.protected.is_empty() {
            return reply;
        }
        reply.with_header("x-github-sso", partial_results(self.protected.iter().copied()))
    }
}
