//! A read's options, and which kinds take them.

use serde_json::{Map, Value};

use super::{Form, Given, LARGEST_EXACT, Setting, integer, setting};
use crate::catalog::Kind;
use crate::scan::Method;

pub(in crate::connector) const ENTITY: Setting =
    setting("entity", Form::Text, "`owner/repo/kind`. By default, the read's own name.");
pub(in crate::connector) const PER_PAGE: Setting = setting(
    "per_page",
    integer(1, 100, Some(100)),
    "Rows to ask for in one request. Smaller pages cost more budget.",
);
pub(in crate::connector) const REF: Setting = setting(
    "ref",
    Form::Text,
    "For commits: a branch, tag or SHA. By default, the repository's default branch.",
);
pub(in crate::connector) const EXTRA_COLUMNS: Setting = setting(
    "extra_columns",
    Form::Names,
    "Opt-in columns to add, or `all` for every one but `raw`. `repo` and `repo_id` cost one request.",
);
pub(in crate::connector) const COLUMNS: Setting = setting(
    "columns",
    Form::Names,
    "Exactly these columns, opt-in ones too, in the kind's order. pz sends its contract here.",
);
pub(in crate::connector) const CURSOR: Setting = setting(
    "cursor",
    Form::Text,
    "The timestamp column of a watermark. It holds unsettled rows back, even with no bound.",
);
pub(in crate::connector) const CURSOR_TYPE: Setting =
    setting("cursor_type", Form::Text, "For pz, which needs it for a window: `timestamp`.");
pub(in crate::connector) const FEED: Setting = setting(
    "feed",
    Form::Flag,
    "Let the connector keep the position, in a token. The recommended way to sync.",
);
pub(in crate::connector) const START_DATE: Setting = setting(
    "start_date",
    Form::Text,
    "Read nothing older, by the kind's cursor: `2025-01-31` (UTC), or RFC 3339.",
);
pub(in crate::connector) const SETTLE: Setting = setting(
    "settle_seconds",
    integer(0, 30 * 24 * 60 * 60, None),
    "How long GitHub may take to list a change: 30 by default, and in a feed, where it delays \
     nothing, 3600.",
);
pub(in crate::connector) const LOOKBACK: Setting = setting(
    "lookback_days",
    integer(0, 36_500, Some(35)),
    "How old a workflow run may be and still change. A feed also follows unfinished ones of any age.",
);
pub(in crate::connector) const MAX_REQUESTS: Setting = setting(
    "max_requests",
    integer(1, LARGEST_EXACT, None),
    "For feeds: stop cleanly after about this many, once the position has advanced.",
);
pub(in crate::connector) const MAX_SECONDS: Setting = setting(
    "max_seconds",
    integer(1, LARGEST_EXACT, None),
    "For feeds: stop cleanly after about this long, once the position has advanced. No wait starts \
     that would pass it.",
);

pub(in crate::connector) const SETTINGS: &[&Setting] = &[
    &ENTITY,
    &PER_PAGE,
    &REF,
    &EXTRA_COLUMNS,
    &COLUMNS,
    &CURSOR,
    &CURSOR_TYPE,
    &FEED,
    &START_DATE,
    &SETTLE,
    &LOOKBACK,
    &MAX_REQUESTS,
    &MAX_SECONDS,
];

pub(in crate::connector) fn given(values: &Map<String, Value>) -> Given<'_> {
    Given::new(values, SETTINGS, "read option", "known")
}

pub(in crate::connector) fn applies(setting: &Setting, kind: &Kind) -> bool {
    match setting.name {
        name if name == REF.name => kind.list.method == Method::CommitGraph,
        name if name == LOOKBACK.name => matches!(kind.list.method, Method::Lookback { .. }),
        _ => true,
    }
}
