//! Switched off, refused and missing are three things, and each gets advice that can work.

use fake_github::{Config, GraphqlConfig, Kind, Reply, RepoMut};
use pz_github_tests::{REPO, Rig};
use pz_plugin_abi::{ErrorCode, PartOutcome, ReadSpec};

use super::{assert_mentions, change, spec, warnings};

type Close = fn(&mut RepoMut);

#[test]
fn what_cannot_exist_fails_by_name_with_its_reason_and_is_an_outcome_under_a_wildcard() {
    let no_pulls: Close = |repo| repo.settings.has_pull_requests = false;
    let no_issues: Close = |repo| repo.settings.has_issues = false;
    let archive: Close = |repo| repo.settings.archived = true;
    for (kind, close, code, reason) in [
        ("pulls", no_pulls, ErrorCode::NotFound, "pull requests are switched off"),
        ("pulls/comments", no_pulls, ErrorCode::NotFound, "pull requests are switched off"),
        ("pulls/reviews", no_pulls, ErrorCode::Forbidden, "pull requests are switched off"),
        ("issues/timeline", no_issues, ErrorCode::Forbidden, "issues are switched off"),
        ("dependabot/alerts", archive, ErrorCode::Forbidden, "is archived"),
    ] {
        let rig = Rig::default();
        rig.server.state().create_repo("acme/site");
        change(&rig, close);
        let by_name = rig.read(&spec(kind));
        assert_eq!(by_name.state.parts[0].outcome, PartOutcome::SwitchedOff, "{kind}");
        let error = by_name.failure();
        assert_eq!((error.code, error.transient), (code, false), "{kind}");
        assert_mentions(&error.message, &[reason]);

        let all = rig.read(&ReadSpec::named(format!("acme/*/{kind}"))).ok();
        let part = all.state.parts.iter().find(|part| part.name == REPO).unwrap();
        assert_eq!(part.outcome, PartOutcome::SwitchedOff, "{kind}");
        assert_eq!((all.stats.switched_off, all.stats.refused), (1, 0));
        assert_mentions(part.reason.as_ref().unwrap(), &[reason]);
    }
}

#[test]
fn a_mistyped_ref_or_url_is_named() {
    let rig = Rig::default();
    change(&rig, |repo| repo.add(Kind::Commits));
    let error = rig.read(&spec("commits").option("ref", "mian")).failure();
    assert_mentions(&error.message, &["'mian'", "'ref'"]);
    let url = format!("{}/api/v2", rig.server.url());
    let rig = rig.with("url", url);
    for kind in ["issues", "pulls/reviews"] {
        assert_mentions(&rig.read(&spec(kind)).failure().message, &["'url'"]);
    }
}

#[test]
fn an_argument_that_an_older_server_lacks_is_left_out() {
    let graphql = GraphqlConfig { older_schema: true, ..GraphqlConfig::default() };
    let rig = Rig::new(Config { graphql, ..Config::enterprise() });
    rig.server.state().add_sample();
    for kind in ["projects/items", "projects/items/values"] {
        assert!(rig.read(&ReadSpec::named(format!("sample/-/{kind}"))).ok().rows() > 0);
    }
    assert_mentions(&warnings(&rig), &["archivedStates"]);
}

#[test]
fn a_fine_grained_token_is_not_sent_for_a_permission_that_it_cannot_have() {
    let rig = Rig::default();
    change(&rig, |repo| repo.add(Kind::CheckRuns));
    let refusal = r#"{"data":{"root":null},"errors":[{"type":"FORBIDDEN","path":["root"],
        "message":"Resource not accessible by personal access token"}]}"#;
    rig.server.state().set_hook(move |_, request| {
        request.path().ends_with("graphql").then(|| Reply::json(200, refusal).into())
    });
    let error = rig.read(&spec("commits/check-runs")).failure();
    assert_mentions(
        &error.message,
        &["a fine-grained token cannot", "classic token or a GitHub App"],
    );
}

#[test]
fn an_ip_allow_list_is_not_blamed_on_a_permission() {
    let graphql = GraphqlConfig { ip_allow_list: true, ..GraphqlConfig::default() };
    let rig = Rig::new(Config { graphql, ..Config::default() });
    let error = rig.read(&spec("pulls/reviews")).failure();
    assert_eq!(error.code, ErrorCode::Forbidden);
    assert_mentions(&error.hint.unwrap(), &["allow list"]);
    assert!(!error.message.contains("permission"), "{}", error.message);
}

#[test]
fn the_connection_check_names_the_scopes_that_a_classic_token_lacks() {
    let rig = Rig::default();
    rig.server.state().set_hook(|_, request| {
        let reply = Reply::json(200, r#"{"login":"ci"}"#).with_header("x-oauth-scopes", "repo");
        (request.path() == "/user").then(|| reply.into())
    });
    let check = rig.connect().unwrap().check().unwrap();
    assert_mentions(&check.message, &["lacks read:org", "read:project"]);
}
