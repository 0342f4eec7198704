//! The archive for everyone else: a prefix with `bin/`, `include/` and `lib/`, which works wherever
//! it is unpacked.

use std::path::Path;

use anyhow::Result;
use flate2::Compression;

use super::contents::{Contents, read};
use super::licences::Licences;
use super::platform::System;
use super::{Binaries, Package, Platform, VERSION};
use crate::workspace_root;

const HEADER: &str = "include/pz_plugin.h";
const LIBRARY: &str = "pz_github_plugin";

pub(super) fn name(platform: Platform) -> String {
    let format = if platform.system() == System::Windows { "zip" } else { "tar.gz" };
    format!("{}.{format}", prefix(platform))
}

fn prefix(platform: Platform) -> String {
    format!("pz-github-{VERSION}-{platform}")
}

/// `built` is cargo's folder, which on Windows also holds the import library.
pub(super) fn pack(
    platform: Platform,
    Binaries { cli, shim, library }: &Binaries,
    built: &Path,
    licences: &Licences,
    effort: Compression,
) -> Result<Package> {
    let (prefix, mut contents) = (prefix(platform), Contents::default());
    for (name, program) in [(super::CLI, cli), (super::SHIM, shim)] {
        contents.add_executable(format!("{prefix}/bin/{}", platform.program(name)), &program.bytes);
    }
    contents.add(format!("{prefix}/{HEADER}"), read(&workspace_root().join(HEADER))?);
    contents.add(format!("{prefix}/lib/pkgconfig/pz-github.pc"), pkg_config(platform));
    licences.add_to(&mut contents, &format!("{prefix}/"));

    let bytes = if platform.system() == System::Windows {
        // Windows looks for libraries on the PATH.
        contents.add_executable(format!("{prefix}/bin/{}", platform.library()), &library.bytes);
        let imports = read(&built.join(format!("{LIBRARY}.dll.lib")))?;
        contents.add(format!("{prefix}/lib/{LIBRARY}.lib"), imports);
        contents.zip(effort)?
    } else {
        contents.add_executable(format!("{prefix}/lib/{}", platform.library()), &library.bytes);
        contents.tar_gz(effort)?
    };
    Ok(Package { name: name(platform), bytes })
}

fn pkg_config(platform: Platform) -> String {
    let rpath = if platform.system() == System::Windows { "" } else { " -Wl,-rpath,${libdir}" };
    format!(
        "prefix=${{pcfiledir}}/../..
includedir=${{prefix}}/include
libdir=${{prefix}}/lib

Name: pz-github
Description: Reads GitHub into Apache Arrow
Version: {VERSION}
Cflags: -I${{includedir}}
Libs: -L${{libdir}} -l{LIBRARY}{rpath}
"
    )
}
