//! The organisation in which every kind has rows.

use fake_github::{DAY, HOUR, Kind};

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
