//! The events of issues and pull requests. The two lists are different unions with the same columns.

use super::Kind;
use super::pulls::PULL_REQUESTS;
use crate::decode::rules::{EVENT_NAME, LOGIN, LOWER_CASE, UNLESS_EMPTY};
use crate::decode::{ColumnSource, int32, int64, json, text, timestamp};
use crate::scan::{Connection, Feature, Graph, GraphOrder, List, Restricted};

/// With more, GitHub has cut timelines short and said that they were whole.
pub(crate) const TIMELINES_PER_ANSWER: usize = 10;
const BOARD_EVENT: &str = "ProjectV2ItemStatusChangedEvent";

const ON_BOTH: &[&str] = &[
    "ClosedEvent",
    "ReopenedEvent",
    "AssignedEvent",
    "UnassignedEvent",
    "LabeledEvent",
    "UnlabeledEvent",
    "MilestonedEvent",
    "DemilestonedEvent",
    "RenamedTitleEvent",
    "LockedEvent",
    "UnlockedEvent",
    "MentionedEvent",
    "ReferencedEvent",
    BOARD_EVENT,
];
const ON_PULLS: &[&str] = &[
    "MergedEvent",
    "ReadyForReviewEvent",
    "ConvertToDraftEvent",
    "ReviewRequestedEvent",
    "ReviewRequestRemovedEvent",
    "ReviewDismissedEvent",
    "HeadRefForcePushedEvent",
    "AutoMergeEnabledEvent",
    "AutoMergeDisabledEvent",
    "AddedToMergeQueueEvent",
    "RemovedFromMergeQueueEvent",
];
const ON_ISSUES: &[&str] = &[
    "IssueTypeAddedEvent",
    "IssueTypeChangedEvent",
    "IssueTypeRemovedEvent",
    "IssueFieldAddedEvent",
    "IssueFieldChangedEvent",
    "IssueFieldRemovedEvent",
];

const fn events(union: &'static str, members: &'static [&'static [&'static str]]) -> Connection {
    let restricted = Some(Restricted {
        member: BOARD_EVENT,
        sign: "project",
        warning: "board events are left out where the credential cannot read projects (scope `read:project`); \
                  once it can, only a full refresh brings them",
    });
    Connection {
        chooser: Some("itemTypes"),
        members,
        restricted,
        per_answer: TIMELINES_PER_ANSWER,
        closed_by: &["ClosedEvent", "MergedEvent"],
        ..Connection::new("timelineItems", union, 50)
    }
}

macro_rules! assignee {
    ($path:literal) => {
        concat!("{AssignedEvent,UnassignedEvent}.assignee.", $path)
    };
}

macro_rules! reviewer {
    ($path:literal) => {
        concat!("{ReviewRequestedEvent,ReviewRequestRemovedEvent}.requestedReviewer.", $path)
    };
}

macro_rules! issue_field {
    ($path:literal) => {
        concat!(
            "{IssueFieldAddedEvent,IssueFieldChangedEvent,IssueFieldRemovedEvent}.issueField.",
            $path
        )
    };
}

macro_rules! issue_type {
    ($path:literal) => {
        concat!(
            "{IssueTypeAddedEvent,IssueTypeChangedEvent,IssueTypeRemovedEvent}.issueType.",
            $path
        )
    };
}

const TARGET_TYPE: &str = any_of!(assignee!("__typename"), reviewer!("__typename"));

macro_rules! columns {
    ($cursor:literal) => {
        &[
            text("node_id", "{*}.id"),
            int32("number", "number").of_parent(),
            text("event", "__typename").by(EVENT_NAME),
            timestamp("created_at", "{*}.createdAt"),
            login!("actor", "{*}.actor"),
            int64("actor_id", "{*}.actor.{Account}.databaseId"),
            text("actor_type", "{*}.actor.__typename"),
            text("target", TARGET).by(LOGIN).with(ColumnSource::Item(TARGET_TYPE)),
            int64("target_id", TARGET_ID),
            text("target_type", TARGET_TYPE),
            text("label", "{LabeledEvent,UnlabeledEvent}.label.name"),
            text("state_reason", "{ClosedEvent,ReopenedEvent}.stateReason").by(LOWER_CASE),
            text("commit_sha", COMMIT_SHA),
            int64("review_id", "{ReviewDismissedEvent}.review.fullDatabaseId"),
            int32("project_number", "{ProjectV2ItemStatusChangedEvent}.project.number"),
            text("field", issue_field!("{IssueFieldCommon}.name")),
            text("field_node_id", issue_field!("{Node}.id")),
            text("value", VALUE).by(UNLESS_EMPTY),
            text("value_node_id", issue_type!("id")),
            json("options", OPTIONS),
            text("previous_value", PREVIOUS_VALUE).by(UNLESS_EMPTY),
            text("previous_value_node_id", "{IssueTypeChangedEvent}.prevIssueType.id"),
            json("previous_options", "{IssueFieldChangedEvent}.previousOptions[].name"),
            timestamp($cursor, "updatedAt").of_parent(),
        ]
    };
}

const TARGET: &str = any_of!(
    assignee!("{Actor}.login"),
    reviewer!("{Actor}.login"),
    reviewer!("{Team,EnterpriseTeam}.slug")
);
const TARGET_ID: &str = any_of!(
    assignee!("{Account}.databaseId"),
    reviewer!("{User,Bot,Mannequin,Team}.databaseId"),
    reviewer!("{EnterpriseTeam}.fullDatabaseId"),
);
const COMMIT_SHA: &str =
    any_of!("{MergedEvent,ReferencedEvent}.commit.oid", "{ClosedEvent}.closer.{Commit}.oid");
const VALUE: &str = any_of!(
    "{IssueFieldChangedEvent}.newValue",
    "{IssueFieldAddedEvent}.value",
    "{ProjectV2ItemStatusChangedEvent}.status",
    issue_type!("name"),
    "{RenamedTitleEvent}.currentTitle",
    "{MilestonedEvent,DemilestonedEvent}.milestoneTitle",
    "{HeadRefForcePushedEvent}.afterCommit.oid",
    "{ReviewDismissedEvent}.dismissalMessage",
);
const OPTIONS: &str = any_of!(
    "{IssueFieldChangedEvent}.newOptions[].name",
    "{IssueFieldAddedEvent,IssueFieldRemovedEvent}.options[].name",
);
const PREVIOUS_VALUE: &str = any_of!(
    "{IssueFieldChangedEvent}.previousValue",
    "{ProjectV2ItemStatusChangedEvent}.previousStatus",
    "{IssueTypeChangedEvent}.prevIssueType.name",
    "{RenamedTitleEvent}.previousTitle",
    "{HeadRefForcePushedEvent}.beforeCommit.oid",
    "{ReviewDismissedEvent}.previousReviewState",
);

pub(super) static OF_PULLS: Kind = Kind {
    name: "pulls/timeline",
    has_node_ids: true,
    anchor: Some("number"),
    sets: &["default", "check", "boards", "models"],
    summary: "One row per event of a pull request, such as a review request, a force push or its merge.",
    permission: "Pull requests; for board events, Projects (scope `read:project`)",
    list: List::graphql(
        &PULL_REQUESTS
            .with(TIMELINES_PER_ANSWER, events("PullRequestTimelineItems", &[ON_BOTH, ON_PULLS])),
    ),
    key: &["repo_id", "number", "node_id"],
    cursor: Some("pull_updated_at"),
    columns: columns!("pull_updated_at"),
    ..Kind::DEFAULT
};

const ISSUES: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("issues", "Issue", 100).known_by("number"),
    GraphOrder::Either,
)
.needs(Feature::Issues);

pub(super) static OF_ISSUES: Kind = Kind {
    name: "issues/timeline",
    has_node_ids: true,
    anchor: Some("number"),
    sets: &["default", "check", "boards", "models"],
    summary: "One row per event of an issue, such as a label, an assignment or a change of type or field.",
    permission: "Issues; for board events, Projects (scope `read:project`)",
    list: List::graphql(
        &ISSUES.with(TIMELINES_PER_ANSWER, events("IssueTimelineItems", &[ON_BOTH, ON_ISSUES])),
    ),
    key: &["repo_id", "number", "node_id"],
    cursor: Some("issue_updated_at"),
    columns: columns!("issue_updated_at"),
    ..Kind::DEFAULT
};
