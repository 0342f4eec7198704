//! The queries for nodes that have more than a page of children.

use std::collections::HashMap;

use serde_json::json;
use serde_json::value::RawValue;

use super::edges::{Edges, Holder, Parser};
use super::family::Family;
use super::parents::SMALLEST_PAGE;
use super::query::Queries;
use super::{Graph, GraphSlots, dialect};
use crate::decode::Subject;
use crate::error::{Fault, Result};
use crate::github::Answer;
use crate::scan::Scan;
use crate::scan::page_size::PageSize;

/// What one follow-up may ask for, over all its parents. It keeps the query under the node limit.
const MOST_CHILDREN: usize = 1000;
/// As how many children one counts that brings its own.
const WEIGHT_OF_A_FAMILY: usize = 10;
pub(super) const MOST_PARENTS: usize = 50;

/// A node that needs another page, with the depth of its children.
type Open<'a> = (usize, &'a mut Family);

/// Reads the rest of every family. One whose parent is gone is dropped.
pub(super) async fn complete(
    scan: &mut Scan<'_>,
    slots: GraphSlots,
    families: &mut Vec<Family>,
) -> Result<()> {
    let mut room = PageSize::new(MOST_CHILDREN);
    loop {
        families.retain(|family| !family.is_gone());
        let mut open = Vec::new();
        families.iter_mut().for_each(|family| family.find_open(1, &mut open));
        if open.is_empty() {
            return Ok(());
        }
        let sizes = |strain| share_out(&open, slots.graph, room.halved(strain), scan.job.per_page);
        let (owner, name) = scan.names();
        let build = |queries: &Queries, strain| {
            let (mut depths, mut variables) = (Vec::new(), json!({"owner": owner, "name": name}));
            for (n, ((depth, family), size)) in open.iter().zip(sizes(strain)).enumerate() {
                variables[format!("id{n}")] = family.id().into();
                variables[format!("first{n}")] = size.into();
                variables[format!("after{n}")] = family.after().into();
                depths.push(*depth);
            }
            scan.size_grandchildren(slots.graph, strain, &mut variables);
            (queries.follow_up(&depths), variables)
        };
        let decode = |answer: &Answer<'_>, strain| {
            let parser = Parser { answer, shapes: &scan.job.shapes, slots: &slots };
            let (subject, pages) = decode(parser, &open[..sizes(strain).len()])?;
            scan.warn_of_problems(answer);
            Ok((subject, pages, strain))
        };
        let (subject, pages, strain) =
            dialect::ask(scan.reading, slots.graph, build, decode).await?;
        scan.adopt(subject)?;
        room.worked_after(strain);
        open.into_iter().zip(pages).try_for_each(|((_, family), page)| family.take(page))?;
    }
}

/// The page sizes of the first few nodes, which the next query serves. GitHub charges for what is
/// asked, so each gets only what it lacks, and the child to join on.
fn share_out(open: &[Open<'_>], graph: &Graph, whole: usize, per_page: usize) -> Vec<usize> {
    let (mut sizes, mut room) = (Vec::new(), whole);
    for (depth, family) in open.iter().take(MOST_PARENTS) {
        let weight = if *depth < graph.nested().count() { WEIGHT_OF_A_FAMILY } else { 1 };
        let lacking = family.missing(None).map_or(usize::MAX, |missing| missing.saturating_add(1));
        let size = lacking.min(per_page).min(whole / weight).max(SMALLEST_PAGE);
        if size * weight > room && !sizes.is_empty() {
            break;
        }
        sizes.push(size);
        room = room.saturating_sub(size * weight);
    }
    sizes
}

fn decode(parser: Parser<'_>, asked: &[Open<'_>]) -> Result<(Subject, Vec<Option<Edges>>)> {
    let answer = parser.answer;
    let data: HashMap<&str, Option<&RawValue>> = serde_json::from_str(answer.data)?;
    let field = |name: &str| data.get(name).copied().flatten();
    // Without this, all parents of a repository that was just hidden would pass for deleted.
    let root = field("root").ok_or_else(|| answer.null_at(&["root".into()]))?;
    let page = |(n, (depth, _)): (usize, &Open<'_>)| {
        let alias = format!("p{n}");
        let Some(holder) = field(&alias) else {
            let error = answer.null_at(&[alias.into()]);
            return if error.is_query(Fault::NotFound) { Ok(None) } else { Err(error) };
        };
        let Holder { list } = serde_json::from_str(holder.get())?;
        parser.edges(vec![alias.into(), "list".into()], list.map(RawValue::get), *depth).map(Some)
    };
    let pages = asked.iter().enumerate().map(page).collect::<Result<_>>()?;
    Ok((serde_json::from_str(root.get())?, pages))
}
