//! `fake-github` as a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::Artifacts;

/// A running server, which ends when this is dropped.
#[derive(Debug)]
pub struct FakeServer {
    /// The value for a connection's `url`.
    pub url: String,
    process: Child,
}

impl FakeServer {
    pub(crate) const TOKEN: &str = "fixture-test-token";

    /// Starts the server on a free port, and waits until it listens.
    pub fn start(artifacts: &Artifacts, arguments: &[&str]) -> Result<Self> {
        let process =
            Command::new(&artifacts.fake_server).args(arguments).stdout(Stdio::piped()).spawn();
        let mut server = Self { url: String::new(), process: process.context("fake-github")? };
        let output = server.process.stdout.as_mut().context("fake-github has no output")?;
        server.url = BufReader::new(output).lines().next().transpose()?.unwrap_or_default();
        ensure!(server.url.starts_with("http"), "fake-github did not start");
        Ok(server)
    }
}

impl Drop for FakeServer {
    fn drop(&mut self) {
        drop(self.process.kill());
        drop(self.process.wait());
    }
}
