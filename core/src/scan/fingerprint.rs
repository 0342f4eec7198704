//! Asks about many repositories at once how many rows they have, and when those last changed. It
//! only saves requests and adds checks, so it waits for no rate limit, and its failure costs only those.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::owner_lists::Share;
use crate::Level;
use crate::error::{Cause, QueryFault, Result};
use crate::github::{Answer, Request, Response, Session};
use crate::time::Time;

/// GitHub's limit for `nodes`.
pub(super) const MAX_IDS: usize = 100;
/// Others have found this many repositories with several counts to come in time.
const FIRST_SIZE: usize = 25;
/// Half of what GitHub allows a query.
const GOOD_DURATION: Duration = Duration::from_secs(5);
/// The order by update does not hold, so the newest need not come first.
const ROWS: usize = 5;
const LATEST_FIRST: &str = "orderBy:{field:UPDATED_AT,direction:DESC}";
/// Failures in a row after which the rest is not asked about.
const MAX_FAILURES: u32 = 3;
/// Few enough for any JSON reader, and for a small token.
pub(super) const DIGEST_BITS: usize = 48;

/// A field of `Repository` that tells of a list without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Signal {
    /// A connection's count, and its latest updates.
    Updates(&'static str),
    /// As `Updates`, and empty also if all its nodes are seen and none has any in this connection.
    Children(&'static str, &'static str),
    /// A field that is a count itself.
    Number(&'static str),
    /// A connection's count, and these fields of its first edges with these arguments. Only a hash of
    /// them is kept.
    Digest { field: &'static str, arguments: &'static str, of_edge: &'static str },
    /// When a branch was last pushed to.
    Push,
    /// The default branch's commit.
    Head,
}

/// What a signal has shown in one repository.
#[derive(Clone, Copy, Debug)]
pub(super) struct Observed {
    /// When GitHub answered.
    pub(super) time: Time,
    pub(super) count: Option<u64>,
    /// The start of time if there is no row.
    pub(super) newest_update: Option<Time>,
    /// Every row that counts was seen. If not, a newer one may be out of place.
    pub(super) is_exact: bool,
    /// A list has shown that. A count alone can be wrong.
    pub(super) is_empty: bool,
    /// The same in every build, since it is stored.
    pub(super) digest: u64,
}

/// The signals that GitHub has given for one repository.
type Signals = BTreeMap<Signal, Observed>;

/// What is known of a repository without a visit.
#[derive(Debug, Default)]
pub(super) struct Fingerprint {
    pub(super) signals: Signals,
    /// By the path of the organization's list.
    pub(super) shares: BTreeMap<&'static str, Share>,
}

impl Fingerprint {
    pub(super) fn get(&self, signal: Signal) -> Option<&Observed> {
        self.signals.get(&signal)
    }
}

#[derive(Deserialize)]
struct Data {
    nodes: Vec<Option<BTreeMap<String, Value>>>,
}

impl Signal {
    pub(crate) fn field(self) -> &'static str {
        match self {
            Self::Updates(field) | Self::Number(field) | Self::Digest { field, .. } => field,
            Self::Children(_, children) => children,
            Self::Push => "pushedAt",
            Self::Head => "defaultBranchRef",
        }
    }

    /// Two signals can have one field.
    fn alias(self) -> String {
        match self {
            Self::Digest { field, arguments, .. } => {
                format!("{field}{:x}", digest(arguments) as u16)
            }
            _ => self.field().to_owned(),
        }
    }

    /// Whether its connection can leave out what has not changed since a time.
    pub(super) fn has_filter(self) -> bool {
        self == Self::Updates("issues")
    }

    fn selection(self, since: Option<Time>) -> String {
        let filter = since.filter(|_| self.has_filter());
        let filter = filter.map(|it| format!(r#"filterBy:{{since:"{it}"}}"#)).unwrap_or_default();
        match self {
            Self::Updates(field) => format!(
                "{field}(first:{ROWS} {filter} {LATEST_FIRST})\
                 {{totalCount pageInfo{{hasNextPage}} nodes{{updatedAt}}}}"
            ),
            Self::Children(field, children) => format!(
                "{children}:{field}(first:{ROWS} {LATEST_FIRST}){{totalCount pageInfo{{hasNextPage}} \
                 nodes{{updatedAt children:{children}(first:1){{nodes{{id}}}}}}}}"
            ),
            Self::Digest { field, arguments, of_edge } => format!(
                "{}:{field}({arguments}){{totalCount pageInfo{{hasNextPage}} edges{{{of_edge}}}}}",
                self.alias()
            ),
            Self::Head => "defaultBranchRef{target{oid}}".to_owned(),
            Self::Number(_) | Self::Push => self.field().to_owned(),
        }
    }

    fn observe(self, value: &Value, time: Time) -> Observed {
        let updated = |it: &Value| {
            let node = it.get("node").unwrap_or(it);
            Time::from_rfc3339(node.as_str().or(node["updatedAt"].as_str())?)
        };
        let rows = value["nodes"].as_array().or(value["edges"].as_array());
        let times = rows.and_then(|it| it.iter().map(updated).collect());
        let newest_update = times.map(|it: Vec<_>| it.into_iter().max().unwrap_or(Time::EPOCH));
        let count = value.as_u64().or(value["totalCount"].as_u64());
        // GitHub has ended lists early and said that they were whole, so the count must agree.
        let is_exact = value["pageInfo"]["hasNextPage"] == false
            && rows.is_some_and(|rows| count == Some(rows.len() as u64));
        let is_childless =
            |it: &Value| it["children"]["nodes"].as_array().is_some_and(Vec::is_empty);
        let is_empty = is_exact && rows.into_iter().flatten().all(is_childless);
        Observed {
            time,
            count,
            newest_update: newest_update.or_else(|| updated(value)),
            is_exact,
            is_empty,
            digest: value["target"]["oid"]
                .as_str()
                .map_or_else(|| digest(&value.to_string()), digest),
        }
    }
}

pub(super) fn digest(text: &str) -> u64 {
    let hash = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    hash.as_ref().iter().take(DIGEST_BITS / 8).fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}

/// One for each node id. Rows up to `since` may be left out of it.
pub(super) async fn take(
    session: &Session,
    signals: BTreeSet<Signal>,
    since: Option<Time>,
    ids: &[&str],
) -> Result<Vec<Signals>> {
    let mut found = vec![Signals::new(); ids.len()];
    let (mut size, mut most) = (if signals.len() > 1 { FIRST_SIZE } else { MAX_IDS }, MAX_IDS);
    // A refused field nulls its whole repository, which is then asked about without it.
    let mut waiting = BTreeMap::from([(signals, Vec::from_iter(0..ids.len()))]);
    let mut failures = 0;
    while let Some(signals) = waiting.keys().max_by_key(|it| it.len()).cloned() {
        let mut indexes = waiting.remove(&signals).unwrap_or_default();
        if signals.is_empty() || indexes.is_empty() {
            continue;
        }
        if session.is_out_of_time() {
            break;
        }
        let asked = Vec::from_iter(indexes.iter().take(size).map(|index| ids[*index]));
        let (began, spent) = (session.now(), session.stats.lock().remote_ms);
        let mut rest = signals.clone();
        match ask(session, &signals, since, &asked).await {
            Ok(answers) => {
                let is_refused_to_all = |it: &Signal| answers.iter().all(|(_, no)| no.contains(it));
                rest.retain(|it| asked.len() < FIRST_SIZE || !is_refused_to_all(it));
                for (index, (fingerprint, refused)) in indexes.drain(..asked.len()).zip(answers) {
                    if fingerprint.is_empty() && !refused.is_empty() {
                        waiting.entry(&signals - &refused).or_default().push(index);
                    }
                    found[index] = fingerprint;
                }
                let remote = Duration::from_millis(session.stats.lock().remote_ms - spent);
                let took = session.now().since(began).max(remote);
                let growth = GOOD_DURATION.div_duration_f64(took).min(2.0);
                (size, failures) = (((size as f64 * growth) as usize).clamp(1, most), 0);
            }
            Err(error @ Cause::Cancelled) => return Err(error),
            Err(error) if signals.iter().any(|it| is_unknown(*it, &error)) => {
                rest.retain(|it| !is_unknown(*it, &error));
            }
            Err(error)
                if error.is_server_failure() && failures + 1 < MAX_FAILURES && asked.len() > 1 =>
            {
                (size, most, failures) = (asked.len() / 2, asked.len() * 3 / 4, failures + 1);
            }
            Err(error) => {
                let left = indexes.len() + waiting.values().map(Vec::len).sum::<usize>();
                let message = format_args!(
                    "left out the query that tells which repositories have changed, so {left} \
                     are visited one by one: {error}"
                );
                session.log(Level::Warning, message);
                break;
            }
        }
        waiting.entry(rest).or_default().extend(indexes);
    }
    Ok(found)
}

/// The server lacks the field, or the token the scope for it.
fn is_unknown(signal: Signal, error: &Cause) -> bool {
    (error.is_query(QueryFault::Invalid) || error.is_query(QueryFault::MissingScope))
        && error.to_string().contains(&format!("'{}'", signal.field()))
}

/// For each id: what it has shown, and the signals that were refused.
async fn ask(
    session: &Session,
    signals: &BTreeSet<Signal>,
    since: Option<Time>,
    ids: &[&str],
) -> Result<Vec<(Signals, BTreeSet<Signal>)>> {
    let fields = Vec::from_iter(signals.iter().map(|it| it.selection(since))).join(" ");
    let query = format!(
        "query($ids:[ID!]!){{nodes(ids:$ids){{... on Repository{{{fields}}}}} rateLimit{{cost}}}}"
    );
    let request = Request::graphql(session.api(), &query, &json!({"ids": ids})).optional();
    let decode = |response: Response, _| {
        let answer = Answer::of(&response, session, false)?;
        let Data { nodes } = serde_json::from_str(answer.data)?;
        let one = |index: usize| {
            let value = |signal: &Signal| {
                nodes.get(index)?.as_ref()?.get(&signal.alias()).filter(|it| !it.is_null())
            };
            let observe = |it: &Signal| Some((*it, it.observe(value(it)?, response.date)));
            let is_refused = |signal: &&Signal| {
                answer.problem_at(&["nodes".into(), index.into(), signal.alias().into()]).is_some()
            };
            let refused = signals.iter().filter(is_refused).copied().collect();
            (signals.iter().filter_map(observe).collect(), refused)
        };
        Ok((0..ids.len()).map(one).collect())
    };
    session.send(|_| request.clone(), decode).await
}
