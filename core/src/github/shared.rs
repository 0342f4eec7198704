//! What all requests of a connection share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use secrecy::SecretString;
use tokio::sync::Semaphore;

use super::clock::Clock;
use super::limits::Limits;
use super::transport::Transport;
use super::{ApiUrl, App, Secrets};
use crate::error::Result;
use crate::hooks::Hooks;

#[derive(Debug)]
pub(crate) struct ClientConfig {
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

impl ClientConfig {
    pub(crate) fn warning(&self) -> Option<&'static str> {
        let is_exposed =
            !self.credential.is_anonymous() && !self.api.is_encrypted() && !self.api.is_local();
        is_exposed.then_some("'url' is http, so the credential travels unencrypted; use https")
    }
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

pub(crate) struct Shared {
    pub(crate) config: ClientConfig,
    pub(crate) hooks: Arc<dyn Hooks>,
    pub(crate) secrets: Secrets,
    pub(super) transport: Transport,
    pub(crate) clock: Clock,
    pub(super) limits: Limits,
    pub(super) slots: Semaphore,
    pub(super) requests_begun: AtomicU64,
}

impl Shared {
    pub(crate) fn new(config: ClientConfig, hooks: Arc<dyn Hooks>) -> Result<Self> {
        let secrets = Secrets::default();
        if let Credential::Token(token) = &config.credential {
            secrets.remember(token);
        }
        Ok(Self {
            hooks,
            secrets,
            transport: Transport::new(&config)?,
            clock: Clock::start(),
            limits: Limits::new(config.reserve_requests),
            slots: Semaphore::new(config.concurrency),
            requests_begun: AtomicU64::new(0),
            config,
        })
    }
}
