//! The comments of single issues or pull requests.

use super::pager::{At, Pager};
use crate::decode::Page;
use crate::error::Result;
use crate::scan::{Coverage, Scan};

pub(super) async fn read(scan: &mut Scan<'_>, numbers: Vec<i64>) -> Result<()> {
    let (parents, children) = scan.plan.list.path.split_once('/').unwrap_or_default();
    for number in numbers {
        let url = scan.url([parents, &number.to_string(), children]);
        let mut pager = scan.pager_of(url, scan.items());
        let mut pages = match pages_of(scan, &mut pager).await {
            // Its parent's own kind tells whether it is gone.
            Err(error) if error.refusal().is_some_and(|it| matches!(it.status, 404 | 410)) => {
                continue;
            }
            pages => pages?,
        };
        // A deletion between two pages hides a row from one pass.
        if pages.len() > 1 {
            pages.extend(pages_of(scan, &mut pager).await?);
        }
        let completed = Vec::from_iter(pager.unreadable.is_empty().then_some(number));
        let rows = pages.iter().flat_map(Page::rows).collect();
        scan.deliver_rows(rows, Coverage { completed, ..Coverage::default() }).await?;
    }
    Ok(())
}

async fn pages_of(scan: &Scan<'_>, pager: &mut Pager<'_>) -> Result<Vec<Page>> {
    pager.rewind();
    let (mut pages, mut next) = (Vec::new(), Some(At::Offset(0)));
    while let Some(at) = next {
        let fetched = scan.fetch(pager, at).await?;
        next = fetched.next;
        pages.push(fetched.page);
    }
    Ok(pages)
}
