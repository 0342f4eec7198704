//! The platforms, and what each names its files.

use std::env::consts::{ARCH, OS};
use std::fmt::{self, Display};

use anyhow::{Result, bail};

use Platform::{LinuxArm64, LinuxX64, OsxArm64, OsxX64, WinX64};

/// The newest glibc that a Linux release may need: that of RHEL 8 and Debian 10.
pub(super) const GLIBC: Glibc = Glibc(2, 28);
/// The oldest macOS that a release runs on.
pub(super) const MACOS: &str = "11.0";

/// A version of glibc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Glibc(pub(super) u32, pub(super) u32);

/// A platform, by .NET's runtime identifier, which is how pz names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Platform {
    LinuxX64,
    LinuxArm64,
    OsxX64,
    OsxArm64,
    WinX64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum System {
    Linux,
    MacOs,
    Windows,
}

impl Platform {
    /// A release holds all of these. An Intel Mac builds its own packages.
    pub const RELEASED: [Self; 4] = [LinuxX64, LinuxArm64, OsxArm64, WinX64];

    /// The one that this program runs on.
    pub fn here() -> Result<Self> {
        Ok(match (OS, ARCH) {
            ("linux", "x86_64") => LinuxX64,
            ("linux", "aarch64") => LinuxArm64,
            ("macos", "x86_64") => OsxX64,
            ("macos", "aarch64") => OsxArm64,
            ("windows", "x86_64") => WinX64,
            _ => bail!("there are no packages for {OS} on {ARCH}; use `cargo install`"),
        })
    }

    /// Rust's name for it.
    pub(super) fn target(self) -> &'static str {
        match self {
            LinuxX64 => "x86_64-unknown-linux-gnu",
            LinuxArm64 => "aarch64-unknown-linux-gnu",
            OsxX64 => "x86_64-apple-darwin",
            OsxArm64 => "aarch64-apple-darwin",
            WinX64 => "x86_64-pc-windows-msvc",
        }
    }

    pub(super) fn system(self) -> System {
        match self {
            LinuxX64 | LinuxArm64 => System::Linux,
            OsxX64 | OsxArm64 => System::MacOs,
            WinX64 => System::Windows,
        }
    }

    pub(super) fn is_arm(self) -> bool {
        matches!(self, LinuxArm64 | OsxArm64)
    }

    pub(super) fn program(self, name: &str) -> String {
        if self.system() == System::Windows { format!("{name}.exe") } else { name.to_owned() }
    }

    pub(super) fn library(self) -> &'static str {
        match self.system() {
            System::Linux => "libpz_github_plugin.so",
            System::MacOs => "libpz_github_plugin.dylib",
            System::Windows => "pz_github_plugin.dll",
        }
    }

    /// Promises no more than the library keeps: `glibc` is the version that it needs.
    pub(super) fn wheel_tag(self, glibc: Option<Glibc>) -> String {
        let Glibc(major, minor) = glibc.unwrap_or(GLIBC).max(GLIBC);
        let macos = MACOS.replace('.', "_");
        match self {
            LinuxX64 => format!("manylinux_{major}_{minor}_x86_64"),
            LinuxArm64 => format!("manylinux_{major}_{minor}_aarch64"),
            OsxX64 => format!("macosx_{macos}_x86_64"),
            OsxArm64 => format!("macosx_{macos}_arm64"),
            WinX64 => "win_amd64".to_owned(),
        }
    }
}

impl Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = clap::ValueEnum::to_possible_value(self).ok_or(fmt::Error)?;
        formatter.write_str(name.get_name())
    }
}

impl Display for Glibc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}
