//! `sync` and `check` with the kinds that are read only when they are named.

use std::collections::BTreeSet;
use std::fs;

use fake_github::{Alert, Config, DAY, HOUR, Kind, Scanner, format_time};
use pz_github_tests::REPO;
use serde_json::json;

use super::Shell;
use super::folder::{files, select};

fn rows_in(shell: &Shell, kind: &str) -> usize {
    let (folder, first_column) = match kind {
        "-/teams" => ("owner_teams", "owner"),
        "-/rulesets" => ("owner_rulesets", "owner"),
        _ => kind.strip_prefix("-/").map_or((kind, "repo"), |name| (name, "owner")),
    };
    select(&shell.path("lake").join(folder.replace('/', "_")), [first_column]).len()
}

#[test]
fn every_kind_is_synced_and_follows_additions_with_no_key_twice() {
    // This server sends secrets.
    let shell = Shell::serving(Config::enterprise());
    shell.rig.server.state().config.slim = false;
    shell.rig.server.state().add_sample();
    let kinds = Vec::from_iter(Kind::all().filter(|it| !Kind::BASIC.contains(it)));
    let names = Vec::from_iter(kinds.iter().map(|it| it.path())).join(",");
    let first = format!("sync sample/* --to lake --set repos=repo --kinds {names}");
    for line in [&first, "sync --to lake", "sync --to lake --full"] {
        for &kind in kinds.iter().filter(|it| !it.is_of_owner()) {
            shell.rig.server.state().repo("sample/repo").add(kind);
        }
        shell.rig.advance(HOUR / 2);
        shell.ok(line);
        let mut state = shell.rig.server.state();
        for &kind in &kinds {
            let truth = match kind.is_of_owner() {
                true => state.store.owner_truth("sample", kind),
                false => state.repo("sample/repo").truth(kind),
            };
            assert_eq!(rows_in(&shell, kind.path()), truth.len(), "{kind:?} after {line}");
        }
    }
}

#[test]
fn links_and_reactions_follow_changes_that_move_no_timestamp() {
    let shell = Shell::new();
    let kinds = [Kind::Links, Kind::Reactions];
    let add = || kinds.into_iter().for_each(|it| shell.rig.server.state().repo(REPO).add(it));
    let sync = |days, options: &str| {
        shell.rig.advance(days * DAY);
        shell.ok(&format!("sync acme/* --to lake --kinds issues/links,reactions {options}"));
        kinds.map(|it| rows_in(&shell, it.path()))
    };
    add();
    shell.rig.server.state().repo(REPO).close_issue(1);
    assert_eq!(sync(1, ""), [1, 1]);
    add();
    assert_eq!(sync(1, ""), [2, 2]);
    shell.rig.server.state().repo(REPO).edit_issue_quietly(1, |it| {
        it.mentions.pop();
        it.reactions -= 1;
    });
    assert_eq!(sync(1, ""), [1, 1]);

    // A quiet repository is read on one day of the seven.
    add();
    let week =
        [1; 7].map(|days| (sync(days, "--set recheck_days=7"), shell.rig.traffic().requests));
    let least = week.iter().map(|(_, requests)| *requests).min().unwrap();
    assert_eq!(week[6].0, [2, 2]);
    assert!(week.iter().filter(|(_, requests)| *requests == least).count() >= 5, "{week:?}");
}

#[test]
fn the_leaked_secret_reaches_no_file_and_no_terminal() {
    let shell = Shell::serving(Config::enterprise());
    shell.rig.server.state().repo(REPO).add(Kind::SecretAlerts);
    let raw = "--set extra_columns=raw";
    let synced = shell.ok(&format!("sync {REPO} --to lake --kinds secret-scanning/alerts {raw}"));
    let read = shell.ok(&format!("read {REPO}/secret-scanning/alerts {raw}")).prints("example_key");
    let cells = select(&shell.path("lake/secret-scanning_alerts"), ["raw"]);
    let stored = files(&shell.path("lake")).into_iter().map(|path| fs::read(path).unwrap());
    let stored: String = stored.map(|it| String::from_utf8_lossy(&it).into_owned()).collect();
    assert!(!format!("{synced:?}{read:?}{}{stored}", cells[0][0]).contains(Alert::SECRET));
}

#[test]
fn traffic_outlives_githubs_two_weeks_and_alerts_outlive_their_feature() {
    let shell = Shell::new();
    for kind in [Kind::Views, Kind::CodeAlerts] {
        shell.rig.server.state().repo(REPO).add(kind);
    }
    shell.ok("sync acme/app --to lake --kinds traffic/views,code-scanning/alerts");
    shell.rig.advance(20 * DAY);
    {
        let mut state = shell.rig.server.state();
        let mut repo = state.repo(REPO);
        repo.inventory.views.clear();
        repo.add(Kind::Views);
        repo.settings.scanners_off.push(Scanner::Code);
    }
    shell.ok("sync --to lake --full").says("note: skipping acme/app/code-scanning/alerts");
    assert_eq!((rows_in(&shell, "traffic/views"), rows_in(&shell, "code-scanning/alerts")), (2, 1));
}

#[test]
fn unless_they_are_named_sync_and_check_leave_out_the_kinds_that_need_more_access() {
    let shell = Shell::new();
    shell.rig.server.state().repo(REPO).settings.is_read_only = true;
    shell.ok("sync acme/app --to lake");
    assert_eq!(fs::read_dir(shell.path("lake")).unwrap().count(), 13 + 4);
    let unnamed = shell.run("check acme/app").prints("-/issue-fields").stdout;
    assert!(!unnamed.contains("alerts") && !unnamed.contains("Missing permissions"), "{unnamed}");
    shell.run("check acme/app --kinds traffic/views").exits(1).prints("Missing permissions");
}

#[test]
fn the_copy_keeps_what_github_forgets() {
    let shell = Shell::new();
    let kinds = [Kind::CopilotSeats, Kind::BillingUsage, Kind::AuditLog];
    let start = format_time(shell.rig.server.state().clock.now() - DAY);
    for kind in kinds {
        shell.rig.server.state().owner("acme").add_row(kind, json!({}));
    }
    shell.rig.server.state().repo(REPO).add(Kind::Referrers);
    let names = "copilot/seats,billing/usage,audit-log,traffic/referrers";
    shell.ok(&format!("sync acme/* --to lake --kinds {names} --set start_date={start}"));
    shell.rig.advance(DAY);
    shell.ok("sync --to lake");
    kinds
        .into_iter()
        .for_each(|it| shell.rig.server.state().owner("acme").lists.of_mut(it).clear());
    shell.rig.advance(DAY);
    shell.ok("sync --to lake --full");
    assert_eq!(kinds.map(|it| rows_in(&shell, it.path())), [2, 1, 1]);
    assert_eq!(rows_in(&shell, "traffic/referrers"), 3);
}

#[test]
fn check_lists_the_permissions_of_a_set() {
    let shell = Shell::new();
    shell.ok("check acme/app --kinds ci").prints("  Actions: for actions/runs,").prints("  Checks");
    assert!(!shell.ok("check acme/app --kinds actions/runs").stdout.contains("Actions"));
}

#[test]
fn the_set_for_the_models_is_their_sources_and_covers_their_list_of_kinds() {
    let name = |it: &str| pz_github_core::Kind::named(it).unwrap().name();
    let sources = include_str!("../../../examples/dbt/models/staging/_sources.yml");
    let sources = sources.split("{kind: \"").skip(1).filter_map(|it| it.split('"').next());
    let in_set = pz_github_core::Kind::all().filter(|it| it.is_in("models"));
    let in_set = BTreeSet::from_iter(in_set.map(|it| it.name()));
    assert_eq!(in_set, sources.map(name).collect());
    let listed = include_str!("../../../examples/dbt/kinds.txt").trim().split(',');
    assert!(in_set.is_superset(&listed.map(name).collect()));
}
