//! `cargo xtask simulate`: the tests' simulation, for as many seeds as it is told.

use std::process::ExitCode;

use clap::Parser;
use pz_github_tests::simulation::{SUBJECTS, Scenario, Subject, plugin, run, simulate};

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
}

fn main() -> ExitCode {
    let Arguments { seeds, first, kind } = Arguments::parse();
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
    summary.failures.iter().for_each(|failure| println!("{failure}"));
    println!("{} of {seeds} seeds broke a promise", summary.failures.len());
    if summary.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
