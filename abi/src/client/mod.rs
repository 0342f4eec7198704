//! The host's side: a [`Plugin`] makes a [`Connection`], which opens a [`Reader`].

mod callbacks;
mod calls;
mod connection;
mod reader;

use std::path::Path;
use std::sync::Arc;

use abi_stable::StableAbi;
use abi_stable::abi_stability::abi_checking::check_layout_compatibility;
use abi_stable::type_layout::TypeLayout;
use serde_json::Value;

pub use connection::Connection;
pub use reader::Reader;

use crate::raw::c_json;
use crate::table::{PZ_ABI_VERSION, PzPlugin};
use crate::{Description, Error, ErrorCode, Host, Result, Validation, export};

/// A plugin's table, linked or loaded.
#[derive(Clone, Copy, Debug)]
pub struct Plugin {
    table: &'static PzPlugin,
}

impl Plugin {
    /// A plugin that is linked into this program. It is still called through its table.
    pub fn linked<P: export::Plugin>() -> Self {
        Self { table: export::table::<P>() }
    }

    /// Loads a shared library and checks its table. The library stays loaded, since its batches
    /// may live on.
    ///
    /// # Safety
    /// Loading runs the library's code, and its `pz_plugin_entry`, if any, must be a plugin's.
    pub unsafe fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let refused = |error: libloading::Error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            incompatible(format!("cannot load the plugin {}: {cause}", path.display()))
        };
        // SAFETY: the caller's promise.
        unsafe {
            let library = libloading::Library::new(path).map_err(refused)?;
            let entry = *library
                .get::<unsafe extern "C" fn(u32) -> *const PzPlugin>(c"pz_plugin_entry")
                .map_err(refused)?;
            std::mem::forget(library);
            Self::from_table(entry(PZ_ABI_VERSION))
        }
    }

    /// Checks the table that an entry symbol returned.
    ///
    /// # Safety
    /// `table` is NULL, or a plugin's table that lives as long as the process.
    pub unsafe fn from_table(table: *const PzPlugin) -> Result<Self> {
        if table.is_null() {
            return Err(incompatible(format!("the plugin lacks ABI version {PZ_ABI_VERSION}")));
        }
        // SAFETY: every table starts with its size.
        let size = unsafe { table.cast::<usize>().read() };
        if size < size_of::<PzPlugin>() {
            return Err(incompatible(format!("the plugin's table is too short: {size} bytes")));
        }
        // SAFETY: the table is long enough, and its layout is NULL or a constant.
        let (table, layout) = unsafe { (&*table, (*table).layout.cast::<TypeLayout>().as_ref()) };
        let layout = layout.ok_or_else(|| incompatible("the plugin's table has no layout"))?;
        check_layout_compatibility(PzPlugin::LAYOUT, layout)
            .map_err(|error| incompatible(format!("the plugin's table differs: {error}")))?;
        Ok(Self { table })
    }

    /// What the plugin is and offers.
    pub fn describe(self) -> Result<Description> {
        // SAFETY: the output is valid.
        self.call_for_json(|output| unsafe { (self.table.describe)(output) })
    }

    /// Judges a connection's options, a JSON object.
    pub fn validate(self, options: &Value) -> Result<Validation> {
        let options = c_json(options)?;
        // SAFETY: the string and the output are valid.
        self.call_for_json(|output| unsafe { (self.table.validate)(options.as_ptr(), output) })
    }

    /// Makes a connection, without a request.
    pub fn configure(self, options: &Value) -> Result<Connection> {
        Connection::new(self, options, None)
    }

    /// Makes a connection that reports to `host`.
    pub fn configure_with_host(self, options: &Value, host: Arc<dyn Host>) -> Result<Connection> {
        Connection::new(self, options, Some(host))
    }
}

fn incompatible(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Incompatible, message)
}
