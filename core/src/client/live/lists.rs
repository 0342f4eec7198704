//! Whether lists have all their rows.

use serde_json::Value;

use super::probe::{self, BY_UPDATE, Probe, nodes, time};
use super::{Observed, Verdict, tally};
use crate::Error;
use crate::catalog::TIMELINES_PER_ANSWER;
use crate::time::SECOND;

const TIMELINE: &str = "... on Issue{issue:timelineItems(first:100){nodes{__typename}}} \
    ... on PullRequest{pull:timelineItems(first:100){nodes{__typename}}}";

/// Feeds find what has changed by `since`.
pub(super) fn since_filter(probe: &Probe) -> Observed {
    let entries = &probe.listing()?.entries;
    // Few enough to stay on one page while others change.
    let recent = &entries[..entries.len().min(50)];
    let mut missing = 0;
    if let Some(oldest) = recent.iter().filter_map(|it| it.updated()).min() {
        let query = format!("{BY_UPDATE}&since={}", oldest - SECOND);
        let (listed, _) = probe.page(probe.url("issues", &query))?;
        missing = recent.iter().filter(|it| listed.iter().all(|l| l.node_id != it.node_id)).count();
    }
    tally(missing, recent.len(), Verdict::Differs, "changed items are missing with `since`")
}

/// A deletion is confirmed by its id not being found.
pub(super) fn node_ids(probe: &Probe) -> Observed {
    let found = probe.nodes(&probe::node_ids(&probe.listing()?.entries, 100), "id")?;
    let missing = found.iter().filter(|it| it.is_null()).count();
    tally(missing, found.len(), Verdict::Differs, "listed items are not found by their ids")
}

/// A count that is off costs one more reading, after which the difference is known.
pub(super) fn counts(probe: &Probe) -> Observed {
    let listing = probe.listing()?;
    // Of a longer list, only the issues that changed after a time can be counted.
    let after = listing.entries.last().and_then(|it| it.updated()).filter(|_| !listing.is_whole);
    let filter = after.map(|it| format!(r#"(filterBy:{{since:"{}"}})"#, it + SECOND));
    let counted = probe.repository(&format!(
        "issues{}{{totalCount}} pullRequests{{totalCount}}",
        filter.unwrap_or_default()
    ))?;
    let lists = [("issues", false), ("pullRequests", true)];
    let (mut verdict, mut details) = (Verdict::Holds, Vec::new());
    for (field, of_pulls) in lists.into_iter().filter(|(_, of_pulls)| after.is_none() || !of_pulls)
    {
        let rows = listing.entries.iter().filter(|it| it.pull_request.is_some() == of_pulls);
        let listed = rows.filter(|it| it.updated() > after).count() as u64;
        let count = counted[field]["totalCount"].as_u64().unwrap_or_default();
        verdict = if count == listed { verdict } else { Verdict::Tolerated };
        details.push(format!("`{field}` counts {count}, and REST lists {listed}"));
    }
    Ok((verdict, details.join("; ")))
}

pub(super) fn pull_order(probe: &Probe) -> Observed {
    let fields =
        "pullRequests(first:100 orderBy:{field:UPDATED_AT,direction:DESC}){nodes{updatedAt}}";
    let repository = probe.repository(fields)?;
    let times =
        Vec::from_iter(nodes(&repository["pullRequests"]).iter().map(|it| time(&it["updatedAt"])));
    let misplaced = times.windows(2).filter(|pair| pair[0] < pair[1]).count();
    tally(
        misplaced,
        times.len(),
        Verdict::Tolerated,
        "pull requests are out of the order by update",
    )
}

/// GitHub has cut timelines short that shared an answer.
pub(super) fn timelines(probe: &Probe) -> Observed {
    let ids = probe::node_ids(&probe.listing()?.entries, 25);
    let lengths = |together: usize| -> Result<Vec<usize>, Error> {
        let length = |it: &Value| nodes(&it["issue"]).len() + nodes(&it["pull"]).len();
        let answers = ids.chunks(together).map(|ids| probe.nodes(ids, TIMELINE));
        Ok(answers.collect::<Result<Vec<_>, _>>()?.concat().iter().map(length).collect())
    };
    // These come first, so that an event that is added meanwhile does not look like a cut.
    let alone = lengths(1)?;
    let all = alone.iter().filter(|length| **length > 0).count();
    let cut = |together| -> Result<usize, Error> {
        Ok(lengths(together)?.iter().zip(&alone).filter(|(shared, alone)| shared < alone).count())
    };
    let (odd, together, verdict) = match cut(TIMELINES_PER_ANSWER)? {
        0 => (cut(ids.len().max(1))?, ids.len(), Verdict::Tolerated),
        odd => (odd, TIMELINES_PER_ANSWER, Verdict::Differs),
    };
    tally(odd, all, verdict, &format!("timelines are cut short with {together} in a query"))
}
