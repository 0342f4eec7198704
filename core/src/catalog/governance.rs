//! The rules that repositories are held to, and the record of what was done in an organization.

use super::{Kind, signals};
use crate::decode::rules::{FIRST, LOWER_CASE, LOWER_CASE_JSON};
use crate::decode::{Column, boolean, int32, int64, json, text, timestamp};
use crate::scan::{Connection, Feature, Graph, GraphOrder, Guard, List, Method, Rewrite, Watch};

/// A parameter of a ruleset's rule for pull requests, of which it has one at most.
macro_rules! review {
    ($field:literal) => {
        concat!(
            "review:rules(first:1,type:PULL_REQUEST).nodes[].parameters.{PullRequestParameters}.",
            $field
        )
    };
}

macro_rules! ruleset_columns {
    ($($more:expr),* $(,)?) => {
        &[
            int64("id", "databaseId"),
            text("node_id", "id"),
            text("name", "name"),
            text("target", "target").by(LOWER_CASE),
            text("enforcement", "enforcement").by(LOWER_CASE),
            json("include_refs", "conditions.refName.include"),
            json("exclude_refs", "conditions.refName.exclude"),
            $($more,)*
            json("rules", "rules(first:100).nodes[].type").by(LOWER_CASE_JSON),
            int32("required_approvals", review!("requiredApprovingReviewCount")).by(FIRST),
            boolean("requires_code_owner_review", review!("requireCodeOwnerReview")).by(FIRST),
            boolean("requires_last_push_approval", review!("requireLastPushApproval")).by(FIRST),
            boolean("dismisses_stale_reviews", review!("dismissStaleReviewsOnPush")).by(FIRST),
            REQUIRED_CHECKS,
            int32("bypass_actors", "bypassActors(first:1).totalCount"),
            timestamp("created_at", "createdAt"),
            timestamp("updated_at", "updatedAt"),
        ]
    };
}

const REQUIRED_CHECKS: Column = json(
    "required_checks",
    concat!(
        "checks:rules(first:1,type:REQUIRED_STATUS_CHECKS).nodes[].parameters.",
        "{RequiredStatusChecksParameters}.requiredStatusChecks{context integrationId}",
    ),
)
.by(FIRST);

/// Each ruleset has four connections, so this many cost one point.
const RULESET_LIST: Connection = Connection::new("rulesets", "RepositoryRuleset", 25)
    .known_by("name")
    .arguments("includeParents:false");

pub(super) static RULESETS: Kind = Kind {
    name: "rulesets",
    sets: &["access", "models"],
    summary: "One row per ruleset of the repository itself. Those that it inherits are in `-/rulesets`.",
    permission: "Metadata; for a private repository, a paid plan",
    list: List::graphql(&Graph::new(Graph::REPOSITORY, RULESET_LIST, GraphOrder::Fixed))
        .watched_by(Watch::Hint(signals::RULESETS)),
    columns: ruleset_columns!(),
    ..Kind::DEFAULT
};

pub(super) static ORGANIZATION_RULESETS: Kind = Kind {
    name: "-/rulesets",
    sets: &["access", "models"],
    summary: "One row per ruleset of an organization. It chooses repositories by name, by id or by property.",
    permission: "Organization Administration (scope `admin:org`), with a Team or Enterprise plan",
    list: List::graphql(&Graph::new("Organization", RULESET_LIST, GraphOrder::Fixed))
        .needs(Feature::Organization),
    columns: ruleset_columns!(
        json("include_repos", "conditions.repositoryName.include"),
        json("exclude_repos", "conditions.repositoryName.exclude"),
        json("repo_node_ids", "conditions.repositoryId.repositoryIds"),
        json("include_properties", "conditions.repositoryProperty.include{name propertyValues}"),
        json("exclude_properties", "conditions.repositoryProperty.exclude{name propertyValues}"),
    ),
    ..Kind::DEFAULT
};

const PROTECTION_LIST: Graph = Graph::new(
    Graph::REPOSITORY,
    Connection::new("branchProtectionRules", "BranchProtectionRule", 100).known_by("pattern"),
    GraphOrder::Fixed,
)
.guarded_by(Guard::Admin);

pub(super) static PROTECTION: Kind = Kind {
    name: "branches/protection",
    sets: &["access", "models"],
    summary: "One row per branch protection rule, with the first 100 branches that it covers. A ruleset can protect a branch too.",
    permission: "Administration",
    list: List::graphql(&PROTECTION_LIST).watched_by(Watch::Sign(signals::PROTECTION)),
    columns: &[
        int64("id", "databaseId"),
        text("node_id", "id"),
        text("pattern", "pattern"),
        json("branches", "matchingRefs(first:100).nodes[].name"),
        boolean("requires_reviews", "requiresApprovingReviews"),
        int32("required_approvals", "requiredApprovingReviewCount"),
        boolean("requires_code_owner_review", "requiresCodeOwnerReviews"),
        boolean("requires_last_push_approval", "requireLastPushApproval"),
        boolean("dismisses_stale_reviews", "dismissesStaleReviews"),
        boolean("requires_conversation_resolution", "requiresConversationResolution"),
        boolean("requires_checks", "requiresStatusChecks"),
        json("required_checks", "requiredStatusCheckContexts"),
        boolean("requires_signatures", "requiresCommitSignatures"),
        boolean("requires_linear_history", "requiresLinearHistory"),
        boolean("restricts_pushes", "restrictsPushes"),
        boolean("allows_force_pushes", "allowsForcePushes"),
        boolean("allows_deletions", "allowsDeletions"),
        boolean("applies_to_admins", "isAdminEnforced"),
        boolean("is_locked", "lockBranch"),
    ],
    ..Kind::DEFAULT
};

pub(super) static PROPERTIES: Kind = Kind {
    name: "-/properties",
    summary: "One row per custom property that an organization defines. The values are in `properties/values`.",
    permission: "Organization Custom properties (scope `read:org`)",
    list: List::rest("properties/schema", Method::Whole).needs(Feature::Organization),
    key: &["owner", "property_name"],
    columns: &[
        text("property_name", "property_name"),
        text("description", "description"),
        text("value_type", "value_type"),
        boolean("required", "required"),
        json("default_value", "default_value"),
        json("allowed_values", "allowed_values"),
        text("values_editable_by", "values_editable_by"),
        text("source_type", "source_type"),
    ],
    ..Kind::DEFAULT
};

pub(super) static AUDIT_LOG: Kind = Kind {
    name: "-/audit-log",
    anchor: Some("created_at"),
    sets: &["security"],
    summary: "One row per entry of the audit log, git's events aside. Its other fields vary by action, and are in `entry`. GitHub keeps 180 days.",
    permission: "Organization Administration (scope `read:audit_log`), with an Enterprise plan",
    list: List::rest("audit-log", Method::AuditLog)
        .rewritten(Rewrite::Timed("$@timestamp"))
        .needs(Feature::Organization),
    key: &["owner", "id"],
    cursor: Some("created_at"),
    expires: true,
    columns: &[
        text("id", "_document_id"),
        timestamp("created_at", "$@timestamp"),
        text("action", "action"),
        text("operation_type", "operation_type"),
        text("actor", "actor"),
        int64("actor_id", "actor_id"),
        text("actor_country", "actor_location.country_name"),
        text("user", "user"),
        int64("user_id", "user_id"),
        text("repository", "repo | repository"),
        text("team", "team"),
        json("entry", ""),
    ],
    ..Kind::DEFAULT
};
