//! `owner/*/kind`: which repositories are read, what is skipped, and what it costs.

use std::collections::BTreeSet;

use fake_github::{Config, DAY, Fault, Kind, LOGIN, Secondary, TOKEN, format_time};
use pz_github_tests::{NOW, Outcome, REPO, Rig};
use pz_plugin_abi::{ErrorCode, ReadSpec};
use serde_json::Value;

use super::{SETTLED, assert_mentions};

/// `org/repo-1` and so on, with two settled rows of each of `kinds`.
fn organization(repos: u64, kinds: &[Kind]) -> Rig {
    let rig = Rig::new(Config { gzip: false, ..Config::default() });
    rig.server.state().generate_organization("org", repos, kinds, 2);
    rig.advance(DAY);
    rig
}

fn all(kind: &str) -> ReadSpec {
    ReadSpec::named(format!("org/*/{kind}"))
}

fn feed(kind: &str, prior: Option<&Outcome>) -> ReadSpec {
    let mut spec = all(kind).option("feed", true);
    spec.prior_token = prior.map(Outcome::token);
    spec
}

/// The repositories that have rows, without their owner.
fn names(outcome: &Outcome) -> String {
    let repos = outcome.column("repo");
    let names: BTreeSet<_> =
        repos.iter().map(|it| it.as_str().unwrap().split_once('/').unwrap().1).collect();
    Vec::from_iter(names).join(" ")
}

#[test]
fn the_options_choose_the_repositories() {
    let rig = organization(12, &[Kind::Issues]);
    rig.server.state().repo("org/repo-2").settings.fork = true;
    rig.server.state().repo("org/repo-3").settings.archived = true;
    let read = |spec: ReadSpec| names(&rig.read(&spec).ok());
    let short = || {
        all("issues")
            .option("repos", "REPO-?")
            .option("exclude_repos", vec!["org/repo-4", "*5,*6,*7,*8,*9"])
    };
    assert_eq!(read(short()), "repo-1 repo-3");
    assert_eq!(read(short().option("forks", true).option("archived", "false")), "repo-1 repo-2");
    assert_eq!(rig.host.events().warnings(), [""; 0]);
    assert_eq!(
        read(all("issues").option("repos", "repo-1*, nothing")),
        "repo-1 repo-10 repo-11 repo-12"
    );
    assert_mentions(&rig.host.events().warnings()[0], &["'nothing' matches no repository"]);

    let misplaced = rig.read(&ReadSpec::named("org/repo-1/issues").option("forks", true)).failure();
    assert_mentions(&misplaced.message, &["'forks' is only valid for a wildcard"]);
    assert_mentions(
        &rig.read(&all("branches").option("feed", true)).failure().message,
        &["'feed' is only valid for"],
    );
    assert_mentions(&rig.read(&all("repos")).failure().message, &["did you mean '-/repos'?"]);
}

#[test]
fn a_persons_private_repositories_come_with_their_own_credential() {
    let rig = Rig::default();
    rig.server.state().accounts.add_token("another-token", "user1");
    for (name, private) in [("open", false), ("closed", true)] {
        let mut state = rig.server.state();
        let mut repo = state.create_repo(&format!("{LOGIN}/{name}"));
        repo.private = private;
        repo.at(SETTLED).add(Kind::Issues);
    }
    let spec = ReadSpec::named(format!("{LOGIN}/*/issues"));
    assert_eq!(names(&rig.read(&spec).ok()), "closed open");
    let rig = rig.with("token", "another-token");
    assert_eq!(names(&rig.read(&spec).ok()), "open");
    rig.server.state().repo(&format!("{LOGIN}/closed")).settings.collaborators.push("user1".into());
    assert_eq!(names(&rig.read(&spec).ok()), "closed open");
    let rig = rig.with("token", Value::Null);
    rig.traffic();
    assert_eq!((names(&rig.read(&spec).ok()), rig.traffic().queries), ("open".to_owned(), 0));
}

#[test]
fn an_idle_feed_over_a_thousand_repositories_is_cheap_and_its_token_small() {
    let rig = organization(1000, &[Kind::Issues, Kind::Pulls]);
    for kind in ["issues", "pulls", "pulls/stats"] {
        let backfill = rig.read(&feed(kind, None)).ok();
        assert_eq!(backfill.keys().len(), 2000);
        rig.traffic();
        let mut idle = backfill;
        for _ in 0..7 {
            rig.advance(DAY);
            idle = rig.read(&feed(kind, Some(&idle))).ok();
            assert!(idle.rows() == 0 && idle.state.caught_up);
        }
        let (requests, bytes) = (rig.traffic().requests / 7, idle.token().len());
        println!("idle {kind}: {requests} requests a night, a token of {bytes} bytes");
        assert!(requests < 200 && bytes < 500_000);
    }
}

#[test]
fn a_feed_follows_repositories_that_are_added_renamed_and_hidden() {
    for kind in ["issues", "issues/comments", "pulls/reviews"] {
        let rig = organization(0, &[]);
        let add = |name: &str, time| {
            let mut state = rig.server.state();
            let mut repo = if state.store.get(name).is_some() {
                state.repo(name)
            } else {
                state.create_repo(name)
            };
            let mut repo = repo.at(time);
            [Kind::Issues, Kind::Comments, Kind::Pulls].into_iter().for_each(|kind| repo.add(kind));
            repo.add(Kind::Reviews);
        };
        ["org/a", "org/b", "org/c"].into_iter().for_each(|name| add(name, SETTLED));
        let first = rig.read(&feed(kind, None)).ok();

        ["org/a", "org/b"].into_iter().for_each(|name| add(name, NOW + DAY));
        add("org/new", NOW - 300 * DAY);
        rig.server.state().store.rename("org/a", "org/renamed");
        rig.server.state().repo("org/b").settings.hidden = true;
        rig.advance(DAY);
        let second = rig.read(&feed(kind, Some(&first))).ok();
        assert_eq!((names(&second), second.rows()), ("new renamed".to_owned(), 2), "{kind}");

        rig.server.state().repo("org/b").settings.hidden = false;
        let third = rig.read(&feed(kind, Some(&second))).ok();
        assert_eq!((names(&third), third.rows()), ("b".to_owned(), 1), "{kind}");
    }
}

#[test]
fn closed_repositories_are_skipped_counted_and_caught_up_later() {
    let rig = organization(6, &[Kind::Issues, Kind::Commits]);
    rig.server.state().create_repo("org/empty");
    rig.server.state().repo("org/repo-1").settings.blocked = true;
    rig.server.state().fail_repo("org/repo-2", Fault::missing_permission("contents=read"));
    rig.server.state().fail_repo("org/repo-3", Fault::not_found());
    let commits = rig.read(&feed("commits", None)).ok();
    assert_eq!((names(&commits), commits.stats.skipped), ("repo-4 repo-5 repo-6".to_owned(), 4));
    let warnings = rig.host.events().warnings().join("\n");
    assert_mentions(
        &warnings,
        &[
            "skipping org/empty",
            "skipping org/repo-1",
            "skipping org/repo-2",
            "skipping org/repo-3",
        ],
    );
    assert_eq!(rig.read(&all("branches")).ok().stats.skipped, 3);

    rig.server.state().fail_repo("org/repo-2", None);
    assert_eq!(names(&rig.read(&feed("commits", Some(&commits))).ok()), "repo-2");

    rig.server.state().repo("org/repo-4").settings.has_issues = false;
    let anonymous = rig.with("token", Value::Null);
    assert_eq!(names(&anonymous.read(&all("issues")).ok()), "repo-2 repo-5 repo-6");
}

#[test]
fn a_limit_an_outage_or_single_sign_on_does_not_pass_for_a_closed_repository() {
    for kind in ["issues", "pulls/stats"] {
        for (fault, code) in [
            (Fault::html(502), ErrorCode::Unavailable),
            (
                Fault::SecondaryLimit { status: 403, form: Secondary::Message },
                ErrorCode::RateLimited,
            ),
            (Fault::PrimaryLimit { status: 403, reset_in: 2 * DAY }, ErrorCode::RateLimited),
            (Fault::saml_required("org"), ErrorCode::Forbidden),
        ] {
            let rig = organization(3, &[Kind::Issues, Kind::Pulls]);
            rig.server.state().fail_repo("org/repo-2", fault.clone());
            let outcome = rig.read(&all(kind));
            let failure = outcome.error.map(|error| error.code);
            assert_eq!((outcome.stats.skipped, failure), (0, Some(code)), "{kind} {fault:?}");
        }
    }
}

#[test]
fn a_retired_api_version_is_not_taken_for_issues_that_are_switched_off() {
    let rig = organization(3, &[Kind::Issues]);
    rig.server.state().fail_repo("org/repo-2", Fault::version_retired());
    assert_mentions(&rig.read(&all("issues")).failure().message, &["org/repo-2: ", "API version"]);
}

#[test]
fn the_read_fails_if_every_repository_is_refused_or_some_are_hidden_by_saml() {
    let rig = organization(2, &[Kind::Issues]);
    for name in ["org/repo-1", "org/repo-2"] {
        rig.server.state().fail_repo(name, Fault::missing_permission("issues=read"));
    }
    assert_mentions(
        &rig.read(&all("issues")).failure().message,
        &["none of the 2 repositories", "issues=read"],
    );

    let rig = organization(2, &[Kind::Issues]);
    rig.server.state().repo("org/repo-1").private = true;
    rig.server.state().owner("org").saml_protected = true;
    assert_mentions(&rig.read(&all("issues")).failure().message, &["SAML"]);
}

#[test]
fn runs_that_stop_early_take_turns_among_the_repositories() {
    for kind in ["issues", "commits", "actions/runs", "pulls/stats"] {
        let rig = organization(8, &Kind::BASIC).with("concurrency", 1);
        let (mut repos, mut last) = (BTreeSet::new(), None);
        for _ in 0..8 {
            // The first repository is always busy.
            Kind::BASIC
                .into_iter()
                .for_each(|kind| rig.server.state().repo("org/repo-1").add(kind));
            rig.advance(DAY);
            let outcome = rig.read(&feed(kind, last.as_ref()).option("max_requests", 1)).ok();
            assert!(!outcome.state.caught_up && !names(&outcome).contains(' '), "{kind}");
            repos.insert(names(&outcome));
            last = Some(outcome);
        }
        assert_eq!(repos.len(), 8, "{kind}");
    }
}

#[test]
fn a_watermark_visits_only_the_repositories_that_changed() {
    let rig = organization(20, &[Kind::Pulls]);
    rig.server.state().repo("org/repo-7").add(Kind::Pulls);
    rig.advance(60);
    let mut spec = all("pulls");
    (spec.cursor, spec.lower_bound) = (Some("updated_at".into()), Some(format_time(NOW)));
    let outcome = rig.read(&spec).ok();
    assert_eq!((names(&outcome), outcome.stats.requests), ("repo-7".to_owned(), 4));
    spec.lower_bound = Some(format_time(NOW + 9 * DAY));
    assert_eq!(rig.read(&spec).failure().code, ErrorCode::InvalidState);
}

#[test]
fn the_token_of_another_owner_is_refused() {
    let rig = organization(2, &[Kind::Issues]);
    rig.server.state().repo(REPO).add(Kind::Issues);
    let first = rig.read(&feed("issues", None)).ok();
    let error = rig.read(&feed("issues", Some(&first)).option("entity", "acme/*/issues")).failure();
    assert_mentions(&error.message, &["made for org/*/issues", "--full-refresh"]);
}

#[test]
fn partitions_cover_the_wildcard_once_under_one_ceiling() {
    let rig = organization(7, &[Kind::Issues]);
    let spec = all("issues").option("cursor", "updated_at");
    let whole = rig.read(&spec).ok().keys();
    let plan = |spec: &ReadSpec, most| rig.connect().unwrap().plan(spec, most).unwrap();
    rig.traffic();
    assert_eq!((plan(&spec, 1), plan(&feed("issues", None), 3).len()), (vec![spec.clone()], 1));
    assert_eq!((rig.traffic().requests, plan(&spec, 100).len()), (0, 7));

    let carried = serde_json::to_string(&plan(&spec, 3)).unwrap();
    assert!(!carried.contains(TOKEN));
    rig.server.state().repo("org/repo-1").add(Kind::Issues);
    rig.server.state().store.rename("org/repo-2", "org/renamed");
    rig.advance(DAY);
    let partitions: Vec<ReadSpec> = serde_json::from_str(&carried).unwrap();
    let batches =
        partitions.iter().flat_map(|partition| rig.read(partition).ok().batches).collect();
    assert_eq!((partitions.len(), Outcome { batches, ..Outcome::default() }.keys()), (3, whole));

    let elsewhere = Rig::default();
    assert_mentions(
        &elsewhere.read(&partitions[0]).failure().message,
        &[&rig.server.url(), "'url'"],
    );
    assert_eq!(elsewhere.traffic().requests, 0);
}
