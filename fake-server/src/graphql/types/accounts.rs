//! Users, bots, teams and organisations, with their members, repositories and projects.

use std::sync::Arc;

use super::boards::Board;
use super::{people, repository, stored};
use crate::graphql::Context;
use crate::graphql::connection::{Connection, by_number, by_text};
use crate::graphql::value::{Field, Value, big_int, object, time};
use crate::{Caller, Kind, Member, Owner, Permission, Project, Repo, User, WEB, node_id};

/// A deleted account is null, where REST has `ghost`.
pub(super) fn actor<'a>(cx: &'a Context, user: &Option<User>) -> Value<'a> {
    let is_shown = |it: &&User| it.login != "ghost" && cx.edition.has_type(it.account_type);
    user.as_ref().filter(is_shown).map_or(Value::Null, |user| account(cx, user.clone()))
}

/// For the places where the schema allows no null.
pub(super) fn actor_or_ghost<'a>(cx: &'a Context, user: &Option<User>) -> Value<'a> {
    account(cx, user.clone().unwrap_or_else(|| User::named("ghost")))
}

pub(super) fn account<'a>(cx: &'a Context, user: User) -> Value<'a> {
    account_with_profile(cx, user, None)
}

/// Without a profile, that of any organisation's member with this login is used.
fn account_with_profile<'a>(cx: &'a Context, user: User, profile: Option<&'a Member>) -> Value<'a> {
    object(user.account_type, move |field| {
        let store = &cx.state.store;
        let owner = || store.owner(&user.login);
        let profile = || profile.or_else(|| store.owners().find_map(|it| it.member(&user.login)));
        let rows = |kind| owner().map_or(&[][..], |it| it.lists.of(kind));
        match field.name {
            "repository" => repository::by_name(cx, &user.login, field),
            "repositories" => repositories(cx, &user.login, field),
            "membersWithRole" => members(cx, owner().map_or(&[], |it| &it.members), field),
            "teams" => people::teams(cx, owner(), field),
            "members" => people::team_members(cx, user.id, field),
            "rulesets" => cx.if_permitted(Permission::Organization, || {
                stored::connection(cx, rows(Kind::OwnerRulesets), field)
            }),
            "samlIdentityProvider" => cx.if_permitted(Permission::Members, || {
                identity_provider(cx, user.id, rows(Kind::Identities))
            }),
            "projectsV2" => projects(cx, owner(), field),
            "name" if user.account_type.ends_with("Team") => (&user.login).into(),
            "createdAt" | "updatedAt" if profile().is_none() => {
                time(owner().map_or(0, |it| it.created_at))
            }
            "name" | "company" | "location" | "email" | "createdAt" | "updatedAt" => {
                profile_field(profile(), field)
            }
            _ => identity_field(&user, field),
        }
    })
}

/// An organisation without identities has none.
fn identity_provider<'a>(cx: &'a Context, id: u64, rows: &'a [serde_json::Value]) -> Value<'a> {
    let resolve = move |field: &Field| match field.name {
        "id" => node_id("OIP", id).into(),
        _ => stored::connection(cx, rows, field),
    };
    (!rows.is_empty()).then(|| object("OrganizationIdentityProvider", resolve)).into()
}

fn identity_field<'a>(user: &User, field: &Field) -> Value<'a> {
    let bot_name = user.login.strip_suffix("[bot]").filter(|_| user.account_type == "Bot");
    match field.name {
        "id" => user.node_id().into(),
        "databaseId" => user.id.into(),
        "fullDatabaseId" => big_int(user.id),
        "avatarUrl" => format!("https://avatars.githubusercontent.com/u/{}?v=4", user.id).into(),
        "isSiteAdmin" => false.into(),
        "login" | "slug" => bot_name.unwrap_or(&user.login).into(),
        "url" => bot_name
            .map_or_else(|| format!("{WEB}/{}", user.login), |name| format!("{WEB}/apps/{name}"))
            .into(),
        _ => Value::Unresolved,
    }
}

/// The store knows the profiles of members only.
fn profile_field<'a>(member: Option<&Member>, field: &Field) -> Value<'a> {
    match field.name {
        "name" => member.and_then(|it| it.name.as_ref()).into(),
        "company" => member.and_then(|it| it.company.as_ref()).into(),
        "location" => member.and_then(|it| it.location.as_ref()).into(),
        "email" => member.and_then(|it| it.email.as_deref()).unwrap_or_default().into(),
        "createdAt" => member.map(|it| time(it.created_at)).into(),
        "updatedAt" => member.map(|it| time(it.updated_at)).into(),
        _ => Value::Unresolved,
    }
}

fn members<'a>(cx: &'a Context, members: &'a [Member], field: &Field) -> Value<'a> {
    let mut sorted: Vec<_> = members.iter().collect();
    sorted.sort_by_key(|it| it.user.id);
    let sorted: Arc<[_]> = sorted.into();
    let node = move |&it: &&'a Member| account_with_profile(cx, it.user.clone(), Some(it));
    cx.if_permitted(Permission::Members, || {
        Connection::of_sorted(Arc::clone(&sorted), |it| by_number(0, it.user.id), node)
            .with_edge_field(move |index| sorted[index].role.into())
            .serve(cx, field)
    })
}

fn repositories<'a>(cx: &'a Context, login: &str, field: &Field) -> Value<'a> {
    let (arguments, store) = (field.arguments, &cx.state.store);
    let is_affiliated = |repo: &Repo, login: &str, affiliations: &[&str]| {
        affiliations.iter().any(|affiliation| match *affiliation {
            "OWNER" => repo.is_owned_by(login),
            "COLLABORATOR" => repo.is_shared_with(login),
            _ => store.owner(&repo.owner).is_some_and(|it| it.member(login).is_some()),
        })
    };
    let of_owner = arguments.texts("ownerAffiliations").unwrap_or_else(|| vec!["OWNER"]);
    let of_viewer = arguments.texts("affiliations");
    let private = arguments.text("privacy").map(|it| it == "PRIVATE");
    let wanted = [
        arguments.flag("isFork"),
        arguments.flag("isArchived"),
        arguments.flag("hasIssuesEnabled"),
        private,
    ];
    let repos = store.repos().filter(|repo| {
        let actual =
            [repo.settings.fork, repo.settings.archived, repo.settings.has_issues, repo.private];
        let suits_viewer = || match (&cx.viewer.caller, &of_viewer) {
            (Caller::User(viewer), Some(affiliations)) => is_affiliated(repo, viewer, affiliations),
            _ => true,
        };
        is_affiliated(repo, login, &of_owner)
            && cx.may_see(repo)
            && suits_viewer()
            && wanted
                .iter()
                .zip(actual)
                .all(|(wanted, actual)| wanted.is_none_or(|it| it == actual))
    });
    let rank: fn(&&Repo) -> _ = match arguments.within("orderBy").text("field") {
        Some("NAME") => |it| by_text(&it.name.to_lowercase(), it.id),
        Some("PUSHED_AT") => |it| by_number(it.pushed_at.unwrap_or(0), it.id),
        Some("STARGAZERS") => |it| by_number(it.stars.cast_signed(), it.id),
        Some("UPDATED_AT") => |it| by_number(it.updated_at(), it.id),
        _ => |it| by_number(it.created_at, it.id),
    };
    Connection::of(repos, rank, move |repo| repository::in_list(cx, repo)).serve(cx, field)
}

fn projects<'a>(cx: &'a Context, owner: Option<&'a Owner>, field: &Field) -> Value<'a> {
    let rank: fn(&(&Owner, &Project)) -> _ = match field.arguments.within("orderBy").text("field") {
        Some("CREATED_AT") => |(_, it)| by_number(it.created_at, it.number),
        Some("UPDATED_AT") => |(_, it)| by_number(it.updated_at, it.number),
        Some("TITLE") => |(_, it)| by_text(&it.title, it.number),
        _ => |(_, it)| by_number(0, it.number),
    };
    let rows = owner.into_iter().flat_map(with_projects);
    cx.if_permitted(Permission::Projects, || {
        Connection::of(rows, rank, move |(owner, it)| project(cx, owner, it)).serve(cx, field)
    })
}

pub(super) fn project_by_id<'a>(cx: &'a Context, id: u64) -> Option<Value<'a>> {
    let (owner, found) =
        cx.state.store.owners().flat_map(with_projects).find(|(_, it)| it.id == id)?;
    Some(cx.if_permitted(Permission::Projects, || project(cx, owner, found)))
}

pub(super) fn project_item_by_id<'a>(cx: &'a Context, id: u64) -> Option<Value<'a>> {
    cx.state.store.owners().flat_map(with_projects).find_map(|(owner, project)| {
        let item = project.items.iter().find(|it| it.id == id)?;
        Some(cx.if_permitted(Permission::Projects, || Board { cx, owner, project }.item(item)))
    })
}

fn with_projects(owner: &Owner) -> impl Iterator<Item = (&Owner, &Project)> {
    owner.projects.iter().map(move |project| (owner, project))
}

pub(super) fn project<'a>(cx: &'a Context, owner: &'a Owner, project: &'a Project) -> Value<'a> {
    object("ProjectV2", move |field| match field.name {
        "id" => project.node_id().into(),
        "databaseId" => project.id.into(),
        "fullDatabaseId" => big_int(project.id),
        "number" => project.number.into(),
        "title" => (&project.title).into(),
        "shortDescription" => project.description.as_ref().into(),
        "public" => project.public.into(),
        "closed" => project.closed_at.is_some().into(),
        "closedAt" => project.closed_at.map(time).into(),
        "creator" => actor(cx, &project.creator),
        "fields" => Board { cx, owner, project }.fields(field),
        "items" => Board { cx, owner, project }.items(field),
        "createdAt" => time(project.created_at),
        "updatedAt" => time(project.updated_at),
        "url" => {
            let root = if owner.is_organization() { "orgs" } else { "users" };
            format!("{WEB}/{root}/{}/projects/{}", owner.account.login, project.number).into()
        }
        _ => Value::Unresolved,
    })
}
