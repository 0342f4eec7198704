//! `read --state`: a feed's token in a file.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::Path;

use anyhow::{Context, Result};
use pz_github_core::{Checkpoint, Error, ErrorKind, Kind, ReadOptions};

use crate::destination::scheme;
use crate::exit::usage;
use crate::output::Output;

#[derive(Debug)]
pub(crate) struct StateFile<'a> {
    path: &'a Path,
    /// Opened first, so that no rows go out whose position cannot be saved.
    next: Output,
}

impl<'a> StateFile<'a> {
    pub(crate) fn open(path: &'a Path, kind: &Kind, output: Option<&Path>) -> Result<Self> {
        if let Some(scheme) = scheme(&path.to_string_lossy()) {
            return Err(usage!("--state takes a path on this machine, and not {scheme}://"));
        }
        if !kind.takes("feed") {
            return Err(usage!("{} has no cursor to go on from; leave out --state", kind.name()));
        }
        if output.map(std::path::absolute).transpose()? == Some(std::path::absolute(path)?) {
            return Err(usage!("-o and --state are the same; name two files"));
        }
        Ok(Self { path, next: Output::open(Some(path))? })
    }

    /// A file that is missing or empty starts the feed.
    pub(crate) fn resume(&self, options: ReadOptions) -> Result<ReadOptions> {
        let bytes = match fs::read(self.path) {
            Err(error) if error.kind() == NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", self.path.display()))?,
        };
        let token = Some(String::from_utf8_lossy(&bytes)).filter(|text| !text.trim().is_empty());
        let checkpoint = token.map(|text| text.parse::<Checkpoint>()).transpose();
        Ok(options.feed(true).resume(checkpoint.map_err(|error| self.explain(error))?))
    }

    /// The file may be someone's own, given by mistake, so the advice is not to delete it.
    pub(crate) fn explain(&self, mut error: Error) -> Error {
        if error.kind == ErrorKind::InvalidState {
            error.hint = Some(format!(
                "to start over, give --state a new file in place of {}",
                self.path.display()
            ));
        }
        error
    }

    pub(crate) fn save(mut self, checkpoint: Option<Checkpoint>) -> Result<()> {
        let Some(checkpoint) = checkpoint else { return Ok(()) };
        self.next.write(format!("{checkpoint}\n").as_bytes())?;
        self.next.finish()
    }
}
