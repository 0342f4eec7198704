//! A feature that is off or a missing permission never passes for no rows, and no secret gets out.

use fake_github::{Alert, Caller, Config, Fault, Kind, Permission, Reply, RepoMut, Scanner, TOKEN};
use pz_github_tests::{Outcome, REPO, Rig};
use pz_plugin_abi::{ErrorCode, ReadSpec};

use super::{SETTLED, assert_mentions, change, spec};

const SECRETS: &str = "secret-scanning/alerts";

/// Two repositories with a row each.
fn with_rows(kind: Kind) -> Rig {
    let rig = Rig::default();
    rig.server.state().create_repo("acme/site").at(SETTLED).add(kind);
    change(&rig, |repo| repo.at(SETTLED).add(kind));
    rig
}

fn everywhere(kind: Kind) -> ReadSpec {
    ReadSpec::named(format!("acme/*/{}", kind.path()))
}

#[track_caller]
fn assert_refused(kind: Kind, close: impl Fn(&mut RepoMut), code: ErrorCode, words: &[&str]) {
    let rig = with_rows(kind);
    change(&rig, &close);
    let error = rig.read(&spec(kind.path())).failure();
    assert_eq!((error.code, error.transient), (code, false), "{kind:?}");
    assert_mentions(&error.message, words);

    let outcome = rig.read(&everywhere(kind)).ok();
    assert_eq!((outcome.column("repo"), outcome.stats.skipped), (vec!["acme/site".into()], 1));
    assert_mentions(
        &rig.host.events().warnings().concat(),
        &[&format!("skipping {REPO}"), words[0]],
    );

    close(&mut rig.server.state().repo("acme/site"));
    assert_mentions(&rig.read(&everywhere(kind)).failure().message, &["none of the 2"]);
}

#[test]
fn a_feature_that_is_off_is_an_error_and_under_a_wildcard_a_counted_warning() {
    for (kind, scanner, cause) in [
        (Kind::DependabotAlerts, Scanner::Dependabot, "alerts are disabled"),
        (Kind::CodeAlerts, Scanner::Code, "no analysis found"),
        (Kind::SecretAlerts, Scanner::Secrets, "scanning is disabled"),
    ] {
        let close = |repo: &mut RepoMut| repo.settings.scanners_off.push(scanner);
        assert_refused(kind, close, ErrorCode::Forbidden, &[cause, "switch the feature on"]);
    }
    for kind in [Kind::Discussions, Kind::DiscussionComments] {
        let close = |repo: &mut RepoMut| repo.settings.has_discussions = false;
        assert_refused(
            kind,
            close,
            ErrorCode::Forbidden,
            &["switched off", "switch the feature on"],
        );
    }
}

#[test]
fn read_access_alone_is_an_error_and_under_a_wildcard_a_counted_warning() {
    let more = "write or admin access";
    for (kind, code, words) in [
        (Kind::Collaborators, ErrorCode::Forbidden, ["push access", more]),
        (Kind::Views, ErrorCode::Forbidden, ["push access", more]),
        (Kind::Clones, ErrorCode::Forbidden, ["push access", more]),
        (Kind::Stargazers, ErrorCode::Forbidden, ["counts 1 stargazers", more]),
        (Kind::DependabotAlerts, ErrorCode::Forbidden, ["forbidden", "token"]),
        (Kind::CodeAlerts, ErrorCode::Forbidden, ["forbidden", "token"]),
        (Kind::SecretAlerts, ErrorCode::NotFound, ["not found", "token"]),
    ] {
        assert_refused(kind, |repo| repo.settings.is_read_only = true, code, &words);
    }
}

#[test]
fn a_missing_permission_is_an_error_that_names_it() {
    let unnamed = "the kind's permission";
    for (kind, permission, name) in [
        (Kind::Workflows, Permission::Actions, "actions=read"),
        (Kind::Jobs, Permission::Actions, "actions=read"),
        (Kind::Teams, Permission::Administration, "administration=read"),
        (Kind::Views, Permission::Administration, "administration=read"),
        (Kind::DependabotAlerts, Permission::Alerts, "vulnerability_alerts=read"),
        (Kind::CodeAlerts, Permission::Alerts, "security_events=read"),
        (Kind::SecretAlerts, Permission::Alerts, "secret_scanning_alerts=read"),
        (Kind::CheckRuns, Permission::Checks, unnamed),
        (Kind::CommitStatuses, Permission::Statuses, unnamed),
        (Kind::Discussions, Permission::Discussions, unnamed),
        (Kind::DiscussionComments, Permission::Discussions, unnamed),
    ] {
        let rig = with_rows(kind);
        rig.server.state().accounts.withhold(&Caller::fixture_user(), permission);
        for spec in [spec(kind.path()), everywhere(kind)] {
            let error = rig.read(&spec).failure();
            assert_eq!(error.code, ErrorCode::Forbidden, "{spec:?}");
            assert_mentions(&error.message, &["not accessible", name]);
        }
    }
}

#[test]
fn boards_and_teams_are_refused_without_their_permission_or_scope() {
    for (kind, permission, scope) in [
        ("teams", Permission::Members, "read:org"),
        ("teams/members", Permission::Members, "read:org"),
        ("projects/fields", Permission::Projects, "read:project"),
        ("projects/items", Permission::Projects, "read:project"),
        ("projects/items/values", Permission::Projects, "read:project"),
    ] {
        let (rig, spec) = (Rig::default(), ReadSpec::named(format!("acme/-/{kind}")));
        rig.server.state().accounts.withhold(&Caller::fixture_user(), permission);
        assert_mentions(&rig.read(&spec).failure().message, &["not accessible"]);
        rig.server.state().accounts.set_scopes(TOKEN, &["repo"]);
        let error = rig.read(&spec).failure();
        assert_eq!(error.code, ErrorCode::Forbidden);
        assert_mentions(&error.message, &[scope]);
    }
}

#[test]
fn a_feed_catches_up_with_a_repository_whose_feature_is_switched_on_later() {
    let rig = with_rows(Kind::CodeAlerts);
    change(&rig, |repo| repo.settings.scanners_off.push(Scanner::Code));
    let mut spec = everywhere(Kind::CodeAlerts).option("feed", true);
    spec.prior_token = Some(rig.read(&spec).ok().token());
    change(&rig, |repo| repo.settings.scanners_off.clear());
    assert_eq!(rig.read(&spec).ok().column("repo"), [REPO]);
}

#[track_caller]
fn assert_keeps_the_secret(rig: &Rig, outcome: &Outcome) {
    let names = outcome.batches.iter().take(1).flat_map(|it| it.schema().fields().to_vec());
    let columns: Vec<_> = names.map(|field| outcome.column(field.name())).collect();
    let all =
        format!("{columns:?} {:?} {:?} {:?}", outcome.error, outcome.state, rig.host.events());
    assert!(!all.contains(Alert::SECRET), "{all}");
}

#[test]
fn the_leaked_secret_is_in_no_column_even_if_the_server_sends_it() {
    for config in [Config::default(), Config::enterprise()] {
        let rig = Rig::new(config);
        change(&rig, |repo| (0..3).for_each(|_| repo.add(Kind::SecretAlerts)));
        let spec = spec(SECRETS).option("extra_columns", "all,raw").option("per_page", 2);
        for spec in [spec.clone(), spec.option("feed", true)] {
            let outcome = rig.read(&spec).ok();
            assert_mentions(outcome.column("raw")[2].as_str().unwrap(), &[r#""number":3"#]);
            assert_keeps_the_secret(&rig, &outcome);
        }
        let records = rig.traffic().records.into_iter().map(|it| it.request);
        assert!(
            records
                .filter(|it| it.path().ends_with("alerts"))
                .all(|it| it.param("hide_secret") == Some("true"))
        );
    }
}

#[test]
fn the_leaked_secret_is_in_no_warning_or_error_about_an_odd_answer() {
    for (body, rows) in [
        (r#"[{"number":"odd","secret":"S"}]"#, Some(1)),
        (r#"[{"state":1,"s\u0065cret":"S","secret":"S"},null]"#, Some(1)),
        (r#"["S"]"#, None),
        (r#"{"secret":"S"}"#, None),
        (r#"[{"number":1,"secret":"S"#, None),
    ] {
        let rig = Rig::default().with("max_wait_seconds", 0);
        let reply = Reply::json(200, body.replace('S', Alert::SECRET));
        rig.server.state().queue_passes(1);
        rig.server.state().queue_fault(Fault::Reply(reply));
        let outcome = rig.read(&spec(SECRETS).option("extra_columns", "raw"));
        assert_eq!(outcome.error.is_none().then(|| outcome.rows()), rows, "{body}");
        assert_keeps_the_secret(&rig, &outcome);
    }
}
