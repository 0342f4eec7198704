//! `cargo xtask simulate`: the tests' simulation, for as many seeds as it is told.

use std::process::ExitCode;

use clap::Parser;
use pz_github_tests::simulation::{SUBJECTS, Scenario, Subject, plugin, run, simulate};
use pz_github_tests::{night_simulation, sync_simulation};

/// Run the seeded simulation on all cores, and count its faults, changes and reads
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask simulate")]
struct Arguments {
    /// How many seeds to run. A single one also prints all that happened in it
    #[arg(long)]
    seeds: u64,
    /// The seed to start with
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Give every seed to this kind
    #[arg(long)]
    kind: Option<String>,
    /// Simulate whole syncs into a folder, in place of single reads
    #[arg(long, conflicts_with = "kind")]
    syncs: bool,
    /// Simulate an organisation's nights, in which signals of change lie
    #[arg(long, conflicts_with_all = ["kind", "syncs"])]
    nights: bool,
}

fn main() -> ExitCode {
    let Arguments { seeds, first, kind, syncs, nights } = Arguments::parse();
    if syncs {
        return whole_syncs(first, seeds);
    }
    if nights {
        return skipping_nights(first, seeds);
    }
    let subjects = match kind.as_deref().map(|name| Subject::named(name).ok_or(name)) {
        None => SUBJECTS,
        Some(Ok(subject)) => &[subject],
        Some(Err(name)) => {
            let known: Vec<_> = SUBJECTS.iter().map(|it| it.name).collect();
            eprintln!("'{name}' is not simulated; these are: {}", known.join(", "));
            return ExitCode::FAILURE;
        }
    };
    if seeds == 1 {
        println!("{}\n", run(Scenario::among(subjects, first), plugin).journal.join("\n"));
    }
    let summary = simulate(subjects, first..first.saturating_add(seeds));
    println!("{}", summary.tally);
    conclude(&summary.failures, seeds)
}

fn whole_syncs(first: u64, seeds: u64) -> ExitCode {
    if seeds == 1 {
        let report = sync_simulation::run(first, &sync_simulation::folder);
        println!("{}\n", report.journal.join("\n"));
    }
    let summary =
        sync_simulation::simulate(first..first.saturating_add(seeds), &sync_simulation::folder);
    summary.tally.iter().for_each(|(event, count)| println!("{count:>7}  {event}"));
    conclude(&summary.failures, seeds)
}

fn skipping_nights(first: u64, seeds: u64) -> ExitCode {
    let reports = night_simulation::simulate(first..first.saturating_add(seeds), 0);
    for event in night_simulation::events() {
        let all = reports.iter().flat_map(|(_, report)| &report.events);
        println!("{:>7}  {event}", all.filter(|it| **it == event).count());
    }
    let failures = reports
        .iter()
        .filter_map(|(seed, it)| Some(format!("seed {seed}: {}", it.breach.as_ref()?)));
    conclude(&Vec::from_iter(failures), seeds)
}

fn conclude(failures: &[String], seeds: u64) -> ExitCode {
    failures.iter().for_each(|failure| println!("{failure}"));
    println!("{} of {seeds} seeds broke a promise", failures.len());
    if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
