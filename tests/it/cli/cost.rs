//! What a night costs an organization, and how late a change can be for it.

use fake_github::{AlertState, DAY, Kind, RepoMut, Scanner};

use super::Shell;

const REPOSITORIES: u64 = 28;

fn organization() -> Shell {
    let shell = Shell::new();
    shell.rig.server.state().generate_organization("wide", REPOSITORIES, &Kind::BASIC, 3);
    shell.rig.advance(DAY);
    shell
}

impl Shell {
    fn in_repo<T>(&self, number: u64, change: impl FnOnce(&mut RepoMut<'_>) -> T) -> T {
        change(&mut self.rig.server.state().repo(&format!("wide/repo-{number}")))
    }

    fn in_each_repo(&self, change: impl Fn(&mut RepoMut<'_>)) {
        (1..=REPOSITORIES).for_each(|number| self.in_repo(number, &change));
    }

    /// For each of these endings, how many of the next night's requests to a repository have it.
    fn visits<const N: usize>(&self, endings: [&str; N]) -> [u64; N] {
        self.next_night("").exits(0);
        let records = self.rig.traffic().records;
        let paths = records.iter().map(|it| it.request.path());
        let paths = Vec::from_iter(paths.filter(|it| it.starts_with("/repositories/")));
        endings.map(|ending| paths.iter().filter(|it| it.ends_with(ending)).count() as u64)
    }
}

#[test]
fn small_repositories_share_queries_and_an_idle_night_only_looks_for_edited_comments() {
    let shell = organization();
    shell.in_repo(1, |repo| repo.add(Kind::ReviewComments));
    shell.rig.advance(DAY);
    shell.ok("sync wide/* --to lake");
    let traffic = shell.rig.traffic();
    let queries = traffic.records.iter().filter_map(|it| it.request.graphql.as_ref());
    let of_reviews = queries.filter(|it| it.query.contains("fragment Child on PullRequestReview"));
    assert_eq!((of_reviews.count(), shell.count("pulls_stats")), (2, 84));
    shell.ok("verify lake --deep");

    shell.next_night("").exits(0);
    let records = shell.rig.traffic().records;
    let of_repositories: Vec<_> =
        records.iter().filter(|it| it.request.path().starts_with("/repositories/")).collect();
    assert!(of_repositories.iter().all(|it| it.request.path().ends_with("/comments")));
    assert_eq!(
        (of_repositories.len() as u64, records.len() - of_repositories.len()),
        (REPOSITORIES + 1, 7)
    );
}

#[test]
fn with_recheck_days_a_sign_of_change_is_followed_at_once_and_the_rest_within_the_period() {
    let shell = organization();
    let kinds = "issues,issues/comments,releases,commits,actions/runs,labels,teams,dependabot/alerts,\
        commits/comments,environments,rulesets,branches/protection,collaborators,stargazers";
    shell.ok(&format!("sync wide/* --to lake --kinds {kinds} --set recheck_days=7"));
    let shown = [
        Kind::Comments,
        Kind::Releases,
        Kind::Commits,
        Kind::Runs,
        Kind::Labels,
        Kind::DependabotAlerts,
        Kind::CommitComments,
        Kind::Environments,
        Kind::Rulesets,
        Kind::Protection,
        Kind::Collaborators,
        Kind::Stargazers,
    ];
    shell.in_each_repo(|repo| shown.into_iter().for_each(|kind| repo.add(kind)));
    shell.next_night("").exits(0);
    shell.ok("verify lake --deep");
    shell.next_night("").exits(0);

    shell.in_each_repo(|repo| repo.add(Kind::Teams));
    let added = [(); 7].map(|()| {
        let before = shell.count("teams");
        shell.next_night("").exits(0);
        shell.count("teams") - before
    });
    assert_eq!(added, [REPOSITORIES as usize / 7; 7]);
    shell.ok("status lake");
}

#[test]
fn a_feature_that_is_off_everywhere_is_no_failure() {
    let shell = organization();
    shell
        .ok("sync wide/* --to lake --kinds discussions,discussions/comments,-/identities")
        .says("switched off");
    shell.ok("status lake");
}

const OF_THE_ORGANIZATION: &str =
    "dependabot/alerts,code-scanning/alerts,secret-scanning/alerts,properties/values";

fn with_alerts() -> Shell {
    let shell = organization();
    shell.in_each_repo(|repo| {
        Scanner::ALL.into_iter().for_each(|scanner| _ = repo.add_alert(scanner, |_| {}));
        repo.add(Kind::Properties);
    });
    shell.rig.advance(DAY);
    shell
}

#[test]
fn the_organizations_lists_say_whose_alerts_have_changed_and_hold_the_property_values() {
    let shell = with_alerts();
    shell.ok(&format!("sync wide/* --to lake --kinds {OF_THE_ORGANIZATION}"));
    assert_eq!(shell.visits([""]), [0]);

    for scanner in Scanner::ALL {
        shell.in_repo(2, |repo| repo.set_alert_state(scanner, 1, AlertState::Fixed));
        shell.in_repo(3, |repo| repo.add_alert(scanner, |_| {}));
    }
    shell.in_repo(4, |repo| {
        repo.inventory.properties.values_mut().for_each(|it| *it = "new".into())
    });
    shell.in_repo(5, |repo| repo.add(Kind::Properties));
    assert_eq!(shell.visits(["/alerts", "/values"]), [6, 0]);
    shell.ok("verify lake --deep");
    assert_eq!(shell.count("properties_values") as u64, REPOSITORIES + 1);

    // By its own name, a repository is read from its own list.
    let read = |target| shell.ok(&format!("read {target} --set extra_columns=raw")).stdout;
    let own = read("wide/repo-5/properties/values");
    let all = read("wide/*/properties/values");
    assert_eq!(own.lines().filter(|line| all.contains(line)).count(), 2, "{own}");
}

#[test]
fn a_credential_that_may_not_read_the_organizations_alerts_asks_each_repository() {
    let shell = with_alerts();
    shell.rig.server.state().owner("wide").alerts_refusal = Some(403);
    shell.ok(&format!("sync wide/* --to lake --kinds {OF_THE_ORGANIZATION}"));
    shell.in_repo(3, |repo| repo.add_alert(Scanner::Code, |_| {}));
    assert_eq!(shell.visits(["/alerts"]), [3 * REPOSITORIES]);
    assert_eq!(shell.count("code-scanning_alerts") as u64, REPOSITORIES + 1);
}

#[test]
fn a_long_list_of_alerts_is_read_back_for_a_week_and_each_repository_is_visited_weekly() {
    let shell = organization();
    shell.in_each_repo(|repo| (0..10).for_each(|_| repo.add(Kind::DependabotAlerts)));
    shell.rig.advance(30 * DAY);
    shell.ok("sync wide/* --to lake --kinds dependabot/alerts");
    assert_eq!([(); 7].map(|()| shell.visits(["/alerts"])), [[REPOSITORIES / 7]; 7]);
    for number in [1, 2] {
        shell.in_repo(number, |repo| repo.add(Kind::DependabotAlerts));
    }
    shell.next_night("").exits(0);
    assert_eq!(shell.count("dependabot_alerts") as u64, 10 * REPOSITORIES + 2);
}

#[test]
fn a_scanner_that_is_off_is_asked_weekly_and_at_once_when_it_shows_an_alert() {
    let shell = with_alerts();
    shell.in_each_repo(|repo| repo.settings.scanners_off = [Scanner::Code].into());
    shell.ok("sync wide/* --to lake --kinds code-scanning/alerts");
    assert_eq!(shell.visits(["/alerts"]), [REPOSITORIES / 7]);
    shell.next_night("").exits(0).says("switched off");
    shell.in_each_repo(|repo| repo.settings.scanners_off.clear());
    shell.next_night("").exits(0);
    assert_eq!(shell.count("code-scanning_alerts") as u64, REPOSITORIES);
}

#[test]
fn kinds_that_start_with_the_same_page_share_it() {
    let shell = organization();
    let kinds = "actions/runs,actions/jobs,actions/runs/attempts,issues,pulls/stats,pulls/reviews";
    shell.ok(&format!("sync wide/* --to lake --kinds {kinds} --set concurrency=1"));
    shell.in_repo(1, |repo| [Kind::Runs, Kind::Issues, Kind::Pulls].map(|kind| repo.add(kind)));
    let [runs, issues] = shell.visits(["/runs", "/issues"]);
    assert!(runs == REPOSITORIES && issues < 3, "{runs} {issues}");
    shell.ok("verify lake --deep");
}

#[test]
fn with_recheck_days_a_run_without_a_push_comes_the_next_night() {
    let shell = organization();
    shell.ok("sync wide/* --to lake --kinds actions/runs,actions/jobs --set recheck_days=7");
    assert_eq!(shell.visits(["/runs", "/workflows"]), [REPOSITORIES / 7, 0]);
    shell.in_each_repo(|repo| {
        let pushed_at = repo.pushed_at;
        repo.add_run(|run| run.complete("success"));
        repo.pushed_at = pushed_at;
    });
    shell.next_night("").exits(0);
    assert_eq!(shell.count("actions_runs") as u64, 4 * REPOSITORIES);
}

#[test]
fn with_recheck_days_a_visit_that_was_cut_short_goes_on_in_the_next_run() {
    let shell = organization();
    for _ in 0..40 {
        shell.rig.advance(1);
        shell.in_repo(1, |repo| repo.add_comment(1, |_| {}));
    }
    shell.rig.advance(DAY);
    let options = "--set recheck_days=7 --set per_page=10 --set max_requests=4 --set repos=repo-1";
    let runs = (0..20)
        .map(|_| shell.run(&format!("sync wide/* --to lake --kinds issues/comments {options}")));
    assert!(runs.take_while(|it| it.status != Some(0)).count() > 0);
    assert_eq!(shell.count("issues_comments"), 43);
}

#[test]
fn a_sync_says_once_that_recheck_days_would_save_over_half() {
    let shell = organization();
    let says = |outcome: super::Ran| outcome.stderr.contains("recheck_days=7 would save");
    let first =
        says(shell.ok("sync wide/* --to lake --kinds issues,issues/comments,actions/runs,teams"));
    assert_eq!((first, [(); 2].map(|()| says(shell.next_night("")))), (false, [true, false]));
}

#[test]
fn a_list_that_ends_early_is_not_taken_for_one_that_was_seen_whole() {
    let shell = organization();
    let oldest = shell.in_repo(1, |repo| {
        let oldest = repo.truth(Kind::Issues).into_iter().min_by_key(|it| it.handle).unwrap();
        (0..5).for_each(|_| repo.add(Kind::Issues));
        repo.quirks.misplaced.insert(oldest.handle, oldest.updated_at);
        oldest.handle
    });
    shell.rig.advance(DAY);
    shell.rig.server.state().config.graphql.false_ends = Some("issues");
    shell.ok("sync wide/* --to lake --kinds issues");
    shell.in_repo(1, |repo| repo.edit_issue(oldest, |_| {}));
    (0..7).for_each(|_| _ = shell.next_night("").exits(0));
    shell.ok("verify lake --deep");
}
