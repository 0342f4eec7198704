//! The table's functions. Each unwraps its arguments and calls a trait.
//!
//! They share one safety contract, the rules at the top of `include/pz_plugin.h`, and hold no
//! unsafe operation that it does not cover.

#![expect(unsafe_op_in_unsafe_fn, reason = "one contract covers every body")]

use std::ffi::{CString, c_char};
use std::sync::Arc;

use abi_stable::StableAbi;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, StructArray};
use serde_json::{Map, Value};

use super::Plugin;
use super::handles::{Detach, Handle, OpenConnection, OpenReader, Output, fallible, infallible};
use super::host::ForeignHost;
use super::stream::Stream;
use crate::raw::{invalid, json};
use crate::table::{
    ArrowArray, ArrowArrayStream, ArrowSchema, PzConnection, PzError, PzHost, PzPlugin, PzReader,
    PzTicket,
};
use crate::{Result, Resume};

pub(crate) fn table<P: Plugin>() -> &'static PzPlugin {
    &const {
        PzPlugin {
            size: size_of::<PzPlugin>(),
            layout: std::ptr::from_ref(PzPlugin::LAYOUT).cast(),
            error_code,
            error_message,
            error_hint,
            error_is_transient,
            error_retry_after_ms,
            error_free,
            string_free,
            resume,
            describe: describe::<P>,
            validate: validate::<P>,
            configure: configure::<P>,
            check,
            read_shape,
            schema,
            plan,
            open,
            connection_cancel,
            connection_close,
            reader_schema,
            next_batch,
            reader_state,
            reader_stats,
            reader_export,
            reader_cancel,
            reader_close,
        }
    }
}

unsafe extern "C" fn error_code(error: *const PzError) -> u32 {
    PzError::get(error).map_or(0, |failure| failure.error.code as u32)
}

unsafe extern "C" fn error_message(error: *const PzError) -> *const c_char {
    PzError::get(error).map_or(c"", |failure| &failure.message).as_ptr()
}

unsafe extern "C" fn error_hint(error: *const PzError) -> *const c_char {
    PzError::get(error).map_or(c"", |failure| &failure.hint).as_ptr()
}

unsafe extern "C" fn error_is_transient(error: *const PzError) -> bool {
    PzError::get(error).is_ok_and(|failure| failure.error.transient)
}

unsafe extern "C" fn error_retry_after_ms(error: *const PzError) -> i64 {
    let delay = PzError::get(error).ok().and_then(|failure| failure.error.retry_after);
    delay.map_or(-1, |delay| delay.as_millis().try_into().unwrap_or(i64::MAX))
}

unsafe extern "C" fn error_free(error: *mut PzError) {
    drop(PzError::take(error));
}

unsafe extern "C" fn string_free(string: *mut c_char) {
    if !string.is_null() {
        drop(CString::from_raw(string));
    }
}

unsafe extern "C" fn resume(ticket: *mut PzTicket, how: u32) {
    infallible(|| PzTicket::take(ticket).map(|ticket| ticket.resume(Resume::from_number(how))));
}

/// Asks for any JSON first: a type error from serde would quote the value, perhaps a secret.
unsafe fn options(pointer: *const c_char) -> Result<Map<String, Value>> {
    match json("options", pointer)? {
        Value::Object(options) => Ok(options),
        _ => Err(invalid("options", "is not a JSON object")),
    }
}

unsafe extern "C" fn describe<P: Plugin>(description: *mut *mut c_char) -> *mut PzError {
    fallible(|| Output::new("description", description)?.write_json(&P::describe()))
}

unsafe extern "C" fn validate<P: Plugin>(
    given: *const c_char,
    validation: *mut *mut c_char,
) -> *mut PzError {
    fallible(|| Output::new("validation", validation)?.write_json(&P::validate(&options(given)?)))
}

unsafe extern "C" fn configure<P: Plugin>(
    given: *const c_char,
    host: *const PzHost,
    connection: *mut *mut PzConnection,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("connection", connection)?;
        let host = Arc::new(ForeignHost::new(host)?);
        let detach = Detach(host.clone());
        let inner = P::configure(&options(given)?, host)?;
        output.write(PzConnection::create(OpenConnection { inner, _host: detach }))
    })
}

unsafe extern "C" fn check(
    connection: *const PzConnection,
    check: *mut *mut c_char,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("check", check)?;
        output.write_json(&PzConnection::get(connection)?.inner.check()?)
    })
}

unsafe extern "C" fn read_shape(
    connection: *const PzConnection,
    spec: *const c_char,
    shape: *mut *mut c_char,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("shape", shape)?;
        output.write_json(&PzConnection::get(connection)?.inner.read_shape(&json("spec", spec)?)?)
    })
}

unsafe extern "C" fn schema(
    connection: *const PzConnection,
    spec: *const c_char,
    schema: *mut ArrowSchema,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("schema", schema.cast())?;
        let schema = PzConnection::get(connection)?.inner.schema(&json("spec", spec)?)?;
        output.write(FFI_ArrowSchema::try_from(&*schema)?)
    })
}

unsafe extern "C" fn plan(
    connection: *const PzConnection,
    spec: *const c_char,
    max_partitions: u32,
    partitions: *mut *mut c_char,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("partitions", partitions)?;
        if max_partitions == 0 {
            return Err(invalid("max_partitions", "must be at least 1"));
        }
        let connection = &PzConnection::get(connection)?.inner;
        output.write_json(&connection.plan(&json("spec", spec)?, max_partitions)?)
    })
}

unsafe extern "C" fn open(
    connection: *const PzConnection,
    spec: *const c_char,
    reader: *mut *mut PzReader,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("reader", reader)?;
        let reader = PzConnection::get(connection)?.inner.open(&json("spec", spec)?)?;
        output.write(PzReader::create(Arc::new(OpenReader::new(reader))))
    })
}

unsafe extern "C" fn connection_cancel(connection: *const PzConnection) {
    infallible(|| PzConnection::get(connection).map(|connection| connection.inner.cancel()));
}

unsafe extern "C" fn connection_close(connection: *mut PzConnection) {
    infallible(|| PzConnection::take(connection));
}

unsafe extern "C" fn reader_schema(
    reader: *const PzReader,
    schema: *mut ArrowSchema,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("schema", schema.cast())?;
        output.write(FFI_ArrowSchema::try_from(&*PzReader::get(reader)?.schema)?)
    })
}

unsafe extern "C" fn next_batch(reader: *const PzReader, batch: *mut ArrowArray) -> *mut PzError {
    fallible(|| {
        let output = Output::new("batch", batch.cast())?;
        output.write(match PzReader::get(reader)?.next_batch()? {
            Some(batch) => FFI_ArrowArray::new(&StructArray::from(batch).into_data()),
            None => FFI_ArrowArray::empty(),
        })
    })
}

unsafe extern "C" fn reader_state(
    reader: *const PzReader,
    state: *mut *mut c_char,
) -> *mut PzError {
    fallible(|| Output::new("state", state)?.write_json(&PzReader::get(reader)?.inner.state()?))
}

unsafe extern "C" fn reader_stats(
    reader: *const PzReader,
    stats: *mut *mut c_char,
) -> *mut PzError {
    fallible(|| Output::new("stats", stats)?.write_json(&PzReader::get(reader)?.inner.stats()))
}

unsafe extern "C" fn reader_export(
    reader: *const PzReader,
    stream: *mut ArrowArrayStream,
) -> *mut PzError {
    fallible(|| {
        let output = Output::new("stream", stream.cast())?;
        let stream = Stream::new(PzReader::get(reader)?.clone());
        output.write(FFI_ArrowArrayStream::new(Box::new(stream)))
    })
}

unsafe extern "C" fn reader_cancel(reader: *const PzReader) {
    infallible(|| PzReader::get(reader).map(|reader| reader.inner.cancel()));
}

unsafe extern "C" fn reader_close(reader: *mut PzReader) {
    infallible(|| PzReader::take(reader));
}
