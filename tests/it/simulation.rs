//! The simulation's first seeds, and proof that they can catch a loss.

mod offset_pager;

use std::ops::Range;

use fake_github::Config;
use pz_github_tests::simulation::{
    Client, Credential, Promise, SUBJECTS, Scenario, plugin, run, simulate,
};
use pz_github_tests::{night_simulation, sync_simulation};

const SEEDS: Range<u64> = 0..1750;
/// Later kinds have seeds of their own, so that adding one does not deal these out anew.
const FIRST_KINDS: usize = 28;

#[test]
fn no_seed_breaks_a_promise_and_every_fault_and_change_occurs() {
    let summary = simulate(&SUBJECTS[..FIRST_KINDS], SEEDS);
    let tally = &summary.tally;
    assert!(summary.failures.is_empty(), "{}", summary.failures.join("\n"));
    assert_eq!(tally.never_happened(), [], "{tally}");
    for (group, names) in [
        ("change", &["listed late", "buried under a page"][..]),
        ("credential", &["anonymous", "token", "App"]),
        ("server", &["github.com", "Enterprise", "small budget of points"]),
        ("cursors", &["offsets", "positions"]),
        ("total", &["follow-ups", "repositories skipped"]),
        ("read", &["stopped early", "in partitions"]),
        ("failure", &["killed", "a cap that no query gets past"]),
        ("option", &["another cursor", "until: now", "window into the future", "start_date"]),
        ("option", &["refresh_open"]),
        (
            "option",
            &["max_requests", "max_seconds", "batch_rows", "token taken from a failed read"],
        ),
    ] {
        for name in names {
            assert!(tally.count(group, name) > 0, "no {group}: {name}\n{tally}");
        }
    }
    assert!(tally.count("read", "succeeded") > 3 * tally.count("read", "failed"), "{tally}");
}

#[test]
fn no_seed_of_the_later_kinds_breaks_a_promise_and_every_change_occurs() {
    let subjects = &SUBJECTS[FIRST_KINDS..];
    let summary = simulate(subjects, 0..200);
    assert!(summary.failures.is_empty(), "{}", summary.failures.join("\n"));
    let mut missing = summary.tally.never_happened();
    missing.retain(|(group, _)| subjects.iter().any(|it| it.name == *group));
    assert_eq!(missing, []);
}

#[test]
fn a_seed_replays_the_same_requests_and_rows() {
    let journal = |seed| run(Scenario::new(seed), plugin).journal;
    for seed in 0..25 {
        let first = journal(seed);
        assert!(
            first.iter().any(|line| line.contains(" GET ") || line.contains(" POST ")),
            "seed {seed}"
        );
        assert_eq!(first, journal(seed), "seed {seed}");
    }
}

fn scenarios() -> impl Iterator<Item = Scenario> {
    (0..10_000).map(Scenario::new).filter(|it| !it.is_wildcard)
}

/// Some scenario must lose a row or a change once it is spoiled, and none before.
#[track_caller]
fn assert_caught(
    mut scenarios: impl Iterator<Item = Scenario>,
    client: Client,
    spoil: fn(&mut Scenario),
) {
    let loses = |scenario: &Scenario| {
        let mut spoiled = scenario.clone();
        spoil(&mut spoiled);
        let breach = run(spoiled, client).breach;
        breach.is_some_and(|it| matches!(it.promise, Promise::NoRowLost | Promise::NoStaleRow))
    };
    let unspoiled = scenarios.find(loses).expect("no seed has noticed");
    let breach = run(unspoiled, client).breach;
    assert!(breach.is_none(), "the loss has another cause: {breach:?}");
}

#[test]
fn a_watermark_with_no_time_to_settle_is_caught() {
    let watermarks = scenarios().filter(|it| it.way().starts_with("watermark"));
    assert_caught(watermarks, plugin, |it| it.settle_seconds = 0);
}

#[test]
fn runs_and_jobs_with_no_lookback_are_caught() {
    for kind in ["actions/runs", "actions/jobs"] {
        let runs = scenarios().filter(|it| it.subject.name == kind);
        assert_caught(runs, plugin, |it| it.lookback_days = 0);
    }
}

#[test]
fn a_plain_offset_pager_is_caught() {
    let full_reads =
        scenarios().filter(|it| it.subject.name == "issues/comments" && it.way() == "full");
    let undisturbed = full_reads.map(|mut it| {
        (it.server, it.credential) = (Config::default(), Credential::Token);
        (it.has_faults, it.changes_during_reads) = (false, false);
        it
    });
    assert_caught(undisturbed, offset_pager::read, |it| it.changes_during_reads = true);
}

#[test]
fn no_seed_of_whole_syncs_breaks_a_promise_and_every_trouble_occurs() {
    let summary = sync_simulation::simulate(0..120, &sync_simulation::folder);
    assert!(summary.failures.is_empty(), "{}", summary.failures.join("\n"));
    assert!(summary.tally.values().all(|count| *count > 0), "{:#?}", summary.tally);
}

#[test]
fn skipping_repositories_delays_no_change_for_longer_than_recheck_days() {
    let reports = night_simulation::simulate(0..40, 0);
    let breaches = reports.iter().filter_map(|(seed, it)| Some((seed, it.breach.as_ref()?)));
    assert_eq!(Vec::from_iter(breaches), []);
    let happened = Vec::from_iter(reports.iter().flat_map(|(_, it)| &it.events));
    let missing = night_simulation::events().filter(|it| !happened.contains(&it));
    assert_eq!(Vec::from_iter(missing), [""; 0]);
}

#[test]
fn more_recheck_days_than_were_promised_are_caught() {
    let seed = (0..40).find(|seed| night_simulation::run(*seed, 10).breach.is_some());
    assert_eq!(night_simulation::run(seed.expect("no seed has noticed"), 0).breach, None);
}
