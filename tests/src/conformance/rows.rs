//! What a commit does to the rows.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, UNIX_EPOCH};

use pz_github_sync::{ChangeSet, Scope};

use super::Place;
use super::sample::{COLUMNS, LOCATOR, Sample, batch, scan, spec};

pub(super) fn an_upsert_adds_or_replaces_and_the_last_of_a_key_stands(place: Place<'_>) {
    let mut it = Sample::new(place);
    it.holds(&[]);
    assert_eq!(it.write(&[], &["a|1|1|x|old", "a|1|5000|x|far", "b|2|1|x|twin"]), [3, 0, 0]);

    let mut changes = it.changes(&[], &["a|1|1|x|first", "a|1|2|x|first", "a|1|2|x|second"]);
    changes.upserts.push(batch(&COLUMNS, &["a|1|1|x|second", "a|1|5000|x|far"]));
    assert_eq!(it.commit(changes), [1, 1, 0]);
    it.holds(&["a|1|1|x|second", "a|1|2|x|second", "a|1|5000|x|far", "b|2|1|x|twin"]);

    assert_eq!(it.write(&[], &["a|1|1|x|passing", "a|1|1|x|second"]), [0, 0, 0]);
    assert_eq!(it.write(&[], &["a|1|1|x|~", "a|1|2|x|"]), [0, 2, 0]);
    it.holds(&["a|1|1|x|~", "a|1|2|x|", "a|1|5000|x|far", "b|2|1|x|twin"]);
}

pub(super) fn a_delete_takes_only_its_own_row(place: Place<'_>) {
    let mut it = Sample::new(place);
    it.write(&[], &["a|1|1|x|", "a|1|1|y|", "a|1|5000|x|", "b|2|1|x|"]);
    assert_eq!(it.write(&["1|1|x", "1|1|x", "1|1|unknown", "3|1|x"], &[]), [0, 0, 1]);
    it.holds(&["a|1|1|y|", "a|1|5000|x|", "b|2|1|x|"]);
    assert_eq!(it.write(&["1|1|y", "1|5000|x", "2|1|x"], &[]), [0, 0, 3]);
    it.holds(&[]);
    assert_eq!(it.write(&[], &["a|1|1|x|back"]), [1, 0, 0]);
    it.holds(&["a|1|1|x|back"]);
}

pub(super) fn children_are_replaced_in_one_commit(place: Place<'_>) {
    let mut it = Sample::new(place);
    it.write(&[], &["a|1|1|gone|", "a|1|1|edited|old", "a|1|1|again|old", "a|1|2|other|"]);
    let upserts = ["a|1|1|edited|new", "a|1|1|again|new", "a|1|1|born|"];
    assert_eq!(it.write(&["1|1|gone", "1|1|again"], &upserts), [2, 1, 2]);
    it.holds(&[&upserts[..], &["a|1|2|other|"]].concat());
}

pub(super) fn a_rename_reaches_all_rows_of_its_repository_and_no_other(place: Place<'_>) {
    let mut it = Sample::new(place);
    it.write(&[], &["a|1|1|x|", "a|1|5000|x|", "a|2|1|x|"]);
    let mut changes = it.changes(&[], &["a|1|9000|x|"]);
    changes.renames = [(1, "it's; \"new\"".to_owned()), (3, "unknown".to_owned())].into();
    assert_eq!(it.commit(changes), [1, 0, 0]);
    let renamed = [1, 5000, 9000].map(|number| format!("it's; \"new\"|1|{number}|x|"));
    it.holds(&[&renamed[0], &renamed[1], &renamed[2], "a|2|1|x|"]);
}

pub(super) fn a_null_in_a_key_is_a_value(place: Place<'_>) {
    let mut it = Sample::new(place);
    let old = ["a|1|1|~|old", "a|1|1||old", "a|1|~|~|old", "a|1|0|~|old"];
    assert_eq!(it.write(&[], &old), [4, 0, 0]);
    assert_eq!(it.write(&[], &["a|1|1|~|new", "a|1|~|~|passing", "a|1|~|~|new"]), [0, 2, 0]);
    it.holds(&["a|1|1|~|new", "a|1|1||old", "a|1|~|~|new", "a|1|0|~|old"]);
    assert_eq!(it.write(&["1|1|~", "1|~|~"], &[]), [0, 0, 2]);
    it.holds(&["a|1|1||old", "a|1|0|~|old"]);
}

pub(super) fn synced_at_moves_only_with_another_value(place: Place<'_>) {
    let mut it = Sample::of(place, spec(), &[&COLUMNS[..], &["_synced_at"]].concat());
    it.write(&[], &["a|1|1|x|same|10", "a|1|2|x|old|10", "b|2|1|x||10", "c|2|2|x||10"]);
    assert_eq!(it.write(&[], &["a|1|1|x|same|20", "a|1|2|x|new|20"]), [0, 1, 0]);
    let mut changes = ChangeSet::default();
    changes.renames.insert(2, "c".to_owned());
    changes.time = (UNIX_EPOCH + Duration::from_micros(30)).into();
    assert_eq!(it.commit(changes), [0, 0, 0]);
    it.holds(&["a|1|1|x|same|10", "a|1|2|x|new|20", "c|2|1|x||30", "c|2|2|x||10"]);
}

pub(super) fn values_of_every_type_come_back(place: Place<'_>) {
    let columns = [&COLUMNS[..], &["size", "share", "is_open", "closed_at", "select"]].concat();
    let mut it = Sample::of(place, spec(), &columns);
    // It does not compress, and is more than an index's entry can hold.
    let mut rng = fastrand::Rng::with_seed(1);
    let long = String::from_iter((0..20_000).map(|_| rng.alphanumeric()));
    let rows = [
        "a|1|2147483647|x|'); drop table t; --|9223372036854775807|0.1|true|1767225600123456|\\N",
        "a|1|-2147483648|é😀|\t\r\n\\u0000|-9223372036854775808|-1.5|false|-1|$1",
        "a|1|3|x|~|~|~|~|~|~",
        &format!("a|1|4|{long}|{long}|~|~|~|~|~"),
    ];
    assert_eq!(it.write(&[], &rows), [4, 0, 0]);
    assert_eq!(it.write(&[], &rows), [0, 0, 0]);
    it.holds(&rows);
    assert_eq!(it.write(&[&format!("1|4|{long}")], &[]), [0, 0, 1]);
}

pub(super) fn a_scan_has_its_scope_and_its_columns(place: Place<'_>) {
    let mut it = Sample::new(place);
    let rows = Vec::from_iter((0..6000).map(|n| format!("a|{}|{n}|x|{n}", 1 + n % 2)));
    it.write(&[], &Vec::from_iter(rows.iter().map(String::as_str)));
    assert_eq!(scan(&*it.table, &Scope::of(2), &["repo_id"]), ["2"; 3000]);
    assert_eq!(scan(&*it.table, &Scope::of(3), &["repo_id"]), [""; 0]);

    let mut scope = Scope::of(1);
    scope.anchors = Some([2, 4998].into());
    let found = BTreeSet::from_iter(scan(&*it.table, &scope, &["body", "repo_id"]));
    assert!(found.contains("2|1") && found.contains("4998|1"));
    assert!(found.iter().all(|row| row.ends_with("|1")));

    // One that is left unfinished is in nobody's way.
    it.table.scan(&Scope::default(), &["body"]).unwrap().next().unwrap().unwrap();
    assert_eq!(it.write(&["1|2|x"], &[]), [0, 0, 1]);
    assert!(it.table.scan(&Scope::default(), &["unknown"]).is_err());
}

pub(super) fn a_table_without_a_kind_is_keyed_by_its_key_alone(place: Place<'_>) {
    let mut spec = spec();
    (spec.name, spec.key) = ("_notes".to_owned(), &["kind", "repo", "repo_id"]);
    (spec.is_by_repository, spec.anchor) = (false, None);
    let mut it = Sample::of(place, spec, &["kind", "repo", "repo_id", "body"]);
    assert_eq!(it.write(&[], &["k|a|1|old", "k|a|2|old", "k|a|~|old", "k|~|~|old"]), [4, 0, 0]);
    assert_eq!(it.write(&["k|a|1", "k|~|~"], &["k|a|~|new", "l|a|~|new"]), [1, 1, 2]);
    it.holds(&["k|a|2|old", "k|a|~|new", "l|a|~|new"]);
    assert_eq!(it.destination.tables().unwrap(), ["_notes"]);
}

pub(super) fn an_owners_table_may_have_an_anchor(place: Place<'_>) {
    let mut spec = spec();
    (spec.is_by_repository, spec.key, spec.anchor) = (false, &["owner", "name"], Some("closed_at"));
    let mut it = Sample::of(place, spec, &["owner", "name", "closed_at"]);
    it.write(&[], &["acme|x|0", "acme|y|1767225600000000", "acme|z|~"]);
    it.holds(&["acme|x|0", "acme|y|1767225600000000", "acme|z|~"]);
    assert_eq!(it.write(&["0|acme|x"], &[]), [0, 0, 1]);
    it.holds(&["acme|y|1767225600000000", "acme|z|~"]);
}

pub(super) fn random_commits_agree_with_a_map(place: Place<'_>) {
    let (mut it, mut rng) = (Sample::new(place), fastrand::Rng::with_seed(7));
    let mut model = BTreeMap::new();
    for _ in 0..40 {
        let mut keys = |most| {
            let count = rng.usize(0..most);
            let key = |_| {
                let name = rng.choice(["x", "y", "~"]).unwrap();
                (format!("{}|{}|{name}", rng.u8(1..=3), rng.i32(0..6) * 700), rng.u8(0..2))
            };
            Vec::from_iter((0..count).map(key))
        };
        let (deletes, upserts) = (keys(8), keys(12));
        let deletes = Vec::from_iter(deletes.into_iter().map(|(key, _)| key));
        let row = |(key, body): (&String, &u8)| format!("a|{key}|{body}");
        let mut changes = ChangeSet::default();
        changes.deletes.push(batch(&LOCATOR, &deletes));
        let rows = Vec::from_iter(upserts.iter().map(|(key, body)| row((key, body))));
        changes.upserts.push(batch(&COLUMNS, &rows));

        let mut expected = [0, 0, deletes.iter().filter_map(|it| model.remove(it)).count() as u64];
        for (key, body) in BTreeMap::from_iter(upserts) {
            match model.insert(key, body) {
                None => expected[0] += 1,
                Some(old) => expected[1] += u64::from(old != body),
            }
        }
        assert_eq!(it.commit(changes), expected);
        let rows = Vec::from_iter(model.iter().map(row));
        it.holds(&Vec::from_iter(rows.iter().map(String::as_str)));
    }
}
