//! What to read, settled and checked before the destination is touched.

use arrow_schema::SchemaRef;
use pz_github_core::{Client, Entity, Kind, ReadOptions};

use crate::error::usage;
use crate::{Event, Observer, Result, SyncConfig};

/// A copy's promises rest on these.
const RESERVED_OPTIONS: [&str; 5] = ["entity", "feed", "columns", "cursor", "cursor_type"];

pub(crate) struct KindPlan {
    pub(crate) kind: &'static Kind,
    /// The columns that a new table would get.
    pub(crate) schema: SchemaRef,
    pub(crate) reads: Vec<Read>,
}

pub(crate) struct Read {
    pub(crate) entity: Entity,
    pub(crate) options: ReadOptions,
}

impl KindPlan {
    pub(crate) fn entities(&self) -> Vec<Entity> {
        self.reads.iter().map(|read| read.entity.clone()).collect()
    }
}

pub(crate) fn kinds(
    client: &Client,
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
    let is_skipped = |kind: &mut &Kind| {
        config.kinds.is_empty() && kind.needs_credential() && client.is_anonymous()
    };
    let skipped: Vec<_> = kinds.extract_if(.., is_skipped).map(Kind::name).collect();
    if !skipped.is_empty() {
        observer.event(Event::Note(&format!(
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

fn plan(client: &Client, config: &SyncConfig, kind: &'static Kind) -> Result<KindPlan> {
    let read = |entity| {
        // The report tells of what is unreadable.
        let options =
            config.options.of_read(&entity).feed(kind.takes("feed")).skip_unreadable(true);
        client.schema(&entity, &options)?;
        Ok(Read { entity, options })
    };
    let reads = config.entities(kind)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let extra = reads.first().and_then(|read| read.options.extra_columns.clone());
    Ok(KindPlan { kind, schema: kind.table_schema(&extra.unwrap_or_default()), reads })
}
