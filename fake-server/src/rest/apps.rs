//! The endpoints that a GitHub App calls with its JWT.

use serde_json::{Value, json};

use super::Answer;
use crate::accounts::Installation;
use crate::{Caller, Permission, Reply, State, User, format_time};

#[derive(Debug)]
pub(crate) enum Route {
    App,
    Installations,
    InstallationOnAccount(String),
    InstallationOnRepo(String),
    AccessToken(u64),
}

impl Route {
    pub(super) fn of(method: &str, segments: &[&str]) -> Option<Self> {
        Some(match (method, segments) {
            ("GET", ["app"]) => Self::App,
            ("GET", ["app", "installations"]) => Self::Installations,
            ("GET", ["orgs" | "users", account, "installation"]) => {
                Self::InstallationOnAccount((*account).into())
            }
            ("GET", ["repos", owner, name, "installation"]) => {
                Self::InstallationOnRepo(format!("{owner}/{name}"))
            }
            ("POST", ["app", "installations", id, "access_tokens"]) => {
                Self::AccessToken(id.parse().ok()?)
            }
            _ => return None,
        })
    }
}

pub(super) fn answer(state: &mut State, route: &Route, caller: &Caller, api: &str) -> Answer {
    let &Caller::App(app_id) = caller else {
        return Err(Reply::error(401, "A JSON web token could not be decoded"));
    };
    let installations =
        || state.accounts.installations.iter().filter(|(_, it)| it.app_id == app_id);
    let on_account = |account: &str| {
        let found = installations().find(|(_, it)| it.account.eq_ignore_ascii_case(account));
        found.map(|(id, it)| installation(state, api, *id, it)).ok_or_else(Reply::not_found)
    };
    let body = match route {
        Route::App => json!({
            "id": app_id,
            "slug": slug(app_id),
            "name": slug(app_id),
            "permissions": permissions(state, caller),
            "installations_count": installations().count(),
        }),
        Route::Installations => {
            installations().map(|(id, it)| installation(state, api, *id, it)).collect()
        }
        Route::InstallationOnAccount(account) => on_account(account)?,
        Route::InstallationOnRepo(name) => {
            on_account(&state.store.get(name).ok_or_else(Reply::not_found)?.owner)?
        }
        Route::AccessToken(id) => {
            installations().find(|(other, _)| *other == id).ok_or_else(Reply::not_found)?;
            let (token, expiry) = state.accounts.issue_token(*id, state.clock.now());
            let holder = Caller::Installation(*id);
            let body = json!({
                "token": token,
                "expires_at": format_time(expiry),
                "permissions": permissions(state, &holder),
                "repository_selection": state.accounts.repository_selection(&holder),
            });
            return Ok(Reply::value(201, &body));
        }
    };
    Ok(Reply::value(200, &body))
}

fn installation(state: &State, api: &str, id: u64, installation: &Installation) -> Value {
    let owner = state.store.owner(&installation.account);
    let account =
        owner.map_or_else(|| User::organization(&installation.account), |it| it.account.clone());
    json!({
        "id": id,
        "app_id": installation.app_id,
        "app_slug": slug(installation.app_id),
        "account": { "login": account.login, "id": account.id, "type": account.account_type },
        "target_type": account.account_type,
        "repository_selection": state.accounts.repository_selection(&Caller::Installation(id)),
        "access_tokens_url": format!("{api}/app/installations/{id}/access_tokens"),
        "permissions": permissions(state, &Caller::Installation(id)),
        "suspended_at": null,
    })
}

fn slug(app_id: u64) -> String {
    format!("app-{app_id}")
}

fn permissions(state: &State, caller: &Caller) -> Value {
    let granted = Permission::NAMES.iter().filter(|(it, _)| !state.accounts.lacks(caller, *it));
    let names = granted.map(|(_, name)| *name).chain(["contents", "metadata", "pull_requests"]);
    names.map(|name| (name, "read")).collect()
}
