//! What requests cost, in budget and in time.

use std::time::Instant;

use super::probe::{Probe, nodes};
use super::{Observed, Verdict};
use crate::ErrorKind;
use crate::github::Request;

/// Others who use the credential can spend its budget between two requests.
const ATTEMPTS: usize = 3;

const COUNTS: &str = "... on Repository{pushedAt defaultBranchRef{target{oid}} labels{totalCount} \
    issues(first:5 orderBy:{field:UPDATED_AT,direction:DESC}){totalCount nodes{updatedAt}} \
    pullRequests(first:5 orderBy:{field:UPDATED_AT,direction:DESC}){totalCount nodes{updatedAt}}}";

/// An idle feed should cost nothing.
pub(super) fn not_modified(probe: &Probe) -> Observed {
    let ask = |etag: Option<String>| {
        probe.send(Request::get(probe.url("labels", "per_page=1")).unless(etag), |it, _| {
            let left = it.header("x-ratelimit-remaining").and_then(|it| it.parse::<u64>().ok());
            Ok((it.status, it.header("etag").map(str::to_owned), left))
        })
    };
    let (_, etag, mut before) = ask(None)?;
    for _ in 0..ATTEMPTS {
        let (verdict, detail) = match ask(etag.clone())? {
            (200, ..) => (Verdict::Tolerated, "an unchanged page came again"),
            (.., None) => (Verdict::Holds, "an unchanged page is a 304, and there is no budget"),
            (.., left) if left >= before => (Verdict::Holds, "an unchanged page is a free 304"),
            (.., left) => {
                before = left;
                continue;
            }
        };
        return Ok((verdict, detail.to_owned()));
    }
    Ok((Verdict::Differs, format!("the budget fell with each of {ATTEMPTS} answers of 304")))
}

/// GitHub prices a query by what it could return. As lists, these would be three points.
pub(super) fn count_cost(probe: &Probe) -> Observed {
    let fields = "pullRequests(first:100){nodes{comments{totalCount} reviews{totalCount} reactions{totalCount}}}";
    Ok(match probe.repository(fields)?["cost"].as_u64() {
        None => (Verdict::Unknown, "the server names no cost".to_owned()),
        Some(cost) => {
            let verdict = if cost <= 1 { Verdict::Holds } else { Verdict::Tolerated };
            (verdict, format!("the points for 300 counts: {cost}"))
        }
    })
}

/// The query that tells which repositories have changed starts with 25, and grows while there is time.
pub(super) fn fingerprint(probe: &Probe) -> Observed {
    let listed =
        probe.repository("owner{repositories(first:100 ownerAffiliations:[OWNER]){nodes{id}}}")?;
    let ids = nodes(&listed["owner"]["repositories"]).iter().filter_map(|it| it["id"].as_str());
    let ids = Vec::from_iter(ids);
    let mut sizes = Vec::from([25, 50, 100].map(|size| ids.len().min(size)));
    sizes.dedup();
    let (mut verdict, mut times) = (Verdict::Holds, Vec::new());
    for size in sizes {
        let began = Instant::now();
        match probe.nodes(&ids[..size], COUNTS) {
            Ok(_) => times.push(format!("{size} in {:.1} s", began.elapsed().as_secs_f64())),
            Err(error) if error.kind == ErrorKind::Unavailable => {
                times.push(format!("{size} failed"));
                verdict = Verdict::Tolerated;
                break;
            }
            Err(error) => return Err(error),
        }
    }
    Ok((verdict, format!("repositories in one query: {}", times.join(", "))))
}
