//! What `cargo xtask simulate` runs: the simulation, for as many seeds as it is told.
//!
//! Its arguments are the first seed, how many, and perhaps one kind.

use std::process::ExitCode;

use pz_github_tests::simulation::{SUBJECTS, Scenario, Subject, plugin, run, simulate};

fn main() -> ExitCode {
    let numbers: Vec<u64> = std::env::args().skip(1).filter_map(|it| it.parse().ok()).collect();
    let [first, seeds] = numbers[..] else {
        eprintln!("Nothing was simulated: run `cargo xtask simulate`.");
        return ExitCode::SUCCESS;
    };
    let kind = std::env::args().nth(3).filter(|it| !it.starts_with("--"));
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
