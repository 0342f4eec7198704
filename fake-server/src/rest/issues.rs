//! One issue, and the lists under it. A pull is an issue here too.

use super::paging::Page;
use super::{Answer, Call, render};
use crate::store::Departure;
use crate::{Reply, Repo, State};

/// `path` is `NUMBER`, perhaps with `/comments` or `/events`.
pub(super) fn answer(state: &State, call: &Call, repo: &Repo, path: &str) -> Answer {
    let (number, list) = path.split_once('/').unwrap_or((path, ""));
    let number = number.parse().map_err(|_| Reply::not_found())?;
    let issue = repo.issue(number).ok_or_else(|| absence(state, call, repo, number, list))?;
    match issue.pull {
        Some(_) if !repo.settings.has_pull_requests => return Err(Reply::not_found()),
        None if !repo.settings.has_issues => return Err(Reply::issues_disabled()),
        _ => {}
    }
    let renderer = call.renderer(repo);
    match list {
        "" => Ok(render::reply(renderer.issue(issue))),
        "comments" => {
            let (mut rows, since) = (repo.conversation(issue), call.time_param("since")?);
            rows.retain(|it| Some(it.updated_at) >= since);
            Ok(Page::uncapped(call, &rows)?.reply(call, |it| renderer.comment(it)))
        }
        "events" => Ok(Page::uncapped(call, &issue.events)?
            .reply(call, |it| renderer.event_under_issue(issue, it))),
        _ => Err(Reply::not_found()),
    }
}

fn absence(state: &State, call: &Call, repo: &Repo, number: u64, list: &str) -> Reply {
    let is_visible =
        |id| state.store.repo_by_id(id).is_some_and(|it| state.may_see(call.viewer, it));
    match repo.departures.get(&number) {
        Some(Departure::Deleted { was_pull: false }) => Reply::error(410, "This issue was deleted"),
        Some(&Departure::Transferred { repo_id, number })
            if list.is_empty() && is_visible(repo_id) =>
        {
            Reply::redirect(301, &format!("{}/repositories/{repo_id}/issues/{number}", call.api))
        }
        _ => Reply::not_found(),
    }
}
