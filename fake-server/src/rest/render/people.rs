//! Owners, teams and collaborators.

use super::json::{Json, Object, object};
use super::{in_url, put_user};
use crate::{Owner, Team, User, WEB};

pub(in crate::rest) fn owner(
    api: &str,
    owner: &Owner,
    public_repos: usize,
    is_admin: bool,
) -> impl Json {
    object(move |o| {
        let (account, login) = (&owner.account, in_url(&owner.account.login));
        let root = if owner.is_organization() { "orgs" } else { "users" };
        o.put("login", &account.login);
        o.put("id", account.id);
        o.put("node_id", account.node_id());
        o.put("type", account.account_type);
        o.urls(&format!("{api}/{root}/{login}"), &[("url", ""), ("repos_url", "/repos")]);
        o.put("html_url", format_args!("{WEB}/{login}"));
        o.put("public_repos", public_repos);
        if owner.is_organization() {
            o.put("name", &account.login);
            o.fixed(concat!(
                r#""description":"An example","company":"Example","blog":"https://example.com","#,
                r#""location":"Lisbon","email":"hello@example.com","is_verified":true"#,
            ));
        }
        if is_admin {
            o.fixed(concat!(
                r#""total_private_repos":0,"plan":{"name":"enterprise","seats":25,"filled_seats":20},"#,
                r#""two_factor_requirement_enabled":true,"default_repository_permission":"read","#,
                r#""members_can_create_public_repositories":false,"#,
                r#""members_can_create_private_repositories":true,"#,
                r#""members_can_fork_private_repositories":false,"web_commit_signoff_required":false"#,
            ));
        }
        o.times(owner.created_at, owner.created_at);
    })
}

pub(in crate::rest) fn collaborator(api: &str, login: &str) -> impl Json {
    object(move |o| {
        put_user(o, api, &User::named(login), false);
        o.put("role_name", "write");
        o.fixed(r#""permissions":{"admin":false,"maintain":false,"push":true,"triage":true,"pull":true}"#);
    })
}

pub(in crate::rest) fn team(api: &str, owner: &str, team: &Team) -> impl Json {
    object(move |o| {
        put_team(o, api, owner, team);
        let parent = team.parent.as_deref().map(Team::new);
        o.put("parent", parent.as_ref().map(|it| object(|o| put_team(o, api, owner, it))));
    })
}

fn put_team(o: &mut Object, api: &str, owner: &str, team: &Team) {
    let account = team.account();
    o.put("id", account.id);
    o.put("node_id", account.node_id());
    o.put("name", &team.name);
    o.put("slug", &team.slug);
    o.put("description", &team.description);
    o.put("privacy", if team.is_secret { "secret" } else { "closed" });
    o.put("permission", team.permission);
    o.put("html_url", format!("{WEB}/orgs/{owner}/teams/{}", team.slug));
    o.urls(
        &format!("{api}/teams/{}", account.id),
        &[("url", ""), ("members_url", "/members{/member}"), ("repositories_url", "/repos")],
    );
    o.fixed(r#""type":"organization","notification_setting":"notifications_enabled""#);
}
