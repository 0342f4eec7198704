//! What the Rust client accepts as a plugin.

#![expect(unsafe_code, reason = "loads libraries and forges tables")]

use abi_stable::StableAbi;
use fake_github::Server;
use pz_github_plugin::GitHub;
use pz_plugin_abi::client::Plugin;
use pz_plugin_abi::table::{PZ_ABI_VERSION, PzPlugin};
use pz_plugin_abi::{ErrorCode, ReadSpec, Result, export};
use serde_json::json;

use super::built;
use super::compiler::Compiled;

/// Offers a copy of the real table, after `change`.
fn offer(change: impl FnOnce(&mut PzPlugin)) -> Result<Plugin> {
    // SAFETY: the table holds only numbers and pointers to constants.
    let table = Box::leak(Box::new(unsafe { export::entry::<GitHub>(PZ_ABI_VERSION).read() }));
    change(table);
    // SAFETY: it is leaked, so it lives as long as the process.
    unsafe { Plugin::from_table(table) }
}

#[track_caller]
fn assert_refused(outcome: Result<Plugin>, text: &str) {
    let error = outcome.unwrap_err();
    assert_eq!(error.code, ErrorCode::Incompatible);
    assert!(error.message.contains(text), "{error}");
}

#[test]
fn the_loaded_library_passes_the_layout_check_and_reads() {
    let server = Server::with_fixture().unwrap();
    let plugin = built().load_plugin().unwrap();
    assert_eq!(plugin.describe(), Plugin::linked::<GitHub>().describe());

    let connection = plugin.configure(&json!({"url": server.url()})).unwrap();
    let reader = connection.open(&ReadSpec::named("fixture/repo/issues")).unwrap();
    assert_eq!(reader.into_arrow().map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 27);
}

#[test]
fn a_file_that_is_no_plugin_is_refused() {
    let library = Compiled::shared_library("tests/c/no_plugin.c");
    // SAFETY: the library runs no code when loaded, and the others cannot be loaded.
    let load = |path| unsafe { Plugin::load(path) };
    assert_refused(load(library.path.clone()), "pz_plugin_entry");
    assert_refused(load(library.path.with_file_name("missing.so")), "missing.so");
    assert_refused(load(xtask::workspace_root().join("Cargo.toml")), "Cargo.toml");
}

#[test]
fn a_plugin_without_our_abi_version_is_refused() {
    // SAFETY: it is what an entry symbol returns.
    let outcome = unsafe { Plugin::from_table(export::entry::<GitHub>(PZ_ABI_VERSION + 1)) };
    assert_refused(outcome, "lacks ABI version 1");
}

#[test]
fn a_shorter_table_is_refused_and_a_longer_one_works() {
    assert_refused(offer(|table| table.size -= size_of::<usize>()), "too short");
    let longer = offer(|table| table.size += size_of::<usize>()).unwrap();
    assert_eq!(longer.describe().unwrap().name, "github");
}

#[test]
fn a_different_layout_is_refused() {
    let other = std::ptr::from_ref(pz_plugin_abi::table::PzHost::LAYOUT).cast();
    assert_refused(offer(|table| table.layout = other), "table differs");
    assert_refused(offer(|table| table.layout = std::ptr::null()), "no layout");
}
