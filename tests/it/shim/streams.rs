//! Tickets, and the ways in which a stream ends early.

use std::io::Read;

use fake_github::{Fault, Kind, TOKEN};
use pz_connector_github::messages::{CancelRequest, ReadStateRequest};
use pz_plugin_abi::ReadSpec;

use super::pz::{Pz, eventually, receive};
use super::{fixture, start};

fn cancel(pz: &Pz, read: &ReadStateRequest) {
    pz.control.call::<()>("Cancel", CancelRequest { op_id: read.op_id.clone() }).unwrap();
}

#[test]
fn a_spent_or_unknown_ticket_gets_nothing() {
    let (_server, pz) = start();
    let spec = fixture("releases");
    let ticket = pz.open(&pz.plan(&spec).unwrap().0, &spec).unwrap();
    assert!(receive(pz.connect(&ticket)).complete);
    for ticket in [ticket, vec![7; 16]] {
        assert_eq!(pz.connect(&ticket).read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn a_torn_stream_is_announced_and_explained_and_saves_no_token() {
    let (server, mut pz) = start();
    server.state().set_hook(|_, request| {
        let is_later_page = request.page() > 1 || request.param("since").is_some();
        is_later_page.then(|| Fault::html(502))
    });
    let (read, socket) =
        pz.begin(&fixture("issues/comments").option("per_page", 10).option("feed", true));
    let received = receive(socket);
    assert!(!received.complete);
    assert_eq!(received.rows.num_rows(), 10);

    let stderr = pz.process.output("stderr");
    let failure = pz.failure(&read).unwrap();
    assert!(failure.is_transient && failure.message.contains("HTTP 502"), "{failure:?}");
    assert_eq!(stderr, format!("{}\n", failure.message));
    assert_eq!(pz.failure(&read), Some(failure));
    assert_eq!(pz.token(&read), None);
    assert!(pz.stats(&read).unwrap().requests >= 2);
    pz.shut_down();
}

#[test]
fn a_limit_reaches_pz_with_its_wait() {
    let (_server, pz) = start();
    let (read, socket) = pz.begin(&ReadSpec::named("fixture/force-429/issues"));
    assert!(!receive(socket).complete);
    let failure = pz.failure(&read).unwrap();
    assert!(failure.is_transient && failure.retry_after_ms >= 5000, "{failure:?}");
    assert_eq!(pz.stats(&read).unwrap().throttled, 1);
}

#[test]
fn cancel_stops_one_blocked_read_and_no_other() {
    let (server, pz) = start();
    server.state().fail_repo("acme/slow", Fault::Hang);
    let (blocked, socket) = pz.begin(&ReadSpec::named("acme/slow/issues"));
    eventually(|| (server.state().traffic.requests > 0).then_some(()));
    let spec = fixture("issues");
    let ticket = pz.open(&pz.plan(&spec).unwrap().0, &spec).unwrap();

    cancel(&pz, &blocked);
    assert!(!receive(socket).complete);
    let other = receive(pz.connect(&ticket));
    assert_eq!((other.complete, other.rows.num_rows()), (true, 27));
}

#[test]
fn cancel_holds_for_a_stream_that_opens_after_it() {
    let (server, pz) = start();
    let spec = fixture("issues");
    let (read, _) = pz.plan(&spec).unwrap();
    cancel(&pz, &read);
    assert!(!receive(pz.connect(&pz.open(&read, &spec).unwrap())).complete);
    assert_eq!(server.state().traffic.requests, 0);
}

#[test]
fn a_socket_closed_by_pz_ends_its_read_and_not_the_process() {
    let (server, mut pz) = start();
    server.state().generate("acme/large", &[Kind::Pulls], 20_000);
    let (read, mut socket) = pz.begin(&ReadSpec::named("acme/large/pulls"));
    socket.read_exact(&mut [0; 8]).unwrap();
    drop(socket);
    assert!(eventually(|| pz.stats(&read)).requests < 100);
    assert!(pz.failure(&read).is_some());
    assert_eq!(pz.load(&fixture("issues")).unwrap().rows.num_rows(), 27);
    pz.shut_down();
}

#[test]
fn a_server_puts_neither_the_token_nor_an_escape_into_any_output() {
    let (server, mut pz) = start();
    let echo = format!("\x1b[2J\x07 you sent {TOKEN}\nAuthorization: Bearer {TOKEN}");
    server.state().fail_repo("acme/echo", Fault::status(422, &echo));
    pz.load(&fixture("issues")).unwrap();
    let failure = pz.load(&ReadSpec::named("acme/echo/issues")).unwrap_err();
    let events = format!("{:?}", pz.shut_down());
    let stderr = pz.process.output("stderr");

    assert!(stderr.contains("you sent"), "{stderr}");
    for output in [stderr.trim_end(), &failure.message, &failure.hint, &events] {
        assert!(!output.contains(TOKEN) && !output.contains(char::is_control), "{output:?}");
    }
}
