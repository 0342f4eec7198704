//! A read spec, checked and resolved without a request.

use std::time::Duration;

use pz_plugin_abi::{self as abi, ErrorCode, ReadSpec};

use super::entity::Entity;
use super::options::read::{
    self as options, CURSOR, CURSOR_TYPE, ENTITY, FEED, LOOKBACK, MAX_REQUESTS, MAX_SECONDS,
    PER_PAGE, REF, SETTLE, START_DATE,
};
use super::options::{Given, did_you_mean, quoted};
use super::selection::select;
use super::token::Token;
use crate::catalog::{KINDS, Kind};
use crate::decode::{Column, Decoder, Shape, Source, Type};
use crate::github::Secrets;
use crate::scan::{Bounds, Job, Mode, Slots};
use crate::time::Time;

const WATERMARK_SETTLE: u64 = 30;
const FEED_SETTLE: u64 = 3600;

#[derive(Debug)]
pub(super) struct Read {
    pub(super) entity: Entity,
    pub(super) job: Job,
    pub(super) prior_token: Option<Token>,
    pub(super) max_duration: Option<Duration>,
    pub(super) warnings: Vec<String>,
}

impl Read {
    pub(super) fn resolve(spec: &ReadSpec, secrets: &Secrets) -> abi::Result<Self> {
        let mut given = options::given(&spec.options);
        let read = Self::from_options(spec, &mut given).filter(|_| given.problems.is_empty());
        let mut read = read.ok_or_else(|| {
            let name = quoted(&spec.name);
            let line = |problem: &String| secrets.scrub(&format!("dataset {name}: {problem}"));
            let problems: Vec<_> = given.problems.iter().map(line).collect();
            abi::Error::new(ErrorCode::InvalidConfig, format!("github: {}", problems.join("; ")))
        })?;
        if let Some(text) = spec.prior_token.as_deref().filter(|text| !text.trim().is_empty()) {
            let token = Token::decode(text, &read.entity);
            read.prior_token =
                Some(token.map_err(|error| secrets.report(&read.context(), &error))?);
        }
        Ok(read)
    }

    pub(super) fn context(&self) -> String {
        format!("reading {}", self.entity)
    }

    fn from_options(spec: &ReadSpec, given: &mut Given<'_>) -> Option<Self> {
        let entity = given.text(&ENTITY).unwrap_or_else(|| spec.name.clone());
        let entity =
            Entity::parse(&entity).map_or_else(|problem| given.refuse(&ENTITY, problem), Some);
        let per_page = given.number(&PER_PAGE) as usize;
        let git_ref = given.text(&REF).filter(|name| !name.is_empty());
        let is_feed = given.flag(&FEED);
        let start_date = given.time(&START_DATE);
        let settle =
            given.integer(&SETTLE).unwrap_or(if is_feed { FEED_SETTLE } else { WATERMARK_SETTLE });
        let lookback = Duration::from_hours(24 * given.number(&LOOKBACK));
        let max_requests = given.integer(&MAX_REQUESTS);
        let max_duration = given.integer(&MAX_SECONDS).map(Duration::from_secs);
        let cursor = spec.cursor.clone().or(given.filled_text(&CURSOR));
        given.text(&CURSOR_TYPE);
        refuse_contradictions(spec, given, is_feed, cursor.is_some());

        let entity = entity?;
        let kind = entity.kind;
        refuse_what_does_not_apply(kind, given);
        let mut shape = Shape::default();
        let decoder = Decoder::new(&select(kind, given, spec.columns.as_deref()), &mut shape);
        let key = kind.key.iter().filter_map(|name| kind.path(name));
        let slots = Slots::new(&mut shape, &kind.list, key, kind.path(kind.cursor)?);
        let mut warnings = Vec::new();
        let mode = match cursor.map(|name| cursor_column(kind, &name, given)) {
            None if is_feed => Mode::Feed,
            None => Mode::Full,
            Some(column) => match column? {
                Column { name, data_type: Type::Timestamp, source: Source::Item(path), .. } => {
                    let mut bound = |text: &Option<String>| bound(text.as_deref()?, name, given);
                    let lower = bound(&spec.lower_bound);
                    let after =
                        if spec.lower_inclusive { lower.map(Time::just_before) } else { lower };
                    let until = bound(&spec.upper_bound);
                    Mode::Watermark(Bounds { column: shape.slot(path), after, until })
                }
                // The host trims the rows to its bounds.
                Column { name, .. } => {
                    warnings.push(format!(
                        "the cursor '{name}' is no timestamp, so every run reads all rows, and a row \
                         that changes is not synced again; use '{}', or 'feed'",
                        kind.cursor
                    ));
                    Mode::Full
                }
            },
        };
        let (list, settle) = (kind.list, Duration::from_secs(settle));
        let job = Job {
            list,
            shape,
            slots,
            decoder,
            mode,
            per_page,
            git_ref,
            start_date,
            settle,
            lookback,
            max_requests,
        };
        Some(Self { entity, job, prior_token: None, max_duration, warnings })
    }
}

fn refuse_contradictions(spec: &ReadSpec, given: &mut Given<'_>, is_feed: bool, has_cursor: bool) {
    let mut refuse_if = |is_wrong: bool, problem: &str| {
        given.problems.extend(is_wrong.then(|| problem.to_owned()));
    };
    let has_bound = spec.lower_bound.is_some() || spec.upper_bound.is_some();
    refuse_if(is_feed && has_cursor, "'feed' keeps its own position; remove the cursor, or 'feed'");
    refuse_if(has_bound && !has_cursor, "a bound needs 'cursor', the column that it applies to");
    refuse_if(spec.prior_token.is_some() && !is_feed, "a prior token needs 'feed: true'");
    for setting in [&MAX_REQUESTS, &MAX_SECONDS] {
        if given.has(setting) && !is_feed {
            given.refuse::<()>(setting, "needs 'feed: true', since only a feed can go on later");
        }
    }
}

fn refuse_what_does_not_apply(kind: &Kind, given: &mut Given<'_>) {
    for setting in options::SETTINGS {
        if given.has(setting) && !options::applies(setting, kind) {
            let takers = KINDS.iter().filter(|kind| options::applies(setting, kind));
            let takers = takers.map(|kind| kind.name).collect::<Vec<_>>().join(", ");
            given.refuse::<()>(
                setting,
                format_args!("is only valid for {takers} entities, not {}", kind.name),
            );
        }
    }
}

/// The types that pz can keep a watermark on.
fn cursor_column(kind: &Kind, name: &str, given: &mut Given<'_>) -> Option<Column> {
    let is_ordered =
        |column: &Column| matches!(column.data_type, Type::Timestamp | Type::Int32 | Type::Int64);
    kind.column(name).filter(is_ordered).or_else(|| {
        let timestamps = kind.offers().filter(|(column, _)| column.data_type == Type::Timestamp);
        let timestamps: Vec<_> = timestamps.map(|(column, _)| column.name).collect();
        given.problems.push(format!(
            "watermark cursor {} does not match the '{}' entity's cursor column '{}', or another of \
             its timestamps ({}){}",
            quoted(name),
            kind.name,
            kind.cursor,
            timestamps.join(", "),
            did_you_mean(name, timestamps.iter().copied())
        ));
        None
    })
}

fn bound(text: &str, cursor: &str, given: &mut Given<'_>) -> Option<Time> {
    Time::from_typed(text).or_else(|| {
        let value = quoted(text);
        given.problems.push(format!(
            "watermark value {value} is not a valid timestamp for cursor '{cursor}'"
        ));
        None
    })
}
