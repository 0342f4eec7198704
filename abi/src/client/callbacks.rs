//! A [`Host`] as C callbacks.
//!
//! The plugin calls each with the context from [`Callbacks::as_c`], and with arguments that are
//! valid for the call.

#![expect(unsafe_op_in_unsafe_fn, reason = "one contract covers every callback")]

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::time::Duration;

use super::Plugin;
use crate::raw::{json, text};
use crate::table::{PzError, PzHost, PzTicket};
use crate::{Host, LogLevel, Result, Ticket};

pub(super) struct Callbacks {
    pub(super) plugin: Plugin,
    pub(super) host: Arc<dyn Host>,
}

impl Callbacks {
    /// The result points to `self`.
    pub(super) fn as_c(&self) -> PzHost {
        PzHost {
            size: size_of::<PzHost>(),
            context: std::ptr::from_ref(self).cast_mut().cast(),
            log: Some(log),
            progress: Some(progress),
            budget: Some(budget),
            gate: Some(gate),
            gate_done: Some(gate_done),
            wait: Some(wait),
        }
    }

    unsafe fn ticket(&self, pointer: *mut PzTicket) -> Ticket {
        // A ticket may cross threads, which `AtomicPtr` tells the compiler.
        let (resume, pointer) = (self.plugin.table.resume, AtomicPtr::new(pointer));
        Ticket::new(move |how| resume(pointer.into_inner(), how as u32))
    }
}

/// A host's panic stops here. It drops the ticket, if there is one, which cancels that read.
unsafe fn enter(context: *mut c_void, body: impl FnOnce(&Callbacks) -> Result<()>) {
    drop(catch_unwind(AssertUnwindSafe(|| body(&*context.cast::<Callbacks>()))));
}

unsafe extern "C" fn log(context: *mut c_void, level: u32, message: *const c_char) {
    let level = LogLevel::from_number(level);
    enter(context, |to| text("message", message).map(|message| to.host.log(level, message)));
}

unsafe extern "C" fn progress(context: *mut c_void, progress: *const c_char) {
    enter(context, |to| json("progress", progress).map(|progress| to.host.progress(&progress)));
}

unsafe extern "C" fn budget(context: *mut c_void, budget: *const c_char) {
    enter(context, |to| json("budget", budget).map(|budget| to.host.budget(&budget)));
}

unsafe extern "C" fn gate(
    context: *mut c_void,
    request: u64,
    label: *const c_char,
    ticket: *mut PzTicket,
) {
    enter(context, |to| {
        let ticket = to.ticket(ticket);
        text("label", label).map(|label| to.host.gate(request, label, ticket))
    });
}

unsafe extern "C" fn gate_done(context: *mut c_void, request: u64, failure: *const PzError) {
    enter(context, |to| {
        to.host.gate_done(request, to.plugin.read_error(failure).as_ref());
        Ok(())
    });
}

unsafe extern "C" fn wait(
    context: *mut c_void,
    milliseconds: u64,
    reason: *const c_char,
    ticket: *mut PzTicket,
) {
    enter(context, |to| {
        let (duration, ticket) = (Duration::from_millis(milliseconds), to.ticket(ticket));
        text("reason", reason).map(|reason| to.host.wait(duration, reason, ticket))
    });
}
