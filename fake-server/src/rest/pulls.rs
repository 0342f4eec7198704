//! The lists under one pull, which other tools read where the plugin uses GraphQL.

use super::paging::Page;
use super::{Answer, Call};
use crate::{Reply, Repo};

/// `path` is `NUMBER/reviews` or `NUMBER/commits`.
pub(super) fn children(call: &Call, repo: &Repo, path: &str) -> Answer {
    let (number, list) = path.split_once('/').ok_or_else(Reply::not_found)?;
    let issue = number.parse().ok().and_then(|number| repo.issue(number));
    let found = issue.and_then(|issue| Some((issue.number, issue.pull.as_ref()?)));
    let ((number, pull), renderer) = (found.ok_or_else(Reply::not_found)?, call.renderer(repo));
    match list {
        "reviews" => Ok(Page::uncapped(call, &pull.reviews)?
            .reply(call, |review| renderer.review(number, review))),
        "commits" => {
            let listed = &pull.commits[..pull.commits.len().min(call.config.graphql.pull_commits)];
            Ok(Page::uncapped(call, listed)?.reply(call, |it| renderer.commit(it)))
        }
        _ => Err(Reply::not_found()),
    }
}
