use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use fake_github::{Fault, Kind, Reply, Server};

use crate::client::{REPO, list, send, server_with, try_send, url};

fn request_with(server: &Server, fault: Fault) -> TcpStream {
    server.state().queue_fault(fault);
    let mut socket = TcpStream::connect(server.address()).unwrap();
    let request = format!("GET /repos/{REPO}/issues HTTP/1.1\r\nuser-agent: test\r\n\r\n");
    socket.write_all(request.as_bytes()).unwrap();
    socket
}

#[test]
fn queued_faults_come_in_order_and_once() {
    let server = server_with(&[Kind::Issues], 1);
    server.state().queue_fault(Fault::html(502));
    server.state().queue_passes(1);
    server.state().queue_fault(Reply::error(418, "odd").with_header("x-ratelimit-remaining", 7));
    let responses = [(); 4].map(|()| list(&server, "issues"));
    assert_eq!(responses.each_ref().map(|it| it.status), [502, 200, 418, 200]);
    assert_eq!(responses[2].header("x-ratelimit-remaining"), Some("7"));
}

#[test]
fn a_hook_can_time_out_large_pages_only() {
    let server = server_with(&[Kind::Issues], 1);
    server.state().set_hook(|_, _| Some(Fault::TimeOutAbove { per_page: 25, status: 504 }));
    assert_eq!(list(&server, "issues").status, 504);
    assert_eq!(list(&server, "issues?per_page=25").status, 200);
    assert_eq!(send(&format!("{}/repos/{REPO}", server.url()), &[]).status, 200);
}

#[test]
#[should_panic(expected = "no repository 'no/such'")]
fn a_panic_in_the_hook_fails_the_test() {
    let server = server_with(&[], 0);
    server.state().set_hook(|state, _| {
        state.repo("no/such");
        None
    });
    list(&server, "issues");
}

#[test]
fn bodies_and_links_are_spoiled_within_valid_http() {
    let server = server_with(&[Kind::Issues], 1);
    let whole = list(&server, "issues").body;
    let elsewhere = url(&server, "pulls");
    for fault in [Fault::HalfJson, Fault::EmptyBody, Fault::next_link(&elsewhere)] {
        server.state().queue_fault(fault);
    }
    assert_eq!(list(&server, "issues").body, whole[..whole.len() / 2]);
    assert_eq!(list(&server, "issues").body, b"");
    assert_eq!(list(&server, "issues").link("next"), Some(elsewhere));
}

#[test]
fn a_cut_body_starts_well_and_fails_the_read() {
    let server = server_with(&[Kind::Issues], 1);
    let mut text = String::new();
    request_with(&server, Fault::CutBody).read_to_string(&mut text).unwrap();
    assert!(text.starts_with("HTTP/1.1 200") && text.contains("issue 1"), "{text}");
    server.state().queue_fault(Fault::CutBody);
    assert!(try_send("GET", &url(&server, "issues"), &[]).is_err());
}

#[test]
fn raw_bytes_and_resets_reach_the_socket() {
    let server = server_with(&[], 0);
    let mut text = String::new();
    request_with(&server, Fault::Raw(b"not HTTP".into())).read_to_string(&mut text).unwrap();
    assert_eq!(text, "not HTTP");
    let error = request_with(&server, Fault::Reset).read(&mut [0]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ConnectionReset);
}

#[test]
fn responses_that_never_end_block_neither_others_nor_the_drop() {
    let server = server_with(&[Kind::Issues], 1);
    let mut endless = request_with(&server, Fault::EndlessBody);
    endless.read_exact(&mut vec![0; 20_000_000]).unwrap();
    let waiting = [(Fault::Hang, false), (Fault::StalledBody, true)].map(|(fault, sends_some)| {
        let before = server.state().traffic.requests;
        let mut socket = request_with(&server, fault);
        while server.state().traffic.requests == before {
            std::thread::yield_now();
        }
        socket.set_read_timeout(Some(Duration::from_millis(300))).unwrap();
        let mut received = Vec::new();
        assert!(socket.read_to_end(&mut received).is_err());
        assert_eq!(!received.is_empty(), sends_some);
        socket
    });
    assert_eq!(list(&server, "issues").status, 200);
    drop(server);
    for mut socket in waiting {
        assert_eq!(socket.read(&mut [0]).unwrap(), 0);
    }
}
