//! The plugin as hosts see it.

mod check;
mod connection;
mod describe;
mod entity;
mod mode;
mod options;
#[cfg(feature = "parsers")]
pub mod parsers;
mod read;
mod reader;
mod runtime;
mod selection;
mod token;

use std::sync::Arc;

use pz_plugin_abi::export::{self, Plugin};
use pz_plugin_abi::{self as abi, Description, ErrorCode, Host, LogLevel, Validation};
use serde_json::{Map, Value};

use crate::github::{Client, Secrets};
use connection::Connection;

/// The GitHub source.
#[derive(Debug)]
#[non_exhaustive]
pub struct GitHub;

impl Plugin for GitHub {
    fn describe() -> Description {
        describe::description()
    }

    fn validate(options: &Map<String, Value>) -> Validation {
        let mut validation = Validation::default();
        match options::connection::parse(options) {
            Ok(settings) => validation.warnings.extend(options::connection::warning(&settings)),
            Err(problems) => validation.errors = problems,
        }
        validation
    }

    fn configure(
        options: &Map<String, Value>,
        host: Arc<dyn Host>,
    ) -> abi::Result<Box<dyn export::Connection>> {
        let settings = options::connection::parse(options).map_err(|problems| {
            let message = format!("github: invalid connection config: {}", problems.join("; "));
            abi::Error::new(ErrorCode::InvalidConfig, message)
        })?;
        if let Some(warning) = options::connection::warning(&settings) {
            host.log(LogLevel::Warning, &format!("github: {warning}"));
        }
        let client = Client::new(settings, host)
            .map_err(|error| Secrets::default().report("setting up the connection", &error))?;
        Ok(Box::new(Connection::new(client)?))
    }
}
