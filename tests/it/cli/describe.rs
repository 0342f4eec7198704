//! `kinds`, `schema`, `check`, `completions` and `--help`.

use std::collections::BTreeSet;

use fake_github::{AppKey, Caller, Kind, Permission};
use pz_github_plugin::GitHub;
use pz_plugin_abi::client::Plugin;

use super::{Ran, Shell};

#[test]
fn kinds_and_schema_show_all_that_the_plugin_describes_without_a_request() {
    let shell = Shell::new().anonymous();
    let listed = shell.ok("kinds").stdout;
    for kind in Plugin::linked::<GitHub>().describe().unwrap().kinds {
        assert!(listed.lines().any(|line| line.starts_with(&format!("{} ", kind.name))));
        let schema = shell.ok(&format!("schema {}", kind.name));
        let schema =
            schema.prints(&kind.permission).prints(&kind.cost).prints(&kind.key.join(", "));
        kind.columns.iter().fold(schema, |schema, it| schema.prints(&format!("\n{} ", it.name)));
    }
    assert_eq!(
        shell.ok("schema Acme/App/pulls/reviews").stdout,
        shell.ok("schema pulls_reviews").stdout
    );
    assert_eq!(shell.rig.traffic().requests, 0);
}

#[test]
fn the_events_of_a_timelines_schema_are_those_that_it_delivers() {
    let shell = Shell::new();
    shell.rig.server.state().add_sample();
    for kind in ["issues/timeline", "pulls/timeline"] {
        let rows =
            shell.ok(&format!("read sample/repo/{kind} --columns event --format csv")).stdout;
        let events = shell.ok(&format!("schema {kind} --json")).json()["events"].take();
        let events: BTreeSet<String> = serde_json::from_value(events).unwrap();
        assert_eq!(events, rows.lines().skip(1).map(String::from).collect());
    }
}

#[test]
fn a_message_names_this_programs_own_way_out() {
    let shell = Shell::new();
    shell.rig.server.state().add_fixture();
    shell.run("schema reviews").exits(2).says("did you mean 'pulls/reviews'? `pz-github kinds`");
    shell.run("read fixture/repo/issues --set max_requests=3").exits(2).says("add --state FILE");
    shell
        .run("read fixture/force-429/issues --set max_wait_seconds=1")
        .exits(1)
        .says("in 1 minute");
}

#[test]
fn check_lists_the_missing_permissions() {
    let shell = Shell::with_rows(&[Kind::Issues], 1);
    let line = "check acme/app --kinds issues,-/members";
    shell.ok("check").prints("authenticated as fixture-user");
    shell.ok(line).prints("-/members  ok");

    shell.rig.server.state().accounts.withhold(&Caller::fixture_user(), Permission::Members);
    let ran = shell.run(line).exits(1).prints("issues     ok");
    assert!(ran.stdout.split_once("Missing permissions").unwrap().1.contains("Members"));
    shell.anonymous().run(line).exits(1).prints("needs a credential").prints("GH_ENTERPRISE_TOKEN");
}

#[test]
fn a_token_for_github_is_not_sent_to_another_host() {
    let shell = Shell::new().anonymous();
    let mut command = shell.command("check");
    command.env("GH_TOKEN", fake_github::TOKEN).env("GITHUB_TOKEN", fake_github::TOKEN);
    Ran::from(command.output().unwrap()).exits(0).prints("unauthenticated");
}

#[test]
fn an_app_signs_in_from_the_environment() {
    let (shell, key) = (Shell::new(), AppKey::generate().unwrap());
    shell.rig.server.state().accounts.add_app(7, &key.public_der);
    shell.rig.server.state().accounts.install_app(7, 70, "acme");
    let mut command = shell.command("check acme/app --kinds pulls/reviews");
    command.env("PZ_GITHUB_APP_ID", "7").env("PZ_GITHUB_PRIVATE_KEY", &key.pkcs1_pem);
    Ran::from(command.output().unwrap()).exits(0).prints("authenticated as the App");
}

#[test]
fn there_are_completions_and_examples() {
    let shell = Shell::new();
    for name in ["bash", "zsh", "fish"] {
        shell.ok(&format!("completions {name}")).prints("max-time");
    }
    for command in ["", "schema", "check", "read", "sync"] {
        shell.ok(&format!("{command} --help")).prints("Examples:\n  pz-github ");
    }
}
