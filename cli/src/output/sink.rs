//! Stdout, or a file or an object that appears only when it is complete.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pz_github_sync::{StagedFile, Upload};

use crate::destination::{BUCKETS, scheme, variables};
use crate::exit::usage;

#[derive(Debug)]
pub(crate) enum Output {
    Stdout,
    File {
        staged: StagedFile,
        path: PathBuf,
    },
    /// A device or a named pipe, which a rename would replace.
    Special(File),
    Object(Upload),
}

impl Output {
    pub(crate) fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::Stdout) };
        let address = path.to_string_lossy();
        match scheme(&address) {
            None => Self::file(path).with_context(|| cannot_write(path)),
            Some(it) if BUCKETS.contains(&it) => {
                Ok(Self::Object(Upload::new(&address, &variables())?))
            }
            Some(it) => Err(usage!("-o takes a file, s3://, az:// or gs://, and not {it}://")),
        }
    }

    fn file(path: &Path) -> Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|it| !it.is_file()) {
            return Ok(Self::Special(File::options().write(true).open(path)?));
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().filter(|folder| folder.is_dir());
        let staged =
            StagedFile::new_in(folder.context("its folder does not exist; create it first")?)?;
        if let Some(existing) = existing {
            staged.file().set_permissions(existing.permissions())?;
        }
        Ok(Self::File { staged, path })
    }

    pub(crate) fn is_terminal(&self) -> bool {
        match self {
            Self::Stdout => io::stdout().is_terminal(),
            Self::File { .. } | Self::Object(_) => false,
            Self::Special(file) => file.is_terminal(),
        }
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let written = match self {
            Self::Stdout => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Self::File { staged, .. } => staged.write_all(bytes),
            Self::Special(file) => file.write_all(bytes),
            Self::Object(upload) => return Ok(upload.write(bytes)?),
        };
        written.context("cannot write the rows")
    }

    pub(crate) fn finish(self) -> Result<()> {
        match self {
            Self::File { staged, path } => {
                staged.publish(&path).with_context(|| cannot_write(&path))
            }
            Self::Object(upload) => Ok(upload.finish()?),
            Self::Stdout | Self::Special(_) => Ok(()),
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
