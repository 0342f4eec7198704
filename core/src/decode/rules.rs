//! Named functions for columns that are not simply the value at a path.

use heck::ToSnakeCase;
use url::Url;

use super::leaf::{self, NULL};

/// Maps the JSON at a column's path, and at its companion's, to the JSON of its value, or to None
/// if it is odd.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    /// For the reference page.
    pub(crate) note: &'static str,
    pub(super) if_missing: &'static str,
    pub(super) if_null: &'static str,
    pub(super) apply: fn(&str, &str) -> Option<String>,
}

const fn rule(note: &'static str, apply: fn(&str, &str) -> Option<String>) -> Rule {
    Rule { note, if_missing: NULL, if_null: NULL, apply }
}

pub(crate) const OR_EMPTY: Rule = Rule {
    if_missing: "[]",
    if_null: "[]",
    ..rule("`[]` if missing", |json, _| Some(json.to_owned()))
};

pub(crate) const OR_BLANK: Rule = Rule {
    if_missing: r#""""#,
    if_null: r#""""#,
    ..rule("empty if missing", |json, _| Some(json.to_owned()))
};

pub(crate) const FIRST: Rule = rule("the first", |json, _| {
    Some(leaf::list(json)?.first().map_or(NULL, |it| it.get()).to_owned())
});

pub(crate) const LOWER_CASE_JSON: Rule = rule("in lower case", |json, _| Some(json.to_lowercase()));

pub(crate) const IS_SET: Rule =
    Rule { if_null: "false", ..rule("is not null", |_, _| Some(true.to_string())) };

pub(crate) const SEVERAL: Rule =
    rule("has more than one entry", |json, _| Some((leaf::list(json)?.len() > 1).to_string()));

pub(crate) const LAST_SEGMENT: Rule =
    rule("its last segment", |json, _| Some(leaf::quote(path_segments(json)?.last()?)));

/// From `.../repos/OWNER/NAME/issues/N`.
pub(crate) const OWNER_AND_NAME: Rule = rule("its owner and name", |json, _| {
    let [.., owner, name, _, _] = &path_segments(json)?[..] else { return None };
    Some(leaf::quote(&format!("{owner}/{name}")))
});

/// From `.../OWNER/NAME/pull/N`. Owner and name may be `pull` too.
pub(crate) const LEADS_TO_PULL: Rule = rule("leads to a pull request", |json, _| {
    let [.., _, _, section, _] = &path_segments(json)?[..] else { return None };
    Some((section == "pull").to_string())
});

/// The login that stands for a deleted account.
const GHOST: &str = r#""ghost""#;

/// GraphQL leaves a bot's suffix out. The companion is the account's type.
pub(crate) const LOGIN: Rule = rule("a bot's ends in `[bot]`", |json, account_type| {
    let login = leaf::text(json)?;
    Some(match account_type {
        r#""Bot""# if !login.ends_with("[bot]") => leaf::quote(&format!("{login}[bot]")),
        r#""User""# if json == GHOST => NULL.to_owned(),
        _ => json.to_owned(),
    })
});

/// The companion is the account's login.
pub(crate) const UNLESS_GHOST: Rule = rule("null for a deleted account", |json, login| {
    Some(if login == GHOST { NULL } else { json }.to_owned())
});

/// GitHub writes 0 where it has no number, which only the companion's absence shows.
const fn unless_unknown(note: &'static str) -> Rule {
    rule(note, |json, companion| {
        Some(if companion == NULL && json.parse() == Ok(0.0) { NULL } else { json }.to_owned())
    })
}

pub(crate) const UNLESS_UNSCORED: Rule = unless_unknown("null if the advisory has none");

pub(crate) const UNLESS_TOO_LARGE: Rule = unless_unknown("null if the diff is too large to count");

pub(crate) const LOWER_CASE: Rule =
    rule("in lower case", |json, _| Some(leaf::quote(&leaf::text(json)?.to_lowercase())));

pub(crate) const UNLESS_EMPTY: Rule =
    rule("null if empty", |json, _| Some(if json == r#""""# { NULL } else { json }.to_owned()));

pub(crate) const ABOVE_ONE: Rule =
    rule("is above 1", |json, _| Some((leaf::integer::<u64>(json)? > 1).to_string()));

pub(crate) const IS_DEFAULT_BRANCH: Rule =
    rule("is that of the default branch", |json, default| Some((json == default).to_string()));

pub(crate) const EVENT_NAME: Rule = rule("in snake case, without `Event`", |json, _| {
    Some(leaf::quote(&event_name(&leaf::text(json)?)))
});

pub(crate) fn event_name(graphql_type: &str) -> String {
    graphql_type.trim_end_matches("Event").to_snake_case()
}

pub(crate) const IS_PRESENT: Rule = Rule { if_missing: "false", ..IS_SET };

pub(crate) const IS_TAG: Rule = rule("is `Tag`", |json, _| Some((json == r#""Tag""#).to_string()));

pub(crate) const FILE_STATUS: Rule = rule("as in REST", |json, _| {
    Some(leaf::quote(&match &*leaf::text(json)? {
        "DELETED" => "removed".to_owned(),
        status => status.to_lowercase(),
    }))
});

pub(crate) const FALSE_IF_UNSIGNED: Rule = Rule {
    if_missing: "false",
    ..rule("false without a signature", |json, _| Some(json.to_owned()))
};

pub(crate) const SIGNATURE_STATE: Rule = Rule {
    if_missing: r#""unsigned""#,
    ..rule("as in REST; `unsigned` without a signature", |json, _| {
        Some(leaf::quote(&match &*leaf::text(json)? {
            "MALFORMED_SIG" => "malformed_signature".to_owned(),
            "UNKNOWN_SIG_TYPE" => "unknown_signature_type".to_owned(),
            state => state.to_lowercase(),
        }))
    })
};

fn path_segments(json: &str) -> Option<Vec<String>> {
    Some(Url::parse(&leaf::text(json)?).ok()?.path_segments()?.map(str::to_owned).collect())
}
