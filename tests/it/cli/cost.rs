//! What a night costs an organization, and how late a change can be for it.

use fake_github::{DAY, Kind};

use super::Shell;

const REPOSITORIES: u64 = 28;

fn organization() -> Shell {
    let shell = Shell::new();
    shell.rig.server.state().generate_organization("wide", REPOSITORIES, &Kind::BASIC, 3);
    shell.rig.advance(DAY);
    shell
}

#[test]
fn small_repositories_share_queries_and_an_idle_night_only_looks_for_edited_comments() {
    let shell = organization();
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
        (2 * REPOSITORIES, 7)
    );
}

#[test]
fn with_recheck_days_a_sign_of_change_is_followed_at_once_and_the_rest_within_the_period() {
    let shell = organization();
    let kinds =
        "issues,issues/comments,releases,commits,actions/runs,labels,teams,dependabot/alerts";
    shell.ok(&format!("sync wide/* --to lake --kinds {kinds} --set recheck_days=7"));
    let change = |change: &dyn Fn(&mut fake_github::RepoMut<'_>)| {
        (1..=REPOSITORIES)
            .for_each(|n| change(&mut shell.rig.server.state().repo(&format!("wide/repo-{n}"))));
    };
    let shown = [Kind::Comments, Kind::Releases, Kind::Commits, Kind::Runs, Kind::Labels];
    change(&|repo| shown.into_iter().for_each(|kind| repo.add(kind)));
    shell.next_night("").exits(0);
    shell.ok("verify lake --deep");
    shell.next_night("").exits(0);

    change(&|repo| {
        [Kind::DependabotAlerts, Kind::Teams].into_iter().for_each(|kind| repo.add(kind))
    });
    let added = [(); 7].map(|()| {
        let before = shell.count("dependabot_alerts") + shell.count("teams");
        shell.next_night("").exits(0);
        shell.count("dependabot_alerts") + shell.count("teams") - before
    });
    assert_eq!(added, [2 * REPOSITORIES as usize / 7; 7]);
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
