//! The memory, speed and start-up of the shim and the library.

use std::time::{Duration, Instant};

use xtask::markdown::table;
use xtask::{Artifacts, FakeServer};

use crate::hosts::{self, Job, Route};

/// Slower than the server, so that pages would pile up if nothing held the read back.
const SLOW_PAUSE_PER_ROW: Duration = Duration::from_micros(500);
/// Long enough to tell a batch after the first page from one after the second.
const LATENCY_MS: &str = "200";

pub(crate) fn print(artifacts: &Artifacts, pulls: &[u32], repositories: &[u32], starts: usize) {
    println!("{}", full_reads(artifacts, pulls));
    println!("A slow host pauses {SLOW_PAUSE_PER_ROW:?} for each row. Memory is the resident peak");
    println!("of the shim, or of the library together with a small host.\n");
    println!("{}", organizations(artifacts, repositories));
    println!("{}", handshakes(artifacts, starts));
    println!("{}", first_batches(artifacts));
    println!("The requests may include the next page's, which leaves as the first batch is taken.");
}

fn server_with(artifacts: &Artifacts, pulls: u32, latency_ms: &str) -> (FakeServer, Job) {
    let repository = format!("{}={pulls}", hosts::REPOSITORY);
    let arguments = ["--generate", &repository, "--latency-ms", latency_ms];
    let server = FakeServer::start(artifacts, &arguments).unwrap();
    let job = Job::new(artifacts, &server.url);
    (server, job)
}

fn full_reads(artifacts: &Artifacts, sizes: &[u32]) -> String {
    let mut rows = Vec::new();
    for &pulls in sizes {
        let (_server, job) = server_with(artifacts, pulls, "0");
        for route in Route::ALL {
            for (host, pause_per_row) in [("fast", Duration::ZERO), ("slow", SLOW_PAUSE_PER_ROW)] {
                eprintln!("{pulls} pulls, {route}, {host} host");
                let read = route.read(&Job { pause_per_row, ..job.clone() });
                assert_eq!(read.rows, pulls);
                let [memory, time] = read.memory_and_time();
                rows.push([pulls.to_string(), route.to_string(), host.into(), memory, time]);
            }
        }
    }
    table(["Pulls", "Through", "Host", "Peak memory", "Time"], rows)
}

fn organizations(artifacts: &Artifacts, sizes: &[u32]) -> String {
    let mut rows = Vec::new();
    for repositories in sizes {
        let server =
            FakeServer::start(artifacts, &["--generate-org", &format!("org={repositories}")])
                .unwrap();
        for kind in ["issues", "pulls", "pulls/stats"] {
            let spec = hosts::spec(&format!("org/*/{kind}")).option("feed", true);
            let read = Route::Shim.read(&Job { spec, ..Job::new(artifacts, &server.url) });
            assert_eq!(read.rows, 3 * repositories);
            let [memory, time] = read.memory_and_time();
            rows.push([repositories.to_string(), format!("`{kind}`"), memory, time]);
        }
    }
    table(["Repositories", "First run of a feed of", "Peak memory", "Time"], rows)
}

fn handshakes(artifacts: &Artifacts, starts: usize) -> String {
    let handshake = |_| {
        let started = Instant::now();
        let process = hosts::start_shim(&artifacts.shim);
        let _answered = process.shake_hands();
        started.elapsed()
    };
    let mut times: Vec<_> = (0..starts).map(handshake).collect();
    times.sort();
    let row =
        [starts.to_string(), milliseconds(times[starts / 2]), milliseconds(times[starts - 1])];
    table(["Starts of the shim", "Median to its handshake", "Worst"], [row])
}

fn first_batches(artifacts: &Artifacts) -> String {
    let rows = Route::ALL.map(|route| {
        let (_server, job) = server_with(artifacts, 1000, LATENCY_MS);
        let read = route.read(&Job { first_batch_only: true, ..job });
        let requests = read.requests.to_string();
        let latency = format!("{LATENCY_MS} ms");
        [route.to_string(), latency, read.rows.to_string(), milliseconds(read.time), requests]
    });
    table(["First batch through", "Each page takes", "Rows", "Time", "Requests seen"], rows)
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
