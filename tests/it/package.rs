//! What `cargo xtask package` and `cargo xtask release` refuse. `tests/interop/test_packages.py`
//! installs what they write.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const NUPKG: &str = concat!("PzGithub.", env!("CARGO_PKG_VERSION"), ".nupkg");
/// Each platform, with its wheel's tag and its archive's format.
const PARTS: [[&str; 3]; 4] = [
    ["linux-x64", "manylinux_2_28_x86_64", "tar.gz"],
    ["linux-arm64", "manylinux_2_28_aarch64", "tar.gz"],
    ["osx-arm64", "macosx_11_0_arm64", "tar.gz"],
    ["win-x64", "win_amd64", "zip"],
];

/// A program that is nothing but the header which names its platform.
fn program(platform: &str) -> Vec<u8> {
    let fields: &[(usize, &[u8])] = match platform {
        "linux-x64" => &[(0, b"\x7fELF\x02\x01\x01"), (18, &[62])],
        "linux-arm64" => &[(0, b"\x7fELF\x02\x01\x01"), (18, &[183])],
        "osx-arm64" => &[(0, b"\xcf\xfa\xed\xfe\x0c\0\0\x01")],
        _ => &[(0, b"MZ"), (60, b"\x40\0\0\0PE\0\0\x64\x86"), (84, b"\x70\0\0\0\x0b\x02")],
    };
    let mut bytes = vec![0; 256];
    for (at, field) in fields {
        bytes[*at..][..field.len()].copy_from_slice(field);
    }
    bytes
}

struct Parts(TempDir);

impl Parts {
    fn of_all_platforms() -> Self {
        let parts = Self(TempDir::new().unwrap());
        for [platform, wheel, archive] in PARTS {
            let folder = parts.path(platform);
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join(format!("pz_github-{VERSION}-py3-none-{wheel}.whl")), "")
                .unwrap();
            fs::write(folder.join(format!("pz-github-{VERSION}-{platform}.{archive}")), "")
                .unwrap();
            parts.put_shim(platform, &program(platform));
        }
        parts
    }

    fn put_shim(&self, platform: &str, shim: &[u8]) {
        let end = if platform == "win-x64" { ".exe" } else { "" };
        let name = format!("runtimes/{platform}/native/pz-connector-github{end}");
        let mut zip = ZipWriter::new(File::create(self.path(platform).join(NUPKG)).unwrap());
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(shim).unwrap();
        zip.finish().unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn assert_refused(&self, tag: &str, text: &str) {
        let error = xtask::release(tag, self.0.path(), &self.path("release")).unwrap_err();
        assert!(format!("{error:#}").contains(text), "{error:#}");
        assert!(!self.path("release").exists());
    }
}

fn unzip(package: &Path, name: &str) -> Vec<u8> {
    let (mut zip, mut bytes) = (ZipArchive::new(File::open(package).unwrap()).unwrap(), Vec::new());
    zip.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_release_has_one_nupkg_for_four_platforms_and_the_same_bytes_each_time() {
    let parts = Parts::of_all_platforms();
    let [first, second] = ["first", "second"].map(|name| parts.path(name));
    assert_eq!(xtask::release(TAG, parts.0.path(), &first).unwrap().len(), 4 + 4 + 1 + 1);
    xtask::release(TAG, parts.0.path(), &second).unwrap();
    assert_eq!(fs::read(first.join(NUPKG)).unwrap(), fs::read(second.join(NUPKG)).unwrap());
    assert_eq!(fs::read_to_string(first.join("SHA256SUMS")).unwrap().lines().count(), 9);

    let file = |name: &str| unzip(&first.join(NUPKG), name);
    let manifest: Value = serde_json::from_slice(&file("pz.connector.json")).unwrap();
    assert_eq!(manifest["entrypoints"].as_object().unwrap().len(), 4);
    for [platform, ..] in PARTS {
        let entrypoint = manifest["entrypoints"][platform].as_str().unwrap();
        assert_eq!(file(&format!("runtimes/{platform}/{entrypoint}")), program(platform));
    }
    let text = |name| String::from_utf8(file(name)).unwrap();
    assert!(text("PzGithub.nuspec").contains(&format!("<version>{VERSION}</version>")));
    let licences = text("THIRD-PARTY-LICENSES");
    assert!(licences.contains("\nwindows-sys ") && licences.contains("Apache Arrow"));
    assert!(!licences.contains("apollo-compiler"), "only the fake server links it");
}

#[test]
fn a_release_that_lacks_a_platform_or_a_file_fails() {
    let mut parts = Parts::of_all_platforms();
    parts.assert_refused("v0.0.1", &format!("Cargo.toml's version is {VERSION}"));
    for [platform, ..] in PARTS {
        for index in 0..3 {
            let file = fs::read_dir(parts.path(platform)).unwrap().nth(index).unwrap().unwrap();
            fs::remove_file(file.path()).unwrap();
            parts.assert_refused(TAG, &format!("--platform {platform}"));
            parts = Parts::of_all_platforms();
        }
    }
}

#[test]
fn a_release_with_a_wrong_or_swollen_shim_fails() {
    let parts = Parts::of_all_platforms();
    for other in ["linux-x64", "osx-arm64", "win-x64"] {
        parts.put_shim("linux-arm64", &program(other));
        parts.assert_refused(TAG, "was not built for linux-arm64");
    }
    parts.put_shim("linux-arm64", &[program("linux-arm64"), vec![0; 15_000_000]].concat());
    parts.assert_refused(TAG, "the limit is 15000000");
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_with_other_exports_or_a_newer_glibc_is_not_packed() {
    use xtask::{Build, Platform, Profile};

    use crate::ffi::compiler::Compiled;

    let (built, folder) = (crate::ffi::built(), TempDir::new().unwrap());
    let link = |from: &Path, to: &Path| {
        let to = folder.path().join(to.file_name().unwrap());
        _ = fs::remove_file(&to);
        std::os::unix::fs::symlink(from, to).unwrap();
    };
    let refusal = || {
        let (platform, profile) = (Platform::here().unwrap(), Profile::Debug);
        let build = Build { folder: folder.path().into(), platform, profile, is_portable: true };
        xtask::package(&build, folder.path()).unwrap_err().to_string()
    };
    [&built.cli, &built.shim, &built.plugin].iter().for_each(|file| link(file, file));
    // A plain build needs the glibc of its machine.
    assert!(refusal().contains("a release may need 2.28"), "{}", refusal());

    let stranger = Compiled::shared_library("tests/c/no_plugin.c");
    link(&stranger.path, &built.plugin);
    assert!(refusal().contains("should export"), "{}", refusal());
}
