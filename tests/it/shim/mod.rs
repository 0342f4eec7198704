//! The real `pz-connector-github` on its sockets, reading from the fake server.

mod channel;
mod control;
mod package;
mod process;
mod proxies;
mod rows;
mod streams;

use arrow_array::RecordBatch;
use fake_github::{Server, TOKEN};
use pz_github_tests::pz::{self, Pz};
use pz_plugin_abi::ReadSpec;
use serde_json::{Value, json};

/// A server with the fixture, and a shim that is configured for it.
fn start() -> (Server, Pz) {
    let server = Server::with_fixture().unwrap();
    let pz = Pz::start(&config(&server));
    (server, pz)
}

/// Retries and waits are off, so that a failure shows at once.
fn config(server: &Server) -> Value {
    json!({"url": server.url(), "token": TOKEN, "max_wait_seconds": 0})
}

fn fixture(kind: &str) -> ReadSpec {
    ReadSpec::named(format!("fixture/repo/{kind}"))
}

fn column_names(rows: &RecordBatch) -> Vec<&str> {
    rows.schema_ref().fields().iter().map(|field| field.name().as_str()).collect()
}
