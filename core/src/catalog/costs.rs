//! What an organization pays for, and how much Copilot is used.

use super::{DAY_OF_READING, Kind};
use crate::decode::rules::OR_BLANK;
use crate::decode::{boolean, float64, int32, int64, json, text, timestamp};
use crate::scan::{Feature, List, Method, Report, Rewrite};

/// `day` is the field with a row's day.
const fn daily(path: &'static str, report: Report, day: &'static str) -> List {
    List::rest(path, Method::Daily(report))
        .rewritten(Rewrite::Timed(day))
        .needs(Feature::Organization)
}

pub(super) static SEATS: Kind = Kind {
    name: "-/copilot/seats",
    anchor: Some("day"),
    sets: &["copilot", "models"],
    summary: "One row per Copilot seat, on the day of reading. GitHub keeps no history, so read daily and merge by key.",
    permission: "GitHub Copilot Business (scope `read:org`), as an owner with Copilot Business or Enterprise",
    list: List::rest("copilot/billing/seats", Method::Whole)
        .wrapped_in("seats")
        .rewritten(Rewrite::Dated)
        .needs(Feature::Organization),
    key: &["owner", "day", "user_id"],
    expires: true,
    columns: &[
        DAY_OF_READING,
        int64("user_id", "assignee.id"),
        text("login", "assignee.login"),
        text("team_slug", "assigning_team.slug"),
        text("plan_type", "plan_type"),
        timestamp("last_activity_at", "last_activity_at"),
        text("last_activity_editor", "last_activity_editor"),
        timestamp("last_authenticated_at", "last_authenticated_at"),
        text("pending_cancellation_date", "pending_cancellation_date"),
        timestamp("created_at", "created_at"),
    ],
    ..Kind::DEFAULT
};

/// The day, those of a report's own, and what both reports count.
macro_rules! usage_columns {
    ($($own:expr),* $(,)?) => {
        &[
            timestamp("day", "$day"),
            $($own,)*
            int64("interactions", "user_initiated_interaction_count"),
            int64("generations", "code_generation_activity_count"),
            int64("acceptances", "code_acceptance_activity_count"),
            int64("lines_suggested", "loc_suggested_to_add_sum"),
            int64("lines_added", "loc_added_sum"),
            int64("lines_deleted", "loc_deleted_sum"),
            json("by_feature", "totals_by_feature"),
            json("by_ide", "totals_by_ide"),
            json("by_language", "totals_by_language_feature"),
        ]
    };
}

pub(super) static METRICS: Kind = Kind {
    name: "-/copilot/metrics",
    anchor: Some("day"),
    sets: &["copilot"],
    summary: "One row per day with the organization's use of Copilot, for the last year.",
    permission: "Organization Copilot metrics (scope `read:org`), with the Copilot usage metrics policy on",
    list: daily("copilot/metrics/reports/organization-1-day", Report::Copilot, "$day"),
    key: &["owner", "day"],
    cursor: Some("day"),
    expires: true,
    columns: usage_columns!(
        int32("daily_active_users", "daily_active_users"),
        int32("weekly_active_users", "weekly_active_users"),
        int32("monthly_active_users", "monthly_active_users"),
        int32("monthly_active_chat_users", "monthly_active_chat_users"),
        int32("monthly_active_agent_users", "monthly_active_agent_users"),
    ),
    ..Kind::DEFAULT
};

pub(super) static USERS: Kind = Kind {
    name: "-/copilot/users",
    sets: &["copilot", "models"],
    summary: "One row per day and person who used Copilot, for the last year.",
    list: daily("copilot/metrics/reports/users-1-day", Report::Copilot, "$day"),
    key: &["owner", "day", "user_id"],
    columns: usage_columns!(
        int64("user_id", "user_id"),
        text("login", "user_login"),
        boolean("used_chat", "used_chat"),
        boolean("used_agent", "used_agent"),
    ),
    ..METRICS
};

pub(super) static USAGE: Kind = Kind {
    name: "-/billing/usage",
    anchor: Some("day"),
    sets: &["copilot", "models"],
    summary: "One row per day, product, SKU and repository that was billed, for the last year. Amounts are in US dollars.",
    permission: "Organization Administration (scope `admin:org`), on the enhanced billing platform",
    list: daily("settings/billing/usage", Report::Billing, "$date"),
    key: &["owner", "day", "product", "repository", "sku"],
    cursor: Some("day"),
    expires: true,
    columns: &[
        timestamp("day", "$date"),
        text("product", "product"),
        text("sku", "sku"),
        text("repository", "repositoryName").by(OR_BLANK),
        float64("quantity", "quantity"),
        text("unit", "unitType"),
        float64("price_per_unit", "pricePerUnit"),
        float64("gross_amount", "grossAmount"),
        float64("discount_amount", "discountAmount"),
        float64("net_amount", "netAmount"),
    ],
    ..Kind::DEFAULT
};
