//! Links between issues, and reactions.

use super::{Entry, Kind, Row};
use crate::store::reactions;
use crate::{Issue, Link, Repo, RepoMut, node_id};

kinds!(
    Links("issues/links") = Entry::of_repo(
        |repo| repo.issues.flat_map(|it| links(repo, it)),
        |it| {
            let (issue, pull) = (it.an_issue(), it.a_pull());
            it.add_mention(issue, it.link(pull));
        },
    ),
    Reactions("reactions") = Entry::of_repo(
        |repo| {
            let subjects = [
                repo.issues.flat_map(|it| [(it.node_id(), it.reactions)]),
                repo.comments.flat_map(|it| [(node_id("IC", it.id), it.reactions)]),
                repo.review_comments.flat_map(|it| [(node_id("PRRC", it.id), it.reactions)]),
            ];
            let all = subjects.concat().into_iter().flat_map(|(id, count)| reactions(&id, count));
            all.map(|it| Row::plain(it.id, it.content.to_lowercase())).collect()
        },
        |it| it.under(RepoMut::an_issue, |it, number| {
            it.edit_issue_quietly(number, |issue| issue.reactions += 1)
        }),
    ),
);

/// Those that stay within the repository.
fn links(repo: &Repo, issue: &Issue) -> Vec<Row> {
    let find = |link: Link| repo.issue(link.number).filter(|_| link.repo_id == repo.id);
    let parent = issue.parent.iter().filter(|(name, _)| repo.is_named(name));
    let issues = (parent.map(|(_, number)| repo.link(*number)))
        .chain(issue.blocked_by.iter().chain(&issue.relates_to).copied())
        .filter_map(find)
        .map(|it| (it.node_id(), it));
    let mentions = issue.mentions.iter().filter_map(|it| Some((it.node_id(), find(it.source?)?)));
    issues.chain(mentions).map(|(key, it)| Row::named(key, it.number).under(issue.number)).collect()
}

pub(crate) fn sample(repo: &mut RepoMut) {
    let (name, [first, third, pull]) = (repo.full_name(), [1, 3, 6].map(|it| repo.link(it)));
    for source in [third, pull] {
        repo.add_mention(1, source);
    }
    repo.edit_issue_quietly(2, |issue| {
        (issue.parent, issue.blocked_by) = (Some((name, 1)), vec![first, third]);
    });
    repo.edit_issue_quietly(1, |issue| {
        (issue.blocked_by, issue.relates_to) = (vec![third], vec![third])
    });
}
