//! A read that goes on while its rows so far are committed.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use pz_github_core::{Error, Reader, Update};

use super::buffer;
use crate::Result;

/// Half a commit's worth, since writing rows takes less time than reading them.
const MAX_BYTES: usize = buffer::MAX_BYTES / 2;

type Step = Result<Option<Update>, Error>;

pub(super) struct ReadAhead<'a> {
    reader: &'a Reader,
    steps: VecDeque<Step>,
}

impl<'a> ReadAhead<'a> {
    pub(super) fn new(reader: &'a Reader) -> Self {
        Self { reader, steps: VecDeque::new() }
    }

    pub(super) fn next_update(&mut self) -> Step {
        self.steps.pop_front().unwrap_or_else(|| self.reader.next_update())
    }

    /// Whether the reader's checkpoint covers rows that were not handed out, and must not be stored.
    pub(super) fn is_ahead(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Reads on another thread for as long as `commit` takes. If that fails, so does the read.
    pub(super) fn during(&mut self, commit: impl FnOnce() -> Result<()>) -> Result<()> {
        let (reader, steps, is_over) = (self.reader, &mut self.steps, AtomicBool::new(false));
        let read = || {
            let mut bytes = 0;
            while bytes < MAX_BYTES && !is_over.load(Ordering::Relaxed) {
                match steps.push_back_mut(reader.next_update()) {
                    Ok(Some(Update::Rows(rows))) => bytes += buffer::memory(&rows.batch),
                    Ok(Some(_)) => {}
                    Ok(None) | Err(_) => break,
                }
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(read);
            let committed = commit().inspect_err(|_| reader.cancel());
            is_over.store(true, Ordering::Relaxed);
            committed
        })
    }
}
