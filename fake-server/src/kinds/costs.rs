//! Copilot and bills.

use serde_json::{Value, json};

use super::stored::New;
use super::{Entry, Kind, Paging};

kinds!(
    CopilotSeats("-/copilot/seats") = Entry::stored("/assignee/id", "/assignee/login", |new| json!({
        "assignee": new.account(), "assigning_team": { "slug": "staff" }, "plan_type": "business",
        "last_activity_at": new.now, "last_activity_editor": "vscode/1.96.0",
        "last_authenticated_at": new.now, "pending_cancellation_date": "2030-01-31",
        "created_at": new.now,
    }))
    .served("organization_copilot_seat_management", Paging::Seats)
    .at("copilot/billing/seats"),
    CopilotMetrics("-/copilot/metrics") = Entry::stored("/day", "/daily_active_users", |new| {
        usage(new, json!({
            "daily_active_users": 1 + new.id % 7, "weekly_active_users": 9,
            "monthly_active_users": 12, "monthly_active_chat_users": 8,
            "monthly_active_agent_users": 3,
        }))
    })
    .served("organization_copilot_metrics", Paging::Files)
    .at("copilot/metrics/reports/organization-1-day"),
    CopilotUsers("-/copilot/users") = Entry::stored("/user_id", "/user_login", |new| {
        usage(new, json!({
            "user_id": new.user.id, "user_login": new.user.login,
            "used_chat": true, "used_agent": new.id.is_multiple_of(3),
        }))
    })
    .served("organization_copilot_metrics", Paging::Files)
    .at("copilot/metrics/reports/users-1-day"),
    BillingUsage("-/billing/usage") = Entry::stored("/sku", "/quantity", |new| json!({
        "date": new.day, "product": "actions", "sku": "Actions Linux", "quantity": 100.5,
        "unitType": "Minutes", "pricePerUnit": 0.008, "grossAmount": 0.804, "discountAmount": 0,
        "netAmount": 0.804, "organizationName": new.holder, "repositoryName": "repo",
    }))
    .served("organization_administration", Paging::Usage)
    .at("settings/billing/usage"),
);

/// Adds what the reports on an organisation and on a person have alike.
fn usage(new: &New, mut row: Value) -> Value {
    let accepted = 5 + new.id % 40;
    for (name, value) in [
        ("day", json!(new.day)),
        ("user_initiated_interaction_count", json!(accepted / 2)),
        ("code_generation_activity_count", json!(accepted * 3)),
        ("code_acceptance_activity_count", json!(accepted)),
        ("loc_suggested_to_add_sum", json!(accepted * 9)),
        ("loc_added_sum", json!(accepted * 2)),
        ("loc_deleted_sum", json!(accepted / 3)),
        ("totals_by_feature", json!([{ "feature": "code_completion" }])),
        ("totals_by_ide", json!([{ "ide": "vscode" }])),
        ("totals_by_language_feature", json!([{ "language": "rust" }])),
    ] {
        row[name] = value;
    }
    row
}
