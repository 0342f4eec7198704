//! A destination whose process dies at some commit.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use arrow_schema::SchemaRef;
use pz_github_sync::{
    Batches, Cancel, ChangeSet, Committed, Destination, Error, Loss, Result, Scope, SyncConfig,
    Table, TableSpec, TableState,
};

pub(super) struct Crashing<T>(pub(super) T, pub(super) Arc<Crash>);

pub(super) struct Crash {
    /// Below zero, the process is dead.
    pub(super) commits_left: AtomicI64,
    /// The last commit gets as far as its rows.
    pub(super) stores_rows: bool,
    pub(super) cancel: Cancel,
}

impl Crash {
    pub(super) fn has_struck(&self) -> bool {
        self.commits_left.load(Ordering::Relaxed) < 0
    }

    fn check(&self) -> Result<()> {
        if self.has_struck() { Err(Error::Storage("killed".to_owned())) } else { Ok(()) }
    }
}

impl fmt::Display for Crashing<Box<dyn Destination>> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Destination for Crashing<Box<dyn Destination>> {
    fn config(&self) -> Result<Option<SyncConfig>> {
        self.0.config()
    }

    fn lock(&self) -> Result<()> {
        self.0.lock()
    }

    fn save_config(&self, config: &SyncConfig) -> Result<()> {
        self.0.save_config(config)
    }

    fn tables(&self) -> Result<Vec<String>> {
        self.0.tables()
    }

    fn table(&self, spec: &TableSpec) -> Result<Box<dyn Table>> {
        self.1.check()?;
        Ok(Box::new(Crashing(self.0.table(spec)?, self.1.clone())))
    }
}

impl Table for Crashing<Box<dyn Table>> {
    fn schema(&self) -> Option<SchemaRef> {
        self.0.schema()
    }

    fn state(&self) -> &TableState {
        self.0.state()
    }

    fn losses(&self) -> Vec<Loss> {
        self.0.losses()
    }

    fn release(&mut self) {
        self.0.release();
    }

    fn scan(&self, scope: &Scope, columns: &[&str]) -> Result<Batches<'_>> {
        self.1.check().and_then(|()| self.0.scan(scope, columns))
    }

    fn commit(&mut self, changes: ChangeSet, state: &mut TableState) -> Result<Committed> {
        if self.1.commits_left.fetch_sub(1, Ordering::Relaxed) == 0 {
            self.1.cancel.cancel();
            if self.1.stores_rows && self.0.losses().is_empty() {
                let mut old = self.0.state().clone();
                self.0.commit(changes, &mut old)?;
            }
            return Err(Error::Storage("killed".to_owned()));
        }
        self.1.check().and_then(|()| self.0.commit(changes, state))
    }

    fn evolve(&mut self, schema: SchemaRef) -> Result<()> {
        self.1.check().and_then(|()| self.0.evolve(schema))
    }
}
