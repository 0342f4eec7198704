//! Security alerts, advisories and dependencies.

use super::Kind;
use crate::decode::rules::{FIRST, OWNER_AND_NAME, UNLESS_UNSCORED};
use crate::decode::{ColumnSource, boolean, float64, int32, json, text, timestamp};
use crate::scan::{Feature, List, Method, Rewrite, Signal, Watch};

pub(super) static DEPENDABOT: Kind = Kind {
    name: "dependabot/alerts",
    anchor: Some("number"),
    sets: &["security", "models"],
    summary: "One row per Dependabot alert, in any state, with its advisory.",
    permission: "Dependabot alerts (scope `security_events`)",
    list: List::rest("dependabot/alerts", Method::NewestFirst)
        .needs(Feature::Unarchived)
        .watched_by(Watch::OwnerAlerts),
    key: &["repo_id", "number"],
    cursor: Some("updated_at"),
    columns: &[
        int32("number", "number"),
        text("state", "state"),
        text("ecosystem", "dependency.package.ecosystem"),
        text("package", "dependency.package.name"),
        text("manifest_path", "dependency.manifest_path"),
        text("scope", "dependency.scope"),
        text("relationship", "dependency.relationship"),
        text("severity", "security_vulnerability.severity"),
        text("vulnerable_versions", "security_vulnerability.vulnerable_version_range"),
        text("first_patched_version", "security_vulnerability.first_patched_version.identifier"),
        text("ghsa_id", "security_advisory.ghsa_id"),
        text("cve_id", "security_advisory.cve_id"),
        text("summary", "security_advisory.summary"),
        float64(
            "cvss_v3_score",
            "security_advisory.cvss_severities.cvss_v3.score | security_advisory.cvss.score",
        )
        .by(UNLESS_UNSCORED)
        .with(ColumnSource::Item(any_of!(
            "security_advisory.cvss_severities.cvss_v3.vector_string",
            "security_advisory.cvss.vector_string",
        ))),
        float64("cvss_v4_score", "security_advisory.cvss_severities.cvss_v4.score")
            .by(UNLESS_UNSCORED)
            .with(ColumnSource::Item("security_advisory.cvss_severities.cvss_v4.vector_string")),
        float64("epss_percentage", "security_advisory.epss.percentage"),
        json("cwes", "security_advisory.cwes[].cwe_id"),
        json("references", "security_advisory.references[].url"),
        timestamp("published_at", "security_advisory.published_at"),
        timestamp("withdrawn_at", "security_advisory.withdrawn_at"),
        json("assignees", "assignees[].login"),
        account!(text, "dismissed_by", "dismissed_by", "login"),
        account!(int64, "dismissed_by_id", "dismissed_by", "id"),
        text("dismissed_reason", "dismissed_reason"),
        text("dismissed_comment", "dismissed_comment"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("dismissed_at", "dismissed_at"),
        timestamp("auto_dismissed_at", "auto_dismissed_at"),
        timestamp("fixed_at", "fixed_at"),
        text("html_url", "html_url"),
    ],
    opt_in: &[text("description", "security_advisory.description")],
    ..Kind::DEFAULT
};

pub(super) static CODE_SCANNING: Kind = Kind {
    name: "code-scanning/alerts",
    anchor: Some("number"),
    sets: &["security", "models"],
    summary: "One row per code scanning alert of the default branch, in any state, with its latest location.",
    permission: "Code scanning alerts (scope `security_events`)",
    list: List::rest("code-scanning/alerts", Method::NewestFirst)
        .needs(Feature::Unarchived)
        .watched_by(Watch::OwnerAlerts),
    key: &["repo_id", "number"],
    cursor: Some("updated_at"),
    columns: &[
        int32("number", "number"),
        text("state", "state"),
        text("rule_id", "rule.id"),
        text("rule_description", "rule.description"),
        text("severity", "rule.severity"),
        text("security_severity", "rule.security_severity_level"),
        json("tags", "rule.tags"),
        text("tool", "tool.name"),
        text("tool_version", "tool.version"),
        text("ref", "most_recent_instance.ref"),
        text("commit_sha", "most_recent_instance.commit_sha"),
        text("category", "most_recent_instance.category"),
        text("path", "most_recent_instance.location.path"),
        int32("start_line", "most_recent_instance.location.start_line"),
        int32("end_line", "most_recent_instance.location.end_line"),
        text("message", "most_recent_instance.message.text"),
        json("assignees", "assignees[].login"),
        account!(text, "dismissed_by", "dismissed_by", "login"),
        account!(int64, "dismissed_by_id", "dismissed_by", "id"),
        text("dismissed_reason", "dismissed_reason"),
        text("dismissed_comment", "dismissed_comment"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("dismissed_at", "dismissed_at"),
        timestamp("fixed_at", "fixed_at"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};

/// `updated_at` may be null, and nothing says where such an alert sorts. So the list is read whole,
/// and that is not the cursor, behind which a host would drop the alert.
/// A server that does not know `hide_secret` sends the secret all the same.
const SECRET_LIST: List = List::rest("secret-scanning/alerts", Method::Whole)
    .query(&[("hide_secret", "true"), ("sort", "created"), ("direction", "asc")])
    .needs(Feature::Unarchived)
    .watched_by(Watch::OwnerAlerts)
    .of_secret_types()
    .rewritten(Rewrite::Without("secret"));

pub(super) static SECRET_SCANNING: Kind = Kind {
    name: "secret-scanning/alerts",
    sets: &["security", "models"],
    summary: "One row per secret scanning alert, open or resolved: those of the default patterns, or of `secret_types`. The secret itself is in no column, not even `raw`.",
    permission: "Secret scanning alerts, as an admin of the repository",
    list: SECRET_LIST,
    key: &["repo_id", "number"],
    cursor: Some("created_at"),
    columns: &[
        int32("number", "number"),
        text("state", "state"),
        text("secret_type", "secret_type"),
        text("secret_type_name", "secret_type_display_name"),
        text("validity", "validity"),
        boolean("publicly_leaked", "publicly_leaked"),
        boolean("multi_repo", "multi_repo"),
        text("path", "first_location_detected.path"),
        int32("start_line", "first_location_detected.start_line"),
        text("commit_sha", "first_location_detected.commit_sha"),
        account!(text, "assigned_to", "assigned_to", "login"),
        account!(int64, "assigned_to_id", "assigned_to", "id"),
        text("resolution", "resolution"),
        text("resolution_comment", "resolution_comment"),
        account!(text, "resolved_by", "resolved_by", "login"),
        account!(int64, "resolved_by_id", "resolved_by", "id"),
        boolean("push_protection_bypassed", "push_protection_bypassed"),
        account!(text, "push_protection_bypassed_by", "push_protection_bypassed_by", "login"),
        account!(int64, "push_protection_bypassed_by_id", "push_protection_bypassed_by", "id"),
        timestamp("push_protection_bypassed_at", "push_protection_bypassed_at"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("resolved_at", "resolved_at"),
        text("html_url", "html_url"),
    ],
    ..Kind::DEFAULT
};

pub(super) static ADVISORIES: Kind = Kind {
    name: "-/advisories",
    anchor: Some("created_at"),
    sets: &["security"],
    summary: "One row per security advisory of an organization's repositories. Drafts describe flaws that are not fixed yet.",
    permission: "Repository security advisories, as an owner or security manager",
    list: List::rest("security-advisories", Method::NewestFirst).needs(Feature::Organization),
    key: &["ghsa_id"],
    cursor: Some("updated_at"),
    columns: &[
        text("ghsa_id", "ghsa_id"),
        text("cve_id", "cve_id"),
        text("repository", "url").by(OWNER_AND_NAME),
        text("state", "state"),
        text("severity", "severity"),
        text("summary", "summary"),
        json("cwes", "cwe_ids"),
        json("vulnerabilities", "vulnerabilities"),
        account!(text, "author", "author", "login"),
        account!(int64, "author_id", "author", "id"),
        timestamp("created_at", "created_at"),
        timestamp("updated_at", "updated_at"),
        timestamp("published_at", "published_at"),
        timestamp("closed_at", "closed_at"),
        timestamp("withdrawn_at", "withdrawn_at"),
        text("html_url", "html_url"),
    ],
    by_name: &[text("description", "description")],
    ..Kind::DEFAULT
};

pub(super) static DEPENDENCIES: Kind = Kind {
    name: "dependencies",
    sets: &["security"],
    summary: "One row per package in the repository's software bill of materials, which includes the repository itself.",
    permission: "Contents, with the dependency graph on",
    list: List::rest("dependency-graph/sbom", Method::Sbom).watched_by(Watch::Sign(Signal::Head)),
    key: &["repo_id", "spdx_id"],
    columns: &[
        text("spdx_id", "SPDXID"),
        text("name", "name"),
        text("version", "versionInfo"),
        text("package_url", "externalRefs[].referenceLocator").by(FIRST),
        text("license", "licenseConcluded | licenseDeclared"),
    ],
    ..Kind::DEFAULT
};
