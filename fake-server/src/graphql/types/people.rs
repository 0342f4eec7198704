//! Teams with their members, collaborators and stargazers.

use std::rc::Rc;
use std::sync::Arc;

use super::{InRepo, accounts};
use crate::graphql::Context;
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, failed, time};
use crate::{Owner, Permission, Star, Team, User};

pub(super) fn teams<'a>(cx: &'a Context, owner: Option<&'a Owner>, field: &Field) -> Value<'a> {
    let teams = owner.into_iter().flat_map(|it| &it.teams).map(Team::account);
    cx.if_permitted(Permission::Members, || {
        Connection::of(teams, |it| by_number(0, it.id), move |it| accounts::account(cx, it.clone()))
            .serve(cx, field)
    })
}

pub(super) fn team_by_id<'a>(cx: &'a Context, id: u64) -> Option<(&'a Owner, &'a Team)> {
    let find =
        |owner: &'a Owner| Some((owner, owner.teams.iter().find(|it| it.account().id == id)?));
    cx.state.store.owners().find_map(find)
}

pub(super) fn team_members<'a>(cx: &'a Context, team_id: u64, field: &Field) -> Value<'a> {
    let members = team_by_id(cx, team_id).map(|(owner, team)| owner.members_of(team));
    let members: Rc<[_]> = members.unwrap_or_default().into();
    let node = move |(user, _): &(User, _)| accounts::account(cx, user.clone());
    Connection::of_sorted(Rc::clone(&members), |(user, _): &(User, _)| by_number(0, user.id), node)
        .with_edge_field(move |index| members[index].1.into())
        .serve(cx, field)
}

pub(super) fn collaborators<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    if at.repo.settings.is_read_only {
        return failed("FORBIDDEN", "You do not have permission to view repository collaborators.");
    }
    let node = move |login: &String| accounts::account(at.cx, User::named(login));
    Connection::in_order(&at.repo.settings.collaborators, node)
        .with_edge_field(|_| "WRITE".into())
        .serve(at.cx, field)
}

/// A caller with read access alone gets an empty list.
pub(super) fn stargazers<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let rank =
        move |it: &Star| by_number(at.cx.state.config.sort_time(it.id, it.starred_at), it.id);
    let mut rows = at.repo.stargazers.listing.sorted(field.name.into(), |it| Some(rank(it)));
    if at.repo.settings.is_read_only {
        rows = Arc::default();
    }
    let node = move |it: &Arc<Star>| accounts::account(at.cx, it.user.clone());
    Connection::of_sorted(Arc::clone(&rows), move |it: &Arc<Star>| rank(it), node)
        .with_edge_field(move |index| time(rows[index].starred_at))
        .serve(at.cx, field)
}
