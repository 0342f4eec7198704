//! A node with all that has been read below it.

use std::borrow::Cow;
use std::sync::Arc;

use super::Middle;
use super::edges::Edges;
use super::trail::Trail;
use crate::decode::Row;
use crate::error::{Error, Result};

const MOST_RESTARTS: u32 = 10;
/// How often a reordered list is read again for the rows that GitHub counts and did not list.
const MOST_RECOUNTS: u32 = 2;

/// A node as it was first seen, and its children so far.
pub(super) struct Family {
    edges: Arc<Edges>,
    index: usize,
    children: Option<Box<Children>>,
}

#[derive(Default)]
struct Children {
    members: Vec<Family>,
    trail: Trail,
    total: Option<usize>,
    /// A row that was read may be gone, and so hide from the count one that was not.
    has_shrunk: bool,
    has_gap: bool,
    restarts: u32,
    /// The node was deleted before all were read.
    are_orphans: bool,
}

impl Family {
    /// One for each of these indexes.
    pub(super) fn of(mut edges: Edges, indexes: Vec<usize>) -> Result<Vec<Self>> {
        let (mut inner, edges) = (std::mem::take(&mut edges.inner), Arc::new(edges));
        let family = |index: usize| {
            let mut family = Self { edges: edges.clone(), index, children: None };
            if let Some(page) = inner.get_mut(index).and_then(Option::take) {
                family.take(Some(page))?;
            }
            Ok(family)
        };
        indexes.into_iter().map(family).collect()
    }

    pub(super) fn node(&self) -> Row<'_> {
        self.edges.page.row(self.index)
    }

    pub(super) fn id(&self) -> Option<Cow<'_, str>> {
        self.node().text(self.edges.level.id)
    }

    /// The cursor from which its children go on.
    pub(super) fn after(&self) -> Option<&str> {
        self.children.as_ref()?.trail.after.as_deref()
    }

    fn members(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().flat_map(|it| &it.members).filter(|it| !it.is_gone())
    }

    /// The rows below it, each under its parent.
    pub(super) fn rows(&self, middle: Option<Middle>) -> impl Iterator<Item = Row<'_>> {
        self.members().zip(1..).flat_map(move |(child, position)| {
            let is_row = matches!(middle, None | Some(Middle::Rows));
            let parent = if middle == Some(Middle::Parents) { child } else { self }.node();
            let rows = is_row.then_some(child).into_iter().chain(child.members());
            rows.map(move |row| row.node().under(parent, position))
        })
    }

    pub(super) fn is_gone(&self) -> bool {
        self.children.as_ref().is_some_and(|it| it.are_orphans)
    }

    fn is_open(&self) -> bool {
        self.children.as_ref().is_some_and(|it| !it.trail.is_finished)
    }

    pub(super) fn is_complete(&self) -> bool {
        !self.is_open() && self.members().all(Self::is_complete)
    }

    /// Adds the nodes whose children need another page, each with the depth of those children.
    pub(super) fn find_open<'a>(&'a mut self, depth: usize, open: &mut Vec<(usize, &'a mut Self)>) {
        if self.is_open() {
            open.push((depth, self));
        } else if let Some(children) = &mut self.children {
            children.members.iter_mut().for_each(|member| member.find_open(depth + 1, open));
        }
    }

    /// Whether GitHub sent null for a row.
    pub(super) fn has_gap(&self) -> bool {
        self.children.as_ref().is_some_and(|it| it.has_gap) || self.members().any(Self::has_gap)
    }

    /// How many more children there are than were read, by this count or else by the list's.
    pub(super) fn missing(&self, count: Option<usize>) -> Option<usize> {
        let children = self.children.as_ref()?;
        Some(count.or(children.total)?.saturating_sub(children.members.len()))
    }

    /// Takes the next page of children, or None if the node is gone. A page that does not join
    /// starts the list again: it may have been rewritten.
    pub(super) fn take(&mut self, page: Option<Edges>) -> Result<()> {
        let children = &mut **self.children.get_or_insert_default();
        let Some(page) = page else {
            *children = Children { are_orphans: true, ..Children::default() };
            children.trail.is_finished = true;
            return Ok(());
        };
        if children.trail.joins(&page) {
            // One page is a snapshot.
            let may_recount = page.level.connection.is_reordered
                && children.trail.after.is_some()
                && children.restarts < MOST_RECOUNTS;
            let new = children.trail.advance(&page)?;
            children.has_shrunk |= page.total < children.total;
            (children.total, children.has_gap) = (page.total, children.has_gap || page.has_gap);
            children.members.extend(Self::of(page, new)?);
            let is_short = children.has_shrunk || children.total > Some(children.members.len());
            if !(children.trail.is_finished && is_short && may_recount) {
                return Ok(());
            }
        }
        *children = Children { restarts: children.restarts + 1, ..Children::default() };
        if children.restarts > MOST_RESTARTS { Err(Error::Unsettled) } else { Ok(()) }
    }
}
