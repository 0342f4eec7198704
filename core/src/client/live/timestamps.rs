//! Which changes move a timestamp. Reading can show only that one has not.

use std::collections::HashMap;
use std::time::Duration;

use super::probe::{Entry, Probe, node_ids, nodes, time};
use super::{Observed, Verdict, tally};
use crate::Error;
use crate::time::Time;

/// GitHub's own writes for one change can be some way apart.
const SLACK: Duration = Duration::from_secs(60);
/// The dates of commits and tags come from other machines' clocks.
const CLOCK_SLACK: Duration = Duration::from_hours(1);

/// Each change, and the timestamp that should have followed it.
type Pair = (Time, Time);

fn left_behind(pairs: &[Pair], slack: Duration, verdict: Verdict, what: &str) -> Observed {
    let odd = pairs.iter().filter(|(change, stamp)| *change > *stamp + slack).count();
    tally(odd, pairs.len(), verdict, what)
}

/// REST tells which parents GraphQL is asked about.
pub(super) fn update_times(probe: &Probe) -> Observed {
    let listing = probe.listing()?;
    let fields = "... on Issue{updatedAt} ... on PullRequest{updatedAt}";
    let found = probe.nodes(&node_ids(&listing.entries, 100), fields)?;
    let pairs = (found.iter().zip(&listing.entries))
        .filter_map(|(node, entry)| time(&node["updatedAt"]).zip(entry.updated()))
        .filter(|(changed, _)| *changed + SLACK < listing.began);
    let what = "items have a later update time in GraphQL than in REST";
    left_behind(&Vec::from_iter(pairs), SLACK, Verdict::Differs, what)
}

/// A time of each recent comment, with its parent's update time.
fn comments(probe: &Probe, changed: fn(&Entry) -> Option<Time>) -> Result<Vec<Pair>, Error> {
    let listing = probe.listing()?;
    let parents = listing.entries.iter().filter_map(|it| it.number.zip(it.updated()));
    let parents: HashMap<_, _> = parents.collect();
    let (comments, _) =
        probe.page(probe.url("issues/comments", "per_page=100&sort=updated&direction=desc"))?;
    let pair = |comment: &Entry| {
        let number = comment.issue_url.as_ref()?.rsplit('/').next()?.parse().ok()?;
        changed(comment).filter(|it| *it + SLACK < listing.began).zip(parents.get(&number).copied())
    };
    Ok(comments.iter().filter_map(pair).collect())
}

pub(super) fn new_comments(probe: &Probe) -> Observed {
    let what = "comments are newer than their parent's update";
    left_behind(&comments(probe, Entry::created)?, SLACK, Verdict::Differs, what)
}

pub(super) fn edited_comments(probe: &Probe) -> Observed {
    let edits = comments(probe, |it| it.updated().filter(|time| Some(*time) > it.created()))?;
    left_behind(&edits, SLACK, Verdict::Tolerated, "edits are newer than their parent's update")
}

pub(super) fn reviews(probe: &Probe) -> Observed {
    let repository = probe.repository(
        "pullRequests(first:100 orderBy:{field:CREATED_AT,direction:DESC})\
         {nodes{updatedAt reviews(last:1){nodes{submittedAt}}}}",
    )?;
    let pairs = nodes(&repository["pullRequests"]).iter().filter_map(|pull| {
        time(&nodes(&pull["reviews"]).first()?["submittedAt"]).zip(time(&pull["updatedAt"]))
    });
    let what = "last reviews are newer than their pull request's update";
    left_behind(&Vec::from_iter(pairs), SLACK, Verdict::Differs, what)
}

pub(super) fn pushes(probe: &Probe) -> Observed {
    let target = "... on Commit{date:committedDate}";
    refs(probe, "refs/heads/", target, "/target/date", "branches are newer than the last push")
}

pub(super) fn tags(probe: &Probe) -> Observed {
    let (target, what) =
        ("... on Tag{tagger{date}}", "annotated tags are newer than the last push");
    refs(probe, "refs/tags/", target, "/target/tagger/date", what)
}

/// `pushedAt` is only a hint, by which `recheck_days` puts a visit off.
fn refs(probe: &Probe, prefix: &str, target: &str, date: &str, what: &str) -> Observed {
    let repository = probe.repository(&format!(
        r#"pushedAt refs(first:100 refPrefix:"{prefix}" orderBy:{{field:TAG_COMMIT_DATE,direction:DESC}})
           {{nodes{{target{{{target}}}}}}}"#
    ))?;
    let pairs = (nodes(&repository["refs"]).iter())
        .filter_map(|it| time(it.pointer(date)?).zip(time(&repository["pushedAt"])));
    left_behind(&Vec::from_iter(pairs), CLOCK_SLACK, Verdict::Tolerated, what)
}
