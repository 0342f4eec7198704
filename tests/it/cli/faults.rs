//! `read` and `sync` against a server that misbehaves as GitHub does.

use std::fs;

use fake_github::{Breakage, Config, DAY, EventType, Kind, Symptom, TOKEN, node_id};
use pz_github_tests::{NOW, REPO};

use super::Shell;
use super::folder::select;

#[test]
fn a_default_sync_and_a_read_give_the_truth_of_an_awkward_organization() {
    let shell = Shell::new();
    shell.rig.server.state().add_awkward();
    shell.ok("sync awkward/* --to lake").says("skipping awkward/mirror");
    shell.rig.server.state().repo("awkward/app").add_review(4, |_| {});
    shell.rig.advance(7 * DAY);
    for line in ["sync --to lake", "sync --to lake --full"] {
        shell.ok(line);
        let mut state = shell.rig.server.state();
        let mut counts = vec![("issues", 121)];
        let repo = state.repo("awkward/app");
        counts.extend([Kind::Pulls, Kind::Releases].map(|it| (it.path(), repo.truth(it).len())));
        let extras = [
            Kind::Reviews,
            Kind::PullCommits,
            Kind::PullStats,
            Kind::PullTimeline,
            Kind::IssueTimeline,
            Kind::Deployments,
            Kind::DeploymentStatuses,
        ];
        counts.extend(extras.map(|it| (it.path(), repo.truth(it).len())));
        drop(state);
        for (kind, count) in counts {
            let folder = shell.path("lake").join(kind.replace('/', "_"));
            assert_eq!(select(&folder, ["repo"]).len(), count, "{kind} after {line}");
            let read =
                shell.ok(&format!("read awkward/*/{kind} --format jsonl --set columns=repo"));
            assert_eq!(read.stdout.lines().count(), count, "{kind}");
        }
    }
}

#[test]
fn what_is_switched_off_is_a_note_and_its_rows_stay() {
    for target in [REPO, "acme/*"] {
        let shell = Shell::with_rows(&[Kind::Issues, Kind::Pulls], 3);
        let kinds = [Kind::Reviews, Kind::DependabotAlerts];
        kinds.into_iter().for_each(|kind| shell.rig.server.state().repo(REPO).add(kind));
        shell.ok(&format!("sync {target} --to lake --kinds pulls,pulls/reviews,dependabot/alerts"));
        {
            let mut state = shell.rig.server.state();
            let settings = &mut state.repo(REPO).settings;
            (settings.has_pull_requests, settings.archived) = (false, true);
        }
        for line in ["sync --to lake", "sync --to lake --full"] {
            let ran = shell.ok(line).says("pull requests are switched off").says("is archived");
            assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
            let rows = |folder| select(&shell.path("lake").join(folder), ["repo"]).len();
            assert_eq!(["pulls", "pulls_reviews", "dependabot_alerts"].map(rows), [3, 1, 1]);
        }
        shell.run("read acme/app/pulls").exits(1).says("switched off");
    }
}

#[test]
fn a_stored_day_of_traffic_is_not_overwritten_by_the_part_that_is_left_of_it() {
    let shell = Shell::serving(Config { traffic_window: true, ..Config::default() });
    shell.rig.server.state().repo(REPO).inventory.views.insert(NOW - 2 * DAY, 73);
    shell.ok("sync acme/app --to lake --kinds traffic/views");
    shell.rig.advance(12 * DAY + DAY * 3 / 4);
    for line in ["sync --to lake", "sync --to lake --full"] {
        shell.ok(line);
        assert_eq!(select(&shell.path("lake/traffic_views"), ["count"]), [["73"]]);
    }
}

#[test]
fn rows_and_values_that_github_now_withholds_stay_in_the_folder() {
    let shell = Shell::with_rows(&[Kind::Pulls], 1);
    let reviews = [(); 3].map(|()| shell.rig.server.state().repo(REPO).add_review(1, |_| {}));
    shell.rig.server.state().repo(REPO).add_event(1, EventType::Labeled, |_| {});
    shell.ok("sync acme/app --to lake --kinds pulls/reviews");
    let stored = || {
        let mut rows = select(&shell.path("lake/pulls_reviews"), ["id", "author"]);
        rows.sort();
        rows
    };
    let before = stored();
    for (review, field) in reviews.into_iter().zip([None, Some("author")]) {
        let breakage = Breakage { field, symptom: Symptom::SingleSignOn };
        shell.rig.server.state().broken.insert(node_id("PRR", review.unwrap()), breakage);
    }
    shell.rig.server.state().repo(REPO).edit_issue(1, |_| {});
    for line in ["sync --to lake", "sync --to lake --full"] {
        shell.ok(line).says("warning");
        assert_eq!(stored(), before, "{line}");
    }
}

#[test]
fn an_item_that_cannot_be_read_is_named_and_keeps_its_rows() {
    let shell = Shell::with_rows(&[Kind::Pulls], 3);
    (1..=3).for_each(|number| _ = shell.rig.server.state().repo(REPO).add_review(number, |_| {}));
    shell.ok("sync acme/app --to lake --kinds pulls/reviews");
    let id = shell.rig.server.state().repo(REPO).truth(Kind::Pulls)[1].key.parse().unwrap();
    let breakage = Breakage { field: Some("reviews"), symptom: Symptom::Error };
    shell.rig.server.state().broken.insert(node_id("PR", id), breakage);
    shell.run("sync --to lake --full").exits(3).says("pull request 2");
    assert_eq!(shell.reviews().len(), 3);
}

#[test]
fn an_address_is_never_taken_for_a_folder_and_its_password_is_not_repeated() {
    let shell = Shell::with_rows(&[Kind::Issues], 1);
    for address in ["ftp://lake/github", "mysql://etl:hunter2@db/analytics"] {
        for line in ["sync acme/app --to", "read acme/app/issues --format csv -o"] {
            let ran = shell.run(&format!("{line} {address}")).exits(2).in_one_line();
            assert!(!ran.stderr.contains("hunter2") && !ran.stderr.contains(TOKEN), "{ran:?}");
        }
    }
    shell.run("read acme/app/issues -o ftp://lake/issues.csv").exits(2).says("ftp://");
    assert_eq!(fs::read_dir(shell.path("")).unwrap().count(), 0);
    assert_eq!(shell.rig.traffic().requests, 0);
}

#[test]
fn the_connection_check_mentions_a_missing_git() {
    let shell = Shell::new();
    let output = shell.command("check").env("PATH", shell.path("")).output().unwrap();
    super::Ran::from(output).exits(0).prints("no git on the PATH");
}
