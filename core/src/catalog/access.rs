//! An organization's own settings, and who can get in besides its members.

use super::Kind;
use crate::decode::{boolean, int32, int64, json, text, timestamp};
use crate::scan::{Connection, Feature, Graph, GraphOrder, Guard, List, Method, Rewrite};

pub(super) static PROFILE: Kind = Kind {
    name: "-/profile",
    sets: &["access", "models"],
    summary: "One row for the organization. Its settings are null unless an owner asks.",
    permission: "Metadata; for the settings, organization Administration (scope `admin:org`)",
    list: List::rest("", Method::Whole).rewritten(Rewrite::OneItem).needs(Feature::Organization),
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("login", "login"),
        text("name", "name"),
        text("description", "description"),
        text("company", "company"),
        text("blog", "blog"),
        text("location", "location"),
        text("email", "email"),
        boolean("is_verified", "is_verified"),
        int32("public_repos", "public_repos"),
        int32("private_repos", "total_private_repos"),
        text("plan", "plan.name"),
        int32("seats", "plan.seats"),
        int32("filled_seats", "plan.filled_seats"),
        boolean("two_factor_requirement_enabled", "two_factor_requirement_enabled"),
        text("default_repository_permission", "default_repository_permission"),
        boolean("members_can_create_public_repositories", "members_can_create_public_repositories"),
        boolean(
            "members_can_create_private_repositories",
            "members_can_create_private_repositories",
        ),
        boolean("members_can_fork_private_repositories", "members_can_fork_private_repositories"),
        boolean("web_commit_signoff_required", "web_commit_signoff_required"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};

pub(super) static OUTSIDE_COLLABORATORS: Kind = Kind {
    name: "-/outside-collaborators",
    sets: &["access"],
    summary: "One row per account that has access to a repository and is no member. `collaborators` says to which.",
    permission: "Members (scope `read:org`)",
    list: List::rest("outside_collaborators", Method::Whole).needs(Feature::Organization),
    key: &["owner", "id"],
    columns: &[
        int64("id", "id"),
        text("node_id", "node_id"),
        text("login", "login"),
        text("type", "type"),
        boolean("site_admin", "site_admin"),
    ],
    ..Kind::DEFAULT
};

pub(super) static INVITATIONS: Kind = Kind {
    name: "-/invitations",
    sets: &["access"],
    summary: "One row per pending invitation. `login` is null for one that went to an address.",
    permission: "Members (scope `admin:org`)",
    list: List::rest("invitations", Method::Whole).needs(Feature::Organization),
    columns: &[
        int64("id", "id"),
        text("login", "login"),
        text("email", "email"),
        text("role", "role"),
        text("source", "invitation_source"),
        account!(text, "inviter", "inviter", "login"),
        account!(int64, "inviter_id", "inviter", "id"),
        int32("team_count", "team_count"),
        timestamp("created_at", "created_at"),
    ],
    ..Kind::DEFAULT
};

const IDENTITY_LIST: Graph = Graph::new(
    "Organization",
    Connection {
        via: "samlIdentityProvider",
        ..Connection::new("externalIdentities", "ExternalIdentity", 100).known_by("guid")
    },
    GraphOrder::Fixed,
)
.needs(Feature::Organization)
.guarded_by(Guard::Present(
    "samlIdentityProvider{id}",
    "the organization has no SAML single sign-on of its own, or the credential is not an owner's",
));

pub(super) static IDENTITIES: Kind = Kind {
    name: "-/identities",
    sets: &["access"],
    summary: "One row per single sign-on identity, with the account that it is linked to, if any.",
    permission: "Members and organization Administration (scope `admin:org`), with Enterprise Cloud",
    list: List::graphql(&IDENTITY_LIST),
    key: &["owner", "guid"],
    columns: &[
        text("guid", "guid"),
        int64("user_id", "user.databaseId"),
        text("login", "user.login"),
        text("name_id", "samlIdentity.nameId"),
        text("username", "samlIdentity.username | scimIdentity.username"),
        text("given_name", "samlIdentity.givenName | scimIdentity.givenName"),
        text("family_name", "samlIdentity.familyName | scimIdentity.familyName"),
        json("groups", "samlIdentity.groups | scimIdentity.groups"),
    ],
    ..Kind::DEFAULT
};
