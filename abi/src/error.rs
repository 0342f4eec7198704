//! The error that crosses the table.

use std::any::Any;
use std::time::Duration;

/// The result of a call through the table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, by what the caller can do about it. A number never changes its meaning, and
/// later versions may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum ErrorCode {
    /// A bug in the plugin, such as a panic, or a code that this host does not know.
    Internal = 1,
    /// The call broke the table's rules: a NULL, bad UTF-8 or malformed JSON.
    InvalidArgument = 2,
    /// An option or a read spec is wrong.
    InvalidConfig = 3,
    /// The stored feed token or watermark cannot be used.
    InvalidState = 4,
    /// The credential was refused.
    Unauthorized = 5,
    /// The credential lacks a permission.
    Forbidden = 6,
    /// The source does not exist, or the credential cannot see it.
    NotFound = 7,
    /// The service refused the request for another reason.
    Rejected = 8,
    /// A rate limit lasts longer than the plugin may wait.
    RateLimited = 9,
    /// The service failed or could not be reached.
    Unavailable = 10,
    /// The answer is not what the service's API sends.
    BadResponse = 11,
    /// The read cannot deliver every row that it promises.
    Incomplete = 12,
    /// The host cancelled the call.
    Cancelled = 13,
    /// The library is no plugin, or its table is not the one that the host expects.
    Incompatible = 14,
}

impl ErrorCode {
    pub(crate) fn from_number(number: u32) -> Self {
        match number {
            2 => Self::InvalidArgument,
            3 => Self::InvalidConfig,
            4 => Self::InvalidState,
            5 => Self::Unauthorized,
            6 => Self::Forbidden,
            7 => Self::NotFound,
            8 => Self::Rejected,
            9 => Self::RateLimited,
            10 => Self::Unavailable,
            11 => Self::BadResponse,
            12 => Self::Incomplete,
            13 => Self::Cancelled,
            14 => Self::Incompatible,
            _ => Self::Internal,
        }
    }
}

/// A failed call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// The class of the failure.
    pub code: ErrorCode,
    /// The cause and, where there is one, the fix. It holds no secret.
    pub message: String,
    /// The fix alone, for hosts that show it apart.
    pub hint: Option<String>,
    /// Whether the same call may succeed later.
    pub transient: bool,
    /// How long to wait before trying again, where the service said so.
    pub retry_after: Option<Duration>,
}

impl Error {
    /// A permanent error without a hint.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, transient: false, retry_after: None }
    }

    /// The error for a caught panic, with its message.
    pub fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let message = (payload.downcast_ref::<&str>().copied())
            .or_else(|| payload.downcast_ref::<String>().map(String::as_str))
            .unwrap_or("no message");
        Self::new(ErrorCode::Internal, format!("the plugin panicked: {message}"))
    }
}

impl From<arrow_schema::ArrowError> for Error {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::new(ErrorCode::Internal, error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::ErrorCode;

    #[test]
    fn every_code_comes_back_from_its_number() {
        for number in 1..=14 {
            assert_eq!(ErrorCode::from_number(number) as u32, number);
        }
        assert_eq!(ErrorCode::from_number(9000), ErrorCode::Internal);
    }
}
