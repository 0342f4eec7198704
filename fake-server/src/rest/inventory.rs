//! What describes a repository, and its traffic.

use std::collections::BTreeMap;

use super::render::{self, Json, array, object, time};
use super::{Answer, Call};
use crate::{DAY, Reply, Repo, Time};

pub(super) fn languages(repo: &Repo) -> Answer {
    Ok(Reply::value(200, &serde_json::json!(repo.inventory.languages)))
}

pub(super) fn property((name, value): (&String, &serde_json::Value)) -> impl Json {
    object(move |o| {
        o.put("property_name", name);
        o.put("value", value);
    })
}

/// `name` is `views` or `clones`.
pub(super) fn traffic(call: &Call, repo: &Repo, name: &str, days: &BTreeMap<Time, u64>) -> Answer {
    call.require_push_access(repo, "Must have push access to repository")?;
    let start = if call.config.traffic_window { call.now - 14 * DAY } else { 0 };
    let within = |(day, count): (&Time, &u64)| {
        let seconds = u64::try_from((day + DAY - start).min(DAY)).ok().filter(|it| *it > 0)?;
        Some((*day, count * seconds / DAY as u64))
    };
    let days: BTreeMap<_, _> = days.iter().filter_map(within).collect();
    let uniques = |count: &u64| count.div_ceil(2);
    let rows = days.iter().map(|(day, count)| {
        object(move |o| {
            o.put("timestamp", time(*day));
            o.put("count", *count);
            o.put("uniques", uniques(count));
        })
    });
    Ok(render::reply(object(|o| {
        o.put("count", days.values().sum::<u64>());
        o.put("uniques", days.values().map(uniques).max().unwrap_or(0));
        o.put(name, array(rows));
    })))
}
