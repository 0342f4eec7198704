//! A repository's workflows: those that the `workflow` option names, and those to watch for runs.

use std::collections::HashSet;

use serde::Deserialize;

use super::pager::{At, Items, Pager};
use crate::decode::{Projection, Wrapper};
use crate::error::{Cause, Result};
use crate::github::{Request, Response};
use crate::scan::Scan;

pub(in crate::scan) const WORKFLOWS: &str = "actions/workflows";

#[derive(Deserialize)]
struct Listing {
    workflows: Vec<Workflow>,
}

#[derive(Deserialize)]
struct Workflow {
    id: i64,
    name: String,
    path: String,
}

impl Workflow {
    fn file(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn is_called(&self, name: &str) -> bool {
        [self.file(), &self.path, &self.name, &self.id.to_string()]
            .iter()
            .any(|known| known.to_lowercase() == name)
    }
}

/// A named repository must have every workflow of the job, and one of a wildcard at least one.
pub(super) async fn choose(scan: &Scan<'_>) -> Result<Vec<i64>> {
    let names = &scan.plan.workflows;
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let all = list(scan).await?;
    let chosen = all.iter().filter(|workflow| names.iter().any(|name| workflow.is_called(name)));
    let ids: Vec<_> = chosen.map(|workflow| workflow.id).collect();
    match names.iter().find(|name| !all.iter().any(|workflow| workflow.is_called(name))) {
        Some(name) if ids.is_empty() || !scan.is_in_wildcard() => {
            let files = all.iter().map(Workflow::file).collect::<Vec<_>>().join(", ");
            let known = if files.is_empty() { "none".to_owned() } else { files };
            Err(Cause::UnknownWorkflow { name: name.clone(), known })
        }
        Some(name) => {
            scan.warn_once("workflow", format_args!("no workflow is called '{name}'"));
            Ok(ids)
        }
        None => Ok(ids),
    }
}

/// The node ids of the first hundred.
pub(in crate::scan) async fn workflow_ids(scan: &Scan<'_>) -> Result<Vec<String>> {
    let mut projection = Projection::default();
    let key = [projection.field(["node_id"])];
    let items = Items {
        projection: &projection,
        key: &key,
        sort: None,
        wrapper: Some(Wrapper { list: "workflows", total: "total_count" }),
        rewrite: None,
        caps: &[],
    };
    let pager = Pager::new(scan.url(WORKFLOWS.split('/')), items, 100).retrying(0);
    let fetched = pager.shared(scan, WORKFLOWS).fetch(scan.session, At::Offset(0), None).await?;
    let rows = fetched.iter().flat_map(|it| it.page.rows());
    Ok(rows.filter_map(|row| Some(row.text(key[0])?.into_owned())).collect())
}

async fn list(scan: &Scan<'_>) -> Result<Vec<Workflow>> {
    let mut first = scan.url(WORKFLOWS.split('/'));
    first.set_query(Some("per_page=100"));
    let (mut next, mut visited, mut all) = (Some(first), HashSet::new(), Vec::new());
    while let Some(url) = next {
        let decode = |response: Response, _| {
            Ok((response.json::<Listing>()?, response.link(scan.session.api(), "next")?))
        };
        let (listing, link) = scan.session.send(|_| Request::get(url.clone()), decode).await?;
        if !visited.insert(url) {
            return Err(Cause::LinkLoop);
        }
        next = link.filter(|_| !listing.workflows.is_empty());
        all.extend(listing.workflows);
    }
    Ok(all)
}
