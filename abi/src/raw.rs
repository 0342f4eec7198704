//! Conversions between the table's pointers and Rust values, for both sides.

use std::ffi::{CStr, CString, c_char};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, ErrorCode, Result};

pub(crate) fn invalid(name: &str, problem: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidArgument, format!("'{name}' {problem}"))
}

/// A C string cannot hold NUL, and text from a server can.
pub(crate) fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(without_nul(text)).unwrap_or_default()
}

pub(crate) fn c_json(value: &impl Serialize) -> Result<CString> {
    let json = serde_json::to_string(value);
    Ok(c_string(&json.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))?))
}

/// # Safety
/// `pointer` is NULL, or a C string that lives for `'a`.
pub(crate) unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(invalid(name, "is NULL"));
    }
    // SAFETY: the caller's promise, and it is not NULL.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| invalid(name, "is not UTF-8"))
}

/// # Safety
/// `pointer` is NULL or a C string.
pub(crate) unsafe fn json<T: DeserializeOwned>(name: &str, pointer: *const c_char) -> Result<T> {
    // SAFETY: the caller's promise.
    let text = unsafe { text(name, pointer) }?;
    serde_json::from_str(text)
        .map_err(|error| invalid(name, format_args!("is not the expected JSON: {error}")))
}
