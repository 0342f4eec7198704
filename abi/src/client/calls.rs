//! The shapes that calls share: an error back, and a string or a schema out.

use std::ffi::c_char;
use std::sync::Arc;
use std::time::Duration;

use arrow_array::ffi::FFI_ArrowSchema;
use arrow_schema::{Schema, SchemaRef};
use serde::de::DeserializeOwned;

use super::Plugin;
use crate::table::{ArrowSchema, PzError};
use crate::{Error, ErrorCode, Result, raw};

impl Plugin {
    /// # Safety
    /// `error` is NULL, or a live error of this plugin.
    pub(super) unsafe fn read_error(self, error: *const PzError) -> Option<Error> {
        let table = self.table;
        // SAFETY: the caller's promise; the strings live as long as the error.
        (!error.is_null()).then(|| unsafe {
            let text = |pointer| raw::text("error", pointer).unwrap_or_default().to_owned();
            let retry_after = u64::try_from((table.error_retry_after_ms)(error)).ok();
            Error {
                code: ErrorCode::from_number((table.error_code)(error)),
                message: text((table.error_message)(error)),
                hint: Some(text((table.error_hint)(error))).filter(|hint| !hint.is_empty()),
                transient: (table.error_is_transient)(error),
                retry_after: retry_after.map(Duration::from_millis),
            }
        })
    }

    /// Calls a function of the table that writes over `output`.
    pub(super) fn call<T>(
        self,
        mut output: T,
        function: impl FnOnce(*mut T) -> *mut PzError,
    ) -> Result<T> {
        let error = function(&raw mut output);
        // SAFETY: the table has just returned the error, and it is freed once.
        let failure = unsafe {
            let failure = self.read_error(error);
            (self.table.error_free)(error);
            failure
        };
        failure.map_or(Ok(output), Err)
    }

    pub(super) fn call_for_json<T: DeserializeOwned>(
        self,
        function: impl FnOnce(*mut *mut c_char) -> *mut PzError,
    ) -> Result<T> {
        let string = self.call(std::ptr::null_mut(), function)?;
        // SAFETY: the table has just written the string, and it is freed once.
        unsafe {
            let value = raw::json("the plugin's answer", string);
            (self.table.string_free)(string);
            value
        }
    }

    pub(super) fn call_for_schema(
        self,
        function: impl FnOnce(*mut ArrowSchema) -> *mut PzError,
    ) -> Result<SchemaRef> {
        let schema = self.call(FFI_ArrowSchema::empty(), |output| function(output.cast()))?;
        Ok(Arc::new(Schema::try_from(&schema)?))
    }
}
