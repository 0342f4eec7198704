//! Children that GraphQL gives as null and REST lists: the files of a huge pull request.

use serde_json::{Value, json};

use super::capabilities::Reply;
use super::edges::{Extent, Parser};
use super::tree::NodeTree;
use super::{GraphFields, RestFallback};
use crate::error::{Cause, RefusalKind, Result};
use crate::github::{Answer, FEW_RETRIES, Request, Response};
use crate::scan::Scan;

const PAGE: usize = 100;

pub(super) async fn fill(
    scan: &Scan<'_>,
    fields: &GraphFields,
    trees: &mut [NodeTree],
) -> Result<()> {
    let Some((way, cap)) = fields.graph.children.and_then(|it| it.rest_fallback.zip(it.cap)) else {
        return Ok(());
    };
    for tree in trees.iter_mut().filter(|it| it.gaps().any(|gap| gap.extent == Extent::List)) {
        let number = fields.item(tree).key;
        let edges = match list(scan, way, &number, cap).await {
            Ok(edges) => edges,
            Err(error) if error.is_server_failure() || error.is(&RefusalKind::Other) => {
                tree.fail(if scan.has_failed_before(&number) {
                    error
                } else {
                    scan.tolerate(error)?
                });
                continue;
            }
            Err(error) if error.is(&RefusalKind::NotFound) => continue,
            Err(error) => return Err(error),
        };
        let answer = Answer { data: "", problems: Vec::new(), is_filtered: false };
        let reply = &Reply { answer, missing: &[] };
        let parser =
            Parser { reply, projections: &scan.plan.projections, fields, is_outline: false };
        let mut page = parser.listed(&[], &serde_json::to_string(&edges)?, 1)?;
        if edges.len() >= cap {
            page.gaps.push(super::edges::Gap { extent: Extent::Node, problem: None });
        }
        tree.restart_alone();
        tree.take(Some(page))?;
        scan.note_success();
    }
    Ok(())
}

async fn list(scan: &Scan<'_>, way: RestFallback, number: &str, cap: usize) -> Result<Vec<Value>> {
    let mut first = scan.url([way.path.0, number, way.path.1]);
    first.set_query(Some(&format!("per_page={PAGE}")));
    let retries = if scan.has_failed_before(number) { 0 } else { FEW_RETRIES };
    let (mut next, mut edges) = (Some(first), Vec::new());
    for _ in 0..=cap / PAGE {
        let Some(url) = next else { return Ok(edges) };
        let decode = |response: Response, _| {
            Ok((response.json::<Vec<Value>>()?, response.link(scan.session.api(), "next")?))
        };
        let request = |_| Request::get(url.clone()).known(true).retries(retries);
        let (items, link) = scan.session.send(request, decode).await?;
        edges.extend(items.iter().map(|item| json!({"node": (way.node)(item)})));
        next = link;
    }
    next.map_or(Ok(edges), |_| Err(Cause::LinkLoop))
}
