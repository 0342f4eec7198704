//! [`pz_github_core`] behind the C table of [`pz_plugin_abi`], and as an ADBC driver.
//!
//! Hosts load the `cdylib`, or link this crate and call
//! `pz_plugin_abi::client::Plugin::linked::<GitHub>()`. A Rust program that needs neither is better
//! served by `pz_github_core` itself.

mod connection;
mod describe;
mod hooks;
mod reader;
mod spec;
mod translate;

use std::sync::Arc;

use pz_github_core::{Client, ClientOptions};
use pz_plugin_abi::export::{self, Plugin};
use pz_plugin_abi::{self as abi, Description, Host, Validation};
use serde_json::{Map, Value};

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
        match client_options(options).validate() {
            Ok(warning) => validation.warnings.extend(warning.map(str::to_owned)),
            Err(error) => validation.errors = error.causes,
        }
        validation
    }

    fn configure(
        options: &Map<String, Value>,
        host: Arc<dyn Host>,
    ) -> abi::Result<Box<dyn export::Connection>> {
        let client = Client::with_hooks(&client_options(options), Arc::new(hooks::HostHooks(host)));
        Ok(Box::new(connection::Connection(client.map_err(translate::error)?)))
    }
}

fn client_options(values: &Map<String, Value>) -> ClientOptions {
    let mut options = ClientOptions::new();
    values.iter().for_each(|(name, value)| options.set(name, value.clone()));
    options
}

pz_plugin_abi::export_plugin!(GitHub);
// ADBC's driver managers derive this name from the library's, and else try `AdbcDriverInit`.
adbc_ffi::export_driver!(AdbcPzGithubPluginInit, pz_github_adbc::Driver<GitHub>);
