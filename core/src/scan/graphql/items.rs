//! Nodes of the outer list, asked for by their numbers or ids.

use serde_json::Value;

use super::GraphFields;
use super::capabilities::Reply;
use super::edges::{Edges, Extent, Parser};
use super::parents::Step;
use super::query::Queries;
use super::root::{Root, field};
use super::shrink::{self, Served, Shrinking};
use super::tree::NodeTree;
use crate::decode::{Page, RepoRef};
use crate::error::{QueryFault, Result};
use crate::scan::Scan;
use crate::scan::checkpoint::Item;
use crate::scan::page_size::PageSize;

struct Query<'a> {
    scan: &'a Scan<'a>,
    fields: &'a GraphFields,
    items: &'a [Item],
    size: PageSize,
}

/// One that is gone is left out, and one that GitHub does not serve is noted as unreadable.
pub(super) async fn read(
    scan: &mut Scan<'_>,
    fields: &GraphFields,
    size: &mut PageSize,
    mut items: &[Item],
) -> Result<Step> {
    let (mut step, noun) = (Step::default(), fields.graph.list.noun());
    while let Some(first) = items.first() {
        let is_known = scan.has_failed_before(&first.key);
        let is_new = |item: &&Item| !scan.has_failed_before(&item.key);
        let together = items.iter().take_while(is_new).count().max(1);
        let query = Query { scan, fields, items: &items[..together], size: *size };
        let (asked, unreadable) = match shrink::ask(scan, fields.graph, &query, is_known).await? {
            Served::Answer((repo, holder, edges), level) => {
                let asked = query.count(level);
                scan.adopt(repo)?;
                scan.refuse_the_future()?;
                size.worked_after(if together > 1 { level } else { 0 });
                let refused = refusals(&edges, items);
                let present = edges.nodes().map(|(index, _)| index).collect();
                step.trees.extend(NodeTree::of(edges, present, 0)?);
                step.holder = holder;
                (asked, refused)
            }
            Served::Unreadable(error) => {
                size.restore();
                (1, vec![(first.clone(), error)])
            }
        };
        step.unreadable.extend(unreadable.into_iter().map(|(it, error)| (noun.clone(), it, error)));
        items = &items[asked..];
    }
    Ok(step)
}

/// The items whose nodes are null for another reason than that they are gone.
fn refusals(edges: &Edges, items: &[Item]) -> Vec<(Item, crate::error::Cause)> {
    let absent = items.iter().zip(edges.page.rows()).filter(|(_, row)| !row.has(edges.level.id));
    let gaps =
        edges.gaps.iter().filter(|it| matches!(it.extent, Extent::Node | Extent::NodeByField));
    let refusal = |((item, _), gap): ((&Item, _), &super::edges::Gap)| {
        let problem = gap.problem.as_ref().filter(|it| it.fault() != QueryFault::NotFound)?;
        Some((item.clone(), problem.error()))
    };
    absent.zip(gaps).filter_map(refusal).collect()
}

impl Shrinking for Query<'_> {
    type Answer = (RepoRef, Option<Page>, Edges);

    fn count(&self, level: u32) -> usize {
        (self.size.halved(0).min(self.items.len()) >> level).max(1)
    }

    fn build(&self, queries: &Queries, level: u32) -> (String, Value) {
        let (mut variables, count) =
            (self.scan.variables(self.fields.graph, level), self.count(level));
        for (n, item) in self.items[..count].iter().enumerate() {
            variables[format!("key{n}")] = match &item.node_id {
                Some(id) => id.as_str().into(),
                None => item.key.parse::<i64>().ok().into(),
            };
        }
        (queries.items(count), variables)
    }

    fn decode(&self, reply: &Reply<'_>, level: u32) -> Result<Self::Answer> {
        let (graph, projections) = (self.fields.graph, &self.scan.plan.projections);
        let root = Root::of(self.scan, graph, &reply.answer)?;
        let holder = if graph.is_numbered() { &root.inside } else { &root.beside };
        let place = |n: usize| {
            let inside = graph.is_numbered().then(|| "root".into());
            inside.into_iter().chain([format!("p{n}").into()]).collect::<Vec<Value>>()
        };
        let mut edges = Vec::new();
        for (n, item) in self.items[..self.count(level)].iter().enumerate() {
            let node = field(holder, &format!("p{n}"));
            if node.is_none() && reply.answer.problem_at(&place(n)).is_none() {
                return Err(reply.answer.null_at(&place(n)));
            }
            let fields =
                item.edge.iter().map(|(name, value)| format!("{}:{value},", Value::from(&**name)));
            edges.push(format!(
                r#"{{{}"node":{}}}"#,
                String::from_iter(fields),
                node.unwrap_or("null")
            ));
        }
        let parser = Parser { reply, projections, fields: self.fields, is_outline: false };
        let edges = parser.page(&format!("[{}]", edges.join(",")), 0, place)?;
        edges.require_permission()?;
        Ok((root.repo.clone(), root.page(graph, projections)?, edges))
    }
}

impl GraphFields {
    /// What it takes to ask for a node of the outer list again.
    pub(super) fn item(&self, tree: &NodeTree) -> Item {
        let node = tree.node();
        let key =
            node.text(self.label).map_or_else(|| node.key(&[self.label]).to_string(), Into::into);
        if self.graph.is_numbered() {
            return Item::new(key);
        }
        let (edges, index) = tree.place();
        let all: Vec<Value> = serde_json::from_str(edges.page.text()).unwrap_or_default();
        let mut edge = all.get(index).and_then(Value::as_object).cloned().unwrap_or_default();
        edge.retain(|name, _| name != "node" && name != "cursor");
        Item { key, node_id: tree.id().map(Into::into), edge }
    }
}
