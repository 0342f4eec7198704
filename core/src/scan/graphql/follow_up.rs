//! The queries for nodes that have more than a page of children.

use serde_json::Value;
use serde_json::value::RawValue;

use super::GraphFields;
use super::capabilities::Reply;
use super::edges::{Edges, Extent, Holder, Parser};
use super::parents::SMALLEST_PAGE;
use super::query::Queries;
use super::root::{Root, field};
use super::shrink::{self, Served, Shrinking};
use super::tree::NodeTree;
use crate::decode::RepoRef;
use crate::error::{Cause, QueryFault, Result};
use crate::scan::Scan;
use crate::scan::page_size::PageSize;

/// What one follow-up may ask for, over all its parents. It keeps the query under the node limit.
const MAX_CHILDREN: usize = 1000;
/// As how many children one counts that brings its own.
const WEIGHT_OF_A_TREE: usize = 10;
pub(super) const MAX_PARENTS: usize = 50;

struct Query<'a, 'f> {
    scan: &'a Scan<'a>,
    fields: &'a GraphFields,
    /// The nodes that need another page.
    open: &'a [&'f mut NodeTree],
    room: PageSize,
}

/// Reads the rest of every tree. One whose parent is gone is dropped.
pub(super) async fn complete(
    scan: &mut Scan<'_>,
    fields: &GraphFields,
    trees: &mut Vec<NodeTree>,
) -> Result<()> {
    let mut room = PageSize::new(MAX_CHILDREN);
    loop {
        trees.retain(|tree| !tree.is_gone());
        let first = trees.iter().find(|tree| !tree.is_complete());
        let Some(key) = first.map(|tree| tree.node().key(&[fields.label])) else {
            return Ok(());
        };
        let is_known = scan.has_failed_before(key.to_string().trim_matches('"'));
        let mut open = Vec::new();
        trees.iter_mut().for_each(|tree| tree.find_open(&mut open));
        let query = Query { scan, fields, open: &open, room };
        match shrink::ask(scan, fields.graph, &query, is_known).await? {
            Served::Answer((repo, pages), level) => {
                scan.adopt(repo)?;
                room.worked_after(level);
                for (tree, page) in open.into_iter().zip(pages) {
                    page.and_then(|page| tree.take(page)).unwrap_or_else(|it| tree.fail(it));
                }
            }
            Served::Unreadable(error) => {
                room.restore();
                open[0].fail(error);
            }
        }
    }
}

/// Reads again what looks cut short although no count shows it: a closed parent without the event
/// that closed it. Old ones do lack it, so one such parent answers for the others.
pub(super) async fn verify(
    scan: &mut Scan<'_>,
    fields: &GraphFields,
    trees: &mut Vec<NodeTree>,
) -> Result<()> {
    let Some(((closed, type_name), children)) = fields.closing.zip(fields.graph.children) else {
        return Ok(());
    };
    let closes = |child: &NodeTree| {
        child.node().text(type_name).is_some_and(|it| children.closed_by.contains(&&*it))
    };
    let is_suspect = |tree: &NodeTree| {
        tree.node().json(closed) == Some("true")
            && !tree.is_alone()
            && !tree.members().any(closes)
            && tree.gaps().all(|gap| matches!(gap.extent, Extent::Value(_) | Extent::Unasked(_)))
    };
    let capabilities = &scan.context.capabilities;
    if let Some(at) = trees.iter().rposition(is_suspect).filter(|_| capabilities.should_check()) {
        let mut suspect = vec![trees.remove(at)];
        let before = suspect[0].members().count();
        suspect[0].restart_alone();
        complete(scan, fields, &mut suspect).await?;
        if suspect.iter().any(|tree| tree.members().count() > before) {
            scan.warn_once(
                "cut",
                "GitHub cuts lists short when they share a query; asking for each alone",
            );
            capabilities.note_cut_list();
        }
        trees.splice(at..at, suspect);
    }
    if capabilities.cuts_lists() {
        trees.iter_mut().filter(|it| !it.is_alone()).for_each(NodeTree::restart_alone);
        complete(scan, fields, trees).await?;
    }
    Ok(())
}

impl Query<'_, '_> {
    /// The page sizes of the first few nodes, which the query serves. GitHub charges for what is
    /// asked, so each gets only what it lacks, and the child to join on.
    fn sizes(&self, level: u32) -> Vec<usize> {
        let (graph, whole) = (self.fields.graph, self.room.halved(level));
        let most = graph.nested().map(|it| it.per_answer).fold(MAX_PARENTS, usize::min);
        let together = self.open.iter().take_while(|tree| !tree.is_alone()).count();
        let (mut sizes, mut room) = (Vec::new(), whole);
        for tree in self.open.iter().take((together.min(most) >> level).max(1)) {
            let weight = if tree.list < graph.nested().count() { WEIGHT_OF_A_TREE } else { 1 };
            let lacking = tree.missing(None).map_or(usize::MAX, |it| it.saturating_add(1));
            let size = lacking.min(self.scan.plan.per_page).min(whole / weight).max(SMALLEST_PAGE);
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
    type Answer = (RepoRef, Vec<Result<Option<Edges>, Cause>>);

    fn count(&self, level: u32) -> usize {
        self.sizes(level).len()
    }

    fn build(&self, queries: &Queries, level: u32) -> (String, Value) {
        let (mut lists, mut variables) =
            (Vec::new(), self.scan.variables(self.fields.graph, level));
        for (n, (tree, size)) in self.open.iter().zip(self.sizes(level)).enumerate() {
            variables[format!("id{n}")] = tree.id().into();
            variables[format!("first{n}")] = size.into();
            variables[format!("after{n}")] = tree.after().into();
            lists.push(tree.list);
        }
        (queries.follow_up(&lists), variables)
    }

    fn decode(&self, reply: &Reply<'_>, level: u32) -> Result<Self::Answer> {
        let (answer, projections) = (&reply.answer, &self.scan.plan.projections);
        let root = Root::of(self.scan, self.fields.graph, answer)?;
        let parser = Parser { reply, projections, fields: self.fields, is_outline: false };
        let page = |(n, tree): (usize, &&mut NodeTree)| {
            let alias = format!("p{n}");
            let Some(holder) = field(&root.beside, &alias) else {
                return match answer.problem_at(&[alias.into()]) {
                    Some(problem) if problem.fault() == QueryFault::NotFound => Ok(Ok(None)),
                    Some(problem) => Ok(Err(problem.error())),
                    None => Err(answer.null_at(&[])),
                };
            };
            let Holder { list } = serde_json::from_str(holder)?;
            let path = vec![alias.into(), "list".into()];
            Ok(Ok(Some(parser.edges(path, list.map(RawValue::get), tree.list)?)))
        };
        let pages = self.open[..self.count(level)].iter().enumerate().map(page);
        Ok((root.repo.clone(), pages.collect::<Result<_>>()?))
    }
}
