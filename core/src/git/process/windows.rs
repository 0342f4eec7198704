//! git and its helpers as a job object.

use std::io::{self, PipeReader};
use std::os::windows::io::OwnedHandle;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
pub(crate) use tokio::fs::File as Pipe;
use windows::Win32::System::Threading::CREATE_NO_WINDOW;

/// Without the first, a process can use neither sockets nor TLS.
pub(super) const INHERITED: &[&str] =
    &["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "TEMP", "TMP"];

pub(super) struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    /// The job ends with the host, even a killed one. A child cannot inherit a lock here, so a git
    /// that lived on would write to a clone that nobody holds.
    pub(super) fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        // A console of its own, unseen, also keeps the host's Ctrl-C from it.
        command.wrap(CreationFlags(CREATE_NO_WINDOW.0)).wrap(JobObject).wrap(KillOnDrop);
        command.spawn().map(Self)
    }

    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    pub(super) fn kill(&mut self) {
        _ = self.0.kill();
    }
}

/// An anonymous pipe cannot be polled, so a thread waits on it. The end of git wakes that thread.
pub(super) fn pipe(reader: PipeReader) -> io::Result<Pipe> {
    Ok(Pipe::from_std(OwnedHandle::from(reader).into()))
}
