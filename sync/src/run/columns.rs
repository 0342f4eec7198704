//! Gives a table the columns that it should have, as far as that needs no full sync.

use arrow_schema::{FieldRef, Schema};

use super::Run;
use super::plan::KindPlan;
use crate::destination::SYNCED_AT;
use crate::store::Store;
use crate::{ChangeSet, Event, Result};

pub(super) fn evolve(
    run: &Run<'_>,
    plan: &KindPlan,
    store: &mut Store,
    is_full: bool,
) -> Result<()> {
    let Some(stored) = store.table.schema() else { return store.table.evolve(plan.schema.clone()) };
    let mut fields = if is_full { &plan.schema } else { &stored }.fields().to_vec();
    let synced_at = plan.schema.fields().find(SYNCED_AT).map(|(_, field)| field.clone());
    fields.extend(synced_at.filter(|field| !fields.contains(field)));
    if fields != **stored.fields() {
        // Old tokens must not outlive the old columns, since they would leave the new ones null.
        store.commit(ChangeSet::default())?;
        store.table.evolve(Schema::new(fields.clone()).into())?;
    }
    if fields != **plan.schema.fields() {
        let is_unwanted = |field: &&FieldRef| plan.schema.index_of(field.name()).is_err();
        let unwanted =
            Vec::from_iter(fields.iter().filter(is_unwanted).map(|it| it.name().as_str()));
        let which = Some(unwanted.join(", ")).filter(|names| !names.is_empty());
        let which = which.map_or("its columns".to_owned(), |it| format!("what is stored in {it}"));
        let name = plan.kind.name();
        run.observer.event(Event::Note(&format!("{name} keeps {which} until a sync with --full")));
    }
    Ok(())
}
