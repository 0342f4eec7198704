//! What to read, settled and checked before the destination is touched.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use chrono::TimeDelta;
use pz_github_core::{Client, Entity, Kind, ReadOptions};

use crate::destination::{SYNCED_AT, UTC};
use crate::error::usage;
use crate::store::Store;
use crate::{Destination, Event, Observer, Result, SyncConfig};

/// A copy's promises rest on these.
const RESERVED_OPTIONS: [&str; 5] = ["entity", "feed", "columns", "cursor", "cursor_type"];

pub(crate) struct KindPlan {
    pub(crate) kind: &'static Kind,
    /// The columns that a new table would get.
    pub(crate) schema: SchemaRef,
    pub(crate) reads: Vec<Read>,
    /// It was synced with a credential, and cannot be without one.
    pub(crate) lacks_credential: bool,
}

pub(crate) struct Read {
    pub(crate) entity: Entity,
    pub(crate) options: ReadOptions,
}

impl Read {
    /// How long GitHub may take to list a change.
    pub(crate) fn settle(&self) -> TimeDelta {
        TimeDelta::seconds(self.options.feed_settle().as_secs().cast_signed())
    }

    /// For the columns that the table has and may still be given.
    pub(crate) fn options_for(&self, store: &Store) -> ReadOptions {
        let is_wanted = |name: &&str| store.has_column(name) && !excludes(&self.options, name);
        self.options.clone().columns(store.kind.columns().map(|it| it.name).filter(is_wanted))
    }
}

/// `raw` holds every column.
fn excludes(options: &ReadOptions, name: &str) -> bool {
    options
        .exclude_columns
        .iter()
        .flatten()
        .any(|it| it.eq_ignore_ascii_case(name) || name == "raw")
}

impl KindPlan {
    pub(crate) fn entities(&self) -> Vec<Entity> {
        self.reads.iter().map(|read| read.entity.clone()).collect()
    }
}

pub(crate) fn kinds(
    client: &Client,
    destination: &dyn Destination,
    config: &SyncConfig,
    observer: &dyn Observer,
) -> Result<Vec<KindPlan>> {
    let given = config.options.by_kind.values().chain([&config.options.read]).flatten();
    if let Some((name, _)) = given
        .into_iter()
        .find(|(name, it)| RESERVED_OPTIONS.contains(&name.as_str()) && !it.is_empty())
    {
        return Err(usage!("sync sets '{name}' itself; leave it out"));
    }
    let mut kinds = config.chosen_kinds()?;
    let stored = if client.is_anonymous() { destination.tables()? } else { Vec::new() };
    let is_skipped = |kind: &mut &Kind| {
        config.kinds.is_empty()
            && lacks_credential(client, kind)
            && !stored.contains(&kind.table_name())
    };
    let skipped: Vec<_> = kinds.extract_if(.., is_skipped).map(Kind::name).collect();
    if !skipped.is_empty() {
        observer.event(Event::NeedsCredential(&format!(
            "skipping {}, which need a credential",
            skipped.join(", ")
        )));
    }
    let mut plans =
        kinds.into_iter().map(|kind| plan(client, config, kind)).collect::<Result<Vec<_>>>()?;
    plans.retain(|plan| !plan.reads.is_empty());
    if plans.is_empty() {
        return Err(usage!(
            "none of these kinds belongs to an owner; name owner/repo or 'owner/*'"
        ));
    }
    Ok(plans)
}

fn lacks_credential(client: &Client, kind: &Kind) -> bool {
    kind.needs_credential() && client.is_anonymous()
}

fn plan(client: &Client, config: &SyncConfig, kind: &'static Kind) -> Result<KindPlan> {
    let lacks_credential = config.kinds.is_empty() && lacks_credential(client, kind);
    let read = |entity| {
        // The report tells of what is unreadable.
        let options =
            config.options.of_read(&entity).feed(kind.takes("feed")).skip_unreadable(true);
        if !lacks_credential {
            client.schema(&entity, &options)?;
        }
        Ok(Read { entity, options })
    };
    let reads = config.entities(kind)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let options = reads.first().map(|read| read.options.clone()).unwrap_or_default();
    let all = kind.table_schema(options.extra_columns.as_deref().unwrap_or_default());
    let fields = all.fields().iter().filter(|it| !excludes(&options, it.name())).cloned();
    let time = DataType::Timestamp(TimeUnit::Microsecond, Some(UTC.into()));
    let fields =
        fields.chain(config.synced_at.then(|| Arc::new(Field::new(SYNCED_AT, time, true))));
    Ok(KindPlan {
        kind,
        schema: Schema::new(Vec::from_iter(fields)).into(),
        reads,
        lacks_credential,
    })
}
