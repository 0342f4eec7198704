//! git and its helpers as a process group.

use std::io::{self, PipeReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process_group};
pub(crate) use tokio::net::unix::pipe::Receiver as Pipe;

/// The git that comes with macOS finds the real one through this.
pub(super) const INHERITED: &[&str] = &["DEVELOPER_DIR"];

pub(super) struct Tree(Child);

impl Tree {
    pub(super) fn spawn(mut command: Command) -> io::Result<Self> {
        command.process_group(0).spawn().map(Self)
    }

    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    pub(super) fn kill(&mut self) {
        _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        _ = self.0.wait();
    }
}

pub(super) fn pipe(reader: PipeReader) -> io::Result<Pipe> {
    Pipe::from_owned_fd(reader.into())
}
