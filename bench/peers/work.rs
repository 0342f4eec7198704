//! The four comparisons. Each prints a table, and checks every run against the server's rows.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use fake_github::{Config, HOUR, Kind, Server};
use tempfile::TempDir;

use crate::process::Run;
use crate::tools::{Stream, Task, Tool, Tools};

const REPOSITORY: &str = "bench/repo";
const LISTS: [(Stream, Kind); 2] = [(Stream::Pulls, Kind::Pulls), (Stream::Issues, Kind::Issues)];
const LATENCY: Duration = Duration::from_millis(100);
const MOST_RUNS: usize = 5;
/// No further run is started once a tool's runs have taken this long.
const PATIENCE: Duration = Duration::from_secs(25);

type Keys = HashSet<(Stream, String)>;

macro_rules! row {
    ($($cell:expr),* $(,)?) => { println!("| {} |", [$($cell.to_string()),*].join(" | ")) };
}

/// The CPU, the memory and the time to the first row of a full read.
pub(crate) fn cost(tools: &Tools, sizes: &[u64]) -> Result<()> {
    header(&["Read", "Tool", "Runs", "CPU", "Over the floor", "Peak memory", "First row"]);
    for ((stream, kind), &size) in
        LISTS.into_iter().flat_map(|it| sizes.iter().map(move |n| (it, n)))
    {
        let server = start(Duration::ZERO)?;
        server.state().generate(REPOSITORY, &[kind], size);
        let (url, streams) = (server.url(), [stream]);
        let (task, read) = (task(&url, REPOSITORY, &streams), format!("{size} {}", stream.kind()));
        let floors = repeat(|home| {
            let (run, items) = tools.floor(&task, home.path())?;
            ensure!(items as u64 == size, "the floor passed {items} items");
            Ok(run)
        })?;
        let floor = median(&floors, |run| run.cpu);
        let report = |name: &str, runs: &[Run], first_row: String| {
            let (cpu, peak) = (median(runs, |run| run.cpu), median(runs, |run| run.peak_bytes));
            let (ratio, peak) = (cpu.div_duration_f64(floor), peak as f64 / 1e6);
            let (ratio, peak) = (format!("{ratio:.2}"), format!("{peak:.1} MB"));
            row![read, name, runs.len(), seconds(cpu), ratio, peak, first_row];
        };
        report("The floor", &floors, String::new());
        let truth = truth(&server, REPOSITORY, &streams);
        for &tool in &tools.chosen {
            let runs = repeat(|home| whole(tools.run(tool, &task, home.path())?, tool, &truth))?;
            let first_row = median(&runs, |run| run.first_row).as_secs_f64() * 1e3;
            report(tool.name(), &runs, format!("{first_row:.0} ms"));
        }
    }
    Ok(())
}

/// The wall time of a full read from a distant server.
pub(crate) fn latency(tools: &Tools) -> Result<()> {
    header(&["Read", "Tool", "Runs", "Requests", "Time", "Over requests × latency"]);
    for (stream, kind, count, size) in [
        (Stream::Pulls, Kind::Pulls, 1, 5000),
        (Stream::Issues, Kind::Issues, 1, 5000),
        (Stream::Pulls, Kind::Pulls, 50, 150),
    ] {
        let server = start(LATENCY)?;
        // As on github.com, which is where a connection paces itself.
        server.state().config.budget = Some(15_000);
        server.state().generate_organization("bench", count, &[kind], size);
        let (url, streams) = (server.url(), [stream]);
        let names = (1..=count).map(|n| format!("bench/repo-{n}"));
        let truth = names.flat_map(|name| truth(&server, &name, &streams)).collect();
        let (repositories, read) = match count {
            1 => ("bench/repo-1", format!("{size} {}", stream.kind())),
            _ => ("bench/*", format!("{count} × {size} {}", stream.kind())),
        };
        for &tool in &tools.chosen {
            let task = Task { count, ..task(&url, repositories, &streams) };
            let runs = repeat(|home| whole(tools.run(tool, &task, home.path())?, tool, &truth))?;
            let (requests, wall) =
                (take_requests(&server) / runs.len() as u32, median(&runs, |run| run.wall));
            let ratio = format!("{:.2}", wall.div_duration_f64(LATENCY * requests));
            row![read, tool.name(), runs.len(), requests, seconds(wall), ratio];
        }
    }
    Ok(())
}

/// The requests for 1,000 pulls with their reviews and commits.
pub(crate) fn requests(tools: &Tools) -> Result<()> {
    header(&["Tool", "Requests at first", "When nothing has changed"]);
    let server = start(Duration::ZERO)?;
    server.state().generate_pulls(REPOSITORY, 1000);
    // The newest pull is at the edge of a feed's `settle_seconds`, within which rows come again.
    server.state().clock.advance(HOUR);
    let (url, streams) = (server.url(), [Stream::Pulls, Stream::Reviews, Stream::Commits]);
    let task = Task { is_incremental: true, ..task(&url, REPOSITORY, &streams) };
    for &tool in &tools.chosen {
        let home = TempDir::new()?;
        whole(tools.run(tool, &task, home.path())?, tool, &truth(&server, REPOSITORY, &streams))?;
        let first = take_requests(&server);
        tools.run(tool, &task, home.path())?;
        row![tool.name(), first, take_requests(&server)];
    }
    Ok(())
}

/// The rows that exist throughout and do not arrive, when others change between requests.
pub(crate) fn losses(tools: &Tools) -> Result<()> {
    const ROWS: u64 = 2000;
    header(&["Read", "Tool", "Missing after the run", "After the next run too"]);
    let incremental = tools.chosen.iter().map(|&tool| (tool, true));
    let ways = Vec::from_iter([(Tool::Ours, false)].into_iter().chain(incremental));
    let cases = LISTS.into_iter().flat_map(|list| ways.iter().map(move |way| (list, *way)));
    for ((stream, kind), (tool, is_incremental)) in cases {
        let (server, home) = (start(Duration::ZERO)?, TempDir::new()?);
        server.state().generate(REPOSITORY, &[kind], ROWS);
        // A stride that shares no factor with the number of rows visits each once.
        let mut numbers = (1..).map(|step| 1 + step * 787 % ROWS);
        server.state().set_hook(move |state, request| {
            if request.path().ends_with(stream.kind()) {
                let mut repo = state.repo(REPOSITORY);
                numbers.by_ref().take(2).for_each(|number| _ = repo.edit_issue(number, |_| {}));
                numbers.by_ref().take(1).for_each(|number| _ = repo.delete_issue(number));
            }
            None
        });
        let (url, streams) = (server.url(), [stream]);
        let task = Task { is_incremental, ..task(&url, REPOSITORY, &streams) };
        let first = tools.run(tool, &task, home.path())?;
        server.state().clear_hook();
        let mut missing = truth(&server, REPOSITORY, &streams);
        let counts = [first, tools.run(tool, &task, home.path())?].map(|run| {
            run.rows.iter().for_each(|row| _ = missing.remove(row));
            missing.len()
        });
        let way = if is_incremental { "incremental" } else { "full" };
        row![format!("{ROWS} {}, {way}", stream.kind()), tool.name(), counts[0], counts[1]];
    }
    Ok(())
}

fn start(latency: Duration) -> Result<Server> {
    let mut config =
        Config { latency, budget: Some(1_000_000), record: false, ..Config::default() };
    // For Meltano.
    config.graphql.anonymous = true;
    Ok(Server::start(config)?)
}

fn task<'a>(url: &'a str, repositories: &'a str, streams: &'a [Stream]) -> Task<'a> {
    Task { url, repositories, count: 1, streams, is_incremental: false }
}

fn truth(server: &Server, repository: &str, streams: &[Stream]) -> Keys {
    let mut state = server.state();
    let repo = state.repo(repository);
    let listed = |kind| Vec::from_iter(repo.truth(kind).into_iter().map(|row| row.key));
    let nested = |kind| Vec::from_iter(repo.truth(kind).into_iter().map(|row| row.key));
    let keys = |stream| match stream {
        Stream::Pulls => listed(Kind::Pulls),
        Stream::Issues => listed(Kind::Issues),
        Stream::Reviews => nested(Kind::Reviews),
        Stream::Commits => nested(Kind::PullCommits),
    };
    streams.iter().flat_map(|&it| keys(it).into_iter().map(move |key| (it, key))).collect()
}

/// A figure counts only if the run gave exactly the server's rows.
fn whole(mut run: Run, tool: Tool, truth: &Keys) -> Result<Run> {
    let rows: Keys = std::mem::take(&mut run.rows).into_iter().collect();
    let (name, right) = (tool.name(), rows.intersection(truth).count());
    ensure!(rows == *truth, "{name} gave {} rows, with {right} of {}", rows.len(), truth.len());
    Ok(run)
}

fn repeat(run: impl Fn(TempDir) -> Result<Run>) -> Result<Vec<Run>> {
    let mut runs: Vec<Run> = Vec::new();
    while runs.len() < MOST_RUNS && runs.iter().map(|run| run.wall).sum::<Duration>() < PATIENCE {
        runs.push(run(TempDir::new()?)?);
    }
    Ok(runs)
}

/// Of an even number, the lower.
fn median<T: Ord>(runs: &[Run], figure: impl Fn(&Run) -> T) -> T {
    let mut figures: Vec<_> = runs.iter().map(figure).collect();
    figures.sort();
    figures.swap_remove((runs.len() - 1) / 2)
}

fn take_requests(server: &Server) -> u32 {
    std::mem::take(&mut server.state().traffic).requests as u32
}

fn header(names: &[&str]) {
    println!("\n| {} |\n|{}", names.join(" | "), " --- |".repeat(names.len()));
}

fn seconds(time: Duration) -> String {
    format!("{:.3} s", time.as_secs_f64())
}
