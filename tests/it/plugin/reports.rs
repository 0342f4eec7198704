//! The kinds that come by day, as files or on request, and those that an organization's plan decides.

use fake_github::{
    Caller, Config, DAY, HOUR, Kind, Permission, Reply, SIGNATURE, Server, Time, format_time,
};
use pz_github_tests::{NOW, Outcome, REPO, Rig};
use pz_plugin_abi::{ErrorCode, ReadSpec};
use serde_json::{Value, json};

use super::{assert_mentions, change, spec, warnings};

fn of_owner(kind: Kind) -> ReadSpec {
    ReadSpec::named(format!("acme/{}", kind.path()))
}

fn recent(kind: Kind) -> ReadSpec {
    of_owner(kind).option("start_date", format_time(NOW - 12 * DAY))
}

fn after(spec: &ReadSpec, prior: &Outcome) -> ReadSpec {
    let mut spec = spec.clone();
    spec.prior_token = Some(prior.token());
    spec
}

fn add(rig: &Rig, kind: Kind, fields: Value) {
    let mut state = rig.server.state();
    let mut owner = state.owner("acme");
    owner.created_at = 0;
    owner.add_row(kind, fields);
}

fn date(days_ago: Time) -> String {
    format_time(NOW - days_ago * DAY)[..10].to_owned()
}

/// Answers in place of the server wherever a path has `part`.
fn answer(rig: &Rig, part: &'static str, reply: Reply) {
    (rig.server.state())
        .set_hook(move |_, it| it.path().contains(part).then(|| reply.clone().into()));
}

fn with_bill() -> Rig {
    let rig = Rig::default();
    for days_ago in [10, 6, 1] {
        add(&rig, Kind::BillingUsage, json!({ "date": date(days_ago), "quantity": days_ago }));
    }
    rig
}

#[test]
fn a_feed_of_days_asks_again_for_those_that_can_be_revised_and_no_others() {
    let (rig, spec) = (with_bill(), recent(Kind::BillingUsage).option("feed", true));
    let first = rig.read(&spec).ok();
    assert_eq!(first.column("quantity"), [10.0, 6.0, 1.0]);
    rig.server.state().owner("acme").lists.of_mut(Kind::BillingUsage)[2]["quantity"] = json!(2.5);
    rig.advance(2 * HOUR);
    rig.traffic();
    assert_eq!(rig.read(&after(&spec, &first)).ok().column("quantity"), [2.5]);
    // The owner, and five days.
    assert_eq!(rig.traffic().requests, 6);
}

#[test]
fn days_are_asked_for_back_to_a_year_ago_or_to_the_organizations_start() {
    let rig = with_bill();
    assert_eq!(rig.read(&of_owner(Kind::BillingUsage)).ok().stats.requests, 1 + 365);
    rig.server.state().owner("acme").created_at = NOW - 10 * DAY + HOUR;
    let outcome = rig.read(&of_owner(Kind::BillingUsage)).ok();
    assert_eq!((outcome.rows(), outcome.stats.requests), (3, 1 + 11));
}

#[test]
fn a_feed_of_days_that_stops_early_goes_on() {
    let rig = with_bill();
    let spec = recent(Kind::BillingUsage).option("feed", true).option("max_requests", 6);
    let mut runs = vec![rig.read(&spec).ok()];
    for _ in 0..2 {
        runs.push(rig.read(&after(&spec, runs.last().unwrap())).ok());
    }
    let quantities = Vec::from_iter(runs.iter().map(|it| it.column("quantity")));
    assert_eq!(json!(quantities), json!([[10.0], [6.0], [1.0]]));
}

#[test]
fn a_watermark_never_passes_a_day_that_can_be_revised() {
    let rig = with_bill();
    let mut spec = recent(Kind::BillingUsage).option("cursor", "day");
    assert_eq!(rig.read(&spec).ok().column("quantity"), [10.0, 6.0]);
    spec.lower_bound = Some(format_time(NOW - 6 * DAY));
    spec.upper_bound = Some(format_time(NOW - HOUR));
    assert_mentions(&rig.read(&spec).failure().message, &["'feed: true'"]);
}

#[test]
fn a_charge_needs_no_repository_and_one_that_repeats_a_key_is_named() {
    let rig = Rig::default();
    for _ in 0..2 {
        add(&rig, Kind::BillingUsage, json!({ "date": date(1), "repositoryName": null }));
    }
    assert_eq!(rig.read(&recent(Kind::BillingUsage)).ok().column("repository"), [""]);
    assert_mentions(&warnings(&rig), &["1 rows of", "repeat a key"]);
}

fn with_users() -> Rig {
    let rig = Rig::default();
    (0..3).for_each(|_| add(&rig, Kind::CopilotUsers, json!({ "day": date(2) })));
    rig
}

#[test]
fn every_file_of_a_report_is_fetched_without_the_credential() {
    let rig = with_users();
    let outcome = rig.read(&recent(Kind::CopilotUsers)).ok();
    assert_eq!(outcome.column("day"), [NOW - 2 * DAY; 3]);
    let mut files = rig.traffic().records;
    files.retain(|it| it.request.path().starts_with("/downloads"));
    let credentials = Vec::from_iter(files.iter().map(|it| it.request.header("authorization")));
    assert_eq!(credentials, [None, None]);
}

#[test]
fn a_file_that_is_missing_or_too_large_fails_the_read_and_its_link_stays_secret() {
    let large = Reply::json(200, format!("{{\"day\":\"{}\"}}", "x".repeat(2 << 20)));
    for (reply, words) in [(Reply::empty(404), "cannot be fetched"), (large, "larger than 1 MB")] {
        let rig = with_users().with("max_response_mb", 1);
        answer(&rig, "/downloads", reply);
        let error = rig.read(&recent(Kind::CopilotUsers)).failure();
        assert_mentions(&error.message, &[words]);
        assert!(!format!("{error:?} {:?}", rig.host.events()).contains(SIGNATURE));
    }
}

#[test]
fn a_link_to_another_server_must_be_encrypted() {
    let (rig, other) = (Rig::default(), Server::start(Config::default()).unwrap());
    answer(
        &rig,
        "/reports",
        Reply::json(200, json!({ "download_links": [other.url()] }).to_string()),
    );
    assert_mentions(&rig.read(&recent(Kind::CopilotUsers)).failure().message, &["not followed"]);
    assert_eq!(other.state().traffic.requests, 0);
}

#[test]
fn the_audit_log_is_read_beyond_three_months_and_in_as_many_runs_as_it_takes() {
    let rig = Rig::default();
    let times = [170, 100, 100, 100, 50, 20, 3].map(|days_ago| (NOW - days_ago * DAY) * 1000 + 7);
    times.iter().for_each(|time| add(&rig, Kind::AuditLog, json!({ "@timestamp": time })));
    let spec = of_owner(Kind::AuditLog)
        .option("feed", true)
        .option("per_page", 2)
        .option("max_requests", 2);
    let mut last = rig.read(&spec).ok();
    let mut ids = last.column("id");
    assert!(ids.len() < times.len());
    for _ in 0..8 {
        last = rig.read(&after(&spec, &last)).ok();
        ids.extend(last.column("id"));
    }
    let truth = rig.server.state().store.owner_truth("acme", Kind::AuditLog);
    assert!(truth.iter().all(|row| ids.contains(&json!(row.key))), "{ids:?}");
    assert_eq!(last.rows(), 0);
    add(&rig, Kind::AuditLog, json!({ "action": "repo.destroy" }));
    assert_eq!(rig.read(&after(&spec, &last)).ok().column("action"), ["repo.destroy"]);
}

#[test]
fn a_bill_of_materials_is_waited_for_and_enterprise_server_gives_it_at_once() {
    for config in [Config::default(), Config::enterprise()] {
        let rig = Rig::new(config);
        change(&rig, |repo| {
            repo.add_row(Kind::Dependencies, json!({ "name": "serde" }));
            repo.quirks.sbom_delay = 10;
        });
        let outcome = rig.read(&spec("dependencies")).ok();
        assert_eq!(outcome.column("package_url"), ["pkg:cargo/serde@1.2.3"]);
    }
    let rig = Rig::default();
    change(&rig, |repo| repo.quirks.sbom_delay = DAY);
    let error = rig.read(&spec("dependencies")).failure();
    assert!(error.transient && error.message.contains("has not finished"), "{error:?}");
}

#[test]
fn contributors_may_be_none_or_have_no_account() {
    let rig = Rig::default();
    assert_eq!(rig.read(&spec("contributors")).ok().rows(), 0);
    for email in ["a@example.com", "b@example.com"] {
        let row = json!({ "login": null, "id": null, "type": "Anonymous", "email": email });
        change(&rig, |repo| repo.add_row(Kind::Contributors, row));
    }
    let outcome = rig.read(&spec("contributors")).ok();
    assert_eq!(outcome.column("contributor"), ["a@example.com", "b@example.com"]);
}

#[test]
fn a_ruleset_has_the_parameters_of_the_rules_that_it_has() {
    let rig = Rig::default();
    change(&rig, |repo| {
        repo.add(Kind::Rulesets);
        repo.add_row(Kind::Rulesets, json!({ "rules": [{ "type": "DELETION" }] }));
    });
    let outcome = rig.read(&spec("rulesets")).ok();
    let all = r#"["deletion","pull_request","required_status_checks"]"#;
    assert_eq!(outcome.column("rules"), [all, r#"["deletion"]"#]);
    assert_eq!(outcome.column("required_approvals"), [json!(2), Value::Null]);
    assert_eq!((outcome.stats.points, warnings(&rig)), (1, String::new()));
}

#[test]
fn a_missing_permission_never_passes_for_no_rows() {
    use Permission::*;
    for (permission, kinds) in [
        (Actions, &[Kind::Artifacts, Kind::Environments][..]),
        (Administration, &[Kind::Protection, Kind::Referrers, Kind::Paths]),
        (Alerts, &[Kind::Advisories]),
        (Copilot, &[Kind::CopilotSeats, Kind::CopilotMetrics, Kind::CopilotUsers]),
        (Members, &[Kind::OutsideCollaborators, Kind::Invitations, Kind::Identities]),
        (Organization, &[Kind::BillingUsage, Kind::AuditLog, Kind::OwnerRulesets, Kind::Runners]),
        (Properties, &[Kind::PropertyDefinitions]),
    ] {
        let rig = Rig::default();
        rig.server.state().accounts.withhold(&Caller::fixture_user(), permission);
        for &kind in kinds {
            let spec = if kind.is_of_owner() { of_owner(kind) } else { spec(kind.path()) };
            let error = rig.read(&spec).failure();
            assert_eq!(error.code, ErrorCode::Forbidden, "{kind:?}");
            assert_mentions(&error.message, &["not accessible", "permission"]);
        }
    }
}

#[test]
fn a_missing_plan_is_named() {
    for (kind, path, status, plan) in [
        (Kind::AuditLog, "/audit-log", 404, "Enterprise plan"),
        (Kind::CopilotSeats, "/seats", 404, "Copilot Business or Enterprise"),
        (Kind::CopilotMetrics, "/reports", 403, "metrics policy"),
        (Kind::CopilotUsers, "/reports", 404, "metrics policy"),
        (Kind::BillingUsage, "/usage", 404, "enhanced billing"),
    ] {
        let rig = Rig::default();
        answer(&rig, path, Reply::error(status, "No"));
        assert_mentions(&rig.read(&of_owner(kind)).failure().message, &[plan]);
    }
    let error = Rig::default().read(&of_owner(Kind::Identities)).failure();
    assert_mentions(&error.message, &["no SAML single sign-on"]);
}

#[test]
fn protection_that_only_an_admin_is_shown_never_passes_for_none() {
    let rig = Rig::default();
    assert_eq!(rig.read(&spec("branches/protection")).ok().rows(), 0);
    rig.server.state().repo(REPO).add(Kind::Protection);
    rig.server.state().repo(REPO).settings.is_read_only = true;
    assert_mentions(
        &rig.read(&spec("branches/protection")).failure().message,
        &["only to an admin"],
    );
}
