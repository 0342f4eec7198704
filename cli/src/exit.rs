//! How a run ends.

use std::io;
use std::process::ExitCode;

use pz_github_core::ErrorKind;

use crate::terminal;

/// In rising order of weight: a run ends with the heaviest that it met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Success,
    Behind,
    Failure,
    Usage,
    Interrupted,
}

/// An error that a different command line would mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Interrupted;

macro_rules! usage {
    ($($message:tt)*) => { anyhow::Error::new($crate::exit::Usage(format!($($message)*))) };
}
pub(crate) use usage;

impl Exit {
    pub(crate) fn report(error: &anyhow::Error) -> Self {
        // Whoever closes the pipe, such as `head`, has all that it wants.
        if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe)
        {
            return Self::Success;
        }
        terminal::say(format_args!("error: {error:#}"));
        let of_core = match error.downcast_ref() {
            Some(pz_github_sync::Error::Usage(_)) => return Self::Usage,
            Some(pz_github_sync::Error::GitHub(error)) => Some(error),
            _ => error.downcast_ref::<pz_github_core::Error>(),
        };
        if error.is::<Usage>() || of_core.is_some_and(|it| it.kind == ErrorKind::InvalidConfig) {
            Self::Usage
        } else if error.is::<Interrupted>() {
            Self::Interrupted
        } else {
            Self::Failure
        }
    }

    pub(crate) fn number(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Usage => 2,
            Self::Behind => 3,
            Self::Interrupted => 130,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.number().into()
    }
}
