//! The files of a package, and the two formats that hold them.
//!
//! Lock files pin a package's hash, so the same files must give the same bytes: entries are
//! sorted, and no time, owner or mode comes from the machine.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

/// 1980-01-01, as in the zip files. Some versions of tar warn about 0.
const TAR_TIME: u64 = 315_532_800;

#[derive(Default)]
pub(super) struct Contents(BTreeMap<String, Entry>);

struct Entry {
    bytes: Vec<u8>,
    mode: u32,
}

impl Contents {
    pub(super) fn add(&mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(name.into(), Entry { bytes: bytes.into(), mode: 0o644 });
    }

    pub(super) fn add_executable(&mut self, name: String, bytes: &[u8]) {
        self.0.insert(name, Entry { bytes: bytes.to_vec(), mode: 0o755 });
    }

    pub(super) fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(name, entry)| (name.as_str(), entry.bytes.as_slice()))
    }

    pub(super) fn zip(&self, effort: Compression) -> Result<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(effort.level().into()))
            .last_modified_time(DateTime::DEFAULT)
            .system(zip::System::Unix);
        for (name, entry) in &self.0 {
            zip.start_file(name, options.unix_permissions(entry.mode))?;
            zip.write_all(&entry.bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    }

    pub(super) fn tar_gz(&self, effort: Compression) -> Result<Vec<u8>> {
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), effort));
        for (name, entry) in &self.0 {
            let mut header = tar::Header::new_gnu();
            header.set_size(entry.bytes.len() as u64);
            header.set_mode(entry.mode);
            header.set_mtime(TAR_TIME);
            header.set_uid(0);
            header.set_gid(0);
            tar.append_data(&mut header, name, entry.bytes.as_slice())?;
        }
        Ok(tar.into_inner()?.finish()?)
    }
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
