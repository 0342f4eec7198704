//! Starting and stopping, as a library and as a program.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::sync::Arc;

use fake_github::{Config, Server, parse_time};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::client::{list, server_with, try_send};

#[test]
fn a_server_can_live_and_end_inside_a_runtime() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(async { list(&server_with(&[], 0), "issues").status }), 200);
}

#[test]
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds without cmake")]
fn tls_is_trusted_through_the_servers_own_authority() {
    let server = Server::start(Config { tls: true, ..Config::default() }).unwrap();
    let mut roots = rustls::RootCertStore::empty();
    roots
        .add(CertificateDer::from_pem_slice(server.ca_pem().unwrap().as_bytes()).unwrap())
        .unwrap();
    let config = rustls::ClientConfig::builder_with_provider(Arc::new(
        rustls::crypto::ring::default_provider(),
    ))
    .with_safe_default_protocol_versions()
    .unwrap()
    .with_root_certificates(roots)
    .with_no_client_auth();
    let session =
        rustls::ClientConnection::new(Arc::new(config), server.address().ip().into()).unwrap();
    let mut stream =
        rustls::StreamOwned::new(session, TcpStream::connect(server.address()).unwrap());
    stream.write_all(b"GET /rate_limit HTTP/1.1\r\nuser-agent: test\r\n\r\n").unwrap();
    assert_eq!(BufReader::new(stream).lines().next().unwrap().unwrap(), "HTTP/1.1 200 OK");
}

#[test]
fn the_program_prints_its_url_and_serves_what_it_generated() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_fake-github"))
        .args(["--generate", "bench/small=40", "--budget", "9"])
        .args(["--generate-org", "wide=12", "--generate-pulls", "bench/pulls=5"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let page =
        try_send("GET", &format!("{url}/repos/bench/small/pulls?state=all&per_page=100"), &[]);
    let count = |path| try_send("GET", &format!("{url}/{path}"), &[]).map(|page| page.rows().len());
    let counts = [count("orgs/wide/repos"), count("repos/bench/pulls/pulls/comments")];
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(counts.map(Result::unwrap), [12, 5]);
    let page = page.unwrap();
    assert_eq!((page.rows().len(), page.header("x-ratelimit-remaining")), (40, Some("8")));
}

#[test]
fn the_program_plays_nights_and_skips_the_time_that_it_charges() {
    let mut child = Command::new(env!("CARGO_BIN_EXE_fake-github"))
        .args(["--generate-busy-org", "busy=1", "--play-nights", "busy"])
        .args(["--server-time", "--skip-time", "--secondary-limits"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let [url, night_ended] = [(); 2].map(|()| lines.next().unwrap().unwrap());
    let pages =
        [(); 50].map(|()| try_send("GET", &format!("{url}/repos/busy/repo-1/commits"), &[]));
    child.kill().unwrap();
    child.wait().unwrap();
    let last = pages[49].as_ref().unwrap();
    let date = chrono::DateTime::parse_from_rfc2822(last.header("date").unwrap()).unwrap();
    assert!(date.timestamp() >= parse_time(&night_ended).unwrap() + 5);
    assert_eq!(last.rows().len(), 4);
}
