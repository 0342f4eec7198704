//! What belongs to an organization or a person.

use super::Kind;
use crate::decode::rules::{LOWER_CASE, UNLESS_EMPTY};
use crate::decode::{Column, ColumnSource, Type, boolean, int32, int64, json, text, timestamp};
use crate::scan::{ClassicToken, Connection, Feature, Graph, GraphOrder, List, Method};

pub(crate) static REPOSITORIES: Kind = Kind {
    name: "-/repos",
    sets: &["default", "check", "ci", "security", "access", "models"],
    summary: "One row per repository that the credential can see, forks and archived ones too.",
    permission: "Metadata",
    list: List::rest("repos", Method::Repositories),
    columns: &[
        int64("id", "id"),
        text("name", "name"),
        text("full_name", "full_name"),
        text("description", "description"),
        text("visibility", "visibility"),
        boolean("private", "private"),
        boolean("fork", "fork"),
        boolean("archived", "archived"),
        boolean("disabled", "disabled"),
        boolean("is_template", "is_template"),
        text("default_branch", "default_branch"),
        text("language", "language"),
        json("topics", "topics"),
        text("license", "license.spdx_id"),
        text("homepage", "homepage"),
        int64("size", "size"),
        int32("stargazers_count", "stargazers_count"),
        int32("watchers_count", "watchers_count"),
        int32("forks_count", "forks_count"),
        int32("open_issues_count", "open_issues_count"),
        boolean("has_issues", "has_issues"),
        boolean("has_projects", "has_projects"),
        boolean("has_wiki", "has_wiki"),
        boolean("has_pages", "has_pages"),
        boolean("has_discussions", "has_discussions"),
        boolean("web_commit_signoff_required", "web_commit_signoff_required"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("pushed_at", "pushed_at"),
        text("clone_url", "clone_url"),
        text("html_url", "html_url"),
    ],
    opt_in: &[text("node_id", "node_id")],
    ..Kind::DEFAULT
};

const MEMBER_LIST: Connection = Connection::new("membersWithRole", "User", 100).known_by("login");

pub(super) static MEMBERS: Kind = Kind {
    name: "-/members",
    sets: &["check", "access", "copilot", "models"],
    summary: "One row per member of an organization. The two times are the account's, not the membership's.",
    permission: "Members (scope `read:org`); for `email`, the scope `read:user` or `user:email`",
    list: List::graphql(&Graph::new("Organization", MEMBER_LIST, GraphOrder::Fixed))
        .needs(Feature::Organization),
    key: &["owner", "id"],
    columns: &[
        int64("id", "databaseId"),
        text("login", "login"),
        text("name", "name"),
        text("company", "company"),
        Column::new("role", Type::Text, ColumnSource::Edge("role")).by(LOWER_CASE),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
    ],
    by_name: &[text("email", "email").by(UNLESS_EMPTY)],
    ..Kind::DEFAULT
};

pub(super) const PROJECT_LIST: Graph = Graph::new(
    "ProjectV2Owner",
    Connection::new("projectsV2", "ProjectV2", 100)
        .known_by("number")
        .arguments("orderBy:{field:NUMBER,direction:ASC}"),
    GraphOrder::Fixed,
);

pub(super) const fn of_projects(graph: &'static Graph) -> List {
    List::graphql(graph).needs_classic_token(ClassicToken::ForAPerson)
}

pub(super) static PROJECTS: Kind = Kind {
    name: "-/projects",
    sets: &["check", "boards", "models"],
    summary: "One row per project.",
    permission: "Projects (scope `read:project`)",
    list: of_projects(&PROJECT_LIST),
    key: &["node_id"],
    columns: &[
        int64("id", "fullDatabaseId"),
        text("node_id", "id"),
        int32("number", "number"),
        text("title", "title"),
        text("description", "shortDescription"),
        boolean("public", "public"),
        boolean("closed", "closed"),
        login!("creator", "creator"),
        timestamp("created_at", "createdAt"),
        timestamp("updated_at", "updatedAt"),
        timestamp("closed_at", "closedAt"),
        text("html_url", "url"),
    ],
    ..Kind::DEFAULT
};

pub(super) static ISSUE_TYPES: Kind = Kind {
    name: "-/issue-types",
    sets: &["check"],
    summary: "One row per issue type of an organization.",
    permission: "Issue Types (scope `read:org`)",
    list: List::rest("issue-types", Method::Whole).needs(Feature::Organization),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("name", "name"),
        text("description", "description"),
        text("color", "color"),
        boolean("is_enabled", "is_enabled"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
    ],
    ..Kind::DEFAULT
};

pub(super) static ISSUE_FIELDS: Kind = Kind {
    name: "-/issue-fields",
    sets: &["check", "models"],
    summary: "One row per custom issue field. Issues name a field by `id`, and timelines by `node_id`.",
    permission: "Issue Fields (scope `read:org`)",
    list: List::rest("issue-fields", Method::Whole).needs(Feature::Organization),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("name", "name"),
        text("description", "description"),
        text("data_type", "data_type"),
        json("options", "options"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
    ],
    ..Kind::DEFAULT
};
