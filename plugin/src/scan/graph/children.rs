//! Parents with their children, and the follow-up queries for those that have more than a page.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::edges::{EdgeSlots, Edges};
use super::parents::SMALLEST_PAGE;
use super::query::Queries;
use super::trail::Trail;
use super::{GraphSlots, dialect};
use crate::decode::{Row, Subject};
use crate::error::{Error, Fault, Result};
use crate::github::Answer;
use crate::scan::Scan;
use crate::scan::page_size::PageSize;

/// What one follow-up may ask for, over all its parents. It keeps the query under the node limit.
const MOST_CHILDREN: usize = 1000;
pub(super) const MOST_PARENTS: usize = 50;
const MOST_RESTARTS: u32 = 10;

/// A row of the outer list, as it was first seen, and its children so far.
pub(super) struct Family {
    parents: Arc<Edges>,
    index: usize,
    /// Each page, with the indexes of the children that were new in it.
    pages: Vec<(Edges, Vec<usize>)>,
    trail: Trail,
    restarts: u32,
}

impl Family {
    pub(super) fn new(parents: Arc<Edges>, index: usize, children: Option<Edges>) -> Result<Self> {
        let mut family =
            Self { parents, index, pages: Vec::new(), trail: Trail::default(), restarts: 0 };
        match children {
            Some(children) => family.take(children)?,
            None => family.trail.is_finished = true,
        }
        Ok(family)
    }

    pub(super) fn parent(&self) -> Row<'_> {
        self.parents.page.row(self.index)
    }

    pub(super) fn children(&self) -> impl Iterator<Item = Row<'_>> {
        let rows = self
            .pages
            .iter()
            .flat_map(|(edges, new)| new.iter().map(|index| edges.page.row(*index)));
        rows.zip(1..).map(|(row, position)| row.under(self.parent(), position))
    }

    pub(super) fn is_complete(&self) -> bool {
        self.trail.is_finished
    }

    /// Whether GitHub sent null for a child.
    pub(super) fn has_gap(&self) -> bool {
        self.pages.iter().any(|(edges, _)| edges.nodes().count() < edges.page.len())
    }

    /// How many more children GitHub counts than were read.
    pub(super) fn missing(&self) -> Option<usize> {
        let total = self.pages.last()?.0.total?;
        Some(total.saturating_sub(self.pages.iter().map(|(_, new)| new.len()).sum()))
    }

    /// A page that does not join starts the list again: it may have been rewritten.
    fn take(&mut self, children: Edges) -> Result<()> {
        if self.trail.joins(&children) {
            let new = self.trail.advance(&children)?;
            self.pages.push((children, new));
            return Ok(());
        }
        (self.pages, self.trail, self.restarts) = (Vec::new(), Trail::default(), self.restarts + 1);
        if self.restarts > MOST_RESTARTS { Err(Error::Unsettled) } else { Ok(()) }
    }
}

#[derive(Deserialize)]
struct Holder<'a> {
    #[serde(borrow)]
    list: Option<&'a RawValue>,
}

/// Reads the rest of every family. One whose parent is gone is dropped.
pub(super) async fn complete(
    scan: &mut Scan<'_>,
    slots: GraphSlots,
    families: &mut Vec<Family>,
) -> Result<()> {
    let Some((_, edge_slots)) = slots.children else { return Ok(()) };
    let mut room = PageSize::new(MOST_CHILDREN);
    while families.iter().any(|family| !family.is_complete()) {
        let share = |strain| share_out(families, room.halved(strain), scan.job.per_page);
        let (owner, name) = scan.names();
        let build = |queries: &Queries, strain| {
            let (shares, mut variables) = (share(strain), json!({"owner": owner, "name": name}));
            for (n, (index, size)) in shares.iter().enumerate() {
                let family = &families[*index];
                variables[format!("id{n}")] = family.parent().text(slots.outer.id).into();
                variables[format!("first{n}")] = (*size).into();
                variables[format!("after{n}")] = family.trail.after.clone().into();
            }
            (queries.follow_up(shares.len()), variables)
        };
        let decode = |answer: &Answer<'_>, strain| {
            let (subject, pages) = decode(scan, answer, share(strain).len(), edge_slots)?;
            Ok((subject, share(strain).into_iter().zip(pages).collect::<Vec<_>>(), strain))
        };
        let (subject, pages, strain) =
            dialect::ask(scan.reading, slots.graph, build, decode).await?;
        scan.adopt(subject)?;
        room.worked_after(strain);
        for ((index, _), page) in pages.into_iter().rev() {
            match page {
                Some(page) => families[index].take(page)?,
                None => drop(families.remove(index)),
            }
        }
    }
    Ok(())
}

/// The index and page size of the families that the next query serves. GitHub charges for what is
/// asked, so each gets only what it lacks, and the child to join on.
fn share_out(families: &[Family], mut room: usize, per_page: usize) -> Vec<(usize, usize)> {
    let mut shares = Vec::new();
    let largest = per_page.min(room);
    for (index, family) in families.iter().enumerate().filter(|(_, family)| !family.is_complete()) {
        let size = family
            .missing()
            .map_or(largest, |missing| largest.min(missing.saturating_add(1)))
            .max(SMALLEST_PAGE);
        if shares.len() == MOST_PARENTS || (size > room && !shares.is_empty()) {
            break;
        }
        shares.push((index, size));
        room = room.saturating_sub(size);
    }
    shares
}

fn decode(
    scan: &Scan<'_>,
    answer: &Answer<'_>,
    parents: usize,
    slots: EdgeSlots,
) -> Result<(Subject, Vec<Option<Edges>>)> {
    let data: HashMap<&str, Option<&RawValue>> = serde_json::from_str(answer.data)?;
    let field = |name: &str| data.get(name).copied().flatten();
    // Without this, all parents of a repository that was just hidden would pass for deleted.
    let root = field("root").ok_or_else(|| answer.null_at(&["root".into()]))?;
    let page = |n| {
        let alias = format!("p{n}");
        let Some(holder) = field(&alias) else {
            let error = answer.null_at(&[alias.into()]);
            return if error.is_query(Fault::NotFound) { Ok(None) } else { Err(error) };
        };
        let Holder { list } = serde_json::from_str(holder.get())?;
        let path = [alias.into(), "list".into()];
        Edges::parse(answer, &path, list.map(RawValue::get), &scan.job.shapes.item, slots).map(Some)
    };
    let pages = (0..parents).map(page).collect::<Result<_>>()?;
    scan.warn_of_problems(answer);
    Ok((serde_json::from_str(root.get())?, pages))
}
