//! A signed-in connection that shows its progress, stops at Ctrl-C, and words its errors for this
//! program's flags.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use pz_plugin_abi::client::{Connection, Reader};
use pz_plugin_abi::{self as abi, ErrorCode, KindInfo, PartOutcome, ReadSpec};

use crate::catalog::Catalog;
use crate::credentials::{sign_in, what_to_set};
use crate::exit::{Exit, Interrupted, usage};
use crate::settings::Settings;
use crate::terminal::Meter;

/// As `max_wait_seconds`, this sits out no rate limit. Zero would also turn retries off.
pub(crate) const NO_WAITING: (&str, &str) = ("max_wait_seconds", "1");

#[derive(Debug)]
pub(crate) struct Source {
    pub(crate) connection: Connection,
    pub(crate) meter: Arc<Meter>,
    /// Where the credential came from, if there is one.
    credential: Option<&'static str>,
    site: String,
    interrupted: Arc<AtomicBool>,
}

impl Source {
    /// Once in a process, since it takes over Ctrl-C.
    pub(crate) fn connect(
        catalog: &Catalog,
        settings: &Settings,
        meter: Arc<Meter>,
    ) -> Result<Self> {
        let (mut options, site) = (settings.connection.clone(), settings.site());
        options.retain(|_, value| !value.is_empty());
        let credential = sign_in(&mut options, &site, |name| std::env::var(name).ok())?;
        if credential.is_none() {
            options.entry(NO_WAITING.0.to_owned()).or_insert(NO_WAITING.1.to_owned());
        }
        let connection = (catalog.plugin)
            .configure_with_host(&serde_json::to_value(options)?, meter.clone())
            .map_err(refusal)?;

        let interrupted = Arc::new(AtomicBool::new(false));
        let (flag, to_cancel) = (interrupted.clone(), connection.clone());
        ctrlc::set_handler(move || {
            if flag.swap(true, Ordering::SeqCst) {
                std::process::exit(Exit::Interrupted.number().into());
            }
            to_cancel.cancel();
        })?;
        Ok(Self { connection, meter, credential, site, interrupted })
    }

    pub(crate) fn is_anonymous(&self) -> bool {
        self.credential.is_none()
    }

    pub(crate) fn how_to_sign_in(&self) -> String {
        format!("to sign in, {}", what_to_set(&self.site))
    }

    pub(crate) fn lacks_credential_for(&self, kind: &KindInfo) -> bool {
        kind.needs_credential && self.is_anonymous()
    }

    /// Finds what is wrong with a read, without a request.
    pub(crate) fn vet(&self, kind: &KindInfo, spec: &ReadSpec) -> Result<()> {
        if self.lacks_credential_for(kind) {
            anyhow::bail!("{} needs a credential; {}", kind.name, self.how_to_sign_in());
        }
        self.connection.schema(spec).map(drop).map_err(refusal)
    }

    pub(crate) fn open(&self, spec: &ReadSpec) -> abi::Result<Reader> {
        let reader = self.connection.open(spec)?;
        // A Ctrl-C just before this had no reader to cancel.
        if self.is_interrupted() {
            reader.cancel();
        }
        self.meter.begin(&spec.name);
        Ok(reader)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::SeqCst)
    }

    /// The plugin's hints name options and pz's flags. Where ours differ, this swaps them.
    pub(crate) fn explain(&self, error: &abi::Error) -> anyhow::Error {
        if self.is_interrupted() {
            return Interrupted.into();
        }
        let message = unprefixed(error);
        let cause = error.hint.as_ref().and_then(|hint| message.strip_suffix(&format!("; {hint}")));
        let fix = match (error.code, self.credential) {
            (ErrorCode::NotFound, None) => {
                format!("check the name; if it is private, sign in: {}", what_to_set(&self.site))
            }
            (ErrorCode::RateLimited | ErrorCode::Unauthorized | ErrorCode::Forbidden, None) => {
                self.how_to_sign_in()
            }
            (ErrorCode::RateLimited, _) => "run it again after the reset".to_owned(),
            (ErrorCode::Unauthorized, Some(credential)) => format!("check {credential}"),
            (ErrorCode::InvalidState, _) => "run once with --full to start over".to_owned(),
            _ => return anyhow::anyhow!("{message}"),
        };
        anyhow::anyhow!("{}; {fix}", cause.unwrap_or(message))
    }
}

/// For an error that came before any request.
pub(crate) fn refusal(error: abi::Error) -> anyhow::Error {
    match error.code {
        ErrorCode::InvalidConfig => usage!("{}", unprefixed(&error)),
        _ => anyhow::anyhow!("{}", unprefixed(&error)),
    }
}

fn unprefixed(error: &abi::Error) -> &str {
    crate::terminal::without_plugin_name(&error.message)
}

/// After a read has failed: why, if all that it names cannot have such rows.
pub(crate) fn switched_off(reader: &Reader) -> Option<String> {
    let mut parts = reader.state().ok()?.parts;
    parts.retain(|part| part.outcome != PartOutcome::Excluded);
    let is_off = parts.iter().all(|part| part.outcome == PartOutcome::SwitchedOff);
    parts.into_iter().next().filter(|_| is_off)?.reason
}
