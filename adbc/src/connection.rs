//! A connection is one of the plugin's: one thread, one pace and one view of the budget.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use adbc_core::error::{Result, Status};
use adbc_core::options::{InfoCode, ObjectDepth, OptionConnection, OptionValue};
use adbc_core::{CancelHandle, Optionable};
use arrow_schema::Schema;
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::client::Plugin;
use serde_json::Value;

use crate::error::{error, from_plugin, unsupported};
use crate::fork::ProcessLocal;
use crate::options::{self, getters_from_text};
use crate::session::{Session, Settings};
use crate::statement::{Statement, partition_spec};
use crate::stream::{Batches, Read, one_batch};
use crate::{info, tables};

/// Makes statements, opens partitions and lists tables.
#[derive(Debug)]
pub struct Connection(Arc<Session>);

impl Connection {
    pub(crate) fn open(
        plugin: Plugin,
        database_options: &Value,
        options: impl IntoIterator<Item = (OptionConnection, OptionValue)>,
    ) -> Result<Self> {
        // First, since configuring may already warn.
        let settings = Settings::default();
        options.into_iter().try_for_each(|(key, value)| set(&settings, &key, value))?;
        let connection = plugin.configure_with_host(database_options, settings.log.clone());
        let connection = ProcessLocal::new(connection.map_err(from_plugin)?);
        Ok(Self(Arc::new(Session { plugin, connection, settings })))
    }
}

fn switch<'a>(settings: &'a Settings, name: &str) -> Option<&'a AtomicBool> {
    match name {
        "keep_log" => Some(&settings.log.is_kept),
        "cancel_on_interrupt" => Some(&settings.cancels_on_interrupt),
        _ => None,
    }
}

fn set(settings: &Settings, key: &OptionConnection, value: OptionValue) -> Result<()> {
    let name = key.as_ref();
    let text = options::text(name, value)?;
    if let Some(switch) = switch(settings, name) {
        switch.store(options::flag(name, &text)?, Ordering::Relaxed);
    } else if name == "log_taken" {
        settings.log.remove_first(options::count(name, &text, 0)?.try_into().unwrap_or(usize::MAX));
    } else if matches!(key, OptionConnection::AutoCommit | OptionConnection::ReadOnly) {
        // Nothing is ever written, so either answer holds.
        options::flag(name, &text)?;
    } else {
        let known = "cancel_on_interrupt, keep_log, log_taken";
        let fix = "'url', 'token' and the like are options of the database";
        let problem = format_args!("unknown ADBC connection option '{name}' ({known}); {fix}");
        return Err(error(Status::NotImplemented, problem));
    }
    Ok(())
}

impl Optionable for Connection {
    type Option = OptionConnection;

    fn set_option(&mut self, key: OptionConnection, value: OptionValue) -> Result<()> {
        set(&self.0.settings, &key, value)
    }

    fn get_option_string(&self, key: OptionConnection) -> Result<String> {
        match (&key, key.as_ref()) {
            (OptionConnection::AutoCommit | OptionConnection::ReadOnly, _) => Ok(true.to_string()),
            (_, "log") => Ok(self.0.settings.log.to_json()),
            (_, name) => switch(&self.0.settings, name)
                .map(|switch| switch.load(Ordering::Relaxed).to_string())
                .ok_or_else(|| options::unreadable(name)),
        }
    }

    getters_from_text!();
}

impl CancelHandle for Connection {
    fn try_cancel(&self) -> Result<()> {
        self.0.cancel()
    }
}

impl adbc_core::Connection for Connection {
    type StatementType = Statement;

    fn new_statement(&mut self) -> Result<Statement> {
        Ok(Statement::new(self.0.clone()))
    }

    fn get_cancel_handle(&self) -> Box<dyn CancelHandle> {
        Box::new(Self(self.0.clone()))
    }

    fn read_partition(&self, partition: impl AsRef<[u8]>) -> Result<Batches> {
        Read::open(&self.0, &partition_spec(partition.as_ref())?).map(Read::into_stream)
    }

    fn get_info(&self, codes: Option<HashSet<InfoCode>>) -> Result<Batches> {
        Ok(one_batch(info::batch(codes.as_ref())?))
    }

    fn get_objects(
        &self,
        depth: ObjectDepth,
        owner: Option<&str>,
        repository: Option<&str>,
        kind: Option<&str>,
        table_types: Option<Vec<&str>>,
        column: Option<&str>,
    ) -> Result<Batches> {
        let kinds = self.0.plugin.describe().map_err(from_plugin)?.kinds;
        let search = tables::Search { depth, owner, repository, kind, table_types, column };
        Ok(one_batch(search.objects(&kinds)?))
    }

    fn get_table_schema(
        &self,
        owner: Option<&str>,
        repository: Option<&str>,
        table: &str,
    ) -> Result<Schema> {
        let kinds = self.0.plugin.describe().map_err(from_plugin)?.kinds;
        self.0.schema(&ReadSpec::named(tables::entity(&kinds, owner, repository, table)?))
    }

    fn get_table_types(&self) -> Result<Batches> {
        Ok(one_batch(tables::types()?))
    }

    fn get_statistic_names(&self) -> Result<Batches> {
        unsupported("statistics")
    }

    fn get_statistics(
        &self,
        _: Option<&str>,
        _: Option<&str>,
        _: Option<&str>,
        _: bool,
    ) -> Result<Batches> {
        unsupported("statistics")
    }

    fn commit(&mut self) -> Result<()> {
        Ok(())
    }

    fn rollback(&mut self) -> Result<()> {
        Ok(())
    }
}
