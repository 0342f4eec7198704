//! Security alerts. What the store does not hold is the same in each.

use super::Renderer;
use super::json::{Json, Object, array, object, time};
use crate::{Alert, AlertState, Scanner, User};

const PACKAGE: &str = r#""package":{"ecosystem":"cargo","name":"example"}"#;
const AFFECTED: &str =
    r#""vulnerable_version_range":"< 1.2.3","first_patched_version":{"identifier":"1.2.3"}"#;
const ADVISORY: &str = concat!(
    r#""ghsa_id":"GHSA-2222-3333-4444","cve_id":"CVE-2026-0001","description":"An example.","#,
    r#""epss":{"percentage":4.5e-4,"percentile":0.16},"#,
    r#""cwes":[{"cwe_id":"CWE-20","name":"Improper Input Validation"}],"#,
    r#""identifiers":[{"type":"GHSA","value":"GHSA-2222-3333-4444"}],"#,
    r#""references":[{"url":"https://example.com/advisory"}]"#,
);
const SCORES: &str = concat!(
    r#""cvss":{"score":7.5,"vector_string":"CVSS:3.1/AV:N"},"cvss_severities":{"#,
    r#""cvss_v3":{"score":7.5,"vector_string":"CVSS:3.1/AV:N"},"cvss_v4":{"score":8,"vector_string":"CVSS:4.0/AV:N"}}"#,
);
const NO_SCORES: &str = concat!(
    r#""cvss":{"score":0.0,"vector_string":null},"cvss_severities":{"#,
    r#""cvss_v3":{"score":0.0,"vector_string":null},"cvss_v4":{"score":0.0,"vector_string":null}}"#,
);
const RULE: &str = concat!(
    r#""id":"rust/example","name":"rust/example","severity":"error","#,
    r#""description":"An example","tags":["security"]"#,
);
const TOOL: &str = r#""tool":{"name":"CodeQL","guid":null,"version":"2.23.0"}"#;
const COMMIT: &str = r#""commit_sha":"0123456789abcdef0123456789abcdef01234567""#;
const PLACE: &str =
    r#""path":"src/lib.rs","start_line":2,"end_line":3,"start_column":1,"end_column":9"#;

impl Renderer<'_> {
    pub(in crate::rest) fn alert(
        &self,
        scanner: Scanner,
        alert: &Alert,
        hides_secret: bool,
    ) -> impl Json {
        object(move |o| self.put_alert(o, scanner, alert, hides_secret))
    }

    /// For an organisation's list, which has a renderer for each row and names its repository.
    pub(in crate::rest) fn into_alert(
        self,
        scanner: Scanner,
        alert: &Alert,
        hides_secret: bool,
    ) -> impl Json {
        object(move |o| {
            self.put_alert(o, scanner, alert, hides_secret);
            o.put("repository", self.short_repository());
        })
    }

    fn put_alert(&self, o: &mut Object, scanner: Scanner, alert: &Alert, hides_secret: bool) {
        let (number, name) = (alert.number, scanner.name());
        let url = format!("{}/{name}/alerts/{number}", self.url);
        o.put("number", number);
        o.put("url", &url);
        o.put("html_url", format_args!("{}/security/{name}/{number}", self.html_url));
        o.put("created_at", time(alert.created_at));
        o.put("updated_at", alert.updated_at.map(time));
        match scanner {
            Scanner::Dependabot => self.put_vulnerability(o, alert),
            Scanner::Code => self.put_finding(o, alert, &url),
            Scanner::Secrets => self.put_leak(o, alert, hides_secret),
        }
    }

    fn put_vulnerability(&self, o: &mut Object, alert: &Alert) {
        let is_withdrawn = alert.state == AlertState::AutoDismissed;
        let withdrawn_at = alert.updated_at.filter(|_| is_withdrawn);
        self.put_triage(o, alert, "auto_dismissed", "not_used");
        o.put("auto_dismissed_at", withdrawn_at.map(time));
        let dependency = object(|o| {
            o.fixed(PACKAGE);
            o.fixed(r#""manifest_path":"Cargo.lock","scope":"runtime","relationship":"direct""#);
        });
        o.put("dependency", dependency);
        let vulnerability = || {
            object(|o| {
                [PACKAGE, AFFECTED].into_iter().for_each(|it| o.fixed(it));
                o.put("severity", alert.severity);
            })
        };
        o.put("security_vulnerability", vulnerability());
        let advisory = object(|o| {
            o.fixed(ADVISORY);
            o.fixed(if alert.is_scored { SCORES } else { NO_SCORES });
            o.put("severity", alert.severity);
            o.put("summary", &alert.title);
            o.put("vulnerabilities", array([vulnerability()]));
            o.put("published_at", time(alert.created_at));
            o.put("updated_at", time(withdrawn_at.unwrap_or(alert.created_at)));
            o.put("withdrawn_at", withdrawn_at.map(time));
        });
        o.put("security_advisory", advisory);
    }

    fn put_finding(&self, o: &mut Object, alert: &Alert, url: &str) {
        self.put_triage(o, alert, "open", "false positive");
        o.urls(url, &[("instances_url", "/instances")]);
        let rule = object(|o| {
            o.fixed(RULE);
            o.put("security_severity_level", alert.severity);
        });
        o.put("rule", rule);
        o.fixed(TOOL);
        let instance = object(|o| {
            o.put("ref", format!("refs/heads/{}", self.repo.default_branch));
            o.put("category", "/language:rust");
            o.fixed(COMMIT);
            o.put("message", object(|o| o.put("text", &alert.title)));
            o.put("location", object(|o| o.fixed(PLACE)));
        });
        o.put("most_recent_instance", instance);
    }

    /// What the alerts of Dependabot and of code scanning show alike.
    fn put_triage(&self, o: &mut Object, alert: &Alert, if_automatic: &str, reason: &str) {
        let since = |state| alert.updated_at.filter(|_| alert.state == state);
        let (dismissed_at, user) = (since(AlertState::Dismissed), User::numbered(1));
        let state = match alert.state {
            AlertState::Open => "open",
            AlertState::Dismissed => "dismissed",
            AlertState::AutoDismissed => if_automatic,
            AlertState::Fixed => "fixed",
        };
        o.put("state", state);
        o.put("assignees", array([self.user(&user)]));
        o.put("dismissed_at", dismissed_at.map(time));
        o.put("dismissed_by", dismissed_at.map(|_| self.user(&user)));
        o.put("dismissed_reason", dismissed_at.map(|_| reason));
        o.put("dismissed_comment", dismissed_at.map(|_| "Only in tests"));
        o.put("fixed_at", since(AlertState::Fixed).map(time));
    }

    fn put_leak(&self, o: &mut Object, alert: &Alert, hides_secret: bool) {
        let resolved_at = alert.updated_at.filter(|_| alert.state != AlertState::Open);
        let user = User::numbered(1);
        o.put("state", if resolved_at.is_some() { "resolved" } else { "open" });
        o.put("secret_type_display_name", &alert.title);
        if !hides_secret {
            o.put("secret", format!("{}-{}", Alert::SECRET, alert.number));
        }
        o.put("assigned_to", self.user(&user));
        o.put("resolved_at", resolved_at.map(time));
        o.put("resolved_by", resolved_at.map(|_| self.user(&user)));
        o.put("resolution", resolved_at.map(|_| "revoked"));
        o.put("resolution_comment", resolved_at.map(|_| "Replaced"));
        o.put("push_protection_bypassed", true);
        o.put("push_protection_bypassed_by", self.user(&user));
        o.put("push_protection_bypassed_at", time(alert.created_at));
        let location = object(|o| {
            [PLACE, COMMIT].into_iter().for_each(|it| o.fixed(it));
            o.put("blob_sha", "f".repeat(40));
        });
        o.put("first_location_detected", location);
        o.put("secret_type", alert.secret_type);
        o.fixed(r#""validity":"unknown","publicly_leaked":false,"multi_repo":false"#);
    }
}
