//! The way through one connection.
//!
//! Nothing says that a cursor is a position, and one that is an offset skips a row after a deletion.
//! So each page is asked for from before the last node read, and must start on a node already seen.

use std::collections::HashSet;

use super::edges::Edges;
use crate::decode::Key;
use crate::error::{Cause, Result};

/// Pages in a row that may bring no new node.
const MAX_IDLE_PAGES: u32 = 100;

#[derive(Debug, Default)]
pub(super) struct CursorPager {
    /// The cursor to ask with next.
    pub(super) after: Option<String>,
    must_join: bool,
    seen: HashSet<Key>,
    idle_pages: u32,
    pub(super) is_finished: bool,
}

impl CursorPager {
    pub(super) fn joins(&self, page: &Edges) -> bool {
        !self.must_join || page.nodes().next().is_some_and(|(_, id)| self.seen.contains(&id))
    }

    /// Takes a page that joins, and gives the indexes of its new nodes.
    pub(super) fn advance(&mut self, page: &Edges) -> Result<Vec<usize>> {
        let new = page.nodes().filter_map(|(index, id)| self.seen.insert(id).then_some(index));
        let new: Vec<_> = new.collect();
        self.idle_pages = if new.is_empty() { self.idle_pages + 1 } else { 0 };
        if self.idle_pages > MAX_IDLE_PAGES {
            return Err(Cause::Unsettled);
        }
        let before_last = page.nodes().next_back().and_then(|(index, _)| index.checked_sub(1));
        let overlap = before_last.and_then(|index| page.cursor(index));
        self.must_join = overlap.is_some();
        self.after = overlap.or_else(|| page.next.clone());
        self.is_finished = page.next.is_none();
        Ok(new)
    }

    /// Asks for what follows the last page after all.
    pub(super) fn go_past(&mut self, end: Option<String>) {
        (self.after, self.is_finished) = (self.after.take().or(end), false);
    }

    /// Goes to an earlier cursor, or with None to the start.
    pub(super) fn go_to(&mut self, after: Option<String>) {
        (self.must_join, self.after) = (after.is_some(), after);
    }
}
