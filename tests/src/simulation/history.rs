//! Every version that each row has had, listed or not.

use std::collections::BTreeMap;

use fake_github::Time;

/// A repository's id, and the row's own key in it.
pub type Key = (u64, String);

/// A child's own key starts with its parent's number.
pub(super) fn child_key(parent: u64, key: &str) -> String {
    format!("{parent} {key}")
}

pub(super) fn parent_of((repository, key): &Key) -> Option<Key> {
    Some((*repository, key.split_once(' ')?.0.to_owned()))
}

/// One version of a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fact {
    /// Differs between versions, even within one second.
    pub marker: String,
    /// The values of [`Subject::times`](super::Subject::times).
    pub times: Vec<Option<Time>>,
}

impl Fact {
    /// The kind's own cursor, if it has one.
    pub(super) fn cursor(&self) -> Option<Time> {
        *self.times.first()?
    }

    pub(super) fn equals_but_for_cursor(&self, other: &Self) -> bool {
        self.marker == other.marker && self.times[1..] == other.times[1..]
    }
}

/// A row as the server has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Truth {
    pub(super) fact: Fact,
    /// A scan whose floor is this high ends before it comes to the row.
    pub(super) hidden_by_floor: Option<Time>,
}

impl From<Fact> for Truth {
    fn from(fact: Fact) -> Self {
        Self { fact, hidden_by_floor: None }
    }
}

/// Each row's versions with the time of each, oldest first. None is a row that is gone.
#[derive(Debug, Default)]
pub(super) struct History(BTreeMap<Key, Vec<(Time, Option<Truth>)>>);

impl History {
    pub(super) fn record(&mut self, now: Time, mut rows: BTreeMap<Key, Truth>) {
        for (key, versions) in &mut self.0 {
            let row = rows.remove(key);
            if versions.last().is_some_and(|(_, last)| *last != row) {
                versions.push((now, row));
            }
        }
        self.0.extend(rows.into_iter().map(|(key, row)| (key, vec![(now, Some(row))])));
    }

    /// The rows that have existed ever since the end of that second, with their versions since.
    pub(super) fn lasting_since(&self, time: Time) -> impl Iterator<Item = (&Key, Vec<&Truth>)> {
        self.0.iter().filter_map(move |(key, versions)| {
            let first = versions.iter().rposition(|(since, _)| *since <= time)?;
            let rows = versions[first..].iter().map(|(_, row)| row.as_ref());
            Some((key, rows.collect::<Option<_>>()?))
        })
    }

    pub(super) fn versions(&self, key: &Key) -> impl Iterator<Item = &Fact> {
        self.0.get(key).into_iter().flatten().filter_map(|(_, row)| Some(&row.as_ref()?.fact))
    }

    pub(super) fn is_gone(&self, key: &Key) -> bool {
        self.0.get(key).and_then(|versions| versions.last()).is_some_and(|(_, row)| row.is_none())
    }

    /// How many rows there have ever been.
    pub(super) fn rows(&self) -> usize {
        self.0.len()
    }

    /// The most rows that have had their value of a column within `seconds` seconds.
    pub(super) fn longest_tie(&self, column: usize, seconds: Time) -> usize {
        let times = |versions: &Vec<(Time, Option<Truth>)>| -> Vec<Time> {
            versions.iter().filter_map(|(_, row)| row.as_ref()?.fact.times[column]).collect()
        };
        let rows: Vec<_> = self.0.values().map(times).collect();
        let tied = |start: &Time| {
            let span = *start..start + seconds;
            rows.iter().filter(|times| times.iter().any(|time| span.contains(time))).count()
        };
        rows.iter().flatten().map(tied).max().unwrap_or_default()
    }
}
