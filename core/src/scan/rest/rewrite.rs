//! Bodies that are changed before anything is read from them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use serde_json::value::RawValue;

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
}

impl Rewrite {
    pub(super) fn apply(self, body: &str, now: Time) -> Result<String> {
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
        }
    }
}
