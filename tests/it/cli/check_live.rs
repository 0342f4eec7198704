//! `check --live`, against a server that behaves as assumed and against one that does not.

use fake_github::{
    Account, Caller, Config, DAY, EventType, Fault, HOUR, Kind, LOGIN, Reply, Request, Resource,
    Signature, State, Tag,
};
use pz_github_tests::{NOW, REPO};
use serde_json::json;

use super::{Ran, Shell};

const LINE: &str = "check --live acme/app";
const PAST: i64 = NOW - 9 * DAY;

/// Issues 1 to 15 and pull requests 16 to 30, with something for every trial.
fn well_behaved(config: Config) -> Shell {
    let shell = Shell::serving(config);
    let mut state = shell.rig.server.state();
    state.config.graphql.cut_after.1 = usize::MAX;
    (0..30).for_each(|n| _ = state.create_repo(&format!("acme/other-{n}")));
    let mut repo = state.repo(REPO);
    for number in 1..=30 {
        let mut repo = repo.at(PAST + number as i64 * HOUR);
        repo.add(if number <= 15 { Kind::Issues } else { Kind::Pulls });
        repo.add_comment(number, |it| it.created_at -= 600);
        repo.add_event(number, EventType::Labeled, |_| {});
        repo.add_review(number, |_| {});
    }
    repo.at(PAST).add(Kind::Commits);
    drop(state);
    tag(&mut shell.rig.server.state(), PAST);
    shell
}

fn tag(state: &mut State, date: i64) {
    let mut repo = state.repo(REPO);
    let tagger = Signature { name: "A".into(), email: "a@b".into(), date, account: Account::Blank };
    let (sha, annotation) = (repo.log("main")[0].sha.clone(), Some((tagger, "Notes".into())));
    repo.inventory.tags.insert("v1".into(), Tag { sha, annotation });
}

/// Each line that is not `ok`, as its verdict and its name.
fn remarks(ran: &Ran) -> Vec<String> {
    let lines = ran.stdout.lines().skip(2).filter(|line| !line.starts_with("ok "));
    lines.map(|line| Vec::from_iter(line.split_whitespace().take(2)).join(" ")).collect()
}

fn asks(request: &Request, words: &str) -> bool {
    request.graphql.as_ref().is_some_and(|it| it.query.contains(words))
}

fn answer(state: &mut State, is_it: fn(&Request) -> bool, body: serde_json::Value) {
    state.set_hook(move |_, it| is_it(it).then(|| Reply::json(200, body.to_string()).into()));
}

#[test]
fn a_server_that_behaves_as_assumed_passes_and_is_only_read() {
    for config in [Config::default(), Config::enterprise()] {
        let shell = well_behaved(config);
        let ran = shell.ok(LINE).prints("25 in ").prints("31 in ").prints(" 0 were not tried");
        let mut remarks = remarks(&ran);
        remarks.retain(|it| it != "unknown count-cost");
        assert_eq!(remarks, [""; 0], "{}", ran.stdout);
        let traffic = shell.rig.traffic();
        ran.prints(&format!("a token, {} requests", traffic.requests));
        for record in traffic.records {
            let query = record.request.graphql.map(|it| it.query);
            let is_query = query.is_some_and(|it| it.starts_with("query(") || it.starts_with('{'));
            assert!(record.request.method == "GET" || is_query, "{}", record.request.target);
        }
    }
}

#[test]
fn each_departure_is_reported_alone() {
    type Departure = (&'static str, fn(&mut State));
    let departures: [Departure; 18] = [
        ("DIFFERS since-filter", |state| {
            answer(
                state,
                |it| it.param("since").is_some() && it.path().ends_with("/issues"),
                json!([]),
            )
        }),
        ("DIFFERS node-ids", |state| {
            let data = json!({"data": {"nodes": [null]}});
            answer(state, |it| asks(it, "nodes(ids:$ids){id}"), data)
        }),
        ("note counts", |state| _ = state.repo(REPO).quirks.count_errors.insert("issues", 2)),
        ("note pull-order", |state| _ = state.repo(REPO).quirks.misplaced.insert(30, PAST)),
        ("note timelines", |state| state.config.graphql.cut_after.1 = 10),
        ("DIFFERS timelines", |state| state.config.graphql.cut_after.1 = 9),
        ("DIFFERS update-times", |state| {
            state.set_hook(|state, request| {
                if asks(request, "... on Issue{updatedAt}") {
                    state.repo(REPO).at(NOW - DAY).edit_issue(1, |_| {});
                }
                None
            })
        }),
        ("DIFFERS new-comments", |state| {
            state.repo(REPO).at(NOW - DAY).import_comment(1, |_| {});
        }),
        ("note edited-comments", |state| {
            let id = state.repo(REPO).truth(Kind::Comments)[0].handle;
            state.repo(REPO).at(NOW - DAY).edit_comment(id, |_| {});
        }),
        ("DIFFERS reviews", |state| {
            state.repo(REPO).at(NOW - DAY).add_review(30, |_| {});
            state.repo(REPO).edit_issue_quietly(30, |it| it.updated_at = it.created_at);
        }),
        ("note pushes", |state| {
            state.repo(REPO).at(NOW - DAY).add(Kind::Commits);
            state.repo(REPO).pushed_at = Some(PAST);
        }),
        ("note tags", |state| tag(state, NOW - DAY)),
        ("DIFFERS not-modified", |state| {
            state.set_hook(|state, request| {
                let user = Caller::User(LOGIN.into());
                let left = state.usage(&user, Resource::Core).map_or(5000, |it| it.remaining());
                request.header("if-none-match").inspect(|_| state.set_remaining(&user, left - 1));
                None
            })
        }),
        ("note not-modified", |state| {
            answer(state, |it| it.path().ends_with("/labels"), json!([]))
        }),
        ("note count-cost", |state| {
            let data = json!({"data": {"repository": {}, "rateLimit": {"cost": 3}}});
            answer(state, |it| asks(it, "reactions{totalCount}"), data)
        }),
        ("note fingerprint", |state| {
            state.set_hook(|_, request| {
                let ids = request.graphql.as_ref()?.variables["ids"].as_array()?;
                (asks(request, "pushedAt") && ids.len() > 25).then(|| Fault::html(502))
            })
        }),
        ("DIFFERS releases", |state| {
            state.repo(REPO).add_raw(Kind::Releases, r#"{"id":1,"draft":"no"}"#)
        }),
        ("DIFFERS milestones", |state| {
            answer(state, |it| it.path().ends_with("/milestones"), json!({"acme": "app"}))
        }),
    ];
    std::thread::scope(|scope| {
        for (expected, depart) in departures {
            scope.spawn(move || {
                let shell = well_behaved(Config::default());
                depart(&mut shell.rig.server.state());
                let ran = shell.run(LINE);
                // It may show in the kinds below too.
                let mut remarks = remarks(&ran);
                remarks.retain(|it| !it.contains('/'));
                assert_eq!(remarks, [expected], "{}", ran.stdout);
                assert!(!ran.stdout.contains("acme"), "{}", ran.stdout);
                ran.exits(expected.starts_with("DIFFERS").into());
            });
        }
    });
}

#[test]
fn the_report_has_no_name_whatever_the_server_says() {
    let shell = Shell::new();
    shell.rig.server.state().add_sample();
    shell.rig.server.state().config.graphql.older_schema = true;
    let mut requests = 0;
    shell.rig.server.state().set_hook(move |_, _| {
        requests += 1;
        let status = [403, 404, 422, 500][requests / 9 % 4];
        (requests % 9 == 0).then(|| Fault::status(status, "sample/repo is closed to user1"))
    });
    let ran = shell.run("check --live sample/repo").prints("unknown").prints("rejected");
    let said = ran.stdout + &ran.stderr;
    assert!(["sample", "user1", "127.0.0.1"].iter().all(|it| !said.contains(it)), "{said}");
}

#[test]
fn a_large_repository_is_counted_in_part_and_every_kind_is_still_tried() {
    let shell = Shell::new();
    shell.rig.server.state().generate("acme/large", &[Kind::Issues], 2100);
    shell
        .ok("check --live acme/large")
        .prints("`issues` counts 1999, and REST lists 1999\n")
        .prints(" 0 were not tried");
}

#[test]
fn it_never_sends_over_200_requests_and_none_after_a_rate_limit() {
    let shell = well_behaved(Config::default());
    let (url, mut requests) = (shell.rig.server.url(), 0);
    shell.rig.server.state().set_hook(move |_, request| {
        requests += 1;
        (requests % 3 != 0).then(|| Fault::redirect(307, &format!("{url}{}", request.target)))
    });
    shell.ok(LINE).prints(", 200 requests").prints("unknown  kinds");
    assert_eq!(shell.rig.traffic().requests, 200);

    shell.rig.server.state().clear_hook();
    shell.rig.server.state().queue_passes(9);
    shell.rig.server.state().queue_fault(Reply::error(429, "secondary rate limit"));
    shell.ok(LINE).prints("a rate limit was reached").prints("no request was left");
    assert_eq!(shell.rig.traffic().requests, 10);
}

#[test]
fn it_needs_a_credential_and_one_repository() {
    Shell::new().anonymous().run(LINE).exits(2).says("GH_ENTERPRISE_TOKEN");
    let shell = Shell::new();
    shell.run("check --live").exits(2).says("TARGET");
    shell.run("check --live acme/*").exits(2).says("one repository");
    shell.run("check --live acme/app --kinds issues").exits(2).says("--kinds");
    assert_eq!(shell.rig.traffic().requests, 0);
    shell.run("check --live acme/none").exits(1).says("404");
    // An empty one shows little, and nothing wrong.
    shell.ok(LINE).prints("unknown  timelines");
}
