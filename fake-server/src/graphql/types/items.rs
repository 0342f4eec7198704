//! Issues and pulls, with their reviews, conversation, commits and files.

use std::sync::Arc;

use super::{InRepo, accounts, git, repository, timeline};
use crate::graphql::connection::{Connection, by_number, by_text};
use crate::graphql::value::{Field, Value, big_int, not_found, object, time};
use crate::store::{association, id_of_name, node_id};
use crate::{ChangedFile, Comment, Commit, Issue, Pull, Quirks, Review, Time, User};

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
    let mut rows = listing.sorted(
        format!("{} {order:?} {states:?} {:?}", field.name, quirks.misplaced),
        |it| {
            let in_state = states.as_ref().is_none_or(|states| states.contains(&state(it)));
            (it.pull.is_some() == of_pulls && in_state).then(|| rank(it))
        },
    );
    match arguments.within("filterBy").time("since") {
        Err(failure) => return Value::Failed(failure),
        _ if !is_on => rows = Arc::default(),
        Ok(Some(since)) => {
            rows = rows.iter().filter(|it| it.updated_at >= since).cloned().collect()
        }
        Ok(None) => {}
    }
    Connection::of_sorted(
        rows,
        move |it: &Arc<Issue>| rank(it),
        move |it| item(at, &listing.shown()[&it.id]),
    )
    .serve(at.cx, field)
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

fn url(at: InRepo, issue: &Issue) -> String {
    let list = if issue.pull.is_some() { "pull" } else { "issues" };
    format!("{}/{list}/{}", at.url(), issue.number)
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
        "url" => url(at, issue).into(),
        "state" => state(issue).into(),
        "closed" => issue.closed_at.is_some().into(),
        "closedAt" => issue.closed_at.map(time).into(),
        "repository" => repository::repository(at),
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
        "isCrossRepository" => (pull.from_fork || pull.fork_deleted).into(),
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
        "comments" => {
            let rows = at.repo.conversation(issue);
            Connection::of(
                rows,
                |it| by_number(it.created_at, it.id),
                move |it| comment(at, issue, it),
            )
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
        "url" => format!("{}#pullrequestreview-{id}", url(at, issue)).into(),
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

fn comment<'a>(at: InRepo<'a>, issue: &'a Issue, comment: &'a Comment) -> Value<'a> {
    let Comment { id, ref author, ref body, created_at, updated_at, .. } = *comment;
    let post = Post { id_prefix: "IC", id, author, body, created_at, updated_at };
    object("IssueComment", move |field| match field.name {
        "url" => format!("{}#issuecomment-{id}", url(at, issue)).into(),
        _ => post.field(at, field),
    })
}

fn pull_commit<'a>(at: InRepo<'a>, pull: &'a Pull, commit: &'a Commit) -> Value<'a> {
    object("PullRequestCommit", move |field| match field.name {
        "id" => node_id("PURC", id_of_name(&commit.sha) ^ pull.id).into(),
        "commit" => git::commit(at, Some(pull), commit),
        _ => Value::Unresolved,
    })
}
