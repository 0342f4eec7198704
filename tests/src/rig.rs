//! A server, a host and the plugin between them, called through its table.

use std::collections::BTreeSet;
use std::sync::Arc;

use fake_github::{
    Clock, Config, DAY, FIXTURE_START, Kind, Server, TOKEN, Time, Traffic, format_time,
};
use pz_github_plugin::GitHub;
use pz_plugin_abi::client::{Connection, Plugin};
use pz_plugin_abi::{Error, ReadSpec};
use serde_json::{Value, json};

use crate::{Outcome, RecordingHost};

/// Where a rig's clock starts: well after the fixture's last row, and not the local time.
pub const NOW: Time = FIXTURE_START + 200 * DAY;
/// A rig's own repository, empty at first.
pub const REPO: &str = "acme/app";

#[derive(Debug)]
pub struct Rig {
    pub server: Arc<Server>,
    pub host: Arc<RecordingHost>,
    /// The connection's options: at first the server's `url` and its `token`.
    pub options: Value,
}

impl Default for Rig {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl Rig {
    /// The server's bodies are slim and its clock is manual, whatever `config` says.
    pub fn new(config: Config) -> Self {
        let config = Config { clock: Clock::manual(NOW), slim: true, ..config };
        let server = Arc::new(Server::start(config).unwrap());
        server.state().create_repo(REPO);
        let options = json!({"url": server.url(), "token": TOKEN});
        Self { host: Arc::new(RecordingHost::new(server.clone())), server, options }
    }

    /// Sets a connection option. Null removes it.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.options[name] = value.into();
        self
    }

    pub fn connect(&self) -> Result<Connection, Error> {
        Plugin::linked::<GitHub>().configure_with_host(&self.options, self.host.clone())
    }

    /// Reads on a new connection, as each of pz's runs does.
    pub fn read(&self, spec: &ReadSpec) -> Outcome {
        Outcome::drain(self.connect().and_then(|connection| connection.open(spec)))
    }

    pub fn advance(&self, seconds: Time) {
        self.server.state().clock.advance(seconds);
    }

    /// What the server has seen since the last call.
    pub fn traffic(&self) -> Traffic {
        std::mem::take(&mut self.server.state().traffic)
    }

    /// The keys that [`REPO`] has now.
    pub fn truth(&self, kind: Kind) -> BTreeSet<String> {
        self.server.state().repo(REPO).truth(kind).into_iter().map(|row| row.key).collect()
    }
}

/// A full read of [`REPO`].
pub fn spec(kind: Kind) -> ReadSpec {
    ReadSpec::named(format!("{REPO}/{}", kind.path()))
}

pub fn feed(kind: Kind, prior: Option<&Outcome>) -> ReadSpec {
    let mut spec = spec(kind).option("feed", true);
    spec.prior_token = prior.map(Outcome::token);
    spec
}

/// A read by the kind's own cursor.
pub fn watermark(kind: Kind, after: Option<Time>) -> ReadSpec {
    let cursor = match kind {
        Kind::Commits => "committed_at",
        Kind::Releases => "created_at",
        _ => "updated_at",
    };
    let mut spec = spec(kind);
    (spec.cursor, spec.lower_bound) = (Some(cursor.to_owned()), after.map(format_time));
    spec
}
