//! `commits/files` from a cached clone, beside git itself and PyDriller.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use pz_github_tests::{Draft, GitHistory};
use tempfile::TempDir;
use xtask::markdown::table;
use xtask::{Artifacts, FakeServer};

use crate::hosts::{self, Job, Route};

const FILES: usize = 1000;
const RUNS: usize = 3;
const PYDRILLER: &str = "pydriller==2.12";
/// Asks for each file's path, status and counts.
const PYDRILLER_SCRIPT: &str = "
import sys, pydriller
print(sum(1 for commit in pydriller.Repository(sys.argv[1]).traverse_commits()
    for file in commit.modified_files
    if (file.new_path, file.change_type, file.added_lines, file.deleted_lines)))";

pub(crate) fn file_changes(artifacts: &Artifacts, sizes: &[u32]) -> String {
    let python = install_pydriller(artifacts);
    let rows = sizes.iter().flat_map(|commits| compare(artifacts, &python, *commits));
    table(["Commits", "Reader", "Rows", "Peak memory", "Time", "Time over git's"], rows)
}

fn compare(artifacts: &Artifacts, python: &Path, commits: u32) -> Vec<[String; 6]> {
    eprintln!("{commits} commits");
    let (history, scratch) = (generate(commits), TempDir::new().unwrap());
    let served = format!("{}={}", hosts::REPOSITORY, history.path().display());
    let server = FakeServer::start(artifacts, &["--git", &served]).unwrap();
    let spec = hosts::spec(&format!("{}/commits/files", hosts::REPOSITORY));
    let job = Job { cache_dir: Some(scratch.path().into()), ..Job::new(artifacts, &server.url) };
    let read = |spec| Route::Library.read(&Job { spec, ..job.clone() });
    let median = |spec: &pz_plugin_abi::ReadSpec| {
        let mut runs: Vec<_> = (0..RUNS).map(|_| read(spec.clone())).collect();
        runs.sort_by_key(|run| run.time);
        runs.swap_remove(RUNS / 2)
    };
    let (cold, cached) = (read(spec.clone()), median(&spec));
    let patches = median(&spec.option("extra_columns", "patch"));

    let copy = scratch.path().join("copy");
    run(Command::new("git").args(["clone", "-q"]).args([history.path(), &copy]));
    let mut log = Command::new("git");
    log.current_dir(&copy).args(["log", "--raw", "--numstat", "-M", "-C"]).stdout(Stdio::null());
    let mut logs: Vec<_> = (0..RUNS).map(|_| run(&mut log).0).collect();
    logs.sort();
    let git = logs[RUNS / 2];
    let (drilled, count) = run(Command::new(python).args(["-c", PYDRILLER_SCRIPT]).arg(&copy));
    assert_eq!(count.trim(), cached.rows.to_string(), "PyDriller finds other rows");

    let row = |reader: &str, memory: &str, time: Duration| {
        let (seconds, ratio) = (time.as_secs_f64(), time.div_duration_f64(git));
        let (rows, time, ratio) = (cached.rows, format!("{seconds:.2} s"), format!("{ratio:.2}"));
        [commits.to_string(), reader.into(), rows.to_string(), memory.into(), time, ratio]
    };
    let ours = |reader, read: &hosts::Measured| row(reader, &read.memory_and_time()[0], read.time);
    vec![
        ours("The library, clone cached", &cached),
        ours("The same, with patches", &patches),
        ours("The library, empty cache", &cold),
        row("`git log --raw --numstat -M -C`", "", git),
        row("PyDriller", "", drilled),
    ]
}

/// Each commit edits a few lines in one to five files of 300 lines. One in twenty also moves one.
fn generate(commits: u32) -> GitHistory {
    let mut rng = Rng::with_seed(1);
    let line =
        |rng: &mut Rng| format!("    let value_{} = compute({});\n", rng.u16(..), rng.u64(..));
    let path = |rng: &mut Rng| format!("src/module_{}/file_{}.rs", rng.u8(..40), rng.u64(..));
    let mut files: Vec<(String, Vec<String>)> =
        (0..FILES).map(|_| (path(&mut rng), (0..300).map(|_| line(&mut rng)).collect())).collect();
    let history = GitHistory::default();
    history.import((0..commits).map(|n| {
        let mut draft = Draft::on("main", 1_500_000_000 + 600 * i64::from(n));
        for edit in 0..rng.usize(1..=5) {
            let (name, lines) = &mut files[rng.usize(..FILES)];
            if edit == 0 && n % 20 == 19 {
                draft = draft.remove(std::mem::replace(name, path(&mut rng)));
            }
            for _ in 0..rng.u8(1..10) {
                lines[rng.usize(..300)] = line(&mut rng);
            }
            draft = draft.put(name, lines.concat());
        }
        draft
    }));
    // With deltas between versions of a file, as GitHub would send it.
    history.git(&["repack", "-adfq"]);
    history
}

fn install_pydriller(artifacts: &Artifacts) -> PathBuf {
    let environment = artifacts.target_dir.join("pydriller");
    let python = environment.join("bin/python");
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment));
    }
    run(Command::new(&python).args(["-m", "pip", "install", "--quiet", PYDRILLER]));
    python
}

fn run(command: &mut Command) -> (Duration, String) {
    let started = Instant::now();
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    (started.elapsed(), String::from_utf8(output.stdout).unwrap())
}
