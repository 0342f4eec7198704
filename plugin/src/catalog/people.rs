//! Who has access to a repository, and who has starred it.

use super::Kind;
use crate::decode::{int64, text};
use crate::scan::{List, Method};

pub(super) static TEAMS: Kind = Kind {
    name: "teams",
    summary: "One row per team that has access to the repository.",
    permission: "Administration",
    list: List::new("teams", Method::Whole),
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
