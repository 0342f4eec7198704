//! What every [`Destination`] must do.

mod commits;
mod rows;
mod sample;

use pz_github_sync::Destination;

/// One place, which is empty at first. Each call opens it anew, as another process would.
type Place<'a> = &'a (dyn Fn() -> Box<dyn Destination> + Sync);

macro_rules! checks {
    ($($check:path),* $(,)?) => { [$((stringify!($check), $check as fn(Place<'_>))),*] };
}

/// Runs every check. `open` gives the destination with a name of letters, digits and `_`, which
/// is empty when it is first opened.
pub fn check(open: impl Fn(&str) -> Box<dyn Destination> + Sync) {
    let checks = checks![
        rows::an_upsert_adds_or_replaces_and_the_last_of_a_key_stands,
        rows::a_delete_takes_only_its_own_row,
        rows::children_are_replaced_in_one_commit,
        rows::a_rename_reaches_all_rows_of_its_repository_and_no_other,
        rows::a_null_in_a_key_is_a_value,
        rows::synced_at_moves_only_with_another_value,
        rows::values_of_every_type_come_back,
        rows::a_scan_has_its_scope_and_its_columns,
        rows::a_table_without_a_kind_is_keyed_by_its_key_alone,
        rows::an_owners_table_may_have_an_anchor,
        rows::random_commits_agree_with_a_map,
        commits::the_configuration_and_the_tables_are_remembered,
        commits::columns_come_and_go,
        commits::a_large_state_is_stored_without_rows,
        commits::a_failed_commit_leaves_the_state,
        commits::a_reader_never_finds_the_state_ahead_of_the_rows,
        commits::of_two_writers_one_is_refused,
    ];
    for (index, (name, check)) in checks.into_iter().enumerate() {
        eprintln!("{name}");
        check(&|| open(&format!("check_{index}")));
    }
}
