//! A read's options, and which kinds take them.

use serde_json::{Map, Value};

use super::{Form, Given, LARGEST_EXACT, Setting, integer, setting};
use crate::catalog::{KINDS, Kind};
use crate::scan::{GitRows, GraphOrder, Method};

pub(in crate::connector) const ENTITY: Setting = setting(
    "entity",
    Form::Text,
    "`owner/repo/kind`, `owner/*/kind` for all of an owner's repositories, or `owner/-/kind` for the \
     owner itself. By default, the read's own name.",
);
pub(in crate::connector) const PER_PAGE: Setting = setting(
    "per_page",
    integer(1, 100, Some(100)),
    "Rows to ask for in one request. Smaller pages cost more budget.",
);
pub(in crate::connector) const REF: Setting = setting(
    "ref",
    Form::Text,
    "For commits: a branch, tag or SHA. By default, the repository's default branch. Kinds that \
     are read with git need a SHA in full, and take `*` for every branch.",
);
pub(in crate::connector) const MERGES: Setting = setting(
    "merges",
    Form::Flag { default: false },
    "For file changes: rows for merge commits too, against the first parent.",
);
pub(in crate::connector) const WORKFLOW: Setting = setting(
    "workflow",
    Form::Names,
    "For runs, their jobs and their attempts: only those of these workflows, each given by its file \
     (`ci.yml`), name or id. Looking them up costs a request per repository.",
);
pub(in crate::connector) const SECRET_TYPES: Setting = setting(
    "secret_types",
    Form::Names,
    "For secret alerts: the types to read, such as `password`. `default` stands for GitHub's default \
     patterns, which are read if this is not set, and `all` for those and the generic ones.",
);
pub(in crate::connector) const SKIP_UNREADABLE: Setting = setting(
    "skip_unreadable",
    Form::Flag { default: false },
    "Only warn of an item or a repository that GitHub will not serve. Without it, a full or \
     watermark read delivers the rest and then fails. A feed always warns, and tries again.",
);
pub(in crate::connector) const EXTRA_COLUMNS: Setting = setting(
    "extra_columns",
    Form::Names,
    "Opt-in columns to add, or `all` for every one but `raw` and those that need a further scope \
     or a patch.",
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
    Form::Flag { default: false },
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
    "How old a run or deployment may be and still change, or a commit and still get checks and \
     statuses. A feed also follows unfinished ones of any age.",
);
pub(in crate::connector) const MAX_REQUESTS: Setting = setting(
    "max_requests",
    integer(1, LARGEST_EXACT, None),
    "For feeds: stop cleanly after about this many charged requests, once the position has advanced.",
);
pub(in crate::connector) const MAX_SECONDS: Setting = setting(
    "max_seconds",
    integer(1, LARGEST_EXACT, None),
    "For feeds: stop cleanly after about this long, once the position has advanced. No wait starts \
     that would pass it.",
);
pub(in crate::connector) const REFRESH_OPEN: Setting = setting(
    "refresh_open",
    Form::Flag { default: false },
    "For feeds: also read every open issue, pull request or discussion again, for changes that move no timestamp.",
);
pub(in crate::connector) const REPOS: Setting = setting(
    "repos",
    Form::Names,
    "For wildcards: read only repositories with one of these names. `*` and `?` match any text and \
     any character.",
);
pub(in crate::connector) const EXCLUDE_REPOS: Setting = setting(
    "exclude_repos",
    Form::Names,
    "For wildcards: leave out repositories with these names or patterns.",
);
pub(in crate::connector) const FORKS: Setting =
    setting("forks", Form::Flag { default: false }, "For wildcards: read forks too.");
pub(in crate::connector) const ARCHIVED: Setting = setting(
    "archived",
    Form::Flag { default: true },
    "For wildcards: read archived repositories too.",
);

const FOR_FEEDS: [&Setting; 3] = [&MAX_REQUESTS, &MAX_SECONDS, &REFRESH_OPEN];
pub(in crate::connector) const FOR_WILDCARDS: [&Setting; 4] =
    [&REPOS, &EXCLUDE_REPOS, &FORKS, &ARCHIVED];

pub(in crate::connector) const SETTINGS: &[&Setting] = &[
    &ENTITY,
    &PER_PAGE,
    &REF,
    &MERGES,
    &WORKFLOW,
    &SECRET_TYPES,
    &SKIP_UNREADABLE,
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
    &REFRESH_OPEN,
    &REPOS,
    &EXCLUDE_REPOS,
    &FORKS,
    &ARCHIVED,
];

pub(in crate::connector) fn given(values: &Map<String, Value>) -> Given<'_> {
    Given::new(values, SETTINGS, "read option", "known")
}

pub(in crate::connector) fn applies(setting: &Setting, kind: &Kind) -> bool {
    let method = kind.list.method;
    let is_history = method.git().is_some() && method.graph().is_none();
    let conditions: [(&[&Setting], bool); 9] = [
        (&[&REF], matches!(method, Method::CommitGraph) || is_history),
        (&[&PER_PAGE], !is_history),
        (&[&MERGES], matches!(method.git(), Some(GitRows::Files | GitRows::PullFiles(_)))),
        (&[&WORKFLOW], kind.list.has_workflows),
        (&[&SECRET_TYPES], kind.list.has_secret_types),
        (&[&LOOKBACK], method.looks_back()),
        (&[&REFRESH_OPEN], method.graph().is_some_and(|it| matches!(it.order, GraphOrder::Either))),
        (&[&FEED, &START_DATE, &MAX_REQUESTS, &MAX_SECONDS], kind.cursor.is_some()),
        (&FOR_WILDCARDS, !kind.is_of_owner()),
    ];
    conditions.into_iter().all(|(settings, is_met)| is_met || !setting.is_in(settings))
}

pub(in crate::connector) fn refuse_what_does_not_apply(
    given: &mut Given<'_>,
    kind: &Kind,
    is_wildcard: bool,
    is_feed: bool,
) {
    for setting in SETTINGS {
        let problem = if !given.has(setting) || (setting.is_in(&[&FEED]) && !is_feed) {
            continue;
        } else if setting.is_in(&FOR_WILDCARDS) && !is_wildcard {
            "is only valid for a wildcard, 'owner/*/kind'".to_owned()
        } else if !applies(setting, kind) {
            let takers = KINDS.iter().filter(|kind| applies(setting, kind)).map(|kind| kind.name);
            format!(
                "is only valid for {} entities, not {}",
                takers.collect::<Vec<_>>().join(", "),
                kind.name
            )
        } else if setting.is_in(&FOR_FEEDS) && !is_feed {
            "needs 'feed: true'".to_owned()
        } else {
            continue;
        };
        given.refuse::<()>(setting, problem);
    }
}

impl Setting {
    fn is_in(&self, settings: &[&Self]) -> bool {
        settings.iter().any(|setting| setting.name == self.name)
    }
}
