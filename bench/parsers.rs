//! The decoder on the fake server's full-size pages, and the parser of git's output.

#![expect(clippy::unwrap_used, reason = "any failure ends the benchmark")]

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use fake_github::{Config, Kind, Server};
use pz_github_core::ReadOptions;
use pz_github_core::parsers::{Parsers, count_records};

const ROWS: usize = 100;
const COMMITS: usize = 1000;

fn decoder(criterion: &mut Criterion) {
    let server = Server::start(Config::default()).unwrap();
    let kinds = [Kind::Issues, Kind::Pulls];
    server.state().generate("bench/repo", &kinds, ROWS as u64);
    let mut group = criterion.benchmark_group("decoder");
    for (kind, extra) in kinds.into_iter().flat_map(|kind| [(kind, ""), (kind, "all")]) {
        let entity = format!("bench/repo/{}", kind.path());
        let url = format!("{}/repos/{entity}?state=all&per_page={ROWS}", server.url());
        let page = ureq::get(url).call().unwrap().body_mut().read_to_string().unwrap();
        let parsers = Parsers::of(
            &entity.parse().unwrap(),
            &ReadOptions::new().extra_columns(extra.split_terminator(',')),
        )
        .unwrap();
        let decode = |page| assert_eq!(parsers.page(page).unwrap().num_rows(), ROWS);
        group.throughput(Throughput::BytesDecimal(page.len() as u64));
        group.bench_function(format!("{} {extra}", kind.path()).trim(), |bencher| {
            bencher.iter_batched(|| page.clone(), decode, BatchSize::LargeInput);
        });
    }
}

fn git_parser(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("git parser");
    for (name, patches) in [("counts", false), ("patches", true)] {
        let output: String = (0..COMMITS).map(|n| commit(n, patches)).collect();
        group.throughput(Throughput::Elements(COMMITS as u64));
        group.bench_function(name, |bencher| {
            let parse = || count_records(output.as_bytes(), true, patches);
            bencher.iter(|| assert_eq!(parse(), Some(4 * COMMITS)));
        });
    }
}

/// As `git diff-tree` prints one that changes twenty lines in each of three files.
fn commit(n: usize, with_patches: bool) -> String {
    let id = format!("{n:040x}");
    let each = |entry: &dyn Fn(&str) -> String| ["src/a.rs", "src/b.rs", "c"].map(entry).concat();
    let lines = "-    let value = compute(1);\n+    let value = compute(2);\n".repeat(20);
    let patch = |path: &str| format!("diff --git a/{path} b/{path}\n@@ -1,20 +1,20 @@\n{lines}");
    [
        format!(
            "\x01{id}\n{n}\n{n}\nuser1@example.com\nuser1\nci\nci@example.com\n{id}\nEdit\n\0\n"
        ),
        each(&|path| format!(":100644 100644 {id} {id} M\0{path}\0")),
        each(&|path| format!("20\t20\t{path}\0")),
        if with_patches { format!("\0{}", each(&patch)) } else { String::new() },
    ]
    .concat()
}

criterion_group!(benches, decoder, git_parser);
criterion_main!(benches);
