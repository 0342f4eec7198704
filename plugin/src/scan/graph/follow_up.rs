//! The queries for nodes that have more than a page of children.

use serde_json::Value;
use serde_json::value::RawValue;

use super::GraphSlots;
use super::dialect::Reply;
use super::edges::{Edges, Extent, Holder, Parser};
use super::family::Family;
use super::parents::SMALLEST_PAGE;
use super::query::Queries;
use super::root::{Root, field};
use super::shrink::{self, Served, Shrinking};
use crate::decode::Subject;
use crate::error::{Error, Fault, Result};
use crate::scan::Scan;
use crate::scan::page_size::PageSize;

/// What one follow-up may ask for, over all its parents. It keeps the query under the node limit.
const MOST_CHILDREN: usize = 1000;
/// As how many children one counts that brings its own.
const WEIGHT_OF_A_FAMILY: usize = 10;
pub(super) const MOST_PARENTS: usize = 50;

/// A node that needs another page, with the depth of its children.
type Open<'a> = (usize, &'a mut Family);

struct Query<'a, 'f> {
    scan: &'a Scan<'a>,
    slots: &'a GraphSlots,
    open: &'a [Open<'f>],
    room: PageSize,
}

/// Reads the rest of every family. One whose parent is gone is dropped.
pub(super) async fn complete(
    scan: &mut Scan<'_>,
    slots: &GraphSlots,
    families: &mut Vec<Family>,
) -> Result<()> {
    let mut room = PageSize::new(MOST_CHILDREN);
    loop {
        families.retain(|family| !family.is_gone());
        let first = families.iter().find(|family| !family.is_complete());
        let Some(key) = first.map(|family| family.node().key(&[slots.label])) else {
            return Ok(());
        };
        let is_known = scan.has_failed_before(key.to_string().trim_matches('"'));
        let mut open = Vec::new();
        families.iter_mut().for_each(|family| family.find_open(1, &mut open));
        let query = Query { scan, slots, open: &open, room };
        match shrink::ask(scan, slots.graph, &query, is_known).await? {
            Served::Answer((subject, pages), level) => {
                scan.adopt(subject)?;
                room.worked_after(level);
                for ((_, family), page) in open.into_iter().zip(pages) {
                    page.and_then(|page| family.take(page)).unwrap_or_else(|it| family.fail(it));
                }
            }
            Served::Unreadable(error) => {
                room.restore();
                open[0].1.fail(error);
            }
        }
    }
}

/// Reads again what looks cut short although no count shows it: a closed parent without the event
/// that closed it. Old ones do lack it, so one such parent answers for the others.
pub(super) async fn verify(
    scan: &mut Scan<'_>,
    slots: &GraphSlots,
    families: &mut Vec<Family>,
) -> Result<()> {
    let Some(((closed, type_name), children)) = slots.closing.zip(slots.graph.children) else {
        return Ok(());
    };
    let closes = |child: &Family| {
        child.node().text(type_name).is_some_and(|it| children.closed_by.contains(&&*it))
    };
    let is_suspect = |family: &Family| {
        family.node().json(closed) == Some("true")
            && !family.is_alone()
            && !family.members().any(closes)
            && family.gaps().all(|gap| matches!(gap.extent, Extent::Value(_) | Extent::Unasked(_)))
    };
    let dialect = &scan.reading.dialect;
    if let Some(at) = families.iter().rposition(is_suspect).filter(|_| !dialect.cuts_lists()) {
        let mut suspect = vec![families.remove(at)];
        let before = suspect[0].members().count();
        suspect[0].restart_alone();
        complete(scan, slots, &mut suspect).await?;
        if suspect.iter().any(|family| family.members().count() > before) {
            scan.warn_once(
                "cut",
                "GitHub cuts lists short when they share a query; asking for each alone",
            );
            dialect.note_cut_list();
        }
        families.splice(at..at, suspect);
    }
    if dialect.cuts_lists() {
        families.iter_mut().filter(|it| !it.is_alone()).for_each(Family::restart_alone);
        complete(scan, slots, families).await?;
    }
    Ok(())
}

impl Query<'_, '_> {
    /// The page sizes of the first few nodes, which the query serves. GitHub charges for what is
    /// asked, so each gets only what it lacks, and the child to join on.
    fn sizes(&self, level: u32) -> Vec<usize> {
        let (graph, whole) = (self.slots.graph, self.room.halved(level));
        let most = graph.nested().map(|it| it.per_answer).fold(MOST_PARENTS, usize::min);
        let together = self.open.iter().take_while(|(_, family)| !family.is_alone()).count();
        let (mut sizes, mut room) = (Vec::new(), whole);
        for (depth, family) in self.open.iter().take((together.min(most) >> level).max(1)) {
            let weight = if *depth < graph.nested().count() { WEIGHT_OF_A_FAMILY } else { 1 };
            let lacking = family.missing(None).map_or(usize::MAX, |it| it.saturating_add(1));
            let size = lacking.min(self.scan.job.per_page).min(whole / weight).max(SMALLEST_PAGE);
            if size * weight > room && !sizes.is_empty() {
                break;
            }
            sizes.push(size);
            room = room.saturating_sub(size * weight);
        }
        sizes
    }
}

impl Shrinking for Query<'_, '_> {
    /// For each node its page, None if it is gone, or why it is refused.
    type Answer = (Subject, Vec<Result<Option<Edges>, Error>>);

    fn count(&self, level: u32) -> usize {
        self.sizes(level).len()
    }

    fn build(&self, queries: &Queries, level: u32) -> (String, Value) {
        let (mut depths, mut variables) =
            (Vec::new(), self.scan.variables(self.slots.graph, level));
        for (n, ((depth, family), size)) in self.open.iter().zip(self.sizes(level)).enumerate() {
            variables[format!("id{n}")] = family.id().into();
            variables[format!("first{n}")] = size.into();
            variables[format!("after{n}")] = family.after().into();
            depths.push(*depth);
        }
        (queries.follow_up(&depths), variables)
    }

    fn decode(&self, reply: &Reply<'_>, level: u32) -> Result<Self::Answer> {
        let (answer, shapes) = (&reply.answer, &self.scan.job.shapes);
        let root = Root::of(self.scan, self.slots.graph, answer)?;
        let parser = Parser { reply, shapes, slots: self.slots, is_outline: false };
        let page = |(n, (depth, _)): (usize, &Open<'_>)| {
            let alias = format!("p{n}");
            let Some(holder) = field(&root.beside, &alias) else {
                return match answer.problem_at(&[alias.into()]) {
                    Some(problem) if problem.fault() == Fault::NotFound => Ok(Ok(None)),
                    Some(problem) => Ok(Err(problem.error())),
                    None => Err(answer.null_at(&[])),
                };
            };
            let Holder { list } = serde_json::from_str(holder)?;
            let path = vec![alias.into(), "list".into()];
            Ok(Ok(Some(parser.edges(path, list.map(RawValue::get), *depth)?)))
        };
        let pages = self.open[..self.count(level)].iter().enumerate().map(page);
        Ok((root.subject.clone(), pages.collect::<Result<_>>()?))
    }
}
