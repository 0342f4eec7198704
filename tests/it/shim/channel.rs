//! The reverse channel: the gate, the budget and logs.

use std::collections::BTreeSet;

use fake_github::{Caller, Fault, LOGIN, Resource, Server, TOKEN};
use pz_connector_github::messages::{CancelRequest, ConnectionCheck, Event};
use serde_json::json;

use super::pz::{Grants, Pz, config_request, receive};
use super::{config, fixture, start};

fn start_with_closed_gate() -> (Server, Pz) {
    let server = Server::with_fixture().unwrap();
    let pz = Pz::without_channel(&config(&server)).with_channel(Grants::ByHand);
    (server, pz)
}

#[test]
fn every_request_is_acquired_and_completed_under_an_id_of_its_own() {
    let (server, mut pz) = start();
    let check = config_request(&config(&server));
    assert!(pz.control.call::<ConnectionCheck>("CheckConnection", check).unwrap().ok);
    pz.load(&fixture("pulls").option("per_page", 10)).unwrap();

    let (mut acquired, mut completed) = (BTreeSet::new(), BTreeSet::new());
    for event in pz.shut_down() {
        match event {
            Event::GateAcquire(gate) => {
                assert!(!gate.idempotent && !gate.op_label.contains([' ', '?', '/']));
                assert!(acquired.insert(gate.request_id));
            }
            Event::GateComplete(gate) => {
                assert!(gate.transient_error.is_none() && completed.insert(gate.request_id));
            }
            _ => {}
        }
    }
    assert_eq!(acquired, completed);
    assert_eq!(acquired.len() as u64, server.state().traffic.requests);
}

#[test]
fn a_request_waits_for_its_grant_and_reports_a_transient_failure() {
    let (server, pz) = start_with_closed_gate();
    server.state().queue_fault(Fault::html(503));
    let (_, socket) = pz.begin(&fixture("issues"));
    let request_id = pz.channel().next_acquire();
    assert_eq!(server.state().traffic.requests, 0);

    pz.channel().grant(&request_id);
    let complete = pz.channel().find(|event| match event {
        Event::GateComplete(complete) => Some(complete),
        _ => None,
    });
    assert_eq!(complete.request_id, request_id);
    assert!(complete.transient_error.unwrap().is_transient);
    assert!(!receive(socket).complete);
}

#[test]
fn a_read_that_starts_before_the_channel_opens_goes_on_once_it_does() {
    let server = Server::with_fixture().unwrap();
    let pz = Pz::without_channel(&config(&server));
    let (_, socket) = pz.begin(&fixture("issues"));
    let _pz = pz.with_channel(Grants::AtOnce);
    assert_eq!(receive(socket).rows.num_rows(), 27);
}

#[test]
fn a_grant_after_cancel_is_ignored() {
    let (server, mut pz) = start_with_closed_gate();
    let (read, socket) = pz.begin(&fixture("issues"));
    let request_id = pz.channel().next_acquire();
    pz.control.call::<()>("Cancel", CancelRequest { op_id: read.op_id }).unwrap();
    assert!(!receive(socket).complete);

    pz.channel().grant(&request_id);
    pz.shut_down();
    assert_eq!(server.state().traffic.requests, 0);
}

#[test]
fn the_end_of_the_channel_fails_waiting_and_later_reads() {
    let (server, mut pz) = start_with_closed_gate();
    let (_, socket) = pz.begin(&fixture("issues"));
    pz.channel().next_acquire();
    pz.channel = None;
    assert!(!receive(socket).complete);
    assert!(pz.load(&fixture("pulls")).is_err());
    assert_eq!(server.state().traffic.requests, 0);
}

#[test]
fn a_spent_budget_is_reported_and_its_wait_is_logged_and_ends_on_shutdown() {
    let server = Server::with_fixture().unwrap();
    let caller = Caller::User(LOGIN.into());
    server.state().set_remaining(&caller, 2);
    let reset = server.state().usage(&caller, Resource::Core).unwrap().reset;
    let mut pz = Pz::start(&json!({"url": server.url(), "token": TOKEN}));
    let _stream = pz.begin(&fixture("issues/comments").option("per_page", 5));

    let next_budget = || {
        pz.channel().find(|event| match event {
            Event::GateBudget(budget) => Some((budget.remaining, budget.reset_at_unix_ms)),
            _ => None,
        })
    };
    assert_eq!([next_budget(), next_budget()], [(1, reset * 1000), (0, reset * 1000)]);
    let log = pz.channel().find(|event| match event {
        Event::Log(log) if log.level >= 2 => Some(log.message),
        _ => None,
    });
    assert!(log.contains("limit") && !log.contains(TOKEN), "{log}");
    pz.shut_down();
    assert_eq!(server.state().traffic.requests, 2);
}
