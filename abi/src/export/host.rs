//! A host's C callbacks as a [`Host`].

use std::ffi::{c_char, c_void};
use std::mem::{MaybeUninit, offset_of};
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

use serde::Serialize;

use super::handles::{Failure, Handle};
use crate::raw::{c_json, c_string, invalid};
use crate::table::{PzError, PzHost, PzTicket};
use crate::{Budget, Error, Host, LogLevel, Progress, Result, Resume, Ticket};

/// A callback runs under the read lock, so that `detach` waits for it.
pub(super) struct ForeignHost(RwLock<Option<PzHost>>);

// SAFETY: the header requires the callbacks and their context to work on any thread.
unsafe impl Send for ForeignHost {}
// SAFETY: as above.
unsafe impl Sync for ForeignHost {}

type JsonCallback = unsafe extern "C" fn(*mut c_void, *const c_char);

impl ForeignHost {
    /// # Safety
    /// `host` is NULL, or points to as many bytes as its first member says.
    pub(super) unsafe fn new(host: *const PzHost) -> Result<Self> {
        if host.is_null() {
            return Ok(Self(RwLock::new(None)));
        }
        // SAFETY: every version of the struct starts with its size.
        let size = unsafe { host.cast::<usize>().read() };
        if size < offset_of!(PzHost, log) || size % size_of::<usize>() != 0 {
            return Err(invalid("host", "must have its size set to sizeof(PzHost)"));
        }
        let mut copy = MaybeUninit::<PzHost>::zeroed();
        // SAFETY: whole members are copied, within both sizes, and zero is NULL for the rest.
        let copy = unsafe {
            let bytes = size.min(size_of::<PzHost>());
            host.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), bytes);
            copy.assume_init()
        };
        Ok(Self(RwLock::new(Some(copy))))
    }

    pub(super) fn detach(&self) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
    }

    /// Runs `call` with the callback that `pick` names and its context, if the host has it.
    fn with<F>(&self, pick: fn(&PzHost) -> Option<F>, call: impl FnOnce(F, *mut c_void)) {
        let host = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(host) = &*host
            && let Some(callback) = pick(host)
        {
            call(callback, host.context);
        }
    }

    fn report(&self, pick: fn(&PzHost) -> Option<JsonCallback>, value: &impl Serialize) {
        self.with(pick, |callback, context| {
            if let Ok(json) = c_json(value) {
                // SAFETY: the host's own callback and context; the string outlives the call.
                unsafe { callback(context, json.as_ptr()) }
            }
        });
    }

    /// Gives the ticket to a `gate` or `wait` callback, or answers it if there is none.
    fn hand_over(
        &self,
        pick: fn(
            &PzHost,
        )
            -> Option<unsafe extern "C" fn(*mut c_void, u64, *const c_char, *mut PzTicket)>,
        number: u64,
        text: &str,
        ticket: Ticket,
    ) {
        let mut ticket = Some(ticket);
        self.with(pick, |callback, context| {
            let ticket = ticket.take().map_or(std::ptr::null_mut(), PzTicket::create);
            // SAFETY: the host's own callback and context; the string outlives the call.
            unsafe { callback(context, number, c_string(text).as_ptr(), ticket) }
        });
        if let Some(ticket) = ticket {
            ticket.resume(Resume::WhenDue);
        }
    }
}

impl Host for ForeignHost {
    fn log(&self, level: LogLevel, message: &str) {
        self.with(
            |host| host.log,
            // SAFETY: the host's own callback and context; the string outlives the call.
            |log, context| unsafe { log(context, level as u32, c_string(message).as_ptr()) },
        );
    }

    fn progress(&self, progress: &Progress) {
        self.report(|host| host.progress, progress);
    }

    fn budget(&self, budget: &Budget) {
        self.report(|host| host.budget, budget);
    }

    fn gate(&self, request: u64, label: &str, ticket: Ticket) {
        self.hand_over(|host| host.gate, request, label, ticket);
    }

    fn gate_done(&self, request: u64, failure: Option<&Error>) {
        self.with(
            |host| host.gate_done,
            |gate_done, context| {
                let failure = failure.cloned().map(Failure::from);
                let lent = failure.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
                // SAFETY: the host's own callback and context; the error outlives the call.
                unsafe { gate_done(context, request, lent.cast::<PzError>()) }
            },
        );
    }

    fn wait(&self, duration: Duration, reason: &str, ticket: Ticket) {
        let milliseconds = duration.as_millis().try_into().unwrap_or(u64::MAX);
        self.hand_over(|host| host.wait, milliseconds, reason, ticket);
    }
}
