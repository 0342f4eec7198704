//! The plain lists, each served as its entry in the table of kinds says.

use super::paging::Page;
use super::render::{self, Json, raw, to_bytes};
use super::{Answer, Call, inventory};
use crate::kinds::{Endpoint, Paging};
use crate::{Kind, Owner, Repo, State};

pub(super) fn of_repository(
    state: &State,
    call: &Call,
    repo: &Repo,
    (kind, endpoint): (Kind, Endpoint),
) -> Answer {
    call.require(&state.accounts, endpoint.permission)?;
    endpoint.push_refusal.map_or(Ok(()), |it| call.require_push_access(repo, it))?;
    let (renderer, inventory) = (call.renderer(repo), &repo.inventory);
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
    serve(call, endpoint, &rows)
}

pub(super) fn of_organization(
    state: &State,
    call: &Call,
    owner: &Owner,
    (kind, endpoint): (Kind, Endpoint),
) -> Answer {
    call.require_member(&state.accounts, endpoint.permission)?;
    let rows = match kind {
        Kind::OwnerTeams => {
            each(&owner.teams, |it| render::team(call.api, &owner.account.login, it))
        }
        _ => each(owner.lists.of(kind), |it| it),
    };
    serve(call, endpoint, &rows)
}

fn each<T, J: Json>(rows: impl IntoIterator<Item = T>, render: impl Fn(T) -> J) -> Vec<Vec<u8>> {
    rows.into_iter().map(|it| to_bytes(render(it))).collect()
}

fn serve(call: &Call, endpoint: Endpoint, rows: &[Vec<u8>]) -> Answer {
    Ok(match endpoint.paging {
        Paging::None => Page::unlinked(rows).reply(call, |it| raw(it)),
        Paging::Numbered => Page::uncapped(call, rows)?.reply(call, |it| raw(it)),
        Paging::Wrapped(name) => {
            Page::uncapped(call, rows)?.wrapped(call, name, rows.len(), |it| raw(it))
        }
    })
}
