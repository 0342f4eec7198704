//! Whether a read is full, by watermark or a feed.

use pz_plugin_abi::ReadSpec;

use super::options::read::{CURSOR, CURSOR_TYPE};
use super::options::{Given, did_you_mean, quoted};
use crate::catalog::Kind;
use crate::decode::{Column, Shapes, Type};
use crate::scan::{Bounds, Mode};
use crate::time::Time;

/// The column that the host keeps a watermark on.
pub(super) struct Cursor<'a> {
    name: String,
    spec: &'a ReadSpec,
}

impl<'a> Cursor<'a> {
    pub(super) fn of(spec: &'a ReadSpec, given: &mut Given<'_>, is_feed: bool) -> Option<Self> {
        let name = spec.cursor.clone().or(given.filled_text(&CURSOR));
        given.text(&CURSOR_TYPE);
        let has_bound = spec.lower_bound.is_some() || spec.upper_bound.is_some();
        let contradictions = [
            (
                is_feed && name.is_some(),
                "'feed' keeps its own position; remove the cursor, or 'feed'",
            ),
            (has_bound && name.is_none(), "a bound needs 'cursor', the column that it applies to"),
            (spec.prior_token.is_some() && !is_feed, "a prior token needs 'feed: true'"),
        ];
        let found = contradictions.into_iter().filter(|(is_found, _)| *is_found);
        given.problems.extend(found.map(|(_, problem)| problem.to_owned()));
        Some(Self { name: name?, spec })
    }
}

/// The mode, and perhaps a warning about it.
pub(super) fn choose(
    kind: &Kind,
    is_feed: bool,
    cursor: Option<Cursor<'_>>,
    shapes: &mut Shapes,
    given: &mut Given<'_>,
) -> Option<(Mode, Option<String>)> {
    let Some(Cursor { name, spec }) = cursor else {
        return Some((if is_feed { Mode::Feed } else { Mode::Full }, None));
    };
    let Column { name, data_type, source, .. } = column(kind, &name, given)?;
    if data_type != Type::Timestamp {
        // The host trims the rows to its bounds.
        let warning = format!(
            "the cursor '{name}' is no timestamp, so every run reads all rows, and a row that changes is not synced again"
        );
        return Some((Mode::Full, Some(warning)));
    }
    let mut bound = |text: &Option<String>| {
        let text = text.as_deref()?;
        Time::from_typed(text).or_else(|| {
            let value = quoted(text);
            given.problems.push(format!(
                "watermark value {value} is not a valid timestamp for cursor '{name}'"
            ));
            None
        })
    };
    let (lower, until) = (bound(&spec.lower_bound), bound(&spec.upper_bound));
    let after = if spec.lower_inclusive { lower.map(Time::just_before) } else { lower };
    Some((Mode::Watermark(Bounds { column: shapes.vital(source)?, after, until }), None))
}

/// A column of a type that pz can keep a watermark on.
fn column(kind: &Kind, name: &str, given: &mut Given<'_>) -> Option<Column> {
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
        given.problems.push(format!(
            "watermark cursor {} does not match the '{}' entity's {own}timestamps ({}){}",
            quoted(name),
            kind.name,
            timestamps.join(", "),
            did_you_mean(name, timestamps.iter().copied())
        ));
        None
    })
}
