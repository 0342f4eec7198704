//! Runs the programs in `tests/c`, which hold the assertions, and the examples in C and Rust.

use std::process::{Command, Output};

use fake_github::{Fault, Server};
use serde_json::json;

use super::built;
use super::compiler::{Compiled, assert_fails_with, stdout_of_success};

fn fixture() -> Server {
    Server::with_fixture().unwrap()
}

fn run(file: &str, server: &Server) -> Output {
    Compiled::host(&format!("tests/c/{file}"), &built().plugin).run(&[&server.url()])
}

#[track_caller]
fn assert_passes(file: &str, server: &Server) {
    stdout_of_success(run(file, server));
}

#[test]
fn a_leak_of_the_plugins_memory_fails_a_host() {
    assert_fails_with(run("leak.c", &fixture()), "LeakSanitizer: detected memory leaks");
}

#[test]
fn undefined_behaviour_fails_a_host() {
    assert_fails_with(run("overflow.c", &fixture()), "signed integer overflow");
}

#[test]
fn the_header_works_as_cpp() {
    assert_passes("header.cpp", &fixture());
}

#[test]
fn every_call_works_and_leaks_nothing() {
    assert_passes("every_call.c", &fixture());
}

#[test]
fn bad_arguments_are_errors_and_leave_outputs_alone() {
    assert_passes("bad_arguments.c", &fixture());
}

#[test]
fn a_shorter_or_longer_host_struct_is_read_by_its_size() {
    assert_passes("host_sizes.c", &fixture());
}

#[test]
fn a_host_built_from_the_released_header_still_works() {
    let server = fixture();
    server.state().queue_fault(Fault::html(502));
    assert_passes("released/0.1.0/host.c", &server);
}

#[test]
fn a_newer_host_works_with_a_shorter_table() {
    assert_passes("newer_host.c", &fixture());
}

#[test]
fn a_blocked_read_can_be_cancelled_in_three_ways() {
    let server = fixture();
    server.state().fail_repo("fixture/silent", Fault::Hang);
    assert_passes("cancel.c", &server);
}

#[test]
fn batches_streams_and_readers_outlive_their_handles() {
    assert_passes("lifetimes.c", &fixture());
}

#[test]
fn threads_share_a_connection_and_a_reader() {
    assert_passes("shared_handles.c", &fixture());
}

#[test]
#[cfg(target_os = "linux")]
fn there_is_no_thread_before_configure_or_after_close() {
    assert_passes("own_threads.c", &fixture());
}

#[test]
fn callbacks_run_until_close_and_tickets_outlive_it() {
    let server = fixture();
    server.state().queue_fault(Fault::html(502));
    assert_passes("callbacks.c", &server);
}

#[test]
fn errors_arrive_whole_and_repeat() {
    let server = fixture();
    server.state().fail_repo("fixture/nul", Fault::status(422, "before\0after"));
    assert_passes("errors.c", &server);
}

#[test]
fn a_panic_is_an_error_also_under_a_stream() {
    let host = Compiled::host("tests/c/panics.c", built().named("panicking_plugin").unwrap());
    stdout_of_success(host.run(&[&fixture().url()]));
}

/// `example` takes the connection's options and a repository.
fn assert_prints_issues_without_terminal_escapes(example: impl Fn(&[&str]) -> Output) {
    let server = fixture();
    server.state().repo("fixture/repo").edit_issue(1, |issue| {
        issue.title = "\u{1b}[2Jnaïve\u{9b}£".into();
    });
    let options = json!({"url": server.url()}).to_string();

    let printed = stdout_of_success(example(&[&options, "fixture/repo"]));
    assert_eq!(printed.lines().count(), 27);
    assert!(printed.contains("#1  [2Jnaïve £") && printed.contains("#30 issue 29\n"), "{printed}");
    assert_fails_with(example(&[&options, "fixture/force-404"]), "HTTP 404");
}

#[test]
fn the_c_example_prints_issues() {
    let example = Compiled::host("examples/c/read.c", &built().plugin);
    assert_prints_issues_without_terminal_escapes(|arguments| example.run(arguments));
}

#[test]
fn the_rust_example_prints_issues() {
    let example = built().named("load_library").unwrap();
    assert_prints_issues_without_terminal_escapes(|arguments| {
        Command::new(example).arg(&built().plugin).args(arguments).output().unwrap()
    });
}
