//! The issues, pull requests and comments that have reactions.
//!
//! REST counts the reactions of a hundred of them in a request. In GraphQL, a list under each
//! comment of each item would cost many times that.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::{Graph, read};
use crate::decode::FieldIndex;
use crate::error::Result;
use crate::scan::changed::Entry;
use crate::scan::{Feature, Scan, rest};

const COMMENTS_CAP: &[usize] = &[30_000];

/// Each REST list with its query, its caps and the feature that it needs.
const LISTS: [(&str, &str, &[usize], Feature); 3] = [
    ("issues", "state=all", &[], Feature::Issues),
    ("issues/comments", "", COMMENTS_CAP, Feature::IssuesOrPullRequests),
    ("pulls/comments", "", COMMENTS_CAP, Feature::PullRequests),
];

/// With the fields of its node id and its count.
static ENTRY: LazyLock<(Entry, FieldIndex, FieldIndex)> = LazyLock::new(|| {
    let mut entry = Entry::new();
    let node_id = entry.projection.field(["node_id"]);
    let count = entry.projection.field(["reactions", "total_count"]);
    (entry, node_id, count)
});

/// Their node ids, and those of all whose count is not known.
pub(super) async fn subjects(
    scan: &mut Scan<'_>,
    pulls: &'static Graph,
) -> Result<BTreeSet<String>> {
    if scan.features.is_none() {
        scan.look_up().await?;
    }
    let (features, (entry, node_id, count)) = (scan.features.clone().unwrap_or_default(), &*ENTRY);
    let is_on = |feature: Feature| feature.check(&features, None).is_ok();
    let mut ids = BTreeSet::new();
    for (path, query, caps, _) in LISTS.into_iter().filter(|(.., feature)| is_on(*feature)) {
        let mut list = rest::by_update(scan, entry, path, query, caps);
        while let Some(page) = list.next(scan).await? {
            let reacted = page.rows().filter(|row| row.integer(*count) != Some(0));
            ids.extend(reacted.filter_map(|row| Some(row.text(*node_id)?.into_owned())));
        }
    }
    // Only the list of issues has the counts of pull requests.
    if !is_on(Feature::Issues) {
        read::outline(scan, pulls, |_, tree| ids.extend(tree.id().map(Into::into))).await?;
    }
    Ok(ids)
}
