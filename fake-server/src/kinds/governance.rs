//! Rulesets, branch protection, property definitions and the audit log.

use serde_json::{Value, json};

use super::stored::New;
use super::{Entry, Kind, Paging};
use crate::{User, node_id};

kinds!(
    Rulesets("rulesets") = Entry::stored("/databaseId", "/name", ruleset),
    OwnerRulesets("-/rulesets") = Entry::stored("/databaseId", "/name", |new| {
        let mut row = ruleset(new);
        let conditions = &mut row["conditions"];
        conditions["repositoryName"] = json!({ "include": ["~ALL"], "exclude": ["sandbox-*"] });
        conditions["repositoryId"] = json!({ "repositoryIds": [] });
        let gold = json!({ "name": "tier", "propertyValues": ["gold"] });
        conditions["repositoryProperty"] = json!({ "include": [gold], "exclude": [] });
        row
    }),
    Protection("branches/protection") = Entry::stored("/databaseId", "/pattern", |new| json!({
        "id": node_id("BPR", new.id), "databaseId": new.id, "pattern": new.name,
        "matchingRefs": [{ "id": node_id("REF", new.id), "name": new.name, "prefix": "refs/heads/" }],
        "requiresApprovingReviews": true, "requiredApprovingReviewCount": 1,
        "requiresCodeOwnerReviews": false, "requireLastPushApproval": false,
        "dismissesStaleReviews": true, "requiresConversationResolution": false,
        "requiresStatusChecks": true, "requiredStatusCheckContexts": ["test"],
        "requiresCommitSignatures": false, "requiresLinearHistory": true, "restrictsPushes": false,
        "allowsForcePushes": false, "allowsDeletions": false, "isAdminEnforced": true,
        "lockBranch": false,
    })),
    PropertyDefinitions("-/properties") =
        Entry::stored("/property_name", "/description", |new| json!({
            "property_name": new.name, "description": format!("property {} v1", new.name),
            "value_type": "single_select", "required": true, "default_value": "silver",
            "allowed_values": ["gold", "silver"], "values_editable_by": "org_actors",
            "source_type": "organization",
        }))
        .served("organization_custom_properties", Paging::None)
        .at("properties/schema"),
    AuditLog("-/audit-log") = Entry::stored("/_document_id", "/action", |new| json!({
        "_document_id": format!("{:x}", new.id), "@timestamp": new.time * 1000 + 250,
        "created_at": new.time * 1000 + 250, "action": "team.add_repository",
        "operation_type": "create", "actor": "user0", "actor_id": User::numbered(0).id,
        "actor_location": { "country_name": "Portugal" }, "org": new.holder,
        "user": new.user.login, "user_id": new.user.id,
        "repo": format!("{}/repo", new.holder), "team": format!("{}/staff", new.holder),
    }))
    .served("organization_administration", Paging::AuditLog),
);

fn ruleset(new: &New) -> Value {
    let review = json!({
        "__typename": "PullRequestParameters", "requiredApprovingReviewCount": 2,
        "requireCodeOwnerReview": true, "requireLastPushApproval": false,
        "dismissStaleReviewsOnPush": true,
    });
    let checks = json!({
        "__typename": "RequiredStatusChecksParameters",
        "requiredStatusChecks": [{ "context": "test", "integrationId": null }],
    });
    json!({
        "id": node_id("RRS", new.id), "databaseId": new.id, "name": new.name,
        "target": "BRANCH", "enforcement": "ACTIVE",
        "conditions": { "refName": { "include": ["~DEFAULT_BRANCH"], "exclude": [] } },
        "rules": [
            { "type": "DELETION" },
            { "type": "PULL_REQUEST", "parameters": review },
            { "type": "REQUIRED_STATUS_CHECKS", "parameters": checks },
        ],
        "bypassActors": [{ "organizationAdmin": true }],
        "createdAt": new.now, "updatedAt": new.now,
    })
}
