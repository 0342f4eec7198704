//! A statement is a read spec: its text is the entity, and its options are the rest.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use adbc_core::error::{Result, Status};
use adbc_core::options::{OptionStatement, OptionValue};
use adbc_core::{CancelHandle, Optionable, PartitionedResult};
use arrow_array::RecordBatch;
use arrow_schema::Schema;
use parking_lot::Mutex;
use pz_plugin_abi::ReadSpec;
use serde_json::json;

use crate::error::{error, from_plugin, unsupported};
use crate::options::{self, getters_from_text};
use crate::session::Session;
use crate::stream::{Batches, End, Read};

const EXAMPLE: &str = "owner/repo/issues";
const MAX_PARTITIONS: &str = "max_partitions";
const DEFAULT_MAX_PARTITIONS: u64 = 16;
const PARTITION: &str = "partition";

/// A read that can be run, described or split.
pub struct Statement {
    entity: String,
    options: BTreeMap<String, String>,
    work: Arc<Work>,
}

impl fmt::Debug for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Statement").field("entity", &self.entity).finish_non_exhaustive()
    }
}

/// What another thread can cancel.
struct Work {
    session: Arc<Session>,
    latest: Mutex<Execution>,
}

#[derive(Clone)]
enum Execution {
    None,
    Planning,
    Read(Arc<Read>),
}

impl Statement {
    pub(crate) fn new(session: Arc<Session>) -> Self {
        let work = Arc::new(Work { session, latest: Mutex::new(Execution::None) });
        Self { entity: String::new(), options: BTreeMap::new(), work }
    }

    fn spec(&self) -> Result<ReadSpec> {
        if let Some(partition) = self.options.get(PARTITION) {
            if self.entity.is_empty() && self.options.len() == 1 {
                return partition_spec(partition.as_bytes());
            }
            let problem = "a partition holds its entity and read options; give them when planning";
            return Err(error(Status::InvalidArguments, problem));
        }
        let mut spec = ReadSpec::named(&self.entity);
        for (name, text) in &self.options {
            match name.as_str() {
                "prior_token" => spec.prior_token = Some(text.clone()),
                "lower_bound" => spec.lower_bound = Some(text.clone()),
                "upper_bound" => spec.upper_bound = Some(text.clone()),
                "lower_inclusive" => spec.lower_inclusive = options::flag(name, text)?,
                "limit" => spec.limit = Some(options::count(name, text, 0)?),
                "batch_rows" => spec.batch_rows = Some(options::count(name, text, 1)?),
                "batch_bytes" => spec.batch_bytes = Some(options::count(name, text, 1)?),
                MAX_PARTITIONS => {}
                _ => _ = spec.options.insert(name.clone(), options::for_plugin(text)),
            }
        }
        Ok(spec)
    }

    fn read(&self, name: &str) -> Result<Arc<Read>> {
        let Execution::Read(read) = self.work.latest.lock().clone() else {
            let problem = format_args!("'{name}' tells of a read; execute the statement first");
            return Err(error(Status::InvalidState, problem));
        };
        Ok(read)
    }
}

pub(crate) fn partition_spec(partition: &[u8]) -> Result<ReadSpec> {
    serde_json::from_slice(partition).map_err(|_| {
        let problem = "this is no partition, or one that a later version planned; plan it again";
        error(Status::InvalidArguments, problem)
    })
}

/// A host that failed to take every row has usually dropped the others too, so it gets no token.
fn feed_token(read: &Read) -> Result<String> {
    if read.end() != Some(End::Complete) {
        let problem = "there is no feed token until the stream has been read to its end";
        return Err(error(Status::InvalidState, problem));
    }
    let token = read.reader()?.state().map_err(from_plugin)?.token;
    token.ok_or_else(|| error(Status::NotFound, "only a read with 'feed' has a feed token"))
}

/// The entity that the author of some SQL most likely means.
fn entity_in(sql: &str) -> &str {
    let mut words = sql.split(|c: char| !c.is_ascii_alphanumeric() && !"/*._-".contains(c));
    let is_entity = |word: &&str| word.matches('/').count() >= 2 && !word.starts_with('/');
    words.find(is_entity).unwrap_or(EXAMPLE)
}

impl Optionable for Statement {
    type Option = OptionStatement;

    fn set_option(&mut self, key: OptionStatement, value: OptionValue) -> Result<()> {
        let name = key.as_ref();
        if name.starts_with("adbc.") {
            return unsupported(&format!("the option '{name}'"));
        }
        let description = self.work.session.plugin.describe().map_err(from_plugin)?;
        if description.connection_options["properties"].get(name).is_some() {
            let problem = format_args!("'{name}' is an option of the database, not of a statement");
            return Err(error(Status::InvalidArguments, problem));
        }
        // ADBC has no other way to unset an option, and a statement is used for many reads.
        match options::text(name, value)? {
            text if text.is_empty() => self.options.remove(name),
            text => self.options.insert(name.to_owned(), text),
        };
        Ok(())
    }

    fn get_option_string(&self, key: OptionStatement) -> Result<String> {
        let name = key.as_ref();
        Ok(match name {
            "feed_token" => feed_token(&*self.read(name)?)?,
            "state" => json!(self.read(name)?.reader()?.state().map_err(from_plugin)?).to_string(),
            "stats" => json!(self.read(name)?.reader()?.stats().map_err(from_plugin)?).to_string(),
            "status" => match self.read(name)?.end() {
                None => "reading".to_owned(),
                Some(End::Complete) => "complete".to_owned(),
                Some(End::Stopped) => "stopped".to_owned(),
            },
            _ => self.options.get(name).cloned().ok_or_else(|| options::unreadable(name))?,
        })
    }

    getters_from_text!();
}

struct Canceller(Arc<Work>);

impl CancelHandle for Canceller {
    fn try_cancel(&self) -> Result<()> {
        match &*self.0.latest.lock() {
            Execution::None => Ok(()),
            // The table has no narrower way to stop a plan.
            Execution::Planning => self.0.session.cancel(),
            Execution::Read(read) => read.reader().map(|reader| reader.cancel()),
        }
    }
}

impl adbc_core::Statement for Statement {
    fn set_sql_query(&mut self, query: impl AsRef<str>) -> Result<()> {
        let text = query.as_ref().trim_matches(|c: char| c.is_whitespace() || ";\"'`".contains(c));
        if text.contains(char::is_whitespace) {
            let problem = format_args!(
                "a statement is not SQL; write only the entity, as in {:.200}, and narrow it with \
                 statement options such as 'columns', 'start_date' and 'limit'",
                entity_in(text)
            );
            self.entity.clear();
            return Err(error(Status::InvalidArguments, problem));
        }
        text.clone_into(&mut self.entity);
        Ok(())
    }

    fn execute(&mut self) -> Result<Batches> {
        // If this fails, the last read's token must not pass for this one's.
        *self.work.latest.lock() = Execution::None;
        let read = Read::open(&self.work.session, &self.spec()?)?;
        *self.work.latest.lock() = Execution::Read(read.clone());
        Ok(read.into_stream())
    }

    fn execute_schema(&mut self) -> Result<Schema> {
        self.work.session.schema(&self.spec()?)
    }

    fn execute_partitions(&mut self) -> Result<PartitionedResult> {
        let (session, spec) = (&self.work.session, self.spec()?);
        let given = self.options.get(MAX_PARTITIONS);
        let most = given.map(|text| options::count(MAX_PARTITIONS, text, 1)).transpose()?;
        let most = most.unwrap_or(DEFAULT_MAX_PARTITIONS).try_into().unwrap_or(u32::MAX);
        // Each part would apply a limit by itself.
        let most = if spec.limit.is_some() { 1 } else { most };
        let schema = session.schema(&spec)?;

        *self.work.latest.lock() = Execution::Planning;
        let planned = session.call(|connection| {
            session.block_on(&mut None, || connection.plan(&spec, most), || connection.cancel())
        });
        *self.work.latest.lock() = Execution::None;
        let partitions = planned?.iter().map(|part| json!(part).to_string().into_bytes()).collect();
        Ok(PartitionedResult { partitions, schema, rows_affected: -1 })
    }

    fn get_cancel_handle(&self) -> Box<dyn CancelHandle> {
        Box::new(Canceller(self.work.clone()))
    }

    fn prepare(&mut self) -> Result<()> {
        Ok(())
    }

    fn get_parameter_schema(&self) -> Result<Schema> {
        Ok(Schema::empty())
    }

    fn bind(&mut self, _: RecordBatch) -> Result<()> {
        unsupported("parameters; use statement options")
    }

    fn bind_stream(&mut self, _: Batches) -> Result<()> {
        unsupported("parameters; use statement options")
    }

    fn execute_update(&mut self) -> Result<Option<i64>> {
        unsupported("updates; it only reads")
    }

    fn set_substrait_plan(&mut self, _: impl AsRef<[u8]>) -> Result<()> {
        unsupported(&format!("Substrait; write an entity, as in {EXAMPLE}"))
    }
}
