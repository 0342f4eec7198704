//! The organisation in which every kind has rows.

use fake_github::{DAY, HOUR, Kind, State};

use crate::client::*;

#[test]
fn every_kind_has_rows_and_a_tenth_have_over_a_page_of_releases_and_deployments() {
    let server = server_with(&[], 0);
    let mut state = server.state();
    state.generate_busy_organization("busy", 20);
    let repos = Vec::from_iter(state.store.repos_of("busy"));
    for repo in &repos {
        assert!(Kind::of_repositories().all(|it| !repo.truth(it).is_empty()));
    }
    let mut of_owner = Kind::all().filter(|it| it.is_of_owner());
    assert!(of_owner.all(|it| !state.store.owner_truth("busy", it).is_empty()));
    let large = repos.iter().filter(|it| {
        it.truth(Kind::Releases).len() > 100 && it.truth(Kind::Deployments).len() > 100
    });
    assert_eq!((repos.len(), large.count()), (20, 2));
}

#[test]
fn a_night_changes_a_tenth_of_the_repositories() {
    let server = server_with(&[], 0);
    let mut state = server.state();
    state.generate_busy_organization("busy", 60);
    let nights = [NOW, NOW + DAY].map(|start| {
        let mut night = state.play_night("busy");
        let mut changed = Vec::new();
        for repo in state.store.repos_of("busy") {
            let items = [repo.truth(Kind::Issues), repo.truth(Kind::Pulls)].concat();
            assert!(items.iter().all(|it| it.updated_at < start + DAY - HOUR));
            changed
                .extend(items.iter().filter(|it| it.updated_at > start).map(|_| repo.full_name()));
        }
        assert_eq!((changed.len(), night.changed_items, state.clock.now()), (40, 40, start + DAY));
        changed.dedup();
        changed.sort();
        night.active.sort();
        assert_eq!((changed.len(), &changed), (6, &night.active));
        changed
    });
    assert_ne!(nights[0], nights[1]);
}

#[test]
fn the_lifelike_organization_has_rows_of_every_kind_and_more_each_day() {
    let (server, folder) = (server_with(&[], 0), tempfile::tempdir().unwrap());
    let mut state = server.state();
    state.store.delete(REPO);
    let mut lifelike = state.add_lifelike_organization(folder.path(), 3).unwrap();
    let rows = |state: &State, kind: Kind| match kind.is_of_owner() {
        true => state.store.owner_truth("acme", kind).len(),
        false => state.store.repos_of("acme").map(|it| it.truth(kind).len()).sum(),
    };
    assert_eq!(Vec::from_iter(Kind::all().filter(|it| rows(&state, *it) == 0)), []);
    let daily = [Kind::Views, Kind::AuditLog, Kind::CopilotMetrics, Kind::BillingUsage, Kind::Jobs];
    let before = daily.map(|it| rows(&state, it));
    lifelike.play_next_day(&mut state).unwrap();
    assert!(daily.into_iter().zip(before).all(|(kind, before)| rows(&state, kind) > before));
}
