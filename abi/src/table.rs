//! The C types. The rules for calling them open `include/pz_plugin.h`.
//!
//! [`PzPlugin`] and [`PzHost`] are frozen as they are, since `abi_stable` refuses any change to a
//! struct. What comes later goes after them in memory, and is there if `size` says so.

use std::ffi::{c_char, c_void};

use abi_stable::StableAbi;

/// The ABI version to pass to `pz_plugin_entry`.
pub const PZ_ABI_VERSION: u32 = 1;

unsafe extern "C" {
    /// Returns the plugin's table, which lives as long as the process, or NULL if the plugin does
    /// not offer `abi_version`.
    pub fn pz_plugin_entry(abi_version: u32) -> *const PzPlugin;
}

/// A configured source. Usable from any thread; freed by `connection_close`.
///
/// cbindgen:no-export
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct PzConnection([u8; 0]);

/// One read. Usable from any thread; freed by `reader_close`.
///
/// cbindgen:no-export
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct PzReader([u8; 0]);

/// A failed call. Freed by `error_free`.
///
/// cbindgen:no-export
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct PzError([u8; 0]);

/// Paused work. Freed by `resume`.
///
/// cbindgen:no-export
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct PzTicket([u8; 0]);

/// The Arrow C Data Interface's `ArrowSchema`.
///
/// cbindgen:no-export
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct ArrowSchema([u8; 0]);

/// The Arrow C Data Interface's `ArrowArray`.
///
/// cbindgen:no-export
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct ArrowArray([u8; 0]);

/// The Arrow C Stream Interface's `ArrowArrayStream`.
///
/// cbindgen:no-export
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct ArrowArrayStream([u8; 0]);

/// A host's callbacks. Each may be NULL. They run on any thread, must not block, and never run
/// after `connection_close` has returned. From inside one, a host may resume, cancel and read an
/// error, but must not read or close. Strings and errors are lent for the call only.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(C)]
pub struct PzHost {
    /// `sizeof(PzHost)`. The plugin reads nothing beyond it.
    pub size: usize,
    /// Passed to every callback.
    pub context: *mut c_void,
    /// A line for the user. `level` is a `PzLogLevel`.
    pub log: Option<unsafe extern "C" fn(context: *mut c_void, level: u32, message: *const c_char)>,
    /// A read has moved on: `{"name", "stats"}`.
    pub progress: Option<unsafe extern "C" fn(context: *mut c_void, progress: *const c_char)>,
    /// What is left of a quota: `{"resource", "limit", "remaining", "reset_unix_ms"}`.
    pub budget: Option<unsafe extern "C" fn(context: *mut c_void, budget: *const c_char)>,
    /// A request is about to be sent, and waits for `ticket`. `request` is unique on the
    /// connection, and `label` is a short fixed name.
    pub gate: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            request: u64,
            label: *const c_char,
            ticket: *mut PzTicket,
        ),
    >,
    /// Follows each `gate` once: the request has ended, or was given up, perhaps before its
    /// ticket was resumed. `failure` is NULL unless it failed in a transient way.
    pub gate_done:
        Option<unsafe extern "C" fn(context: *mut c_void, request: u64, failure: *const PzError)>,
    /// The plugin wants to pause, and waits for `ticket`. Without this callback it uses its own
    /// timer.
    pub wait: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            milliseconds: u64,
            reason: *const c_char,
            ticket: *mut PzTicket,
        ),
    >,
}

/// The plugin's functions.
#[derive(Debug, StableAbi)]
#[repr(C)]
pub struct PzPlugin {
    /// The size of this table in the plugin. A member beyond it is not there.
    pub size: usize,
    /// For Rust hosts: the table's layout as `abi_stable` 0.11 describes it.
    pub layout: *const c_void,

    /// A `PzErrorCode`, perhaps one newer than this header; 0 for NULL.
    pub error_code: unsafe extern "C" fn(error: *const PzError) -> u32,
    /// The cause and the fix. It lives as long as the error.
    pub error_message: unsafe extern "C" fn(error: *const PzError) -> *const c_char,
    /// The fix alone, or an empty string. It lives as long as the error.
    pub error_hint: unsafe extern "C" fn(error: *const PzError) -> *const c_char,
    /// Whether the same call may succeed later.
    pub error_is_transient: unsafe extern "C" fn(error: *const PzError) -> bool,
    /// How long to wait before trying again, or -1 if that is not known.
    pub error_retry_after_ms: unsafe extern "C" fn(error: *const PzError) -> i64,
    /// Frees an error.
    pub error_free: unsafe extern "C" fn(error: *mut PzError),
    /// Frees a string that the plugin wrote to an output.
    pub string_free: unsafe extern "C" fn(string: *mut c_char),
    /// Answers a ticket with a `PzResume`, and frees it. Call it once for each ticket, from any
    /// thread and at any time, also after the connection is closed.
    pub resume: unsafe extern "C" fn(ticket: *mut PzTicket, how: u32),

    /// The plugin's name, version, capabilities, option schemas and kinds.
    pub describe: unsafe extern "C" fn(description: *mut *mut c_char) -> *mut PzError,
    /// Judges a connection's options: `{"errors", "warnings"}`.
    pub validate:
        unsafe extern "C" fn(options: *const c_char, validation: *mut *mut c_char) -> *mut PzError,
    /// Makes a connection, without a request. `host` is copied, and may be NULL.
    pub configure: unsafe extern "C" fn(
        options: *const c_char,
        host: *const PzHost,
        connection: *mut *mut PzConnection,
    ) -> *mut PzError,

    /// Tries the connection, with no retry or wait: `{"ok", "message"}`.
    pub check: unsafe extern "C" fn(
        connection: *const PzConnection,
        check: *mut *mut c_char,
    ) -> *mut PzError,
    /// How a read behaves: `{"kind", "feed"}`.
    pub read_shape: unsafe extern "C" fn(
        connection: *const PzConnection,
        spec: *const c_char,
        shape: *mut *mut c_char,
    ) -> *mut PzError,
    /// The schema of a read's batches.
    pub schema: unsafe extern "C" fn(
        connection: *const PzConnection,
        spec: *const c_char,
        schema: *mut ArrowSchema,
    ) -> *mut PzError,
    /// Splits a read into a JSON array of at most `max_partitions` read specs.
    pub plan: unsafe extern "C" fn(
        connection: *const PzConnection,
        spec: *const c_char,
        max_partitions: u32,
        partitions: *mut *mut c_char,
    ) -> *mut PzError,
    /// Opens a read spec, planned or not. No request is made before the first `next_batch`.
    pub open: unsafe extern "C" fn(
        connection: *const PzConnection,
        spec: *const c_char,
        reader: *mut *mut PzReader,
    ) -> *mut PzError,
    /// Cancels the calls under way on the connection and its open readers. Later ones work.
    pub connection_cancel: unsafe extern "C" fn(connection: *const PzConnection),
    /// Cancels the connection's readers, ends its threads and frees it. Its readers and streams
    /// must still be closed and released.
    pub connection_close: unsafe extern "C" fn(connection: *mut PzConnection),

    /// The schema of the reader's batches.
    pub reader_schema:
        unsafe extern "C" fn(reader: *const PzReader, schema: *mut ArrowSchema) -> *mut PzError,
    /// Blocks for the next batch, a struct array that may outlive the reader. At the end its
    /// `release` is NULL. After an error, every further call gives the same error.
    pub next_batch:
        unsafe extern "C" fn(reader: *const PzReader, batch: *mut ArrowArray) -> *mut PzError,
    /// Where a feed stands after the batches taken so far: `{"token", "caught_up",
    /// "completed_parents"}`.
    pub reader_state:
        unsafe extern "C" fn(reader: *const PzReader, state: *mut *mut c_char) -> *mut PzError,
    /// What the read has cost so far.
    pub reader_stats:
        unsafe extern "C" fn(reader: *const PzReader, stats: *mut *mut c_char) -> *mut PzError,
    /// A stream of the remaining batches. The reader stays usable for state, stats and cancel,
    /// and the two may be closed and released in either order.
    pub reader_export: unsafe extern "C" fn(
        reader: *const PzReader,
        stream: *mut ArrowArrayStream,
    ) -> *mut PzError,
    /// Makes a blocked or later `next_batch` fail as cancelled.
    pub reader_cancel: unsafe extern "C" fn(reader: *const PzReader),
    /// Frees a reader. The read stops, unless an exported stream still uses it.
    pub reader_close: unsafe extern "C" fn(reader: *mut PzReader),
}

// SAFETY: a table never changes, and `layout` points to a constant.
unsafe impl Sync for PzPlugin {}
