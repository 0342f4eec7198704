//! What the opaque pointers point to, and the guard around every call.

use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use serde::Serialize;

use super::host::ForeignHost;
use super::{Connection, Reader};
use crate::raw::{c_json, c_string, invalid};
use crate::table::{PzConnection, PzError, PzReader, PzTicket};
use crate::{Error, ErrorCode, Result, Ticket};

/// Ties an opaque C type to the boxed Rust value behind it.
pub(super) trait Handle: Sized {
    type Value;
    const NAME: &str;

    fn create(value: Self::Value) -> *mut Self {
        Box::into_raw(Box::new(value)).cast()
    }

    /// # Safety
    /// `pointer` is NULL, or came from `create` and is not freed during `'a`.
    unsafe fn get<'a>(pointer: *const Self) -> Result<&'a Self::Value> {
        // SAFETY: the caller's promise.
        unsafe { pointer.cast::<Self::Value>().as_ref() }
            .ok_or_else(|| invalid(Self::NAME, "is NULL"))
    }

    /// # Safety
    /// `pointer` is NULL, or came from `create` and is not used again.
    unsafe fn take(pointer: *mut Self) -> Option<Self::Value> {
        // SAFETY: the caller's promise.
        NonNull::new(pointer).map(|pointer| *unsafe { Box::from_raw(pointer.as_ptr().cast()) })
    }
}

impl Handle for PzConnection {
    type Value = OpenConnection;
    const NAME: &str = "connection";
}

impl Handle for PzReader {
    type Value = Arc<OpenReader>;
    const NAME: &str = "reader";
}

impl Handle for PzError {
    type Value = Failure;
    const NAME: &str = "error";
}

impl Handle for PzTicket {
    type Value = Ticket;
    const NAME: &str = "ticket";
}

pub(super) struct OpenConnection {
    pub(super) inner: Box<dyn Connection>,
    /// Declared last, so that the callbacks of the cancelled work still reach the host.
    pub(super) _host: Detach,
}

/// Silences the host's callbacks when dropped.
pub(super) struct Detach(pub(super) Arc<ForeignHost>);

impl Drop for Detach {
    fn drop(&mut self) {
        self.0.detach();
    }
}

pub(super) struct OpenReader {
    pub(super) inner: Box<dyn Reader>,
    /// Asked for once, since a host reads each batch's buffers as these types without looking.
    pub(super) schema: SchemaRef,
    failure: Mutex<Option<Error>>,
}

impl OpenReader {
    pub(super) fn new(inner: Box<dyn Reader>) -> Self {
        Self { schema: inner.schema(), inner, failure: Mutex::new(None) }
    }

    /// Repeats the first failure, so that a failed read never looks complete.
    pub(super) fn next_batch(&self) -> Result<Option<RecordBatch>> {
        let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(error) = &*failure {
            return Err(error.clone());
        }
        let next = guard(|| match self.inner.next_batch()? {
            Some(batch) if batch.schema_ref().fields() != self.schema.fields() => {
                Err(Error::new(ErrorCode::Internal, "a batch does not have the reader's schema"))
            }
            next => Ok(next),
        });
        next.inspect_err(|error| *failure = Some(error.clone()))
    }
}

/// An error with its texts as C strings.
pub(super) struct Failure {
    pub(super) error: Error,
    pub(super) message: CString,
    pub(super) hint: CString,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let hint = c_string(error.hint.as_deref().unwrap_or_default());
        Self { message: c_string(&error.message), hint, error }
    }
}

/// An output argument that is not NULL.
pub(super) struct Output<T>(NonNull<T>);

impl<T> Output<T> {
    /// # Safety
    /// `pointer` is NULL, or can be written as a `T`.
    pub(super) unsafe fn new(name: &str, pointer: *mut T) -> Result<Self> {
        NonNull::new(pointer).map(Self).ok_or_else(|| invalid(name, "is NULL"))
    }

    pub(super) fn write(self, value: T) -> Result<()> {
        // SAFETY: the promise given to `new`.
        unsafe { self.0.write(value) };
        Ok(())
    }
}

impl Output<*mut c_char> {
    pub(super) fn write_json(self, value: &impl Serialize) -> Result<()> {
        self.write(c_json(value)?.into_raw())
    }
}

/// Turns a panic into an error.
pub(super) fn guard<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| Err(Error::from_panic(&*panic)))
}

/// Runs the body of a function that can fail.
pub(super) fn fallible(body: impl FnOnce() -> Result<()>) -> *mut PzError {
    guard(body).err().map_or(std::ptr::null_mut(), |error| PzError::create(error.into()))
}

/// Runs the body of a function that has no way to report a failure.
pub(super) fn infallible<T>(body: impl FnOnce() -> T) {
    drop(catch_unwind(AssertUnwindSafe(|| drop(body()))));
}

#[cfg(test)]
mod tests {
    use arrow_array::{ArrayRef, Int32Array};
    use arrow_schema::{DataType, Field, Schema};

    use super::*;
    use crate::{ReadState, Stats};

    /// Gives 32-bit numbers, whatever type it claims.
    struct Claiming(DataType);

    impl Reader for Claiming {
        fn schema(&self) -> SchemaRef {
            Schema::new(vec![Field::new("n", self.0.clone(), false)]).into()
        }

        fn next_batch(&self) -> Result<Option<RecordBatch>> {
            let numbers: ArrayRef = Arc::new(Int32Array::from(vec![1]));
            Ok(Some(RecordBatch::try_from_iter([("n", numbers)])?))
        }

        fn state(&self) -> Result<ReadState> {
            Ok(ReadState::default())
        }

        fn stats(&self) -> Stats {
            Stats::default()
        }

        fn cancel(&self) {}
    }

    #[test]
    fn a_batch_of_another_type_never_reaches_the_host() {
        let next = |claimed| OpenReader::new(Box::new(Claiming(claimed))).next_batch();
        assert_eq!(next(DataType::Int32).unwrap().unwrap().num_rows(), 1);
        assert_eq!(next(DataType::Int64).unwrap_err().code, ErrorCode::Internal);
    }
}
