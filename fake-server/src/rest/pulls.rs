//! One pull, and the lists under it.

use super::paging::Page;
use super::{Answer, Call, lists, render};
use crate::{Reply, Repo};

/// `path` is `NUMBER`, perhaps with `/reviews`, `/comments`, `/commits` or `/files`.
pub(super) fn children(call: &Call, repo: &Repo, path: &str) -> Answer {
    let (number, list) = path.split_once('/').unwrap_or((path, ""));
    let issue = number.parse().ok().and_then(|number| repo.numbered(number, true));
    let found = issue.and_then(|issue| Some((issue, issue.pull.as_ref()?)));
    let ((issue, pull), renderer) = (found.ok_or_else(Reply::not_found)?, call.renderer(repo));
    let number = issue.number;
    match list {
        "" => Ok(render::reply(renderer.pull(issue))),
        "files" => {
            let listed = &pull.files[..pull.files.len().min(call.config.graphql.pull_files)];
            Ok(Page::uncapped(call, listed)?.reply(call, |file| {
                render::object(move |o| {
                    o.put("filename", &file.path);
                    o.put("status", file.change_type.to_lowercase().replace("deleted", "removed"));
                    o.put("additions", file.additions);
                    o.put("deletions", file.deletions);
                    o.put("changes", file.additions + file.deletions);
                })
            }))
        }
        "reviews" => Ok(Page::uncapped(call, &pull.reviews)?
            .reply(call, |review| renderer.review(number, review))),
        "comments" => lists::review_comments_of(call, repo, issue),
        "commits" => {
            let listed = &pull.commits[..pull.commits.len().min(call.config.graphql.pull_commits)];
            Ok(Page::uncapped(call, listed)?.reply(call, |it| renderer.commit(it)))
        }
        _ => Err(Reply::not_found()),
    }
}
