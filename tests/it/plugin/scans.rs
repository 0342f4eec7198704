//! Caps, and what a full read costs.

use fake_github::{Cap, Config, Ending, Fault, Kind, Reply};
use pz_github_tests::{NOW, REPO, Rig, feed, spec, watermark};
use pz_plugin_abi::ErrorCode;

use super::{assert_mentions, before_request, change, fill, filled};

const ENDINGS: [Ending; 3] = [Ending::Silent, Ending::SilentThenRefused, Ending::Refused];

fn plain(config: Config) -> Rig {
    Rig::new(Config { gzip: false, ..config })
}

#[test]
fn an_undisturbed_full_read_keeps_to_its_cost() {
    for config in [Config::default(), Config::enterprise()] {
        for (rows, per_second) in [
            (0, 1),
            (100, 1),
            (101, 101),
            (200, 3),
            (2550, 1),
            (3000, 2),
            (3000, 101),
            (2000, 2000),
        ] {
            for kind in Kind::BASIC {
                let rig = plain(config.clone());
                fill(&rig, kind, rows, per_second);
                let outcome = rig
                    .read(
                        &spec(kind)
                            .option("columns", if kind == Kind::Commits { "sha" } else { "id" }),
                    )
                    .ok();
                assert_eq!(outcome.keys(), rig.truth(kind));
                let pages = rows.div_ceil(100).max(1) as u64;
                let most = match kind {
                    Kind::Pulls | Kind::Commits => pages + 2,
                    // A round length may be a cap, which GraphQL's list of ids would show.
                    Kind::Releases if rows % 500 == 0 => pages * 3 + 2,
                    Kind::Releases => pages * 2,
                    // Each query past the cap starts two seconds early.
                    Kind::Runs => pages * 125 / 100 + 2,
                    _ => pages * 115 / 100 + 2,
                };
                let requests = rig.traffic().requests;
                assert!(
                    requests <= most,
                    "{kind:?}, {rows} rows, {per_second} a second: {requests}"
                );
                assert_eq!(
                    (outcome.stats.requests, rig.host.events().warnings()),
                    (requests, vec![])
                );
            }
        }
    }
}

#[test]
fn the_second_pass_over_releases_is_not_charged() {
    let rig = filled(Kind::Releases, 250);
    let stats = rig.read(&spec(Kind::Releases)).ok().stats;
    assert_eq!((stats.requests, stats.charged_requests, rig.traffic().charged), (6, 3, 3));
}

#[test]
fn githubs_own_caps_are_passed() {
    for (kind, config, rows, per_second) in [
        (Kind::Comments, Config::default(), 30_250, 50),
        (Kind::Runs, Config::default(), 41_500, 3),
        (Kind::Issues, Config::default(), 10_150, 10_150),
    ] {
        let rig = plain(config);
        fill(&rig, kind, rows, per_second);
        assert_eq!(
            rig.read(&spec(kind).option("columns", "id")).ok().keys(),
            rig.truth(kind),
            "{kind:?}"
        );
        let warnings = rig.host.events().warnings();
        assert_eq!(warnings.iter().any(|it| it.contains("search index")), kind == Kind::Runs);
    }
}

fn capped(rows: usize, ending: Ending) -> Rig {
    let mut config = Config::enterprise();
    let (cap, caps) = (Cap { rows, ending }, &mut config.caps);
    (caps.comments, caps.runs, caps.filtered_runs, caps.releases) = (cap, cap, cap, cap);
    let rig = plain(config);
    // github.com's refusal of deep pages, on a server that offers no cursor instead.
    rig.server.state().set_hook(move |_, request| {
        let is_deep =
            request.path().ends_with("issues") && request.page() * request.per_page() > rows;
        is_deep.then(|| Fault::status(422, "Please use cursor based pagination"))
    });
    rig
}

#[test]
fn a_cap_that_has_moved_is_passed_too() {
    for kind in [Kind::Issues, Kind::Comments, Kind::Runs] {
        for (ending, per_page) in ENDINGS.into_iter().flat_map(|it| [(it, 7), (it, 10)]) {
            let rig = capped(50, ending);
            fill(&rig, kind, 200, 13);
            let outcome = rig.read(&spec(kind).option("per_page", per_page)).ok();
            assert_eq!(outcome.keys(), rig.truth(kind), "{kind:?} {ending:?} {per_page}");
        }
    }
}

#[test]
fn more_rows_in_one_second_than_a_cap_allows_fail_the_read() {
    for kind in [Kind::Issues, Kind::Comments, Kind::Runs] {
        for ending in ENDINGS {
            let rig = capped(50, ending);
            fill(&rig, kind, 75, 75);
            let error = rig.read(&spec(kind).option("per_page", 10)).error;
            let error = error.unwrap_or_else(|| panic!("{kind:?} {ending:?} looks complete"));
            assert_eq!(
                (error.code, error.transient),
                (ErrorCode::Incomplete, false),
                "{kind:?} {ending:?}"
            );
            assert_mentions(&error.message, &["cannot be narrowed"]);
        }
    }
}

#[test]
fn releases_that_never_settle_fail_as_transient() {
    let rig = filled(Kind::Releases, 30);
    rig.server.state().set_hook(|state, _| {
        state.repo(REPO).add(Kind::Releases);
        None
    });
    let error = rig.read(&spec(Kind::Releases).option("per_page", 10)).failure();
    assert!(error.transient && error.message.contains("keeps changing"), "{error}");
}

#[test]
fn a_mass_deletion_or_insertion_is_searched_past() {
    for kind in [Kind::Pulls, Kind::Runs] {
        for is_deletion in [true, false] {
            let rig = filled(kind, 600);
            let rows = change(&rig, |repo| repo.truth(kind));
            let mut newest = rows.clone();
            newest.sort_by_key(|row| -row.created_at);
            let before = rig.truth(kind);
            before_request(&rig, 55, move |repo| {
                for row in &newest[..300] {
                    match (is_deletion, kind) {
                        (true, Kind::Pulls) => drop(repo.delete_issue(row.handle)),
                        (true, _) => drop(repo.delete_run(row.handle)),
                        _ => repo.add(kind),
                    }
                }
            });
            let after = (kind == Kind::Runs).then_some(NOW - 86_400);
            let outcome = rig.read(&watermark(kind, after).option("per_page", 10)).ok();
            assert_eq!(outcome.keys(), before, "{kind:?} {is_deletion}");
            assert!(outcome.stats.requests <= 110, "{kind:?} {is_deletion} {:?}", outcome.stats);
        }
    }
}

#[test]
fn comments_that_fail_oldest_first_are_read_newest_first() {
    for spec in [spec(Kind::Comments), feed(Kind::Comments, None)] {
        let rig = filled(Kind::Comments, 253);
        let recent = fake_github::format_time(NOW - 3700);
        rig.server.state().set_hook(move |_, request| {
            let is_heavy =
                request.param("direction") == Some("asc") && request.param("since") < Some(&recent);
            is_heavy.then(|| Fault::html(502))
        });
        assert_eq!(rig.read(&spec).ok().keys(), rig.truth(Kind::Comments));
    }
}

#[test]
fn a_comment_edited_while_they_are_read_newest_first_is_not_missed() {
    let rig = filled(Kind::Comments, 253);
    let oldest = change(&rig, |repo| repo.truth(Kind::Comments)[0].handle);
    rig.server.state().set_hook(move |state, request| {
        if request.param("direction") == Some("desc") && request.page() == 2 {
            state.repo(REPO).edit_comment(oldest, |_| {});
        }
        let is_heavy =
            request.param("direction") == Some("asc") && request.param("since").is_none();
        is_heavy.then(|| Fault::html(502))
    });
    assert_eq!(rig.read(&spec(Kind::Comments)).ok().keys(), rig.truth(Kind::Comments));
}

#[test]
fn a_rename_during_a_read_costs_no_row_even_if_the_name_is_taken_again() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 45);
        let (truth, mut seen) = (rig.truth(kind), 0);
        rig.server.state().set_hook(move |state, _| {
            seen += 1;
            if seen == 2 {
                state.store.rename(REPO, "acme/renamed");
                // Releases are asked for by name, to keep their ETags.
                if kind != Kind::Releases {
                    state.create_repo(REPO).add(kind);
                }
            }
            None
        });
        assert_eq!(rig.read(&spec(kind).option("per_page", 10)).ok().keys(), truth, "{kind:?}");
    }
}

#[test]
fn the_first_batch_comes_after_one_page_and_one_more_is_fetched_ahead() {
    for kind in Kind::BASIC {
        let rig = filled(kind, 450);
        rig.server.state().queue_passes(1);
        rig.server.state().queue_fault(Fault::Hang);
        let reader = rig.connect().unwrap().open(&spec(kind)).unwrap();
        assert_eq!(reader.next_batch().unwrap().unwrap().num_rows(), 100);
        // Nothing else asks for it, so this ends only if the plugin fetches ahead.
        while rig.server.state().traffic.requests < 2 {
            std::thread::yield_now();
        }
    }
}

#[test]
fn filtered_runs_beyond_their_cap_are_no_end_even_with_a_count_of_zero() {
    let mut config = Config::default();
    config.caps.runs = Cap { rows: 200, ending: Ending::Refused };
    let rig = plain(config);
    fill(&rig, Kind::Runs, 1500, 1);
    rig.server.state().set_hook(|_, request| {
        let (page, size) = (request.page(), request.per_page());
        let next = match (page - 1) * size {
            _ if request.param("created").is_none() || page * size <= 1000 => return None,
            1000.. => {
                return Some(Reply::json(200, r#"{"total_count":0,"workflow_runs":[]}"#).into());
            }
            _ => format!("{}?page={}", request.path(), page + 1),
        };
        Some(Fault::next_link(&next))
    });
    assert_eq!(
        rig.read(&spec(Kind::Runs).option("columns", "id")).ok().keys(),
        rig.truth(Kind::Runs)
    );
}
