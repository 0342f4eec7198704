//! Discussions, their comments and the replies to those.

use std::sync::Arc;

use super::items::Post;
use super::{InRepo, accounts, inventory, repository};
use crate::graphql::connection::{Connection, by_number};
use crate::graphql::value::{Field, Value, not_found, object, time};
use crate::store::{id_of_name, node_id};
use crate::{Discussion, DiscussionComment, Permission};

/// Empty where they are switched off.
pub(super) fn discussions<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let order = field.arguments.within("orderBy").text("field");
    let (is_by_creation, quirks) = (order == Some("CREATED_AT"), &at.repo.quirks);
    let rank = move |it: &Discussion| match is_by_creation {
        true => by_number(it.created_at, it.id),
        false => by_number(quirks.sort_time(it.number, it.updated_at), it.id),
    };
    let (listing, is_on) = (&at.repo.discussions.listing, at.repo.settings.has_discussions);
    let states = field.arguments.texts("states").unwrap_or_default();
    let rows =
        listing.sorted(format!("{order:?} {states:?} {is_on} {:?}", quirks.misplaced), |it| {
            let state = if it.closed_at.is_some() { "CLOSED" } else { "OPEN" };
            (is_on && (states.is_empty() || states.contains(&state))).then(|| rank(it))
        });
    let node = move |it: &Arc<Discussion>| discussion(at, &listing.shown()[&it.number]);
    at.cx.if_permitted(Permission::Discussions, || {
        Connection::of_sorted(rows, move |it: &Arc<Discussion>| rank(it), node).serve(at.cx, field)
    })
}

pub(super) fn by_number_asked<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let number = field.arguments.number("number").unwrap_or(0);
    match at.repo.discussions.listing.shown().get(&number) {
        Some(it) => {
            at.cx.if_permitted(Permission::Discussions, || at.cx.unless_broken(discussion(at, it)))
        }
        None => not_found(&format!("a Discussion with the number of {number}")),
    }
}

pub(super) fn discussion<'a>(at: InRepo<'a>, it: &'a Discussion) -> Value<'a> {
    let Discussion { id, ref author, ref body, created_at, updated_at, .. } = *it;
    let post = Post { id_prefix: "D", id, author, body, created_at, updated_at };
    let (answer, chosen_at) = it.answer.unzip();
    object("Discussion", move |field| match field.name {
        "number" => it.number.into(),
        "title" => (&it.title).into(),
        "url" => format!("{}/discussions/{}", at.url(), it.number).into(),
        "repository" => repository::repository(at),
        "category" => object("DiscussionCategory", move |field| match field.name {
            "id" => node_id("DIC", id_of_name("Q&A")).into(),
            "slug" => "q-a".into(),
            "emoji" => ":pray:".into(),
            "isAnswerable" => true.into(),
            "createdAt" | "updatedAt" => time(at.repo.created_at),
            _ => "Q&A".into(),
        }),
        "labels" => Connection::in_order(&it.labels, move |name| inventory::label(at, name))
            .serve(at.cx, field),
        "closed" => it.closed_at.is_some().into(),
        "closedAt" => it.closed_at.map(time).into(),
        "stateReason" => it.closed_at.map(|_| "RESOLVED").into(),
        "locked" => false.into(),
        "upvoteCount" => 1_u64.into(),
        "answer" => answer.and_then(|id| comment_by_id(at, it, id)).into(),
        "answerChosenAt" => chosen_at.map(time).into(),
        "answerChosenBy" => answer.map(|_| accounts::actor(at.cx, author)).into(),
        "comments" => thread(at, it, None, field),
        _ => post.field(at, field),
    })
}

/// The replies to a comment, or with `None` the comments that are no replies.
fn thread<'a>(at: InRepo<'a>, parent: &'a Discussion, to: Option<u64>, field: &Field) -> Value<'a> {
    let rows = parent.comments.iter().filter(|it| it.reply_to == to);
    Connection::of(rows, |it| by_number(it.created_at, it.id), move |it| comment(at, parent, it))
        .serve(at.cx, field)
}

pub(super) fn comment_by_id<'a>(
    at: InRepo<'a>,
    parent: &'a Discussion,
    id: u64,
) -> Option<Value<'a>> {
    parent.comments.iter().find(|it| it.id == id).map(|it| comment(at, parent, it))
}

fn comment<'a>(at: InRepo<'a>, parent: &'a Discussion, it: &'a DiscussionComment) -> Value<'a> {
    let DiscussionComment { id, ref author, ref body, created_at, deleted_at, .. } = *it;
    let updated_at = deleted_at.unwrap_or(created_at);
    let post = Post { id_prefix: "DC", id, author, body, created_at, updated_at };
    object("DiscussionComment", move |field| match field.name {
        "url" => {
            format!("{}/discussions/{}#discussioncomment-{id}", at.url(), parent.number).into()
        }
        "isAnswer" => parent.answer.is_some_and(|(answer, _)| answer == id).into(),
        "upvoteCount" => 1_u64.into(),
        "deletedAt" => deleted_at.map(time).into(),
        "replyTo" => it.reply_to.and_then(|id| comment_by_id(at, parent, id)).into(),
        "replies" => thread(at, parent, Some(id), field),
        _ => post.field(at, field),
    })
}
