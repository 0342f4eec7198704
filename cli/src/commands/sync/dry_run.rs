//! `sync --dry-run`: what a sync would read, and how long that would take.

use anyhow::Result;
use indicatif::HumanCount;
use pz_github_sync::{Estimate, KindEstimate};

use crate::connection::Connection;
use crate::exit::Exit;
use crate::terminal::{counted, listing, print, print_json, some_of};

const MAX_NAMES: usize = 50;
/// A guess at GitHub's speed, with a few requests in flight.
const REQUESTS_AN_HOUR: f64 = 15_000.0;

pub(super) fn show(estimate: &Estimate, connection: &Connection, is_json: bool) -> Result<Exit> {
    let [rest, graphql] = [false, true].map(|is_graphql| {
        let kinds = estimate.kinds.iter().filter(|kind| kind.is_graphql == is_graphql);
        kinds.map(|kind| kind.requests).sum::<u64>()
    });
    // An hour's budget can be spent at once, and a server may have none.
    let waits = [("core", rest), ("graphql", graphql)].map(|(resource, requests)| {
        let budget = connection.meter.budget(resource);
        budget.map_or(0, |it| requests.saturating_sub(it.remaining).div_ceil(it.limit.max(1)))
            as f64
    });
    let hours = waits.into_iter().fold((rest + graphql) as f64 / REQUESTS_AN_HOUR, f64::max);
    if is_json {
        let mut json = serde_json::to_value(estimate)?;
        json["hours"] = ((hours * 100.0).round() / 100.0).into();
        print_json(&json)?;
        return Ok(Exit::Success);
    }
    let header = ["KIND", "REPOSITORIES", "FROM THE START", "REQUESTS"].map(String::from);
    let row = |kind: &KindEstimate| {
        let [all, new, requests] = [kind.repositories, kind.from_start, kind.requests]
            .map(|it| HumanCount(it).to_string());
        [kind.kind.to_owned(), all, new, requests]
    };
    let (count, names) =
        (estimate.repositories.len(), some_of(estimate.repositories.iter(), MAX_NAMES));
    let noun = if count == 1 { "repository" } else { "repositories" };
    let time = match hours {
        ..1.0 => counted((hours * 60.0).ceil().max(1.0) as u64, "minute"),
        _ => format!("{hours:.1} hours"),
    };
    print(format_args!(
        "{} {noun}: {names}\n\n{}\n\nAbout {} by REST and {} by GraphQL, in about {time}. GitHub does not \
         count comments, commits and runs, so those can take more. Nothing was written.",
        HumanCount(count as u64),
        listing([header].into_iter().chain(estimate.kinds.iter().map(row))),
        counted(rest, "request"),
        HumanCount(graphql),
    ))?;
    Ok(Exit::Success)
}
