//! What is stored beside the rows, and what failures, readers and other writers leave of it.

use std::thread;

use pz_github_sync::{ChangeSet, Error, Scope, SyncConfig, TableState};

use super::Place;
use super::sample::{COLUMNS, Sample, batch, mark, marked, scan, spec};

pub(super) fn the_configuration_and_the_tables_are_remembered(place: Place<'_>) {
    let absent = place().table(&spec()).unwrap();
    assert_eq!((absent.schema(), absent.state()), (None, &TableState::default()));
    assert_eq!(scan(&*absent, &Scope::default(), &COLUMNS), [""; 0]);
    assert_eq!((place().config().unwrap(), place().tables().unwrap()), (None, vec![]));

    let it = Sample::new(place);
    for target in ["acme/*", "acme/app"] {
        let config = SyncConfig::new([target.parse().unwrap()]);
        it.destination.lock().unwrap();
        it.destination.save_config(&config).unwrap();
        assert_eq!(place().config().unwrap(), Some(config));
    }
    assert_eq!(place().tables().unwrap(), [spec().name]);
}

pub(super) fn columns_come_and_go(place: Place<'_>) {
    let mut it = Sample::new(place);
    let changes = it.changes(&[], &["a|1|1|x|secret", "b|2|5000|x|secret"]);
    it.commit_with(changes, marked(it.table.state(), "kept"));

    it.evolve(&["repo", "repo_id", "number", "name", "size", "body"]);
    it.holds(&["a|1|1|x|~|secret", "b|2|5000|x|~|secret"]);
    assert_eq!(it.write(&[], &["a|1|1|x|7|secret", "b|2|5000|x|~|secret"]), [0, 1, 0]);

    it.evolve(&["repo", "repo_id", "number", "name", "size"]);
    it.holds(&["a|1|1|x|7", "b|2|5000|x|~"]);
    it.evolve(&["repo", "repo_id", "number", "name", "size", "body"]);
    it.holds(&["a|1|1|x|7|~", "b|2|5000|x|~|~"]);
    assert_eq!(mark(&*it.reopened()), "kept");
}

pub(super) fn a_large_state_is_stored_without_rows(place: Place<'_>) {
    let mut it = Sample::new(place);
    // A state holds keys, whose values are joined by NUL.
    for text in ["a\0\u{1}b".to_owned(), "0123456789".repeat(300_000)] {
        let state = marked(it.table.state(), &text);
        assert_eq!(it.commit_with(ChangeSet::default(), state), [0, 0, 0]);
        assert!(mark(&*it.reopened()) == text);
    }
}

pub(super) fn a_failed_commit_leaves_the_state(place: Place<'_>) {
    let mut it = Sample::new(place);
    it.commit_with(it.changes(&[], &["a|1|1|x|"]), marked(it.table.state(), "old"));
    let mut changes = it.changes(&[], &["a|1|1|x|"]);
    changes.upserts.push(batch(&["repo", "repo_id", "number"], &["b|2|1"]));
    let mut state = marked(it.table.state(), "new");
    assert!(it.table.commit(changes, &mut state).is_err());
    assert_eq!([mark(&*it.table), mark(&*it.reopened())], ["old", "old"]);

    assert_eq!(it.write(&[], &["b|2|1|x|"]), [1, 0, 0]);
    it.holds(&["a|1|1|x|", "b|2|1|x|"]);
}

pub(super) fn a_reader_never_finds_the_state_ahead_of_the_rows(place: Place<'_>) {
    const COMMITS: usize = 25;
    let mut it = Sample::new(place);
    thread::scope(|scope| {
        let writer = scope.spawn(move || {
            for done in 1..=COMMITS {
                let rows = [1, 2].map(|id| format!("a|{id}|{}|x|", done * 300));
                let changes = it.changes(&[], &[&rows[0], &rows[1]]);
                it.commit_with(changes, marked(it.table.state(), &done.to_string()));
            }
        });
        let reader = place();
        loop {
            let was_finished = writer.is_finished();
            let table = reader.table(&spec()).unwrap();
            let done = mark(&*table).parse().unwrap_or(0);
            assert!(scan(&*table, &Scope::default(), &["number"]).len() >= 2 * done);
            assert_eq!(table.losses(), []);
            if was_finished {
                break assert_eq!(done, COMMITS);
            }
        }
    });
}

pub(super) fn of_two_writers_one_is_refused(place: Place<'_>) {
    let (mut first, second) = (Sample::new(place), place());
    let late = second.lock().and_then(|()| second.table(&spec()));
    first.commit_with(first.changes(&[], &["a|1|1|x|first"]), marked(first.table.state(), "first"));

    let changes = first.changes(&[], &["a|1|1|x|second", "a|1|2|x|second"]);
    let refused = late.and_then(|mut table| {
        let mut state = marked(table.state(), "second");
        table.commit(changes, &mut state)
    });
    assert!(matches!(refused, Err(Error::Conflict(_))), "{refused:?}");
    first.write(&[], &["a|1|3|x|first"]);
    first.holds(&["a|1|1|x|first", "a|1|3|x|first"]);
    assert_eq!(mark(&*first.reopened()), "first");

    drop(first);
    assert_eq!(Sample::new(place).write(&[], &["a|1|1|x|third"]), [0, 1, 0]);
}
