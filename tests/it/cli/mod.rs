//! The real `pz-github`, run as people and scripts run it.

mod check_live;
mod cost;
mod damage;
mod deletions;
mod delta;
mod describe;
mod every_kind;
mod examples;
mod faults;
mod feed;
mod folder;
mod git;
mod held_back;
mod kills;
mod read;
mod servers;
mod signals;
mod status;
mod sync;
mod sync_failures;
mod sync_options;
mod terminal;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use fake_github::{Config, Kind, TOKEN};
use pz_github_tests::{REPO, Rig};
use tempfile::TempDir;
use xtask::Profile;

/// A server, and an empty working directory to run the program in.
struct Shell {
    rig: Rig,
    home: TempDir,
    token: &'static str,
    /// Further ones, for a destination.
    variables: pz_github_sync::Variables,
}

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn program() -> &'static Path {
    &xtask::build(Profile::Debug).unwrap().cli
}

impl Shell {
    fn new() -> Self {
        Self::serving(Config::default())
    }

    fn serving(config: Config) -> Self {
        Self {
            rig: Rig::new(config),
            home: TempDir::new().unwrap(),
            token: TOKEN,
            variables: Default::default(),
        }
    }

    /// With that many settled rows of each of `kinds`.
    fn with_rows(kinds: &[Kind], rows: u64) -> Self {
        let shell = Self::new();
        for kind in kinds {
            (0..rows).for_each(|_| shell.rig.server.state().repo(REPO).add(*kind));
        }
        shell.rig.advance(2 * fake_github::HOUR);
        shell
    }

    fn anonymous(self) -> Self {
        Self { token: "", ..self }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// The words of `line`, and always the server's address.
    fn arguments(&self, line: &str) -> Vec<String> {
        let url = ["--url".to_owned(), self.rig.server.url()];
        line.split_whitespace().map(str::to_owned).chain(url).collect()
    }

    fn environment(&self) -> [(&'static str, OsString); 4] {
        [
            ("GH_ENTERPRISE_TOKEN", self.token.into()),
            ("HOME", self.home.path().into()),
            ("PATH", std::env::var_os("PATH").unwrap()),
            ("TERM", "xterm".into()),
        ]
    }

    fn command_of(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment()).envs(&self.variables).current_dir(&self.home);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.command_of(program());
        command.args(self.arguments(line));
        command
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    #[track_caller]
    fn ok(&self, line: &str) -> Ran {
        self.run(line).exits(0)
    }

    /// Gives a shell the first command that the messages advise, as someone would paste it.
    #[track_caller]
    fn follow(&self, ran: &Ran, more: &str) -> Ran {
        let said = ran.stdout.lines().chain(ran.stderr.lines());
        let mut advised = said.filter_map(|line| line.split_once("run: pz-github "));
        let (_, arguments) = advised.next().unwrap_or_else(|| panic!("no advice in {ran:?}"));
        let mut shell = self.command_of(Path::new("sh"));
        shell.args(["-c", &format!("exec \"$0\" {arguments} {more}")]).arg(program());
        shell.output().unwrap().into()
    }

    /// Lets a day pass, and repeats the sync.
    fn next_night(&self, arguments: &str) -> Ran {
        self.rig.advance(fake_github::DAY);
        self.rig.traffic();
        self.run(&format!("sync --to lake {arguments}"))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in {}", self.stderr);
        self
    }

    #[track_caller]
    fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in {}", self.stdout);
        self
    }

    #[track_caller]
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn in_one_line(self) -> Self {
        assert_eq!(self.stderr.lines().count(), 1, "{}", self.stderr);
        self
    }
}
