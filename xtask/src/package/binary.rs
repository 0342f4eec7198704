//! A built program or library, and what must be true of it before it is shipped.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::{Architecture, BinaryFormat, File, Object};

use super::contents::read;
use super::platform::{GLIBC, Glibc, Platform, System};

const ENTRY_SYMBOLS: [&str; 3] = ["AdbcDriverInit", "AdbcPzGithubPluginInit", "pz_plugin_entry"];
const MOST_SHIM_BYTES: usize = 15_000_000;

pub(super) struct Binary {
    pub(super) bytes: Vec<u8>,
    /// The newest version that it asks for.
    pub(super) glibc: Option<Glibc>,
    name: String,
}

impl Binary {
    pub(super) fn read(path: &Path, platform: Platform) -> Result<Self> {
        Self::new(path.display().to_string(), read(path)?, platform)
    }

    /// Refuses one that is for another platform.
    pub(super) fn new(name: String, bytes: Vec<u8>, platform: Platform) -> Result<Self> {
        let file = File::parse(&*bytes).with_context(|| format!("{name} is no program"))?;
        let format = match platform.system() {
            System::Linux => BinaryFormat::Elf,
            System::MacOs => BinaryFormat::MachO,
            System::Windows => BinaryFormat::Pe,
        };
        let processor =
            if platform.is_arm() { Architecture::Aarch64 } else { Architecture::X86_64 };
        let fits = (file.format(), file.architecture()) == (format, processor);
        ensure!(fits, "{name} was not built for {platform}");
        Ok(Self { glibc: newest_glibc(&file)?, bytes, name })
    }

    pub(super) fn check_glibc(&self) -> Result<()> {
        let (name, needed) = (&self.name, self.glibc.unwrap_or(GLIBC));
        ensure!(needed <= GLIBC, "{name} needs glibc {needed}, and a release may need {GLIBC}");
        Ok(())
    }

    pub(super) fn check_shim_size(&self) -> Result<()> {
        let (name, size) = (&self.name, self.bytes.len());
        ensure!(size < MOST_SHIM_BYTES, "{name} has {size} bytes; the limit is {MOST_SHIM_BYTES}");
        Ok(())
    }

    /// Any other symbol could collide with one of the host's, or come to be relied on.
    pub(super) fn check_exports(&self) -> Result<()> {
        let file = File::parse(&*self.bytes)?;
        let prefix = if file.format() == BinaryFormat::MachO { "_" } else { "" };
        let exports = file.exports()?;
        let mut found: Vec<_> =
            exports.iter().map(|it| String::from_utf8_lossy(it.name())).collect();
        found.sort();
        let wanted = ENTRY_SYMBOLS.map(|symbol| format!("{prefix}{symbol}"));
        ensure!(found == wanted, "{} exports {found:?}, and should export {wanted:?}", self.name);
        Ok(())
    }
}

fn newest_glibc(file: &File<'_>) -> Result<Option<Glibc>> {
    let File::Elf64(elf) = file else { return Ok(None) };
    let (sections, endian, data) = (elf.elf_section_table(), elf.endian(), elf.data());
    let Some((libraries, link)) = sections.gnu_verneed(endian, data)? else { return Ok(None) };
    let (names, mut newest) = (sections.strings(endian, data, link)?, None);
    for library in libraries {
        for version in library?.1 {
            newest = newest.max(glibc_version(str::from_utf8(version?.name(endian, names)?)?));
        }
    }
    Ok(newest)
}

fn glibc_version(name: &str) -> Option<Glibc> {
    let mut numbers = name.strip_prefix("GLIBC_")?.split('.').map_while(|it| it.parse().ok());
    Some(Glibc(numbers.next()?, numbers.next()?))
}
