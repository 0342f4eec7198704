//! On a pseudo-terminal.

use std::io::Read;

use fake_github::{Fault, Kind, Secondary};
use pty_process::Size;
use pty_process::blocking::{Command, open};
use pz_github_tests::REPO;

use super::{Ran, Shell, program};

impl Shell {
    /// All that reaches the screen counts as stdout.
    fn on_terminal(&self, width: u16, line: &str) -> Ran {
        let (mut screen, device) = open().unwrap();
        screen.resize(Size::new(50, width)).unwrap();
        let command = Command::new(program()).env_clear().envs(self.environment());
        let mut child =
            command.args(self.arguments(line)).current_dir(&self.home).spawn(device).unwrap();
        let mut shown = Vec::new();
        // Linux reports the other side's end as an error.
        drop(screen.read_to_end(&mut shown));
        let stdout = String::from_utf8(shown).unwrap();
        Ran { status: child.wait().unwrap().code(), stdout, stderr: String::new() }
    }
}

#[test]
fn a_terminal_gets_twenty_rows_that_fit_its_width() {
    let shell = Shell::with_rows(&[Kind::Issues], 150);
    for width in [12, 40, 80, 200] {
        let ran = shell.on_terminal(width, "read acme/app/issues").exits(0).prints("--limit");
        let rows: Vec<_> = ran.stdout.lines().filter(|line| line.starts_with('│')).collect();
        assert_eq!(rows.len(), 1 + 20);
        assert!(rows.iter().all(|row| row.chars().count() <= width.into()), "{}", ran.stdout);
        assert_eq!(shell.rig.traffic().requests, 1);
    }
    shell.on_terminal(80, "read acme/app/issues --format parquet").exits(2).prints("-o FILE");
}

#[test]
fn no_escape_from_the_server_reaches_the_screen() {
    const HOSTILE: &str = "a\u{1b}]0;b\u{7}\u{9b}31m\u{202e}c";
    let shell = Shell::new();
    shell.rig.server.state().repo(REPO).add_issue(|issue| issue.title = HOSTILE.into());
    let assert_harmless = |ran: Ran| {
        let shown = ran.prints("]0;b").stdout;
        assert!(
            !shown.contains("\u{1b}]") && !shown.contains(['\u{7}', '\u{9b}', '\u{202e}']),
            "{shown:?}"
        );
    };
    for format in ["table", "jsonl", "csv", "csv --no-csv-guard"] {
        let line = format!("read acme/app/issues --columns title --format {format}");
        assert_harmless(shell.on_terminal(80, &line).exits(0));
    }
    shell.rig.server.state().fail_repo(REPO, Fault::status(400, HOSTILE));
    for line in [
        "read acme/app/issues",
        "check acme/app --kinds issues",
        "sync acme/app --to lake --kinds issues",
    ] {
        assert_harmless(shell.on_terminal(200, line).exits(1));
    }
}

#[test]
fn a_rate_limit_shows_a_countdown_on_a_terminal_and_a_plain_line_elsewhere() {
    let shell = Shell::with_rows(&[Kind::Issues], 15);
    let line = "read acme/app/issues --set per_page=10 -o a.csv";
    let limit_the_second_page = || {
        let mut state = shell.rig.server.state();
        state.queue_passes(1);
        state.queue_fault(Fault::SecondaryLimit { status: 403, form: Secondary::RetryAfter(4) });
    };
    limit_the_second_page();
    let ran =
        shell.on_terminal(120, line).exits(0).prints("10 rows, 1 request, ").prints(" core left");
    let times = ran.stdout.split("waiting 00:00:").skip(1).map(|rest| &rest[..2]);
    let times: Vec<_> = times.collect();
    assert!(times.first() > times.last(), "{times:?}");

    limit_the_second_page();
    assert!(!shell.ok(line).says("waiting 00:00:0").stderr.contains(['\u{1b}', '\r']));
}
