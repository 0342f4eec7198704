//! Which kinds, columns and dates a sync keeps, and what it reports.

use std::fs;
use std::time::Duration;

use fake_github::{Clock, Config, DAY, Kind};
use pz_github_tests::REPO;
use serde_json::json;

use super::Shell;
use super::folder::{files, select};

impl Shell {
    fn synced_kinds(&self) -> Vec<String> {
        let status = self.ok("status lake --json").json();
        status["kinds"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["kind"].as_str().unwrap().into())
            .collect()
    }
}

#[test]
fn replacing_the_kinds_is_said_loudly_and_its_remedy_undoes_it() {
    let shell = Shell::with_rows(&[Kind::Issues], 1);
    shell.ok("sync acme/app --to lake");
    let default = shell.synced_kinds();
    let ran = shell.ok("sync --to lake --full --kinds issues").says("no longer synced");
    let status = shell.ok("status lake").stdout;
    let remedies =
        [&ran.stderr, &status].map(|it| it.split_once("with: ").unwrap().1.lines().next().unwrap());
    assert_eq!((remedies[0], shell.synced_kinds()), (remedies[1], vec!["issues".to_owned()]));
    shell.ok(&format!("sync --to lake {}", remedies[0]));
    assert_eq!(shell.synced_kinds(), default);

    let ran = shell.ok("sync --to lake --kinds Default,labels --drop-kinds pulls_timeline");
    assert!(!ran.stderr.contains("warning"), "{ran:?}");
    let kinds = shell.synced_kinds();
    assert!(
        kinds.len() == 13
            && kinds.contains(&"labels".into())
            && !kinds.contains(&"pulls/timeline".into())
    );
    shell.run("sync --to lake --drop-kinds all").exits(2).says("no kind").in_one_line();
    let all = shell.ok("sync --to lake --kinds all --dry-run --json").json();
    assert_eq!(
        all["kinds"].as_array().unwrap().len(),
        shell.ok("kinds --json").json().as_array().unwrap().len()
    );
}

#[test]
fn the_json_report_has_rows_requests_and_problems() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Comments], 3);
    shell.rig.server.state().create_repo("acme/site").settings.disabled = true;
    shell.ok("sync acme/* --to lake --kinds issues,issues/comments --deleted remove");
    {
        let mut state = shell.rig.server.state();
        let mut repo = state.repo(REPO);
        assert!(repo.delete_issue(1) && repo.edit_issue(2, |_| {}));
        (0..2).for_each(|_| repo.add(Kind::Issues));
    }
    let (report, traffic) = (shell.next_night("--json").exits(0).json(), shell.rig.traffic());
    let counts = ["added", "changed", "deleted", "removed"]
        .map(|name| report["kinds"][0][name].as_u64().unwrap());
    assert_eq!(counts, [2, 1, 1, 1]);
    let free = traffic.records.iter().filter(|it| it.status == Some(304)).count() as u64;
    assert_eq!(
        report["requests"],
        json!({"charged": traffic.requests - free, "free": free, "points": traffic.points})
    );
    let problem =
        ["problem", "kind", "repo"].map(|name| report["problems"][0][name].as_str().unwrap());
    assert_eq!((free, problem), (1, ["never_read", "issues", "acme/site"]));
}

#[test]
fn a_dry_run_writes_nothing_and_comes_close_to_the_cost() {
    let shell = Shell::serving(Config { budget: Some(5000), ..Config::default() });
    shell.rig.server.state().generate_organization("wide", 3, &[Kind::Issues, Kind::Pulls], 1000);
    shell.rig.advance(DAY);
    let line =
        "sync wide/* --to lake --kinds issues,pulls,pulls/reviews --set exclude_repos=repo-3";
    shell
        .ok(&format!("{line} --dry-run"))
        .prints("2 repositories: wide/repo-1, wide/repo-2")
        .prints("in about 1 minute");
    let total = |report: serde_json::Value, pointer: &str| -> u64 {
        report["kinds"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.pointer(pointer).unwrap().as_u64().unwrap())
            .sum()
    };
    let expected = total(shell.ok(&format!("{line} --dry-run --json")).json(), "/requests");
    assert!(!shell.path("lake").exists());
    let spent = total(shell.ok(&format!("{line} --json")).json(), "/requests/charged");
    assert!((expected..=2 * expected).contains(&spent), "{expected} and {spent}");
    assert_eq!(total(shell.ok("sync --to lake --dry-run --json").json(), "/requests"), 0);
}

#[test]
fn an_excluded_column_is_never_stored_and_full_removes_what_is_there() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Commits], 1);
    shell.rig.server.state().repo(REPO).edit_issue(1, |it| it.body = Some("personal".into()));
    shell.ok("sync acme/app --to lake --kinds issues,commits --set issues:extra_columns=raw");
    let exclude = "--set exclude_columns=Body,author_email";
    shell.run(&format!("sync --to lake {exclude}")).exits(2).says("'raw' holds too");
    shell.run("sync --to lake --set exclude_columns=number").exits(2).says("identifies or places");
    shell.run("sync --to lake --set exclude_columns=bdoy").exits(2).says("did you mean 'body'");

    shell.rig.server.state().repo(REPO).add_issue(|it| it.body = Some("personal".into()));
    let ran = shell.next_night(&format!("{exclude} --set issues:extra_columns=")).exits(0);
    ran.says("issues keeps what is stored in body, raw until a sync with --full");
    let rows = select(&shell.path("lake/issues"), ["number", "body", "raw"]);
    assert!(rows.contains(&["2", "", ""].map(String::from)), "{rows:?}");
    shell.next_night("--full").exits(0);
    let stored: String = files(&shell.path("lake"))
        .iter()
        .map(|it| String::from_utf8_lossy(&fs::read(it).unwrap()).into_owned())
        .collect();
    assert!(
        !stored.contains("personal")
            && !stored.contains("author_email\u{0}")
            && shell.count("issues") == 2
    );

    let row = shell.ok("read acme/app/commits --set exclude_columns=author_email").json();
    assert!(row.get("author_email").is_none() && row.get("sha").is_some());
}

#[test]
fn an_extra_column_for_all_kinds_goes_to_those_that_have_it() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Pulls], 1);
    let sync = "sync acme/app --to lake --kinds issues,pulls/stats --set";
    shell.run(&format!("{sync} extra_columns=author_emial")).exits(2).says("author_emial");
    shell.run(&format!("{sync} issues:extra_columns=author_email")).exits(2).says("author_email");
    shell.ok(&format!("{sync} extra_columns=author_email"));
    assert_eq!(select(&shell.path("lake/pulls_stats"), ["author_email"]).len(), 1);
    assert_eq!(shell.count("issues"), 1);
}

#[test]
fn synced_at_moves_only_when_the_row_changes() {
    let shell = Shell::with_rows(&[Kind::Issues], 2);
    shell.ok("sync acme/app --to lake --kinds issues");
    let times = || Vec::from_iter(shell.synced("issues", ["number", "_synced_at"]).into_values());
    shell.rig.server.state().repo(REPO).edit_issue(1, |_| {});
    shell.next_night("--synced-at").exits(0);
    let first = times();
    assert!(!first[0].is_empty() && first[1].is_empty(), "{first:?}");
    shell.next_night("--full").exits(0);
    assert_eq!(times(), first);
    shell.rig.server.state().repo(REPO).edit_issue(2, |_| {});
    shell.next_night("").exits(0);
    assert!(times()[0] == first[0] && times()[1] > first[0]);
    shell.ok("verify lake --deep");
}

#[test]
fn since_takes_an_age_and_never_moves_a_copys_start_forward() {
    let shell = Shell::new();
    shell.rig.server.state().clock = Clock::real();
    let now = shell.rig.server.state().clock.now();
    [10, 5, 1].into_iter().for_each(|days| {
        shell.rig.server.state().repo(REPO).at(now - days * DAY).add(Kind::Issues)
    });
    assert_eq!(shell.ok("read acme/app/issues --since 7d").stdout.lines().count(), 2);
    shell.run("read acme/app/issues --since 7d --state state").exits(2).says("--since a date");
    assert!(!shell.path("state").exists());
    shell.ok("sync acme/app --to lake --kinds issues --since 7d");
    let manifest = fs::read_to_string(shell.path("lake/pz-github.json")).unwrap();
    shell.ok("sync --to lake --since 2d");
    assert_eq!(
        (shell.count("issues"), fs::read_to_string(shell.path("lake/pz-github.json")).unwrap()),
        (2, manifest)
    );
    shell.ok("sync --to lake --since 2weeks");
    assert_eq!(shell.count("issues"), 3);
    shell.run("sync --to lake --since lately").exits(2).says("start_date").in_one_line();
}

#[test]
fn max_time_holds_for_many_targets_and_each_gets_its_turn() {
    let shell = Shell::serving(Config { latency: Duration::from_millis(150), ..Config::default() });
    shell.rig.server.state().generate_organization("wide", 12, &[Kind::Issues], 3);
    let targets = Vec::from_iter((1..=12).map(|n| format!("wide/repo-{n}"))).join(" ");
    shell.run(&format!("sync {targets} --to lake --max-time 3s")).exits(3);
    // Each request takes its time, and they are sent in turn.
    let requests = shell.rig.traffic().requests;
    assert!(requests <= 3000 / 150 + 5, "{requests}");
    shell.rig.server.state().config.latency = Duration::ZERO;
    shell.ok("sync --to lake");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn a_full_sync_with_a_start_date_lists_the_organization_once() {
    let shell = Shell::new();
    shell.rig.server.state().generate_organization("wide", 30, &[Kind::Issues], 2);
    shell.ok("sync github.com/orgs/wide/repositories --to lake --kinds issues");
    let manifest = fs::read_to_string(shell.path("lake/pz-github.json")).unwrap();
    fs::write(
        shell.path("lake/pz-github.json"),
        format!("\u{feff}{}", manifest.replace('\n', "\r\n")),
    )
    .unwrap();
    shell
        .next_night(&format!("--full --since {}", fake_github::format_time(pz_github_tests::NOW)))
        .exits(0);
    let records = shell.rig.traffic().records;
    assert_eq!(records.iter().filter(|it| it.request.path().ends_with("/repos")).count(), 1);
    assert_eq!(shell.count("issues"), 60);
}

#[test]
fn kinds_and_schema_speak_json() {
    let shell = Shell::new();
    let schema = shell.ok("schema pulls_reviews --json").json();
    assert_eq!(
        (&schema["name"], &schema["cursor"]),
        (&json!("pulls/reviews"), &json!("pull_updated_at"))
    );
    assert!(
        schema["columns"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == "id" && it["data_type"] == "int64")
    );
    assert!(shell.ok("kinds --json").json().as_array().unwrap().contains(&schema));
}
