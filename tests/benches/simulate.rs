//! What `cargo xtask simulate` runs: the simulation, for as many seeds as it is told.

use std::process::ExitCode;

use pz_github_tests::simulation::{Scenario, plugin, run, simulate};

fn main() -> ExitCode {
    let numbers: Vec<u64> = std::env::args().skip(1).filter_map(|it| it.parse().ok()).collect();
    let [first, seeds] = numbers[..] else {
        eprintln!("Nothing was simulated: run `cargo xtask simulate`.");
        return ExitCode::SUCCESS;
    };
    if seeds == 1 {
        println!("{}\n", run(Scenario::new(first), plugin).journal.join("\n"));
    }
    let summary = simulate(first..first.saturating_add(seeds));
    println!("{}", summary.tally);
    summary.failures.iter().for_each(|failure| println!("{failure}"));
    println!("{} of {seeds} seeds broke a promise", summary.failures.len());
    if summary.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
