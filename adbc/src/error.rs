//! The plugin's errors as ADBC's and Arrow's.

use std::fmt::Display;
use std::io;

use adbc_core::error::{Error, Result, Status};
use arrow_schema::ArrowError;
use pz_plugin_abi::{self as abi, ErrorCode};

pub(crate) fn error(status: Status, problem: impl Display) -> Error {
    Error::with_message_and_status(printable(&format!("github: {problem}")), status)
}

pub(crate) fn unsupported<T>(what: &str) -> Result<T> {
    Err(error(Status::NotImplemented, format_args!("this driver does not support {what}")))
}

pub(crate) fn from_plugin(error: abi::Error) -> Error {
    let status = match error.code {
        ErrorCode::InvalidArgument | ErrorCode::InvalidConfig => Status::InvalidArguments,
        ErrorCode::InvalidState => Status::InvalidState,
        ErrorCode::Unauthorized => Status::Unauthenticated,
        ErrorCode::Forbidden => Status::Unauthorized,
        ErrorCode::NotFound => Status::NotFound,
        ErrorCode::Rejected | ErrorCode::RateLimited | ErrorCode::Unavailable => Status::IO,
        ErrorCode::BadResponse | ErrorCode::Incomplete => Status::InvalidData,
        ErrorCode::Cancelled => Status::Cancelled,
        _ => Status::Internal,
    };
    Error::with_message_and_status(printable(&error.message), status)
}

/// A stream has only an `errno` beside the message: `EIO` if trying again may help, else `EINVAL`.
pub(crate) fn for_stream(error: abi::Error) -> ArrowError {
    let message = printable(&error.message);
    if error.transient {
        ArrowError::IoError(message, io::Error::other(error))
    } else {
        ArrowError::ExternalError(message.into())
    }
}

/// Messages quote GitHub, and hosts print them as they are.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
