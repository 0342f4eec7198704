//! A `SIGINT` handler in front of the host's. `signal-hook` installs its own once and for good,
//! so it falls silent when the host sets a handler again, as Jupyter does for each cell.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};
use std::{mem, ptr};

use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, SIGINT, sigaction, sighandler_t, siginfo_t};
use parking_lot::Mutex;

type Plain = extern "C" fn(c_int);
type WithInfo = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

struct Installations {
    under_way: usize,
    /// Each handler that was ever displaced. They are never freed, as a signal may be using one.
    known: Vec<&'static sigaction>,
}

static INSTALLATIONS: Mutex<Installations> =
    Mutex::new(Installations { under_way: 0, known: Vec::new() });
/// NULL, or one of `known`.
static DISPLACED: AtomicPtr<sigaction> = AtomicPtr::new(ptr::null_mut());
/// A handler that was set while ours was in place may call ours in turn. This one cannot.
static FIRST_DISPLACED: OnceLock<&sigaction> = OnceLock::new();

/// Keeps the handler in place.
pub(super) struct Installed {
    /// Set if this went in front of a handler that had replaced ours. Its owner may put ours back
    /// later, which must then lead to this one again.
    displaced_before: Option<&'static sigaction>,
}

impl Installed {
    pub(super) fn new() -> Self {
        let mut installations = INSTALLATIONS.lock();
        installations.under_way += 1;
        let (theirs, mut displaced_before) = (swap(None), None);
        // The default ends the process anyway, and an ignored signal must stay so.
        if ![SIG_DFL, SIG_IGN, ours()].contains(&theirs.sa_sigaction) {
            let theirs = installations.remember(theirs);
            FIRST_DISPLACED.get_or_init(|| theirs);
            displaced_before = displaced().filter(|_| installations.under_way > 1);
            lead_to(theirs);
            let mut action = *theirs;
            (action.sa_sigaction, action.sa_flags) = (ours(), theirs.sa_flags | SA_SIGINFO);
            swap(Some(&action));
        }
        Self { displaced_before }
    }
}

impl Drop for Installed {
    fn drop(&mut self) {
        let mut installations = INSTALLATIONS.lock();
        installations.under_way -= 1;
        let is_done = installations.under_way == 0 || self.displaced_before.is_some();
        if is_done && swap(None).sa_sigaction == ours() {
            swap(displaced());
            self.displaced_before.into_iter().for_each(lead_to);
        }
    }
}

impl Installations {
    fn remember(&mut self, action: sigaction) -> &'static sigaction {
        let identity = |action: &sigaction| (action.sa_sigaction, action.sa_flags);
        let known = self.known.iter().copied().find(|known| identity(known) == identity(&action));
        known.unwrap_or_else(|| {
            let kept = &*Box::leak(Box::new(action));
            self.known.push(kept);
            kept
        })
    }
}

fn ours() -> sighandler_t {
    on_interrupt as WithInfo as sighandler_t
}

fn lead_to(next: &'static sigaction) {
    DISPLACED.store(ptr::from_ref(next).cast_mut(), SeqCst);
}

fn displaced() -> Option<&'static sigaction> {
    // SAFETY: it is NULL or leaked.
    unsafe { DISPLACED.load(SeqCst).as_ref() }
}

/// Gives the action that was set, and sets `new` if there is one.
fn swap(new: Option<&sigaction>) -> sigaction {
    // SAFETY: zeroes are a valid action, and with valid pointers the call cannot fail for SIGINT.
    unsafe {
        let mut old = mem::zeroed();
        sigaction(SIGINT, new.map_or(ptr::null(), ptr::from_ref), &raw mut old);
        old
    }
}

extern "C" fn on_interrupt(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    static IS_RUNNING: AtomicBool = AtomicBool::new(false);
    let is_nested = IS_RUNNING.swap(true, SeqCst);
    if let Some(next) = if is_nested { FIRST_DISPLACED.get().copied() } else { displaced() } {
        // SAFETY: only functions are displaced, and the flag tells which kind each is.
        unsafe {
            if next.sa_flags & SA_SIGINFO == 0 {
                mem::transmute::<sighandler_t, Plain>(next.sa_sigaction)(signal);
            } else {
                mem::transmute::<sighandler_t, WithInfo>(next.sa_sigaction)(signal, info, context);
            }
        }
    }
    // Last, so that the host knows of the signal by the time the call fails.
    super::INTERRUPTS.fetch_add(1, SeqCst);
    if !is_nested {
        IS_RUNNING.store(false, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    fn set(handler: Plain) -> sigaction {
        swap(Some(&sigaction { sa_sigaction: handler as sighandler_t, ..swap(None) }))
    }

    #[test]
    fn the_hosts_handler_returns_although_another_came_and_went_during_a_read() {
        extern "C" fn hosts(_: c_int) {}
        extern "C" fn passing(signal: c_int) {
            black_box(signal);
        }
        set(hosts);
        let read = Installed::new();
        let saved = set(passing);
        drop(Installed::new());
        swap(Some(&saved));
        drop(read);
        assert_eq!(swap(None).sa_sigaction, hosts as Plain as sighandler_t);
    }
}
