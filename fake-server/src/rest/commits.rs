//! Commits: the log of a revision, one commit, and the comparison of two revisions.

use std::borrow::Cow;
use std::sync::Arc;

use super::paging::Page;
use super::render::{self, array, empty_array, object};
use super::{Answer, Call};
use crate::{Commit, Reply, Repo, Time};

pub(super) fn list(call: &Call, repo: &mut Repo) -> Answer {
    refuse_if_empty(call, repo)?;
    let revision = call.request.param("sha").filter(|it| !it.is_empty()).unwrap_or("HEAD");
    let tip = resolve(call, repo, revision)?;
    let log = repo.graph.log(&tip, call.time_param("since")?.unwrap_or(Time::MIN));
    let rows: Cow<[_]> = match call.time_param("until")? {
        Some(until) => {
            log.iter().filter(|commit| commit.committer.date <= until).cloned().collect()
        }
        None => log[..].into(),
    };
    let renderer = call.renderer(repo);
    Ok(Page::uncapped(call, &rows)?.reply(call, |commit| renderer.commit(commit)))
}

pub(super) fn one(call: &Call, repo: &mut Repo, revision: &str) -> Answer {
    refuse_if_empty(call, repo)?;
    let commit = resolve(call, repo, revision)
        .map_err(|_| Reply::error(422, &format!("No commit found for SHA: {revision}")))?;
    Ok(render::reply(call.renderer(repo).commit(&commit)))
}

pub(super) fn compare(call: &Call, repo: &mut Repo, range: &str) -> Answer {
    let (from, to) = range.split_once("...").ok_or_else(Reply::not_found)?;
    let (base, head) = (resolve(call, repo, from)?, resolve(call, repo, to)?);
    let comparison = (repo.graph.compare(&base, &head)).ok_or_else(|| {
        Reply::error(404, &format!("No common ancestor between {from} and {to}."))
    })?;
    let ahead = &comparison.ahead;
    let status = match (ahead.len(), comparison.behind_by) {
        (0, 0) => "identical",
        (_, 0) => "ahead",
        (0, _) => "behind",
        _ => "diverged",
    };
    let page = if call.request.param("page").or(call.request.param("per_page")).is_some() {
        Page::uncapped(call, ahead)?
    } else {
        // Unpaged, the list still ends with the head, so it is the oldest that are left out.
        Page::unlinked(&ahead[ahead.len().saturating_sub(call.config.caps.unpaged_compare)..])
    };
    let renderer = call.renderer(repo);
    let body = object(|o| {
        o.put("url", &call.url);
        o.put("base_commit", renderer.commit(&base));
        o.put("merge_base_commit", renderer.commit(&comparison.merge_base));
        o.put("status", status);
        o.put("ahead_by", ahead.len());
        o.put("behind_by", comparison.behind_by);
        o.put("total_commits", ahead.len());
        o.put("commits", array(page.rows.iter().map(|commit| renderer.commit(commit))));
        if call.request.page() == 1 {
            o.put("files", empty_array());
        }
    });
    Ok(page.reply_with(call, body))
}

fn refuse_if_empty(call: &Call, repo: &mut Repo) -> Result<(), Reply> {
    if repo.graph.branches.listing.at(call.now).is_empty() {
        return Err(Reply::error(409, "Git Repository is empty."));
    }
    Ok(())
}

fn resolve(call: &Call, repo: &mut Repo, revision: &str) -> Result<Arc<Commit>, Reply> {
    let revision = if revision == "HEAD" { &repo.default_branch } else { revision };
    repo.graph.resolve(revision, call.now).ok_or_else(Reply::not_found)
}
