//! A database is the plugin's connection options.

use std::fmt;
use std::marker::PhantomData;

use adbc_core::Optionable;
use adbc_core::error::{Result, Status};
use adbc_core::options::{OptionConnection, OptionDatabase, OptionValue};
use pz_plugin_abi::client::Plugin;
use pz_plugin_abi::export;
use serde_json::{Map, Value, json};

use crate::Connection;
use crate::error::{error, from_plugin};
use crate::options::{self, getters_from_text};

/// The driver of the plugin `P`, which is a parameter because its library exports the driver.
#[derive(Debug)]
pub struct Driver<P>(PhantomData<P>);

impl<P> Default for Driver<P> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<P: export::Plugin> adbc_core::Driver for Driver<P> {
    type DatabaseType = Database;

    fn new_database(&mut self) -> Result<Database> {
        self.new_database_with_opts([])
    }

    fn new_database_with_opts(
        &mut self,
        options: impl IntoIterator<Item = (OptionDatabase, OptionValue)>,
    ) -> Result<Database> {
        let mut database = Database { plugin: Plugin::linked::<P>(), options: Map::new() };
        for (key, value) in options {
            if database.options.contains_key(plugin_name(&key)) {
                let problem = "'uri' is 'url', and 'password' is 'token'; set only one of each";
                return Err(error(Status::InvalidArguments, problem));
            }
            database.set_option(key, value)?;
        }
        let validation = database.plugin.validate(&json!(database.options)).map_err(from_plugin)?;
        if validation.errors.is_empty() {
            return Ok(database);
        }
        let problems = validation.errors.join("; ");
        Err(error(Status::InvalidArguments, format_args!("invalid connection config: {problems}")))
    }
}

/// Some tools can set only ADBC's standard options.
fn plugin_name(key: &OptionDatabase) -> &str {
    match key {
        OptionDatabase::Uri => "url",
        OptionDatabase::Password => "token",
        other => other.as_ref(),
    }
}

/// The options that its connections are made with.
pub struct Database {
    plugin: Plugin,
    options: Map<String, Value>,
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").finish_non_exhaustive()
    }
}

impl Optionable for Database {
    type Option = OptionDatabase;

    fn set_option(&mut self, key: OptionDatabase, value: OptionValue) -> Result<()> {
        let text = options::text(key.as_ref(), value)?;
        self.options.insert(plugin_name(&key).to_owned(), options::for_plugin(&text));
        Ok(())
    }

    /// Nothing that was set comes back, so no list of secret names has to be kept right.
    fn get_option_string(&self, key: OptionDatabase) -> Result<String> {
        match key.as_ref() {
            "description" => Ok(json!(self.plugin.describe().map_err(from_plugin)?).to_string()),
            name => Err(options::unreadable(name)),
        }
    }

    getters_from_text!();
}

impl adbc_core::Database for Database {
    type ConnectionType = Connection;

    fn new_connection(&self) -> Result<Connection> {
        self.new_connection_with_opts([])
    }

    fn new_connection_with_opts(
        &self,
        options: impl IntoIterator<Item = (OptionConnection, OptionValue)>,
    ) -> Result<Connection> {
        Connection::open(self.plugin, &json!(self.options), options)
    }
}
