//! Bodies that are changed before anything is read from them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::value::RawValue;

use crate::decode::Wrapper;
use crate::error::{Cause, Result};
use crate::time::Time;

/// The age of a day that may be the oldest of 14 or 15.
const AT_THE_WINDOWS_END: Range<Duration> =
    Duration::from_hours(13 * 24)..Duration::from_hours(15 * 24 + 1);

type Fields<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rewrite {
    /// Makes each member of an object an item, with its name and value in these two fields.
    Entries(&'static str, &'static str),
    /// Takes this field out of each item, so that no column, warning or error can show it.
    Without(&'static str),
    /// Drops the day of this list that GitHub's window of 14 days has begun to cut into.
    WholeDays(&'static str),
    /// Makes a list of an answer that is one item.
    OneItem,
    /// Gives each item the day of reading, as `$`.
    Dated,
    /// For `$name`: gives each item that field, with the date or the milliseconds of `name` as a time.
    Timed(&'static str),
}

impl Rewrite {
    pub(super) fn apply(self, body: &str, wrapper: Option<Wrapper>, now: Time) -> Result<String> {
        match self {
            Self::Entries(key, value) => {
                let entry = |(name, json): (String, &RawValue)| {
                    format!(r#"{{"{key}":{},"{value}":{json}}}"#, serde_json::Value::from(name))
                };
                let entries = serde_json::from_str::<Fields<'_>>(body)?.into_iter().map(entry);
                Ok(format!("[{}]", entries.collect::<Vec<_>>().join(",")))
            }
            Self::Without(field) => {
                // serde's own message would quote a value of the wrong type.
                let mut items: Vec<Option<Fields<'_>>> =
                    serde_json::from_str(body).map_err(|error| match error.is_data() {
                        true => Cause::UnexpectedJson("no list of objects".to_owned()),
                        false => error.into(),
                    })?;
                items.iter_mut().flatten().for_each(|item| _ = item.remove(field));
                Ok(serde_json::to_string(&items)?)
            }
            Self::WholeDays(list) => {
                let mut body: serde_json::Value = serde_json::from_str(body)?;
                let start =
                    |day: &serde_json::Value| Time::from_rfc3339(day["timestamp"].as_str()?);
                if let Some(days) = body.get_mut(list).and_then(|days| days.as_array_mut()) {
                    let oldest = days.iter().filter_map(start).min();
                    let cut =
                        oldest.filter(|oldest| AT_THE_WINDOWS_END.contains(&now.since(*oldest)));
                    days.retain(|day| cut.is_none() || start(day) != cut);
                }
                Ok(body.to_string())
            }
            Self::OneItem => Ok(format!("[{body}]")),
            Self::Dated => with_time(body, wrapper, "$", |_| Some(now.start_of_day())),
            Self::Timed(name) => with_time(body, wrapper, name, |item| {
                let json = item.get(name.trim_start_matches('$'))?.get();
                let millis = json.parse().ok().and_then(DateTime::from_timestamp_millis);
                millis.map(Time::from).or_else(|| Time::from_typed(json.trim_matches('"')))
            }),
        }
    }
}

/// The bare list, with a further field in each item.
fn with_time(
    body: &str,
    wrapper: Option<Wrapper>,
    name: &str,
    time: impl Fn(&Fields<'_>) -> Option<Time>,
) -> Result<String> {
    let list = match wrapper {
        Some(wrapper) => member(body, wrapper.list)?,
        None => body,
    };
    let mut items = Vec::new();
    for item in serde_json::from_str::<Vec<&RawValue>>(list)? {
        let fields = serde_json::from_str::<Fields<'_>>(item.get()).ok();
        let open = item.get().strip_suffix('}');
        items.push(match fields.filter(|it| !it.is_empty()).and_then(|it| time(&it)).zip(open) {
            Some((time, open)) => {
                format!(r#"{open},"{name}":"{}"}}"#, DateTime::<Utc>::from(time).to_rfc3339())
            }
            None => item.get().to_owned(),
        });
    }
    Ok(format!("[{}]", items.join(",")))
}

/// The JSON of a member that an object must have.
pub(super) fn member<'a>(object: &'a str, name: &str) -> Result<&'a str> {
    let found = serde_json::from_str::<Fields<'a>>(object)?.remove(name);
    found.map(RawValue::get).ok_or_else(|| Cause::UnexpectedJson(format!("no `{name}`")))
}
