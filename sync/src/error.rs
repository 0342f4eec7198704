//! Why a sync, or one kind of it, failed.

use std::fmt::Display;

use serde::de::DeserializeOwned;

/// The result of a call of this library.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each text names the cause and, where there is one, the fix. None holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Other arguments would mend it.
    #[error("{0}")]
    Usage(String),
    /// GitHub failed or refused, or an option of a read is wrong.
    #[error(transparent)]
    GitHub(#[from] pz_github_core::Error),
    /// The destination cannot be read or written.
    #[error("{0}")]
    Storage(String),
    /// Stored rows turned out to be unreadable. The table reports them as lost when it is next opened.
    #[error("{0}")]
    Damaged(String),
    /// Another writer holds the destination, or has changed it.
    #[error("{0}")]
    Conflict(String),
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::Storage(error.to_string())
    }
}

pub(crate) trait Context<T> {
    /// Gives `cannot <verb> <place>: <cause>`.
    fn or_cannot(self, verb: &str, place: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn or_cannot(self, verb: &str, place: impl Display) -> Result<T> {
        self.map_err(|cause| {
            // Arrow and Parquet keep only the text of the system's error.
            let cause = cause.to_string().replace("External: ", "");
            let fix = match () {
                () if cause.contains("Too many open files") => "; raise the limit with `ulimit -n`",
                () if cause.contains("File too large") => "; raise the limit with `ulimit -f`",
                () => "",
            };
            Error::Storage(format!("cannot {verb} {place}: {cause}{fix}"))
        })
    }
}

/// Stored JSON.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, place: impl Display, fix: &str) -> Result<T> {
    let damaged = |error| Error::Storage(format!("{place} is damaged ({error}); {fix}"));
    serde_json::from_str(text).map_err(damaged)
}

/// For a commit that found another version than it built on.
pub(crate) fn conflict(table: impl Display) -> Error {
    Error::Conflict(format!("another writer has changed {table}; let it end, and run this again"))
}

macro_rules! usage {
    ($($message:tt)*) => { $crate::Error::Usage(format!($($message)*)) };
}
pub(crate) use usage;
