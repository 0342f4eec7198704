//! Discussions, their comments and the replies to those.

use super::Kind;
use super::signals;
use crate::decode::rules::LOWER_CASE;
use crate::decode::{boolean, int32, int64, json, text, timestamp};
use crate::scan::{Connection, Feature, Graph, GraphOrder, Guard, List, Middle, Watch};

const DISCUSSION_LIST: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("discussions", "Discussion", 100).known_by("number"),
    GraphOrder::Either,
)
.needs(Feature::Discussions)
.guarded_by(Guard::Switch("hasDiscussionsEnabled"));

pub(super) static DISCUSSIONS: Kind = Kind {
    name: "discussions",
    count: Some((signals::DISCUSSIONS, "created_at")),
    has_node_ids: true,
    anchor: Some("number"),
    summary: "One row per discussion.",
    permission: "Discussions",
    list: List::graphql(&DISCUSSION_LIST),
    cursor: Some("updated_at"),
    columns: &[
        int64("id", "databaseId"),
        text("node_id", "id"),
        int32("number", "number"),
        text("title", "title"),
        text("body", "body"),
        text("category", "category.name"),
        login!("author", "author"),
        int64("author_id", "author.{Account}.databaseId"),
        text("author_association", "authorAssociation"),
        json("labels", "labels(first:100).nodes[].name"),
        boolean("closed", "closed"),
        text("state_reason", "stateReason").by(LOWER_CASE),
        boolean("locked", "locked"),
        int32("upvotes", "upvoteCount"),
        int32("comments", "comments.totalCount"),
        int64("answer_id", "answer.databaseId"),
        login!("answer_chosen_by", "answerChosenBy"),
        int64("answer_chosen_by_id", "answerChosenBy.{Account}.databaseId"),
        timestamp("answer_chosen_at", "answerChosenAt"),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
        timestamp("closed_at", "closedAt"),
        text("html_url", "url"),
    ],
    ..Kind::DEFAULT
};

/// `replies` is a third level of nesting, so each comment asked for costs a hundredth of a point.
const COMMENT_LIST: Graph = DISCUSSION_LIST
    .with(50, Connection::new("comments", "DiscussionComment", 10))
    .then(Middle::Rows, Connection::new("replies", "DiscussionComment", 10));

pub(super) static COMMENTS: Kind = Kind {
    name: "discussions/comments",
    has_node_ids: true,
    anchor: Some("discussion_number"),
    summary: "One row per comment on a discussion, and per reply to one. A reply has an `in_reply_to_id`.",
    permission: "Discussions",
    list: List::graphql(&COMMENT_LIST),
    cursor: Some("discussion_updated_at"),
    columns: &[
        int64("id", "databaseId"),
        text("node_id", "id"),
        int32("discussion_number", "number").of_parent(),
        int64("in_reply_to_id", "replyTo.databaseId"),
        login!("author", "author"),
        int64("author_id", "author.{Account}.databaseId"),
        text("author_association", "authorAssociation"),
        text("body", "body"),
        boolean("is_answer", "isAnswer"),
        int32("upvotes", "upvoteCount"),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
        timestamp("deleted_at", "deletedAt"),
        text("html_url", "url"),
        timestamp("discussion_updated_at", "updatedAt").of_parent(),
    ],
    ..Kind::DEFAULT
};

const CATEGORY_LIST: Graph = Graph {
    list: Connection::new("discussionCategories", "DiscussionCategory", 100).known_by("name"),
    order: GraphOrder::Fixed,
    ..DISCUSSION_LIST
};

pub(super) static CATEGORIES: Kind = Kind {
    name: "discussions/categories",
    summary: "One row per category of discussions.",
    permission: "Discussions",
    list: List::graphql(&CATEGORY_LIST).watched_by(Watch::Hint(signals::CATEGORIES)),
    key: &["node_id"],
    columns: &[
        text("node_id", "id"),
        text("name", "name"),
        text("slug", "slug"),
        text("description", "description"),
        text("emoji", "emoji"),
        boolean("is_answerable", "isAnswerable"),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
    ],
    ..Kind::DEFAULT
};
