//! Bounds, the ceiling and windows.

use fake_github::{DAY, FIXTURE_START, Kind, Time, format_time};
use pz_github_tests::{NOW, Outcome, Rig, spec, watermark};
use pz_plugin_abi::{ErrorCode, ReadSpec};

use super::{SETTLED, assert_mentions, change, filled};

fn window(kind: Kind, after: Time, until: Time) -> ReadSpec {
    let mut spec = watermark(kind, Some(after));
    spec.upper_bound = Some(format_time(until));
    spec
}

fn cursors(outcome: &Outcome, spec: &ReadSpec) -> Vec<Time> {
    let values = outcome.column(spec.cursor.as_ref().unwrap());
    let mut times: Vec<_> = values.iter().map(|time| time.as_i64().unwrap()).collect();
    times.sort_unstable();
    times
}

#[test]
fn the_fixture_after_a_watermark_has_only_later_rows() {
    let rig = Rig::default();
    rig.server.state().add_fixture();
    for (kind, rows) in Kind::BASIC.into_iter().zip([13, 15, 15, 15, 15, 15]) {
        let mut spec =
            watermark(kind, None).option("entity", format!("fixture/repo/{}", kind.path()));
        spec.lower_bound = Some("2026-01-15T00:00:00.000000".to_owned());
        let times = cursors(&rig.read(&spec).ok(), &spec);
        assert!(times.len() == rows && times[0] > FIXTURE_START + 14 * DAY, "{kind:?} {times:?}");
    }
}

#[test]
fn bounds_are_exclusive_below_unless_asked_and_inclusive_above() {
    let zero = SETTLED - 10;
    for kind in Kind::BASIC {
        let rig = filled(kind, 11);
        let mut spec = window(kind, zero + 3, zero + 7).option("per_page", 2);
        assert_eq!(
            cursors(&rig.read(&spec).ok(), &spec),
            [4, 5, 6, 7].map(|it| zero + it),
            "{kind:?}"
        );
        spec.lower_inclusive = true;
        assert_eq!(
            cursors(&rig.read(&spec).ok(), &spec),
            [3, 4, 5, 6, 7].map(|it| zero + it),
            "{kind:?}"
        );
    }
}

#[test]
fn rows_above_the_ceiling_wait_even_without_a_bound() {
    for kind in Kind::BASIC {
        let rig = Rig::default();
        change(&rig, |repo| (28..=33).rev().for_each(|age| repo.at(NOW - age).add(kind)));
        let first_run = watermark(kind, None);
        assert_eq!(
            cursors(&rig.read(&first_run).ok(), &first_run),
            [NOW - 33, NOW - 32],
            "{kind:?}"
        );
        let by_option =
            spec(kind).option("cursor", first_run.cursor).option("cursor_type", "timestamp");
        assert_eq!(rig.read(&by_option).ok().rows(), 2);
        assert_eq!(rig.host.events().warnings(), [""; 0]);

        assert_eq!(rig.read(&spec(kind)).ok().rows(), 6);
        assert_mentions(&rig.host.events().warnings()[0], &["'cursor'"]);
    }
}

#[test]
fn a_recent_watermark_spares_the_old_pages() {
    for kind in [Kind::Issues, Kind::Pulls, Kind::Comments, Kind::Commits] {
        let outcome = filled(kind, 1000).read(&watermark(kind, Some(SETTLED - 5))).ok();
        let requests = if kind == Kind::Pulls { 2 } else { 1 };
        assert_eq!((outcome.rows(), outcome.stats.requests), (5, requests), "{kind:?}");
    }
}

#[test]
fn an_old_window_skips_the_newer_pages() {
    for kind in [Kind::Issues, Kind::Pulls, Kind::Commits] {
        let outcome = filled(kind, 2000)
            .read(&window(kind, SETTLED - 1905, SETTLED - 1900).option("per_page", 10))
            .ok();
        assert!(outcome.rows() == 5 && outcome.stats.requests < 25, "{kind:?} {:?}", outcome.stats);
    }
}

#[test]
fn a_window_that_ends_now_waits_until_that_has_settled() {
    let rig = Rig::default();
    change(&rig, |repo| repo.listed_after(20).add(Kind::Issues));
    assert_eq!(rig.read(&window(Kind::Issues, NOW - DAY, NOW)).ok().rows(), 1);
    assert_eq!(rig.host.events().waits, [32]);
    assert_eq!(rig.read(&window(Kind::Pulls, NOW - DAY, NOW)).ok().rows(), 0);
    assert_eq!(rig.host.events().waits, [32]);
}

#[test]
fn an_empty_window_that_ends_in_the_future_fails() {
    let rig = filled(Kind::Issues, 1);
    assert_eq!(rig.read(&window(Kind::Issues, NOW - DAY, NOW + DAY)).ok().rows(), 1);
    let error = rig.read(&window(Kind::Issues, SETTLED, NOW + DAY)).failure();
    assert_mentions(&error.message, &["until: now"]);
    assert_eq!(rig.host.events().waits, [35, 35]);
}

#[test]
fn a_watermark_in_the_future_names_full_refresh() {
    for kind in Kind::BASIC {
        for rows in [0, 3] {
            let error = filled(kind, rows).read(&watermark(kind, Some(NOW + 60))).failure();
            assert_eq!((error.code, error.transient), (ErrorCode::InvalidState, false));
            assert_mentions(&error.message, &["in the future", "--full-refresh"]);
        }
    }
}

#[test]
fn a_commit_with_a_wrong_old_date_hides_none_behind_it() {
    let rig = filled(Kind::Commits, 5);
    change(&rig, |repo| repo.add_commit("main", |commit| commit.set_date(0)));
    assert_eq!(rig.read(&watermark(Kind::Commits, Some(NOW - DAY))).ok().rows(), 5);
}

#[test]
fn any_timestamp_can_be_the_cursor() {
    let rig = filled(Kind::Pulls, 5);
    change(&rig, |repo| {
        [(2, 500), (4, 100)].map(|(number, age)| repo.at(NOW - age).merge_pull(number))
    });
    let mut spec = watermark(Kind::Pulls, Some(NOW - 300));
    spec.cursor = Some("merged_at".to_owned());
    assert_eq!(rig.read(&spec).ok().column("number"), [4]);
    spec.lower_bound = None;
    assert_eq!(rig.read(&spec).ok().rows(), 5);
}

#[test]
fn start_date_is_inclusive_in_every_way_of_reading() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 120);
        for spec in [spec(kind), watermark(kind, None), spec(kind).option("feed", true)] {
            let spec = spec.option("start_date", "2026-07-19T23:59:51+02:00").option("per_page", 7);
            assert_eq!(format_time(SETTLED - 9), "2026-07-19T21:59:51Z");
            assert_eq!(rig.read(&spec).ok().rows(), 10, "{kind:?}");
        }
    }
}
