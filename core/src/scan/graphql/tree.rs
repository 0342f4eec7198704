//! A node with all that has been read below it.

use std::borrow::Cow;
use std::sync::Arc;

use super::Middle;
use super::edges::{Edges, Extent, Gap};
use super::pager::CursorPager;
use crate::decode::Row;
use crate::error::{Cause, Result};

const MAX_RESTARTS: u32 = 10;
/// How often a list is read again for the rows that GitHub counts and did not list.
const MAX_RECOUNTS: u32 = 2;

/// A node as it was first seen, and its children so far. One with several lists has a tree for each.
pub(super) struct NodeTree {
    edges: Arc<Edges>,
    index: usize,
    /// Its place in its list, from 1. A node that GitHub withholds has one too.
    checkpoint: usize,
    /// The number of its children's list.
    pub(super) list: usize,
    children: Option<Box<Children>>,
}

#[derive(Default)]
struct Children {
    members: Vec<NodeTree>,
    pager: CursorPager,
    /// How many edges were read, with or without a node.
    edges: usize,
    total: Option<usize>,
    /// A row that was read may be gone, and so hide from the count one that was not.
    has_shrunk: bool,
    gaps: Vec<Gap>,
    restarts: u32,
    /// The list shares its queries with no other.
    is_alone: bool,
    /// The node was deleted before all were read.
    are_orphans: bool,
    /// GitHub does not serve the next page.
    failure: Option<Cause>,
}

impl NodeTree {
    /// Those of the nodes with these indexes. `before` edges come before the page.
    pub(super) fn of(mut edges: Edges, indexes: Vec<usize>, before: usize) -> Result<Vec<Self>> {
        let (mut inner, edges) = (std::mem::take(&mut edges.inner), Arc::new(edges));
        let mut trees = Vec::with_capacity(indexes.len());
        for index in indexes {
            let checkpoint = before + index + 1;
            let bare =
                |list| Self { edges: edges.clone(), index, checkpoint, list, children: None };
            let pages = inner.get_mut(index).map(std::mem::take).unwrap_or_default();
            trees.extend(pages.is_empty().then(|| bare(edges.level.number + 1)));
            for page in pages {
                let mut tree = bare(page.level.number);
                tree.take(Some(page))?;
                trees.push(tree);
            }
        }
        Ok(trees)
    }

    pub(super) fn node(&self) -> Row<'_> {
        self.edges.page.row(self.index)
    }

    /// The page that it came in, and its index there.
    pub(super) fn place(&self) -> (&Edges, usize) {
        (&self.edges, self.index)
    }

    pub(super) fn id(&self) -> Option<Cow<'_, str>> {
        self.node().text(self.edges.level.id)
    }

    /// The cursor from which its children go on.
    pub(super) fn after(&self) -> Option<&str> {
        self.children.as_ref()?.pager.after.as_deref()
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().flat_map(|it| &it.members).filter(|it| !it.is_gone())
    }

    /// Itself, and every node below it.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Self> {
        let below = self.members().flat_map(|child| [child].into_iter().chain(child.members()));
        [self].into_iter().chain(below)
    }

    /// The rows below it, each under its parent.
    pub(super) fn rows(&self, middle: Option<Middle>) -> impl Iterator<Item = Row<'_>> {
        self.members().flat_map(move |child| {
            let is_row = matches!(middle, None | Some(Middle::Rows));
            let parent = if middle == Some(Middle::Parents) { child } else { self }.node();
            let rows = is_row.then_some(child).into_iter().chain(child.members());
            rows.map(move |row| row.node().under(parent, child.checkpoint))
        })
    }

    pub(super) fn is_gone(&self) -> bool {
        self.children.as_ref().is_some_and(|it| it.are_orphans)
    }

    fn is_open(&self) -> bool {
        self.children.as_ref().is_some_and(|it| !it.pager.is_finished)
    }

    pub(super) fn is_alone(&self) -> bool {
        self.children.as_ref().is_some_and(|it| it.is_alone)
    }

    pub(super) fn is_complete(&self) -> bool {
        !self.is_open() && self.members().all(Self::is_complete)
    }

    /// Adds the nodes whose children need another page.
    pub(super) fn find_open<'a>(&'a mut self, open: &mut Vec<&'a mut Self>) {
        if self.is_open() {
            open.push(self);
        } else if let Some(children) = &mut self.children {
            children.members.iter_mut().for_each(|member| member.find_open(open));
        }
    }

    /// What GitHub withheld of it, and of all below it.
    pub(super) fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.nodes().flat_map(|node| {
            let values = node.edges.gaps.iter().filter(|it| it.extent == Extent::Value(node.index));
            values.chain(node.children.iter().flat_map(|children| &children.gaps))
        })
    }

    /// Why a page of its own list or of one below did not come.
    pub(super) fn take_failure(&mut self) -> Option<Cause> {
        let children = self.children.as_mut()?;
        children.failure.take().or_else(|| children.members.iter_mut().find_map(Self::take_failure))
    }

    /// How many more children there are than were read, by this count or else by the list's.
    pub(super) fn missing(&self, count: Option<usize>) -> Option<usize> {
        let children = self.children.as_ref()?;
        Some(count.or(children.total)?.saturating_sub(children.edges))
    }

    /// Gives up on the rest of its children.
    pub(super) fn fail(&mut self, error: Cause) {
        let children = self.children.get_or_insert_default();
        (children.failure, children.pager.is_finished, children.total) = (Some(error), true, None);
    }

    /// Drops its children, to be read again with no other list in their queries.
    pub(super) fn restart_alone(&mut self) {
        let restarts = self.children.as_ref().map_or(0, |it| it.restarts + 1);
        self.children =
            Some(Box::new(Children { restarts, is_alone: true, ..Children::default() }));
    }

    /// Takes the next page of children, or None if the node is gone. A page that does not join
    /// starts the list again: it may have been rewritten.
    pub(super) fn take(&mut self, page: Option<Edges>) -> Result<()> {
        let children = &mut **self.children.get_or_insert_default();
        let Some(mut page) = page else {
            *children = Children { are_orphans: true, ..Children::default() };
            children.pager.is_finished = true;
            return Ok(());
        };
        let is_refused = page.gaps.iter().any(|gap| gap.extent == Extent::List);
        let (connection, mut is_alone) = (page.level.connection, children.is_alone);
        if is_refused || children.pager.joins(&page) {
            let is_first = children.pager.after.is_none();
            let before = children.place_of(&page);
            let new = children.pager.advance(&page)?;
            let total = page.total.filter(|_| connection.chooser.is_none());
            children.has_shrunk |= total.is_some() && total < children.total;
            (children.total, children.edges) = (total, before + page.page.len());
            children.gaps.extend(page.gaps.extract_if(.., |gap| gap.is_of_rows()));
            children.members.extend(Self::of(page, new, before)?);
            let is_at_cap = connection.cap.is_some_and(|cap| children.edges >= cap);
            let is_short = children.total > Some(children.edges) && !is_at_cap;
            // One page is a snapshot, but one among others may have been cut short.
            let may_have_moved = connection.is_reordered && !is_first;
            let should_recount = match may_have_moved {
                true => (is_short || children.has_shrunk) && children.restarts < MAX_RECOUNTS,
                false => is_short && !is_alone,
            };
            if !(children.pager.is_finished && should_recount) {
                return Ok(());
            }
            is_alone = true;
        }
        // A list that was cut to nothing does not join either.
        is_alone |= children.restarts > 0;
        *children = Children { restarts: children.restarts + 1, is_alone, ..Children::default() };
        if children.restarts > MAX_RESTARTS {
            self.fail(Cause::Unsettled);
        }
        Ok(())
    }
}

impl Children {
    /// How many edges come before a page, which may start with some that were read.
    fn place_of(&self, page: &Edges) -> usize {
        let first = page.nodes().next().filter(|_| self.pager.after.is_some());
        let known = first.and_then(|(index, id)| {
            let is_it = |it: &&NodeTree| it.node().key(&[it.edges.level.id]) == id;
            self.members.iter().rev().find(is_it)?.checkpoint.checked_sub(index + 1)
        });
        known.unwrap_or(self.edges)
    }
}
