//! `read` into pipes and files.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use arrow_ipc::reader::{FileReader, StreamReader};
use fake_github::{Caller, Fault, HOUR, Kind, Reply, TOKEN, format_time};
use pz_github_tests::{NOW, REPO};
use serde_json::{Value, json};

use super::folder::{files, select};
use super::{Ran, Shell};

fn json_lines(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_pipe_gets_json_lines_with_the_chosen_columns_in_their_order() {
    let shell = Shell::with_rows(&[Kind::Issues], 25);
    let ran = shell.ok("read acme/app/issues --columns repo,Number,closed_at");
    assert_eq!(
        ran.stdout.lines().next(),
        Some(r#"{"repo":"acme/app","number":1,"closed_at":null}"#)
    );
    assert_eq!((json_lines(&ran).len(), ran.stderr.as_str()), (25, ""));
}

#[test]
fn the_format_follows_the_extension() {
    let shell = Shell::with_rows(&[Kind::Issues], 25);
    fs::create_dir(shell.path("parquet")).unwrap();
    for file in ["a.CSV", "a.jsonl", "parquet/a.parquet", "a.arrow", "a.txt --format csv"] {
        shell.ok(&format!("read acme/app/issues --set per_page=10 -o {file}")).says("25 rows");
    }
    let lines = |name| fs::read_to_string(shell.path(name)).unwrap().lines().count();
    assert_eq!([lines("a.CSV"), lines("a.txt"), lines("a.jsonl")], [26, 26, 25]);
    assert_eq!(select(&shell.path("parquet"), ["id"]).len(), 25);
    let file = FileReader::try_new(File::open(shell.path("a.arrow")).unwrap(), None).unwrap();
    assert_eq!(file.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 25);

    let piped = shell.command("read acme/app/issues --format arrow").output().unwrap().stdout;
    let stream = StreamReader::try_new(&piped[..], None).unwrap();
    assert_eq!(stream.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 25);
    assert_eq!(
        shell.ok("read acme/app/pulls --format csv --columns id,title").stdout,
        "id,title\n"
    );
}

#[test]
fn a_limit_costs_one_page_and_since_leaves_older_rows_out() {
    let shell = Shell::with_rows(&[Kind::Issues], 250);
    assert_eq!(json_lines(&shell.ok("read acme/app/issues --limit 5")).len(), 5);
    assert_eq!(shell.rig.traffic().requests, 1);

    shell.rig.server.state().repo(REPO).edit_issue(7, |_| {});
    let line = format!("read acme/app/issues --columns number --since {}", format_time(NOW + HOUR));
    assert_eq!(json_lines(&shell.ok(&line)), [json!({"number": 7})]);
}

#[test]
fn a_failed_read_leaves_the_old_file_and_no_other() {
    let shell = Shell::with_rows(&[Kind::Issues], 25);
    fs::write(shell.path("a.csv"), "old").unwrap();
    shell.rig.server.state().queue_passes(1);
    shell.rig.server.state().queue_fault(Fault::missing_permission("issues"));
    shell.run("read acme/app/issues --set per_page=10 -o a.csv").exits(1).says("403");
    assert_eq!(files(shell.home.path()), [shell.path("a.csv")]);
    assert_eq!(fs::read_to_string(shell.path("a.csv")).unwrap(), "old");
}

#[test]
fn a_closed_pipe_ends_the_read_quietly() {
    let shell = Shell::with_rows(&[Kind::Issues], 2000);
    for format in ["jsonl", "csv", "arrow"] {
        let mut child =
            shell.command(&format!("read acme/app/issues --format {format}")).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).fill_buf().unwrap();
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
        assert!(shell.rig.traffic().requests < 20);
    }
}

#[test]
fn a_pasted_address_a_git_suffix_and_any_letter_case_work() {
    let shell = Shell::with_rows(&[Kind::Issues], 2);
    for entity in
        ["https://github.com/acme/app/issues?q=is:open", "acme/app.git/issues", "ACME/App/issues"]
    {
        assert_eq!(json_lines(&shell.ok(&format!("read {entity}"))).len(), 2, "{entity}");
    }
}

#[test]
fn an_owners_teams_and_a_repositorys_are_two_kinds() {
    let shell = Shell::new();
    shell.rig.server.state().add_sample();
    let teams = shell.rig.server.state().store.owner_truth("sample", Kind::OwnerTeams).len();
    let of_owner = json_lines(&shell.ok("read sample/-/teams"));
    assert_eq!((of_owner.len(), &of_owner[0]["owner"]), (teams, &json!("sample")));
    assert_eq!(json_lines(&shell.ok("read sample/repo/teams"))[0]["repo"], "sample/repo");
}

#[test]
fn verbose_logs_each_request_and_no_secret() {
    let shell = Shell::with_rows(&[Kind::Pulls], 3);
    shell.rig.server.state().queue_fault(Reply::json(502, format!("\"{TOKEN}\"")));
    for (kind, path) in [("pulls", "/repos/acme/app/pulls?"), ("pulls/stats", "/graphql")] {
        let ran = shell.ok(&format!("-v read acme/app/{kind}"));
        let requests = Vec::from_iter(ran.stderr.lines().filter(|line| line.contains(" status=")));
        assert_eq!(requests.len() as u64, shell.rig.traffic().requests, "{}", ran.stderr);
        let shows =
            |line: &&str| [path, "status=200 ms=", " cost=1 "].iter().all(|it| line.contains(it));
        assert!(requests.iter().any(shows), "{}", ran.stderr);
        assert!(!ran.stderr.contains(TOKEN), "{}", ran.stderr);
        assert_eq!(json_lines(&ran).len(), 3);
    }
}

#[test]
fn a_mistake_gets_one_line_with_the_fix() {
    let shell = Shell::new().anonymous();
    for (line, status, fix) in [
        ("read acme/app/isues", 2, "did you mean 'issues'?"),
        ("read acme/app", 2, "acme/app/issues"),
        ("read acme/members", 2, "did you mean 'acme/-/members'?"),
        ("read acme/app/workflow_runs", 2, "did you mean 'actions/runs'?"),
        ("sync acme/app --to lake --kinds pull_requests", 2, "did you mean 'pulls'?"),
        ("read acme/app/labels --state s", 2, "leave out --state"),
        ("read acme/app/issues --state a.csv -o ./a.csv", 2, "two files"),
        ("read acme/app/issues --state no/s", 1, "create it first"),
        ("read acme/app/repos", 2, "write acme/-/repos"),
        ("read acme/app/issues --columns titel", 2, "did you mean 'title'?"),
        ("read acme/app/issues --set per_pag=5", 2, "did you mean 'per_page'?"),
        ("read acme/app/issues --set per_page=0", 2, "between 1 and 100"),
        ("read acme/app/issues --set pulls:per_page=5", 2, "applies to none"),
        ("read acme/app/issues --since yesterday", 2, "2025-01-31"),
        ("read acme/app/issues -o a.xlsx", 2, "--format"),
        ("read acme/app/issues -o no/a.csv", 1, "create it first"),
        ("read acme/ap/issues", 1, "check the name"),
        ("read acme/app/pulls/reviews", 1, "set GH_ENTERPRISE_TOKEN"),
        ("sync acme --to lake", 2, "owner/*"),
        ("sync --to lake", 2, "name a target"),
        ("sync acme/app --to lake --kinds issues --set ref=main", 2, "applies to none"),
        ("sync acme/app --to lake --kinds issues --set columns=id", 2, "leave it out"),
        ("sync acme/ap --to lake --kinds issues,pulls", 1, "check the name"),
    ] {
        shell.run(line).exits(status).says(fix).in_one_line();
    }
    assert!(!shell.path("lake").exists());
}

#[test]
fn without_a_credential_it_does_not_wait_for_a_reset() {
    let shell = Shell::new().anonymous();
    shell.rig.server.state().set_remaining(&Caller::Anonymous, 0);
    shell.run("read acme/app/issues").exits(1).says("rate limit").says("to sign in").in_one_line();
}

#[test]
fn text_cannot_start_a_formula_or_command_a_terminal_behind_a_pipe() {
    let (shell, titles) = (Shell::new(), ["=1+1", " @SUM(A1)", "-2", "a\u{1b}[2J\u{9b}b"]);
    for title in titles {
        shell.rig.server.state().repo(REPO).add_issue(|issue| issue.title = title.into());
    }
    let line = "read acme/app/issues --columns title";
    let guarded = shell.ok(&format!("{line} --format csv")).stdout;
    assert_eq!(guarded, "title\n'=1+1\n' @SUM(A1)\n'-2\na\u{fffd}[2J\u{fffd}b\n");
    let raw = shell.ok(&format!("{line} --format csv --no-csv-guard")).stdout;
    assert_eq!(raw.lines().skip(1).collect::<Vec<_>>(), titles);

    let ran = shell.ok(line);
    assert!(!ran.stdout.contains(['\u{1b}', '\u{9b}']));
    assert_eq!(json_lines(&ran), titles.map(|title| json!({"title": title})));
}
