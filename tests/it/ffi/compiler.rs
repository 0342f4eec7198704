//! Compiles C and C++ with warnings as errors, and runs it under the sanitizers.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const WARNINGS: [&str; 5] = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"];
const SANITIZERS: [&str; 3] = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

/// A compiler's output, which is deleted when this is dropped.
pub(crate) struct Compiled {
    pub(crate) path: PathBuf,
    _folder: TempDir,
}

impl Compiled {
    /// A sanitized program, linked with a plugin. `source` is relative to the workspace.
    pub(crate) fn host(source: &str, plugin: &Path) -> Self {
        let sanitizers = SANITIZERS.map(OsStr::new);
        Self::new(source, &[&sanitizers[..], &[plugin.as_ref(), "-pthread".as_ref()]].concat())
    }

    pub(crate) fn shared_library(source: &str) -> Self {
        Self::new(source, &["-shared", "-fPIC"].map(OsStr::new))
    }

    fn new(source: &str, arguments: &[&OsStr]) -> Self {
        let (variable, usual, standard) = match source.ends_with(".cpp") {
            true => ("CXX", "c++", "-std=c++11"),
            false => ("CC", "cc", "-std=c99"),
        };
        let compiler = env::var(variable).unwrap_or_else(|_| usual.into());
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let path = folder.path().join("compiled");
        let output = Command::new(&compiler)
            .current_dir(xtask::workspace_root())
            .args([standard, "-Iinclude", source])
            .args(WARNINGS)
            .args(arguments)
            .arg("-o")
            .arg(&path)
            .output()
            .unwrap_or_else(|error| panic!("cannot run {compiler}, or set {variable}: {error}"));
        stdout_of_success(output);
        Self { path, _folder: folder }
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Output {
        let mut program = Command::new(&self.path);
        program.args(arguments).env("ASAN_OPTIONS", "detect_leaks=1").output().unwrap()
    }
}

#[track_caller]
pub(crate) fn stdout_of_success(output: Output) -> String {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}\n{errors}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub(crate) fn assert_fails_with(output: Output, text: &str) {
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && errors.contains(text), "{}\n{errors}", output.status);
}
