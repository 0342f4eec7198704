//! The lists that an organization keeps for all its repositories. Like the fingerprint they only
//! save requests: without one, each repository is asked.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::boundary::USUAL_JITTER;
use super::fingerprint::{DIGEST_BITS, digest};
use super::repo_set::Listed;
use super::rest::BY_UPDATE;
use super::{List, Method, Watch};
use crate::Level;
use crate::error::{Cause, Result};
use crate::github::{Request, Response, Session};
use crate::time::Time;

/// What such a list has of one repository.
#[derive(Clone, Debug)]
pub(super) enum Share {
    /// As the repository's own list would give them.
    Rows(Arc<str>),
    Alerts(Alerts),
}

/// Alerts are not taken from the list, since it does not tell a repository that has none from one
/// that has the feature off, and a feed's position is one of the repository's own list.
#[derive(Clone, Copy, Debug)]
pub(super) struct Alerts {
    /// None was updated after this.
    pub(super) newest_update: Time,
    pub(super) digest: u64,
    /// The list was read to its end.
    pub(super) is_whole: bool,
}

#[derive(Deserialize)]
struct Properties {
    repository_id: u64,
    properties: Box<RawValue>,
}

/// By repository id. A list that has the latest update first is read back over `period`.
pub(super) async fn read(
    session: &Session,
    list: &List,
    listed: &[&Listed],
    period: Duration,
) -> Result<HashMap<u64, Share>> {
    // Beyond that, it saves too little.
    let most_pages = listed.len() / 2;
    if most_pages == 0 || listed.iter().any(|it| it.features.is_of_a_person()) {
        return Ok(HashMap::new());
    }
    let shares = match list.watch {
        Watch::OwnerRows => properties(session, list, most_pages).await,
        _ => alerts(session, list, listed, most_pages, session.now() - period).await,
    };
    match shares {
        Err(error @ Cause::Cancelled) => Err(error),
        Err(error) => {
            let path = list.path;
            let message = format_args!("asking each repository for {path}, since: {error}");
            session.log(Level::Info, message);
            Ok(HashMap::new())
        }
        shares => shares,
    }
}

/// A repository that slips between two pages has no share, and is asked.
async fn properties(session: &Session, list: &List, most: usize) -> Result<HashMap<u64, Share>> {
    let mut shares = HashMap::new();
    let add = |page: Vec<Properties>| {
        let share = |it: Properties| (it.repository_id, Share::Rows(it.properties.get().into()));
        shares.extend(page.into_iter().map(share));
        true
    };
    walk(session, list, &[], most, add).await?;
    Ok(shares)
}

async fn alerts(
    session: &Session,
    list: &List,
    listed: &[&Listed],
    most: usize,
    far_enough: Time,
) -> Result<HashMap<u64, Share>> {
    let is_by_update = matches!(list.source.rest(), Some(Method::NewestFirst));
    let (mut found, mut reached, mut is_sound) = (HashMap::new(), None, true);
    // Disorder that is seen makes it read on to the end.
    let (mut is_ordered, mut previous) = (is_by_update, None);
    let add = |page: Vec<Map<String, Value>>| {
        for alert in page {
            let Some((repository, time, hash)) = summary(alert, is_by_update) else {
                is_sound = false;
                return false;
            };
            let (newest, sum) = found.entry(repository).or_insert((time, 0));
            (*newest, *sum) = (time.max(*newest), (*sum + hash) % (1 << DIGEST_BITS));
            is_ordered &=
                previous.replace(time).is_none_or(|previous| time <= previous + USUAL_JITTER);
            reached = Some(time).filter(|time| is_ordered && *time < far_enough);
        }
        reached.is_none()
    };
    let is_whole =
        walk(session, list, if is_by_update { &BY_UPDATE } else { &[] }, most, add).await?;
    let Some(floor) = (if is_whole { Some(Time::EPOCH) } else { reached }).filter(|_| is_sound)
    else {
        return Ok(HashMap::new());
    };
    let share = |id| {
        let (newest, digest) = found.get(&id).copied().unwrap_or((floor, 0));
        (id, Share::Alerts(Alerts { newest_update: newest.max(floor), digest, is_whole }))
    };
    Ok(listed.iter().map(|it| share(it.repo.id)).collect())
}

/// Its repository's id, its last update, and a hash of what a feed would notice.
fn summary(mut alert: Map<String, Value>, is_by_update: bool) -> Option<(u64, Time, u64)> {
    let repository = alert.remove("repository")?["id"].as_u64()?;
    let time = |field: &str| Time::from_rfc3339(alert.get(field)?.as_str()?);
    let time = time("updated_at").or(time("created_at"))?;
    // A server that does not know `hide_secret` sends the secret, and the hash is stored.
    alert.retain(|field, _| if is_by_update { field == "number" } else { field != "secret" });
    Some((repository, time, digest(&format!("{time}{}", Value::Object(alert)))))
}

/// Hands over up to `most` pages, while `take` wants more. True if the list has ended.
async fn walk<T: serde::de::DeserializeOwned>(
    session: &Session,
    list: &List,
    order: &[(&str, &str)],
    most: usize,
    mut take: impl FnMut(Vec<T>) -> bool,
) -> Result<bool> {
    let api = session.api();
    let mut url = api.join(["orgs", &session.config.owner].into_iter().chain(list.path.split('/')));
    url.query_pairs_mut()
        .extend_pairs(list.query)
        .extend_pairs(order)
        .append_pair("per_page", "100");
    for _ in (0..most).take_while(|_| !session.is_out_of_time()) {
        let decode = |response: Response, _| Ok((response.json()?, response.link(api, "next")?));
        let (page, next) = session.send(|_| Request::get(url.clone()).optional(), decode).await?;
        match (take(page), next) {
            (true, Some(next)) => url = next,
            (_, next) => return Ok(next.is_none()),
        }
    }
    Ok(false)
}
