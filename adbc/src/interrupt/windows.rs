//! A console handler in front of the host's. Windows keeps them in a list, newest first.

use std::sync::atomic::Ordering::SeqCst;

const CTRL_C_EVENT: u32 = 0;
const PASS_IT_ON: i32 = 0;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
}

/// Keeps one entry in the list.
pub(super) struct Installed;

impl Installed {
    pub(super) fn new() -> Self {
        SetConsoleCtrlHandler(on_event, true.into());
        Self
    }
}

impl Drop for Installed {
    fn drop(&mut self) {
        SetConsoleCtrlHandler(on_event, false.into());
    }
}

extern "system" fn on_event(event: u32) -> i32 {
    if event == CTRL_C_EVENT {
        super::INTERRUPTS.fetch_add(1, SeqCst);
    }
    PASS_IT_ON
}
