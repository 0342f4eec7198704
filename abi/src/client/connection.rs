//! A connection handle with `Drop`.

use std::fmt;
use std::sync::Arc;

use arrow_schema::SchemaRef;
use serde_json::Value;

use super::callbacks::Callbacks;
use super::{Plugin, Reader};
use crate::raw::c_json;
use crate::table::PzConnection;
use crate::{Check, Host, ReadShape, ReadSpec, Result};

/// A configured source. It is closed when its last clone and its last reader are dropped.
#[derive(Clone)]
pub struct Connection(Arc<Handle>);

struct Handle {
    plugin: Plugin,
    pointer: *mut PzConnection,
    /// The plugin points to this until the connection is closed.
    _callbacks: Option<Arc<Callbacks>>,
}

// SAFETY: a connection is usable from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the pointer's last use.
        unsafe { (self.plugin.table.connection_close)(self.pointer) }
    }
}

impl Connection {
    pub(super) fn new(
        plugin: Plugin,
        options: &Value,
        host: Option<Arc<dyn Host>>,
    ) -> Result<Self> {
        let options = c_json(options)?;
        let callbacks = host.map(|host| Arc::new(Callbacks { plugin, host }));
        let host = callbacks.as_deref().map(Callbacks::as_c);
        let host = host.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the arguments are valid, and the handle keeps the callbacks' context alive.
        let pointer = plugin.call(std::ptr::null_mut(), |output| unsafe {
            (plugin.table.configure)(options.as_ptr(), host, output)
        })?;
        Ok(Self(Arc::new(Handle { plugin, pointer, _callbacks: callbacks })))
    }

    pub(super) fn plugin(&self) -> Plugin {
        self.0.plugin
    }

    /// Tries the connection, with no retry or wait.
    pub fn check(&self) -> Result<Check> {
        let Handle { plugin, pointer, .. } = *self.0;
        // SAFETY: the handle is open, and the output is valid.
        plugin.call_for_json(|output| unsafe { (plugin.table.check)(pointer, output) })
    }

    /// How a read behaves.
    pub fn read_shape(&self, spec: &ReadSpec) -> Result<ReadShape> {
        let (Handle { plugin, pointer, .. }, spec) = (&*self.0, c_json(spec)?);
        // SAFETY: the handle is open, and the string and the output are valid.
        plugin.call_for_json(|output| unsafe {
            (plugin.table.read_shape)(*pointer, spec.as_ptr(), output)
        })
    }

    /// The schema of a read's batches.
    pub fn schema(&self, spec: &ReadSpec) -> Result<SchemaRef> {
        let (Handle { plugin, pointer, .. }, spec) = (&*self.0, c_json(spec)?);
        // SAFETY: the handle is open, and the string and the output are valid.
        plugin.call_for_schema(|output| unsafe {
            (plugin.table.schema)(*pointer, spec.as_ptr(), output)
        })
    }

    /// Splits a read into at most `max_partitions`, which any process can open.
    pub fn plan(&self, spec: &ReadSpec, max_partitions: u32) -> Result<Vec<ReadSpec>> {
        let (Handle { plugin, pointer, .. }, spec) = (&*self.0, c_json(spec)?);
        // SAFETY: the handle is open, and the string and the output are valid.
        plugin.call_for_json(|output| unsafe {
            (plugin.table.plan)(*pointer, spec.as_ptr(), max_partitions, output)
        })
    }

    /// Opens a read, planned or not. No request is made before the first batch is asked for.
    pub fn open(&self, spec: &ReadSpec) -> Result<Reader> {
        let (Handle { plugin, pointer, .. }, spec) = (&*self.0, c_json(spec)?);
        // SAFETY: the handle is open, and the string and the output are valid.
        let reader = plugin.call(std::ptr::null_mut(), |output| unsafe {
            (plugin.table.open)(*pointer, spec.as_ptr(), output)
        })?;
        // SAFETY: this connection has just opened it.
        unsafe { Reader::new(self.clone(), reader) }
    }

    /// Cancels the calls under way and the open readers. Later ones work.
    pub fn cancel(&self) {
        // SAFETY: the handle is open.
        unsafe { (self.0.plugin.table.connection_cancel)(self.0.pointer) }
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Connection").field(&self.0.pointer).finish()
    }
}
