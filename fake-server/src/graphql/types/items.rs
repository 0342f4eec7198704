//! Issues and pulls, with their reviews, conversation, commits and files.

use std::sync::Arc;

use super::{InRepo, accounts, git, links, repository, timeline};
use crate::graphql::connection::{Connection, by_number, by_text};
use crate::graphql::value::{Field, Value, big_int, not_found, object, time};
use crate::store::{association, id_of_name, node_id};
use crate::{ChangedFile, Comment, Commit, Issue, Pull, Quirks, Review, ReviewComment, Time, User};

/// `issues` or `pullRequests`.
pub(super) fn items<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let (of_pulls, arguments) = (field.name == "pullRequests", field.arguments);
    let order = arguments.within("orderBy").text("field");
    let quirks = &at.repo.quirks;
    let sort: fn(&Issue, &Quirks) -> Time = match order {
        Some("UPDATED_AT") => |it, quirks| quirks.sort_time(it.number, it.updated_at),
        Some("COMMENTS") => |it, _| it.comments.cast_signed(),
        _ => |it, _| it.created_at,
    };
    let rank = move |it: &Issue| by_number(sort(it, quirks), it.id);
    let settings = &at.repo.settings;
    let is_on = if of_pulls { settings.has_pull_requests } else { settings.has_issues };
    let listing = &at.repo.issues.listing;
    let states = arguments.texts("states");
    let since = match arguments.within("filterBy").time("since") {
        Ok(since) => since,
        Err(failure) => return Value::Failed(failure),
    };
    let is_wanted = |it: &Issue| {
        let in_state = states.as_ref().is_none_or(|states| states.contains(&state(it)));
        is_on && it.pull.is_some() == of_pulls && in_state
    };
    let is_recent = |it: &Issue| Some(it.updated_at) >= since;
    let name = format!("{} {order:?} {states:?} {is_on} {:?}", field.name, quirks.misplaced);
    let mut rows = listing.sorted(name, |it| is_wanted(it).then(|| rank(it)));
    if since.is_some() {
        rows = rows.iter().filter(|it| is_recent(it)).cloned().collect();
    }
    let hidden = at.repo.hidden_items().filter(|_| quirks.counts_include_hidden);
    let total = rows.len() + hidden.filter(|it| is_wanted(it) && is_recent(it)).count();
    let node = move |it: &Arc<Issue>| item(at, &listing.shown()[&it.id]);
    let list = Connection::of_sorted(rows, move |it: &Arc<Issue>| rank(it), node).out_of(total);
    list.serve(at.cx, field)
}

/// `issue` or `pullRequest`.
pub(super) fn by_number_asked<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let number = field.arguments.number("number").unwrap_or(0);
    let is_pull = field.name == "pullRequest";
    let what = if is_pull { "a PullRequest" } else { "an Issue" };
    match at.repo.shown(number, is_pull) {
        Some(issue) => at.cx.unless_broken(item(at, issue)),
        None => not_found(&format!("{what} with the number of {number}")),
    }
}

fn state(issue: &Issue) -> &'static str {
    match issue.closed_at {
        _ if issue.pull.as_ref().is_some_and(|pull| pull.merged_at.is_some()) => "MERGED",
        Some(_) => "CLOSED",
        None => "OPEN",
    }
}

fn url(at: InRepo, number: u64, is_pull: bool) -> String {
    format!("{}/{}/{number}", at.url(), if is_pull { "pull" } else { "issues" })
}

/// What issues, pulls, discussions, reviews and comments have alike.
pub(super) struct Post<'a> {
    pub id_prefix: &'static str,
    pub id: u64,
    pub author: &'a Option<User>,
    pub body: &'a str,
    pub created_at: Time,
    pub updated_at: Time,
}

impl Post<'_> {
    pub(super) fn field<'a>(&self, at: InRepo<'a>, field: &Field) -> Value<'a> {
        match field.name {
            "id" => node_id(self.id_prefix, self.id).into(),
            "databaseId" => self.id.into(),
            "fullDatabaseId" => big_int(self.id),
            "author" => accounts::actor(at.cx, self.author),
            "authorAssociation" => association(self.author).into(),
            "body" => self.body.into(),
            "createdAt" => time(self.created_at),
            "updatedAt" => time(self.updated_at),
            _ => Value::Unresolved,
        }
    }

    fn reactions<'a>(&self, at: InRepo<'a>, count: u64, field: &Field) -> Value<'a> {
        links::reactions(at.cx, (&node_id(self.id_prefix, self.id), self.created_at), count, field)
    }
}

pub(super) fn item<'a>(at: InRepo<'a>, issue: &'a Issue) -> Value<'a> {
    let (type_name, id_prefix, id) = match &issue.pull {
        Some(pull) => ("PullRequest", "PR", pull.id),
        None => ("Issue", "I", issue.id),
    };
    let Issue { ref author, ref body, created_at, updated_at, .. } = *issue;
    let post = Post {
        id_prefix,
        id,
        author,
        body: body.as_deref().unwrap_or_default(),
        created_at,
        updated_at,
    };
    object(type_name, move |field| match field.name {
        "number" => issue.number.into(),
        "title" => (&issue.title).into(),
        "url" => url(at, issue.number, issue.pull.is_some()).into(),
        "state" => state(issue).into(),
        "closed" => issue.closed_at.is_some().into(),
        "closedAt" => issue.closed_at.map(time).into(),
        "repository" => repository::repository(at),
        "comments" => comments(at, issue, field),
        "reactions" => post.reactions(at, issue.reactions, field),
        "parent" => links::parent(at.cx, issue),
        "blockedBy" => links::issues(at.cx, &issue.blocked_by, field),
        "relatesTo" => links::issues(at.cx, &issue.relates_to, field),
        "timelineItems" => timeline::timeline(at, issue, field),
        _ => (issue.pull.as_ref().and_then(|pull| pull_field(at, issue, pull, field)))
            .unwrap_or_else(|| post.field(at, field)),
    })
}

fn pull_field<'a>(
    at: InRepo<'a>,
    issue: &'a Issue,
    pull: &'a Pull,
    field: &Field,
) -> Option<Value<'a>> {
    let is_huge = at.repo.quirks.huge_diffs.contains(&issue.number);
    Some(match field.name {
        "additions" | "deletions" | "changedFiles" if is_huge => 0u64.into(),
        "files" if is_huge => Value::Null,
        "isDraft" => pull.draft.into(),
        "isCrossRepository" => pull.fork_deleted.into(),
        "headRefOid" => (&pull.head_sha).into(),
        "merged" => pull.merged_at.is_some().into(),
        "mergedAt" => pull.merged_at.map(time).into(),
        "mergedBy" => accounts::actor(at.cx, &pull.merged_by),
        "additions" => pull.additions.into(),
        "deletions" => pull.deletions.into(),
        "changedFiles" => pull.changed_files.into(),
        "reviewDecision" => pull.review_decision.into(),
        "totalCommentsCount" => {
            let reviews =
                pull.reviews.iter().filter(|it| it.submitted_at.is_some() && !it.body.is_empty());
            (at.repo.conversation(issue).len() + reviews.count() + pull.review_comments as usize)
                .into()
        }
        "reviews" => Connection::of(
            &pull.reviews,
            |it| by_number(it.created_at, it.id),
            move |it| review(at, issue, it),
        )
        .serve(at.cx, field),
        "reviewThreads" => {
            let rank = |it: &Vec<&ReviewComment>| by_number(0, it[0].id);
            Connection::of(at.repo.threads(issue), rank, move |it| thread(at, it.clone()))
                .serve(at.cx, field)
        }
        "closingIssuesReferences" => {
            Connection::in_order(at.repo.closed_by(pull), move |it| item(at, it))
                .serve(at.cx, field)
        }
        "commits" => {
            let listed = pull.commits.len().min(at.cx.state.config.graphql.pull_commits);
            Connection::in_order(&pull.commits[..listed], move |it| pull_commit(at, pull, it))
                .out_of(pull.commits.len())
                .serve(at.cx, field)
        }
        "files" => {
            let listed = pull.files.iter().take(at.cx.state.config.graphql.pull_files);
            Connection::of(listed, |it| by_text(&it.path, 0), |it| file(it)).serve(at.cx, field)
        }
        _ => return None,
    })
}

fn file(file: &ChangedFile) -> Value<'_> {
    object("PullRequestChangedFile", move |field| match field.name {
        "path" => (&file.path).into(),
        "changeType" => file.change_type.into(),
        "additions" => file.additions.into(),
        "deletions" => file.deletions.into(),
        _ => Value::Unresolved,
    })
}

pub(super) fn review<'a>(at: InRepo<'a>, issue: &'a Issue, review: &'a Review) -> Value<'a> {
    let Review { id, ref author, ref body, created_at, updated_at, .. } = *review;
    let post = Post { id_prefix: "PRR", id, author, body, created_at, updated_at };
    object("PullRequestReview", move |field| match field.name {
        "url" => format!("{}#pullrequestreview-{id}", url(at, issue.number, true)).into(),
        "state" => review.state.into(),
        "submittedAt" => review.submitted_at.map(time).into(),
        "commit" => review
            .commit_sha
            .as_ref()
            .map(|sha| git::commit_by_sha(at, issue.pull.as_ref(), sha))
            .into(),
        _ => post.field(at, field),
    })
}

fn comments<'a>(at: InRepo<'a>, issue: &'a Issue, field: &Field) -> Value<'a> {
    let is_by_update = field.arguments.within("orderBy").text("field").is_some();
    let rank = move |it: &&Comment| {
        by_number(if is_by_update { it.updated_at } else { it.created_at }, it.id)
    };
    let rows = at.repo.conversation(issue);
    let hidden =
        at.repo.quirks.counts_include_hidden.then(|| at.repo.hidden_comments_on(issue.number));
    let total = rows.len() + hidden.unwrap_or(0);
    Connection::of(rows, rank, move |it| comment(at, it)).out_of(total).serve(at.cx, field)
}

pub(super) fn comment<'a>(at: InRepo<'a>, comment: &'a Comment) -> Value<'a> {
    let Comment { id, issue_number, on_pull, ref author, ref body, created_at, updated_at, .. } =
        *comment;
    let post = Post { id_prefix: "IC", id, author, body, created_at, updated_at };
    object("IssueComment", move |field| match field.name {
        "url" => format!("{}#issuecomment-{id}", url(at, issue_number, on_pull)).into(),
        "repository" => repository::repository(at),
        "reactions" => post.reactions(at, comment.reactions, field),
        _ => post.field(at, field),
    })
}

pub(super) fn review_comment<'a>(at: InRepo<'a>, comment: &'a ReviewComment) -> Value<'a> {
    let ReviewComment { id, ref author, ref body, created_at, updated_at, .. } = *comment;
    let post = Post { id_prefix: "PRRC", id, author, body, created_at, updated_at };
    object("PullRequestReviewComment", move |field| match field.name {
        "reactions" => post.reactions(at, comment.reactions, field),
        _ => post.field(at, field),
    })
}

fn thread<'a>(at: InRepo<'a>, comments: Vec<&'a ReviewComment>) -> Value<'a> {
    let first = comments[0];
    object("PullRequestReviewThread", move |field| match field.name {
        "id" => node_id("PRRT", first.id).into(),
        "path" => (&first.path).into(),
        "line" => first.line.into(),
        "isOutdated" => (first.line.is_none() && first.original_line.is_some()).into(),
        "isResolved" => first.resolved_by.is_some().into(),
        "resolvedBy" => accounts::actor(at.cx, &first.resolved_by),
        "comments" => Connection::in_order(comments.clone(), move |it| review_comment(at, it))
            .serve(at.cx, field),
        _ => Value::Unresolved,
    })
}

fn pull_commit<'a>(at: InRepo<'a>, pull: &'a Pull, commit: &'a Commit) -> Value<'a> {
    object("PullRequestCommit", move |field| match field.name {
        "id" => node_id("PURC", id_of_name(&commit.sha) ^ pull.id).into(),
        "commit" => git::commit(at, Some(pull), commit),
        _ => Value::Unresolved,
    })
}
