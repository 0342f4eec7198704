//! Whether a read is full, by watermark or a feed.

use std::ops::Bound;

use super::ReadOptions;
use crate::catalog::Kind;
use crate::decode::{Column, Projections, Type};
use crate::scan::{Bounds, Mode};
use crate::text::{did_you_mean, quoted};
use crate::time::Time;

/// The mode, and perhaps a warning about it.
pub(super) fn choose(
    kind: &Kind,
    options: &ReadOptions,
    projections: &mut Projections,
    problems: &mut Vec<String>,
) -> (Mode, Option<String>) {
    let (is_feed, name) = (options.feed == Some(true), options.cursor.as_deref());
    let contradictions = [
        (is_feed && name.is_some(), "'feed' keeps its own position; remove the cursor, or 'feed'"),
        (
            options.bounds.is_some() && name.is_none(),
            "a bound needs 'cursor', the column that it applies to",
        ),
        (options.checkpoint.is_some() && !is_feed, "a prior token needs 'feed: true'"),
    ];
    let found = contradictions.into_iter().filter(|(is_found, _)| *is_found);
    problems.extend(found.map(|(_, problem)| problem.to_owned()));
    let Some(Column { name, data_type, source, .. }) =
        name.and_then(|it| column(kind, it, problems))
    else {
        return (if is_feed { Mode::Feed } else { Mode::Full }, None);
    };
    if data_type != Type::Timestamp {
        // The host trims the rows to its bounds.
        let warning = format!(
            "the cursor '{name}' is no timestamp, so every run reads all rows, and a row that changes is not synced again"
        );
        return (Mode::Full, Some(warning));
    }
    let (lower, upper) = options.bounds.unwrap_or((Bound::Unbounded, None));
    let after = match lower.map(Time::from) {
        Bound::Included(time) => Some(time.just_before()),
        Bound::Excluded(time) => Some(time),
        Bound::Unbounded => None,
    };
    let bounds = |column| Mode::Watermark(Bounds { column, after, until: upper.map(Time::from) });
    (projections.required(source).map_or(Mode::Full, bounds), None)
}

/// A column of a type that pz can keep a watermark on.
fn column(kind: &Kind, name: &str, problems: &mut Vec<String>) -> Option<Column> {
    let is_ordered =
        |column: &Column| matches!(column.data_type, Type::Timestamp | Type::Int32 | Type::Int64);
    kind.column(name).filter(is_ordered).or_else(|| {
        let timestamps =
            kind.offers(false).filter(|(column, _)| column.data_type == Type::Timestamp);
        let timestamps: Vec<_> = timestamps.map(|(column, _)| column.name).collect();
        let own = kind
            .cursor
            .map(|own| format!("cursor column '{own}', or another of its "))
            .unwrap_or_default();
        problems.push(format!(
            "watermark cursor {} does not match the '{}' entity's {own}timestamps ({}){}",
            quoted(name),
            kind.name,
            timestamps.join(", "),
            did_you_mean(name, timestamps.iter().copied())
        ));
        None
    })
}
