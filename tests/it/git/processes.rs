//! git as a child of a C host: missing, old, dying, cancelled and orphaned.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use fake_github::{Fault, TOKEN};
use tempfile::TempDir;

use super::{Site, kind};
use crate::ffi::built;
use crate::ffi::compiler::{Compiled, stdout_of_success};

static HOST: LazyLock<Compiled> =
    LazyLock::new(|| Compiled::host("tests/c/git_read.c", &built().plugin));

fn host(site: &Site, spec: &pz_plugin_abi::ReadSpec) -> Command {
    let mut host = Command::new(&HOST.path);
    host.args([site.rig.options.to_string(), serde_json::to_string(spec).unwrap()]);
    host.stdout(Stdio::piped()).stderr(Stdio::piped());
    host
}

/// What the host prints if the only git on its PATH runs `script`, and then the real one.
fn with_git(site: &Site, spec: &pz_plugin_abi::ReadSpec, script: Option<&str>) -> String {
    let folder = TempDir::new().unwrap();
    if let Some(script) = script {
        let (git, path) = (folder.path().join("git"), std::env::var("PATH").unwrap());
        fs::write(&git, format!("#!/bin/sh\nPATH='{path}'\n{script}\nexec git \"$@\"\n")).unwrap();
        fs::set_permissions(git, fs::Permissions::from_mode(0o700)).unwrap();
    }
    stdout_of_success(host(site, spec).env("PATH", folder.path()).output().unwrap())
}

/// The command lines of the processes that work on the site's cache.
fn gits(site: &Site) -> Vec<String> {
    let read = |path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
    let mark = format!("GIT_DIR={}", site.cache.path().display());
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let ours = processes.filter(|it| read(it.join("environ")).is_some_and(|it| it.contains(&mark)));
    ours.filter_map(|process| read(process.join("cmdline"))).collect()
}

fn wait_until(condition: impl Fn() -> bool) {
    let polls = (0..6000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(polls.into_iter().any(|_| condition()));
}

/// Lets `start` run into a fetch that the server never answers.
fn stuck<T>(site: &Site, start: impl FnOnce() -> T) -> T {
    site.rig.server.state().git_faults.extend([None, None, None, Some(Fault::Hang)]);
    let started = start();
    wait_until(|| site.rig.server.state().git_faults.is_empty());
    started
}

#[test]
fn a_missing_or_old_git_is_named_before_any_request() {
    let site = Site::with_commits(1);
    for (script, cause) in
        [(None, "no git on the PATH"), (Some("echo git version 2.9.5; exit"), "2.9.5")]
    {
        let said = with_git(&site, &kind("pulls/commits/files"), script);
        assert!(said.contains(cause) && said.contains("install git 2.32"), "{said}");
    }
    assert_eq!(site.rig.traffic().requests, 0);
}

#[test]
fn a_dying_git_is_an_error_and_no_sigpipe() {
    let mut site = Site::with_commits(3);
    site.rig.options["max_wait_seconds"] = 0.into();
    let spec = kind("git/commits").option("extra_columns", "patch_id");
    for command in ["ls-remote", "init", "cat-file", "fetch", "log", "patch-id", "diff-tree"] {
        let said = with_git(&site, &spec, Some(&format!("[ $1 = {command} ] && kill -9 $$")));
        assert!(said.contains("git ended by signal: 9"), "{command}: {said}");
    }
    assert_eq!(with_git(&site, &spec, Some("")), "3 rows\n");
}

#[test]
fn a_full_disk_is_named() {
    let site = Site::with_commits(1);
    let script = "[ $1 = fetch ] && { git --version >/dev/full; exit 1; }";
    let said = with_git(&site, &kind("git/commits"), Some(script));
    assert!(said.contains("No space left") && said.contains("make room"), "{said}");
}

#[test]
fn git_computes_only_what_the_columns_need() {
    let site = Site::with_commits(1);
    let script = Some("case \"$*\" in *--numstat*|*--patch*) kill -9 $$;; esac");
    let read = |name, columns| with_git(&site, &kind(name).option("columns", columns), script);
    assert_eq!(read("commits/files", "path,status"), "1 rows\n");
    assert!(read("commits/files", "additions").contains("signal"));
    let no_diff = Some("[ $1 = diff-tree ] && kill -9 $$");
    assert_eq!(
        with_git(&site, &kind("git/commits").option("columns", "message"), no_diff),
        "1 rows\n"
    );
}

#[test]
fn cancelling_leaves_no_child_and_no_token_was_an_argument() {
    let site = Site::with_commits(2);
    let connection = site.rig.connect().unwrap();
    let reader = connection.open(&kind("git/commits")).unwrap();
    let mut blocked = reader.clone();
    let thread = stuck(&site, || std::thread::spawn(move || blocked.next().unwrap().is_err()));
    let running = gits(&site);
    assert!(running.len() > 1, "{running:?}");
    assert!(!running.iter().any(|line| line.contains(TOKEN) || line.contains("Basic")));
    reader.cancel();
    assert!(thread.join().unwrap());
    wait_until(|| gits(&site).is_empty());
    assert_eq!(site.read(&kind("git/commits")).rows(), 2);
}

#[test]
fn hosts_that_are_killed_at_any_point_leave_a_cache_that_works() {
    let site = Site::with_commits(500);
    let spec = kind("commits/files");
    let finish = |host: Child| stdout_of_success(host.wait_with_output().unwrap());
    for delay in [20, 40, 60, 90, 130, 200] {
        site.delete_cache();
        let [mut victim, survivor] = [(); 2].map(|()| host(&site, &spec).spawn().unwrap());
        std::thread::sleep(Duration::from_millis(delay));
        victim.kill().and_then(|()| victim.wait()).unwrap();
        assert_eq!(finish(survivor), "500 rows\n");
        assert_eq!(site.read(&spec).rows(), 500);
        wait_until(|| gits(&site).is_empty());
    }
}
