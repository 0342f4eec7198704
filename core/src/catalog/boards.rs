//! What is on a project: its fields, its items, and the value of each item in each field.

use super::Kind;
use super::owners::{PROJECT_LIST, of_projects};
use crate::decode::rules::LOWER_CASE;
use crate::decode::{Column, boolean, float64, int32, int64, json, text, timestamp};
use crate::scan::{Connection, Middle};

const PROJECT_NUMBER: Column = int32("project_number", "number").of_parent();
const PROJECT_NODE_ID: Column = text("project_node_id", "id").of_parent();

const FIELD_LIST: Connection = Connection {
    id: "{ProjectV2FieldCommon}.id",
    is_reordered: true,
    ..Connection::new("fields", "ProjectV2FieldConfiguration", 100)
};

pub(super) static FIELDS: Kind = Kind {
    name: "-/projects/fields",
    sets: &["boards"],
    summary: "One row per field of a project, with its options or iterations.",
    permission: "Projects (scope `read:project`)",
    list: of_projects(&PROJECT_LIST.with(25, FIELD_LIST)),
    key: &["node_id"],
    columns: &[
        text("node_id", "{ProjectV2FieldCommon}.id"),
        int64("id", "{ProjectV2FieldCommon}.databaseId"),
        PROJECT_NUMBER,
        PROJECT_NODE_ID,
        text("name", "{ProjectV2FieldCommon}.name"),
        text("data_type", "{ProjectV2FieldCommon}.dataType").by(LOWER_CASE),
        json(
            "options",
            any_of!(
                "{ProjectV2SingleSelectField}.options{id name color description}",
                "{ProjectV2MultiSelectField}.multiSelectOptions{id name color description}",
            ),
        ),
        json(
            "iterations",
            "{ProjectV2IterationField}.configuration.iterations{id title startDate duration}",
        ),
        json(
            "completed_iterations",
            "{ProjectV2IterationField}.configuration.completedIterations{id title startDate duration}",
        ),
        timestamp("created_at", "{ProjectV2FieldCommon}.createdAt"),
        timestamp("updated_at", "{ProjectV2FieldCommon}.updatedAt"),
    ],
    ..Kind::DEFAULT
};

const ITEM_LIST: Connection = Connection {
    arguments: "archivedStates:[ARCHIVED,NOT_ARCHIVED]",
    is_reordered: true,
    ..Connection::new("items", "ProjectV2Item", 100)
};

pub(super) static ITEMS: Kind = Kind {
    name: "-/projects/items",
    sets: &["boards", "models"],
    summary: "One row per item of a project, archived ones too. One whose content the credential cannot see has the type `redacted`.",
    permission: "Projects (scope `read:project`)",
    list: of_projects(&PROJECT_LIST.with(25, ITEM_LIST)),
    key: &["node_id"],
    columns: &[
        text("node_id", "id"),
        int64("id", "fullDatabaseId"),
        PROJECT_NUMBER,
        PROJECT_NODE_ID,
        text("type", "type").by(LOWER_CASE),
        boolean("is_archived", "isArchived"),
        text("title", "content.{DraftIssue,Issue,PullRequest}.title"),
        text("draft_body", "content.{DraftIssue}.body"),
        text("content_node_id", "content.{DraftIssue,Issue,PullRequest}.id"),
        text("content_repo", "content.{Issue,PullRequest}.repository.nameWithOwner"),
        int64("content_repo_id", "content.{Issue,PullRequest}.repository.databaseId"),
        int32("content_number", "content.{Issue,PullRequest}.number"),
        login!("creator", "creator"),
        int64("creator_id", "creator.{Account}.databaseId"),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
    ],
    ..Kind::DEFAULT
};

const VALUE_LIST: Connection = Connection {
    id: "{*}.field.{ProjectV2FieldCommon}.id",
    members: &[&[
        "ProjectV2ItemFieldDateValue",
        "ProjectV2ItemFieldIterationValue",
        "ProjectV2ItemFieldLabelValue",
        "ProjectV2ItemFieldMilestoneValue",
        "ProjectV2ItemFieldMultiSelectValue",
        "ProjectV2ItemFieldNumberValue",
        "ProjectV2ItemFieldPullRequestValue",
        "ProjectV2ItemFieldRepositoryValue",
        "ProjectV2ItemFieldReviewerValue",
        "ProjectV2ItemFieldSingleSelectValue",
        "ProjectV2ItemFieldTextValue",
        "ProjectV2ItemFieldUserValue",
        "ProjectV2ItemIssueFieldValue",
    ]],
    ..Connection::new("fieldValues", "ProjectV2ItemFieldValue", 50)
};

/// These repeat what the issue or pull request has, in connections that would cost 200 times the points.
const MIRRORED: &str = "{ProjectV2ItemFieldLabelValue,ProjectV2ItemFieldPullRequestValue,\
    ProjectV2ItemFieldReviewerValue,ProjectV2ItemFieldUserValue}.__typename";

/// A field of the values that are stored on the project itself.
macro_rules! own {
    ($field:literal) => {
        concat!(
            "{ProjectV2ItemFieldDateValue,ProjectV2ItemFieldIterationValue,",
            "ProjectV2ItemFieldMultiSelectValue,ProjectV2ItemFieldNumberValue,",
            "ProjectV2ItemFieldSingleSelectValue,ProjectV2ItemFieldTextValue}.",
            $field
        )
    };
}

pub(super) static VALUES: Kind = Kind {
    name: "-/projects/items/values",
    sets: &["boards"],
    summary: "One row per field that an item has a value in. Labels, assignees, reviewers and linked pull requests are left out.",
    permission: "Projects (scope `read:project`)",
    list: of_projects(&PROJECT_LIST.with(5, ITEM_LIST).then(Middle::Parents, VALUE_LIST))
        .without(MIRRORED),
    key: &["item_node_id", "field_node_id"],
    columns: &[
        int32("project_number", "project.number").of_parent(),
        text("item_node_id", "id").of_parent(),
        text("field_node_id", "{*}.field.{ProjectV2FieldCommon}.id"),
        text("field", "{*}.field.{ProjectV2FieldCommon}.name"),
        text("data_type", "{*}.field.{ProjectV2FieldCommon}.dataType").by(LOWER_CASE),
        text(
            "value",
            any_of!(
                "{ProjectV2ItemFieldTextValue}.text",
                "{ProjectV2ItemFieldSingleSelectValue}.name",
                "{ProjectV2ItemFieldIterationValue}.title",
                "{ProjectV2ItemFieldDateValue}.date",
                "{ProjectV2ItemFieldMilestoneValue}.milestone.title",
                "{ProjectV2ItemFieldRepositoryValue}.repository.nameWithOwner",
                "{ProjectV2ItemIssueFieldValue}.issueFieldValue.{IssueFieldTextValue,IssueFieldDateValue,IssueFieldSingleSelectValue}.value",
            ),
        ),
        float64(
            "number",
            any_of!(
                "{ProjectV2ItemFieldNumberValue}.number",
                "{ProjectV2ItemIssueFieldValue}.issueFieldValue.{IssueFieldNumberValue}.number:value",
            ),
        ),
        json(
            "options",
            any_of!(
                "{ProjectV2ItemFieldMultiSelectValue}.options[].name",
                "{ProjectV2ItemIssueFieldValue}.issueFieldValue.{IssueFieldMultiSelectValue}.options[].name",
            ),
        ),
        text(
            "option_id",
            any_of!(
                "{ProjectV2ItemFieldSingleSelectValue}.optionId",
                "{ProjectV2ItemFieldIterationValue}.iterationId",
            ),
        ),
        text("iteration_start", "{ProjectV2ItemFieldIterationValue}.startDate"),
        int32("iteration_days", "{ProjectV2ItemFieldIterationValue}.duration"),
        timestamp("created_at", own!("createdAt")),
        timestamp("updated_at", own!("updatedAt")),
    ],
    ..Kind::DEFAULT
};
