//! Teams, who has access to a repository, and who has starred it.

use super::Kind;
use super::signals;
use crate::decode::rules::LOWER_CASE;
use crate::decode::{Column, ColumnSource, Type, boolean, int32, int64, text};
use crate::scan::{Connection, Feature, Graph, GraphOrder, Guard, List, Method, Signal, Watch};

pub(super) static TEAMS: Kind = Kind {
    name: "teams",
    sets: &["security", "access", "models"],
    summary: "One row per team that has access to the repository.",
    permission: "Administration",
    list: List::rest("teams", Method::Whole).needs(Feature::Organization),
    key: &["repo_id", "id"],
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("name", "name"),
        text("slug", "slug"),
        text("description", "description"),
        text("privacy", "privacy"),
        text("permission", "permission"),
        text("type", "type"),
        int64("parent_id", "parent.id"),
        text("parent_slug", "parent.slug"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};

pub(super) static ORGANIZATION_TEAMS: Kind = Kind {
    name: "-/teams",
    sets: &["access"],
    summary: "One row per team of an organization that the credential can see.",
    permission: "Members (scope `read:org`)",
    key: &["owner", "id"],
    ..TEAMS
};

const MEMBER_LIST: Graph = Graph::new(
    "Organization",
    Connection::new("teams", "Team", 100).known_by("slug"),
    GraphOrder::Fixed,
)
.needs(Feature::Organization)
.with(50, Connection::new("members", "User", 100));

pub(super) static TEAM_MEMBERS: Kind = Kind {
    name: "-/teams/members",
    sets: &["access", "copilot", "models"],
    summary: "One row per member of a team, also through a team below it.",
    permission: "Members (scope `read:org`)",
    list: List::graphql(&MEMBER_LIST),
    key: &["owner", "team_id", "user_id"],
    columns: &[
        int64("team_id", "databaseId").of_parent(),
        text("team_slug", "slug").of_parent(),
        int64("user_id", "databaseId"),
        text("login", "login"),
        text("name", "name"),
        Column::new("role", Type::Text, ColumnSource::Edge("role")).by(LOWER_CASE),
    ],
    ..Kind::DEFAULT
};

pub(super) static COLLABORATORS: Kind = Kind {
    name: "collaborators",
    sets: &["access", "models"],
    summary: "One row per account that has access to the repository, in whatever way.",
    permission: "Metadata (scope `read:org`), and write access to the repository",
    list: List::rest("collaborators", Method::Whole)
        .watched_by(Watch::Sign(signals::COLLABORATORS)),
    key: &["repo_id", "id"],
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("login", "login"),
        text("type", "type"),
        text("role", "role_name"),
        boolean("can_pull", "permissions.pull"),
        boolean("can_triage", "permissions.triage"),
        boolean("can_push", "permissions.push"),
        boolean("can_maintain", "permissions.maintain"),
        boolean("can_admin", "permissions.admin"),
        boolean("site_admin", "site_admin"),
    ],
    ..Kind::DEFAULT
};

const STAR_LIST: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("stargazers", "User", 100)
        .known_by("login")
        .arguments("orderBy:{field:STARRED_AT,direction:DESC}"),
    GraphOrder::Newest("starredAt"),
)
.guarded_by(Guard::Count("stargazerCount"));

pub(super) static STARGAZERS: Kind = Kind {
    name: "stargazers",
    count: Some((signals::STARS, "starred_at")),
    summary: "One row per account that has starred the repository.",
    permission: "Metadata, as an admin or collaborator",
    list: List::graphql(&STAR_LIST).watched_by(Watch::Sign(signals::STARS)),
    key: &["repo_id", "user_id"],
    cursor: Some("starred_at"),
    columns: &[
        int64("user_id", "databaseId"),
        text("login", "login"),
        text("name", "name"),
        text("company", "company"),
        text("location", "location"),
        Column::new("starred_at", Type::Timestamp, ColumnSource::Edge("starredAt")),
    ],
    ..Kind::DEFAULT
};

pub(super) static CONTRIBUTORS: Kind = Kind {
    name: "contributors",
    summary: "One row per author of the default branch, by login or else by address. GitHub's counts are hours old, and link only the first 500 addresses.",
    permission: "Metadata",
    list: List::rest("contributors", Method::Whole)
        .query(&[("anon", "1")])
        .watched_by(Watch::Sign(Signal::Head)),
    key: &["repo_id", "contributor"],
    columns: &[
        text("contributor", "login | email"),
        int64("user_id", "id"),
        text("type", "type"),
        text("name", "name"),
        int32("commits", "contributions"),
    ],
    ..Kind::DEFAULT
};
