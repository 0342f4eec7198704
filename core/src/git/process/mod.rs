//! One running git, apart from the user's configuration.
//!
//! It is started by `std`, since tokio may install a signal handler. Nothing is written to it
//! through a pipe, which would raise SIGPIPE in a C host if git had died: its input is a file.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use super::failure;
use crate::error::{Cause, Result};
pub(super) use system::Pipe;
use system::Tree;

const INHERITED: [&str; 11] = [
    "PATH",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];
const ENVIRONMENT: [(&str, &str); 6] = [
    // Failures are told apart by their English text.
    ("LC_ALL", "C"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    // Git for Windows makes up a `HOME`.
    ("GIT_CONFIG_GLOBAL", NOWHERE),
    ("GIT_ATTR_NOSYSTEM", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Or it would write after every commit.
    ("GIT_FLUSH", "0"),
];
const PIPE_BYTES: usize = 64 << 10;
/// Whoever can push chooses the length of a message.
const MAX_FIELD_BYTES: usize = 16 << 20;
const COMPLAINT_BYTES: u64 = 1500;
/// Between a process closing its output and its exit.
const EXIT_POLL: Duration = Duration::from_millis(1);

/// Without `HOME` git finds no user's configuration, and with `git_dir` no repository but that.
pub(super) fn git(git_dir: impl AsRef<std::ffi::OsStr>) -> Command {
    let names = INHERITED.iter().chain(system::INHERITED);
    let inherited = names.filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new("git");
    command.env_clear().envs(inherited).envs(ENVIRONMENT).env("GIT_DIR", git_dir);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    command
}

/// For a command that needs no repository. Git for Windows knows this name too.
pub(super) const NOWHERE: &str = "/dev/null";

/// Dropping it kills git and its helpers.
pub(super) struct Process {
    tree: Tree,
    has_exited: bool,
    /// Its standard error, unless that is its output.
    complaints: Option<File>,
}

/// What a git writes. It ends only if git succeeds, so a part can never pass for the whole.
pub(super) struct Output<R = Pipe> {
    pipe: BufReader<R>,
    process: Option<Process>,
}

impl Process {
    pub(super) fn start(command: Command) -> Result<Output> {
        let (process, pipe) = Self::start_piped(command)?;
        Output::new(pipe, Some(process))
    }

    pub(super) fn start_piped(mut command: Command) -> Result<(Self, PipeReader)> {
        let (reader, writer) = io::pipe().map_err(cannot_run)?;
        let complaints = tempfile::tempfile().map_err(failure::temporary_file)?;
        command.stdout(writer).stderr(complaints.try_clone().map_err(cannot_run)?);
        Ok((Self::spawn(command, Some(complaints))?, reader))
    }

    /// The output is git's standard error, and the caller finishes the process.
    pub(super) fn start_for_progress(mut command: Command) -> Result<(Self, Output)> {
        let (reader, writer) = io::pipe().map_err(cannot_run)?;
        command.stderr(writer);
        Ok((Self::spawn(command, None)?, Output::new(reader, None)?))
    }

    /// For a command whose output is small.
    pub(super) async fn lines(command: Command) -> Result<Vec<String>> {
        let mut output = Self::start(command)?;
        let mut lines = Vec::new();
        while let Some(line) = output.text(b'\n').await? {
            lines.push(line);
        }
        Ok(lines)
    }

    fn spawn(command: Command, complaints: Option<File>) -> Result<Self> {
        let tree = Tree::spawn(command).map_err(cannot_run)?;
        Ok(Self { tree, has_exited: false, complaints })
    }

    /// Comes after the end of its output. `said` is what was read of its standard error.
    pub(super) async fn finish(mut self, said: &str) -> Result<()> {
        let status = loop {
            match self.tree.try_wait().transpose() {
                Some(status) => break status,
                None => tokio::time::sleep(EXIT_POLL).await,
            }
        };
        self.has_exited = true;
        let status = status.map_err(cannot_run)?;
        if status.success() {
            return Ok(());
        }
        let complaint = self.complaints.as_mut().and_then(|file| last_words(file).ok());
        Err(failure::classify(status, complaint.as_deref().unwrap_or(said).trim()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.has_exited {
            self.tree.kill();
        }
    }
}

fn last_words(file: &mut File) -> io::Result<String> {
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(COMPLAINT_BYTES)))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn cannot_run(error: io::Error) -> Cause {
    match error.kind() {
        io::ErrorKind::NotFound => Cause::NoGit("there is no git on the PATH".to_owned()),
        _ => Cause::Interrupted(format!("git cannot be run: {error}")),
    }
}

impl Output {
    fn new(pipe: PipeReader, process: Option<Process>) -> Result<Self> {
        Ok(Self::of(system::pipe(pipe).map_err(cannot_run)?, process))
    }
}

impl<R: AsyncRead + Unpin> Output<R> {
    pub(super) fn of(pipe: R, process: Option<Process>) -> Self {
        Self { pipe: BufReader::with_capacity(PIPE_BYTES, pipe), process }
    }

    async fn fill(&mut self) -> Result<&[u8]> {
        if self.pipe.fill_buf().await.map_err(cannot_run)?.is_empty()
            && let Some(process) = self.process.take()
        {
            process.finish("").await?;
        }
        Ok(self.pipe.buffer())
    }

    pub(super) async fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.fill().await?.first().copied())
    }

    /// Passes the byte that was peeked at.
    pub(super) fn skip(&mut self) {
        self.pipe.consume(1);
    }

    /// Reads through `end` and appends what it read to `kept`, until that has `most` bytes.
    pub(super) async fn read(&mut self, end: u8, kept: &mut Vec<u8>, most: usize) -> Result<()> {
        loop {
            let buffer = self.fill().await?;
            let found = memchr::memchr(end, buffer);
            let length = found.map_or(buffer.len(), |index| index + 1);
            kept.extend_from_slice(&buffer[..length.min(most.saturating_sub(kept.len()))]);
            self.pipe.consume(length);
            if found.is_some() || length == 0 {
                return Ok(());
            }
        }
    }

    /// What comes before `end`, cut if it is too long. None once the output has ended.
    pub(super) async fn bytes(&mut self, end: u8) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        self.read(end, &mut bytes, MAX_FIELD_BYTES).await?;
        let has_ended = bytes.is_empty();
        bytes.pop_if(|last| *last == end);
        Ok((!has_ended).then_some(bytes))
    }

    /// The same, with a replacement character for what is not UTF-8.
    pub(super) async fn text(&mut self, end: u8) -> Result<Option<String>> {
        Ok(self.bytes(end).await?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Starts a helper that shares its output, and both then wait for minutes.
    fn parent_and_helper() -> Command {
        let (shell, script) = if cfg!(windows) {
            ("cmd", ["/c", "cmd /c echo started^& ping -n 600 127.0.0.1 ^>NUL"])
        } else {
            ("sh", ["-c", "sleep 600 & echo started; wait"])
        };
        let mut command = Command::new(shell);
        command.args(script);
        command
    }

    #[test]
    fn dropping_a_process_ends_its_helpers_and_so_its_output() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async {
            let (process, pipe) = Process::start_piped(parent_and_helper()).unwrap();
            let mut output = Output::new(pipe, None).unwrap();
            assert_eq!(output.text(b'\n').await.unwrap().unwrap().trim(), "started");
            let early = tokio::time::timeout(Duration::from_millis(100), output.peek()).await;
            assert!(early.is_err(), "it ended by itself");
            drop(process);
            let end = tokio::time::timeout(Duration::from_secs(60), output.peek()).await;
            assert_eq!(end.unwrap().unwrap(), None);
        });
    }
}
