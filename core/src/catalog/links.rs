//! Links between issues, and reactions. Neither moves a timestamp, so both are read whole.

use super::Kind;
use super::pulls::PULL_REQUESTS;
use super::signals;
use super::timelines::TIMELINES_PER_ANSWER;
use crate::decode::rules::LOWER_CASE;
use crate::decode::{Column, ColumnSource, Type, int32, int64, text, timestamp};
use crate::scan::{Connection, Feature, Graph, GraphOrder, List, Watch};

const ACTIVITY: Watch = Watch::Parents(&[signals::ISSUES, signals::PULLS]);

const MENTIONS: Connection = Connection {
    chooser: Some("itemTypes"),
    members: &[&["CrossReferencedEvent"]],
    per_answer: TIMELINES_PER_ANSWER,
    ..Connection::new("timelineItems", "IssueTimelineItems", 50).in_role("mentioned_by")
};

const ISSUES: Connection = Connection::new("issues", "Issue", 100)
    .known_by("number")
    .arguments("orderBy:{field:CREATED_AT,direction:ASC}");

const LINK_LISTS: Graph = Graph::new(Graph::REPOSITORY, ISSUES, GraphOrder::Fixed)
    .needs(Feature::Issues)
    .with(TIMELINES_PER_ANSWER, MENTIONS)
    .beside(&[
        Connection { is_single: true, ..Connection::new("parent", "Issue", 1).in_role("parent") },
        Connection::new("blockedBy", "Issue", 50).in_role("blocked_by"),
        Connection::new("relatesTo", "Issue", 50).in_role("relates_to"),
    ]);

/// A field of the item at the link's other end.
macro_rules! linked {
    ($path:literal) => {
        concat!("{CrossReferencedEvent}.source.{Issue,PullRequest}.", $path, " | {Issue}.", $path)
    };
}

pub(super) static LINKS: Kind = Kind {
    name: "issues/links",
    summary: "One row per link from an issue to an issue or pull request in any repository. `type` is `mentioned_by`, `parent`, `blocked_by` or `relates_to`, and only a mention has an actor and a time. A link moves no timestamp, so each read goes through all issues: see `recheck_days`.",
    permission: "Issues and Pull requests",
    list: List::graphql(&LINK_LISTS).watched_by(ACTIVITY),
    key: &["repo_id", "issue_number", "type", "node_id"],
    columns: &[
        int32("issue_number", "number").of_parent(),
        Column::new("type", Type::Text, ColumnSource::Edge(Connection::ROLE)),
        text("node_id", "{*}.id"),
        text("linked_type", linked!("__typename")),
        int64("linked_id", linked!("fullDatabaseId")),
        int32("linked_number", linked!("number")),
        text("linked_repo", linked!("repository.nameWithOwner")),
        int64("linked_repo_id", linked!("repository.databaseId")),
        login!("actor", "{CrossReferencedEvent}.actor"),
        int64("actor_id", "{CrossReferencedEvent}.actor.{Account}.databaseId"),
        timestamp("created_at", "{CrossReferencedEvent}.createdAt"),
    ],
    ..Kind::DEFAULT
};

const REACTION_LISTS: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("nodes", "Reactable", 100),
    GraphOrder::Reacted { pulls: &PULL_REQUESTS },
)
.needs(Feature::IssuesOrPullRequests)
.with(100, Connection::new("reactions", "Reaction", 30));

const SUBJECT_ID: &str = "{Issue,PullRequest,IssueComment,PullRequestReviewComment}.fullDatabaseId";

pub(super) static REACTIONS: Kind = Kind {
    name: "reactions",
    summary: "One row per reaction to an issue, a pull request, or a comment or review comment on one. `subject_id` is its `id` in that kind. A reaction moves no timestamp, so each read lists all of those: see `recheck_days`.",
    permission: "Issues and Pull requests",
    list: List::graphql(&REACTION_LISTS).watched_by(ACTIVITY),
    columns: &[
        int64("id", "databaseId"),
        text("subject_type", "__typename").of_parent(),
        int64("subject_id", SUBJECT_ID).of_parent(),
        text("content", "content").by(LOWER_CASE),
        account!(text, "user", "user", "login"),
        account!(int64, "user_id", "user", "databaseId"),
        timestamp("created_at", "createdAt"),
    ],
    ..Kind::DEFAULT
};
