//! What all requests of a connection share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use pz_plugin_abi::{Host, LogLevel};
use rustls::pki_types::CertificateDer;
use secrecy::SecretString;
use tokio::sync::Semaphore;

use super::clock::Clock;
use super::limits::Limits;
use super::transport::Transport;
use super::{ApiUrl, App, Secrets};
use crate::error::Result;

#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) api: ApiUrl,
    pub(crate) credential: Credential,
    pub(crate) extra_roots: Vec<CertificateDer<'static>>,
    pub(crate) timeout: Duration,
    pub(crate) max_wait: Duration,
    pub(crate) reserve_requests: u64,
    pub(crate) concurrency: usize,
    pub(crate) max_response_mb: u64,
    pub(crate) cache: crate::git::Cache,
}

#[derive(Debug)]
pub(crate) enum Credential {
    Anonymous,
    Token(SecretString),
    App(Box<App>),
}

impl Credential {
    pub(crate) fn is_anonymous(&self) -> bool {
        matches!(self, Self::Anonymous)
    }

    pub(crate) fn app(&self) -> Option<&App> {
        match self {
            Self::App(app) => Some(app),
            _ => None,
        }
    }
}

pub(crate) struct Client {
    pub(crate) settings: Settings,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) secrets: Secrets,
    pub(super) transport: Transport,
    pub(super) clock: Clock,
    pub(super) limits: Limits,
    pub(super) slots: Semaphore,
    pub(super) gates_passed: AtomicU64,
}

impl Client {
    pub(crate) fn new(settings: Settings, host: Arc<dyn Host>) -> Result<Self> {
        let secrets = Secrets::default();
        if let Credential::Token(token) = &settings.credential {
            secrets.remember(token);
        }
        Ok(Self {
            host,
            secrets,
            transport: Transport::new(&settings)?,
            clock: Clock::default(),
            limits: Limits::new(settings.reserve_requests),
            slots: Semaphore::new(settings.concurrency),
            gates_passed: AtomicU64::new(0),
            settings,
        })
    }

    pub(crate) fn log(&self, level: LogLevel, message: &str) {
        self.host.log(level, &self.secrets.scrub(message));
    }
}
