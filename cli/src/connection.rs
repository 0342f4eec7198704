//! A signed-in client that shows its progress, stops at Ctrl-C, and words its errors for this
//! program's flags.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use pz_github_core::{Client, ClientOptions, Entity, Error, ErrorKind, Kind, ReadOptions, Reader};
use pz_github_sync::{Cancel, Options};

use crate::credentials::{sign_in, what_to_set};
use crate::exit::Interrupted;
use crate::signals::cancel_on_signal;
use crate::terminal::{Meter, counted};

/// As `max_wait_seconds`, this waits for no rate limit. Zero would also turn retries off.
pub(crate) const NO_WAITING: (&str, &str) = ("max_wait_seconds", "1");

#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) client: Client,
    pub(crate) meter: Arc<Meter>,
    pub(crate) cancel: Cancel,
    pub(crate) site: String,
    /// Where the credential came from, if there is one.
    credential: Option<&'static str>,
}

/// With the credential from the environment. Also the site, and where that credential came from.
pub(crate) fn signed_in(
    options: &Options,
) -> Result<(ClientOptions, String, Option<&'static str>)> {
    let (site, mut options) = (options.of_client().site().unwrap_or_default(), options.clone());
    options.connection.retain(|_, value| !value.is_empty());
    let credential = sign_in(&mut options.connection, &site, |name| std::env::var(name).ok())?;
    if credential.is_none() {
        options.connection.entry(NO_WAITING.0.to_owned()).or_insert(NO_WAITING.1.to_owned());
    }
    Ok((options.of_client(), site, credential))
}

impl Connection {
    /// Once in a process, since it takes over Ctrl-C and SIGTERM.
    pub(crate) fn new(options: &Options, meter: Arc<Meter>) -> Result<Self> {
        let (options, site, credential) = signed_in(options)?;
        let (client, cancel) = (Client::with_hooks(&options, meter.clone())?, Cancel::default());
        cancel.attach(&client);
        cancel_on_signal(cancel.clone())?;
        Ok(Self { client, meter, cancel, site, credential })
    }

    pub(crate) fn how_to_sign_in(&self) -> String {
        format!("to sign in, {}", what_to_set(&self.site))
    }

    pub(crate) fn require_credential_for(&self, kind: &Kind) -> Result<()> {
        match kind.needs_credential() && self.client.is_anonymous() {
            true => Err(anyhow!("{} needs a credential; {}", kind.name(), self.how_to_sign_in())),
            false => Ok(()),
        }
    }

    pub(crate) fn read(&self, entity: &Entity, options: &ReadOptions) -> Result<Reader, Error> {
        let reader = self.client.read(entity, options)?;
        // A Ctrl-C just before this had no reader to cancel.
        if self.cancel.is_cancelled() {
            reader.cancel();
        }
        self.meter.begin(entity);
        Ok(reader)
    }

    /// For an error that came from a request. Where this program has a fix of its own, it gives that.
    pub(crate) fn explain(&self, mut error: Error) -> anyhow::Error {
        if self.cancel.is_cancelled() {
            return Interrupted.into();
        }
        let fix = match (error.kind, self.credential) {
            (ErrorKind::NotFound, None) if error.remedy.is_none() => Some(format!(
                "check the name; if it is private, sign in: {}",
                what_to_set(&self.site)
            )),
            (ErrorKind::RateLimited | ErrorKind::Unauthorized | ErrorKind::Forbidden, None) => {
                Some(self.how_to_sign_in())
            }
            (ErrorKind::RateLimited, _) => Some(match error.retry_after {
                Some(wait) => {
                    format!(
                        "run it again in {}",
                        counted(wait.as_secs().div_ceil(60).max(1), "minute")
                    )
                }
                None => "run it again after the reset".to_owned(),
            }),
            (ErrorKind::Unauthorized, Some(credential)) => Some(format!("check {credential}")),
            _ => None,
        };
        error.hint = fix.or(error.hint);
        anyhow!("{error}")
    }
}
