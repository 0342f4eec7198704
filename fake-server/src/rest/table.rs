//! The plain lists, each served as its entry in the table of kinds says.

use super::paging::Page;
use super::render::{self, Json, array, object, raw, to_bytes};
use super::{Answer, Call, inventory, reports};
use crate::kinds::{Endpoint, Paging};
use crate::{Kind, Owner, Reply, Repo, State};

pub(super) fn of_repository(
    state: &State,
    call: &Call,
    repo: &Repo,
    (kind, endpoint): (Kind, Endpoint),
) -> Answer {
    call.require(&state.accounts, endpoint.permission)?;
    endpoint.push_refusal.map_or(Ok(()), |it| call.require_push_access(repo, it))?;
    let (renderer, inventory) = (call.renderer(repo), &repo.inventory);
    if kind == Kind::Contributors && repo.lists.of(kind).is_empty() {
        return Ok(Reply::empty(204));
    }
    let rows = match kind {
        Kind::Collaborators => {
            each(&repo.settings.collaborators, |it| render::collaborator(call.api, it))
        }
        Kind::Labels => each(&inventory.labels, |it| renderer.listed_label(it)),
        Kind::Milestones => {
            let closed = call.is_closed_param()?;
            let rows = (inventory.milestones.iter())
                .filter(|it| closed.is_none_or(|closed| closed == it.closed_at.is_some()));
            each(rows, |it| renderer.listed_milestone(it))
        }
        Kind::Properties => each(&inventory.properties, inventory::property),
        Kind::Teams => each(&repo.teams, |it| render::team(call.api, &repo.owner, it)),
        Kind::Workflows => each(&repo.workflows, |it| renderer.workflow(it)),
        _ => each(repo.lists.of(kind), |it| it),
    };
    serve(call, endpoint, rows)
}

pub(super) fn of_organization(
    state: &State,
    call: &Call,
    owner: &Owner,
    (kind, endpoint): (Kind, Endpoint),
) -> Answer {
    call.require_member(&state.accounts, endpoint.permission)?;
    let stored = owner.lists.of(kind);
    match endpoint.paging {
        Paging::Sorted => reports::sorted(call, stored),
        Paging::AuditLog => reports::audit_log(call, stored),
        Paging::Usage => reports::usage(call, stored),
        Paging::Files => reports::links(call, owner, kind),
        _ if kind == Kind::OwnerTeams => {
            let rows = each(&owner.teams, |it| render::team(call.api, &owner.account.login, it));
            serve(call, endpoint, rows)
        }
        _ => serve(call, endpoint, each(stored, |it| it)),
    }
}

fn each<T, J: Json>(rows: impl IntoIterator<Item = T>, render: impl Fn(T) -> J) -> Vec<Vec<u8>> {
    rows.into_iter().map(|it| to_bytes(render(it))).collect()
}

fn serve(call: &Call, endpoint: Endpoint, mut rows: Vec<Vec<u8>>) -> Answer {
    if matches!(endpoint.paging, Paging::NewestFirst(_)) {
        rows.reverse();
    }
    let page = match endpoint.paging {
        Paging::None => Page::unlinked(&rows),
        _ => Page::uncapped(call, &rows)?,
    };
    let (total, name) = match endpoint.paging {
        Paging::Wrapped(name) | Paging::NewestFirst(name) => ("total_count", name),
        Paging::Seats => ("total_seats", "seats"),
        _ => return Ok(page.reply(call, |it| raw(it))),
    };
    let body = object(|o| {
        o.put(total, rows.len());
        o.put(name, array(page.rows.iter().map(|it| raw(it))));
    });
    Ok(page.reply_with(call, body))
}
