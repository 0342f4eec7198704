//! A repository's software bill of materials, which GitHub makes on request.

use serde_json::value::RawValue;

use super::rewrite::member;
use crate::decode::Page;
use crate::error::{Cause, RefusalKind, Result};
use crate::github::{Request, Response};
use crate::scan::Scan;
use crate::time::SECOND;

/// In seconds. Together they are about four minutes.
const WAITS: [u32; 10] = [1, 2, 4, 8, 15, 30, 30, 30, 60, 60];
const NOT_READY: &str = "GitHub has not finished the bill of materials";
const BATCH_ROWS: usize = 1000;

pub(super) async fn read(scan: &mut Scan<'_>) -> Result<()> {
    let (plan, session) = (scan.plan, scan.session);
    let path = || plan.list.path.split('/');
    let (order, at_once) = (scan.url(path().chain(["generate-report"])), scan.url(path()));
    let address = |response: Response, _| {
        let link: String = serde_json::from_str(member(&response.body, "sbom_url")?)?;
        session.api().follow(&response.url, "sbom_url", &link)
    };
    let rows = match session.send(|_| Request::get(order.clone()), address).await {
        Ok(report) => session.download(&await_link(scan, report).await?, packages).await?,
        // Enterprise Server has only the older form.
        Err(error) if error.is(&RefusalKind::NotFound) => {
            session.send(|_| Request::get(at_once.clone()), |it, _| packages(&it.body)).await?
        }
        Err(error) => return Err(error),
    };
    for rows in rows.chunks(BATCH_ROWS) {
        let body = format!("[{}]", rows.join(","));
        scan.deliver(&Page::parse(body, plan.listed_projection(), None)?).await?;
    }
    // Names the repository, also if it has no rows.
    scan.save().await
}

async fn await_link(scan: &Scan<'_>, report: url::Url) -> Result<String> {
    let request = |_| Request::get(report.clone()).known(true).for_a_link();
    let link = |response: Response, _| Ok(response.header("location").map(str::to_owned));
    let mut waits = WAITS.into_iter();
    loop {
        match (scan.session.send(request, link).await?, waits.next()) {
            (Some(link), _) => return Ok(link),
            (None, Some(wait)) => scan.session.wait(wait * SECOND, NOT_READY).await?,
            (None, None) => return Err(Cause::Interrupted(NOT_READY.to_owned())),
        }
    }
}

fn packages(body: &str) -> Result<Vec<String>> {
    let document = member(body, "sbom").unwrap_or(body);
    let items = serde_json::from_str::<Vec<&RawValue>>(member(document, "packages")?)?;
    Ok(items.iter().map(|it| it.get().to_owned()).collect())
}
