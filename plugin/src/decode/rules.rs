//! Named functions for columns that are not simply the value at a path.

use url::Url;

use super::leaf::{self, NULL};

/// Maps the JSON at a column's path to the JSON of its value, or to None if it is odd.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    /// For the reference page.
    pub(crate) note: &'static str,
    pub(super) if_missing: &'static str,
    pub(super) if_null: &'static str,
    pub(super) apply: fn(&str) -> Option<String>,
}

const fn rule(note: &'static str, apply: fn(&str) -> Option<String>) -> Rule {
    Rule { note, if_missing: NULL, if_null: NULL, apply }
}

pub(crate) const OR_EMPTY: Rule = Rule {
    if_missing: "[]",
    if_null: "[]",
    ..rule("`[]` if missing", |json| Some(json.to_owned()))
};

pub(crate) const IS_SET: Rule =
    Rule { if_null: "false", ..rule("is not null", |_| Some(true.to_string())) };

pub(crate) const SEVERAL: Rule =
    rule("has more than one entry", |json| Some((leaf::list(json)?.len() > 1).to_string()));

pub(crate) const LAST_SEGMENT: Rule =
    rule("its last segment", |json| Some(leaf::quote(path_segments(json)?.last()?)));

/// From `.../repos/OWNER/NAME/issues/N`.
pub(crate) const OWNER_AND_NAME: Rule = rule("its owner and name", |json| {
    let [.., owner, name, _, _] = &path_segments(json)?[..] else { return None };
    Some(leaf::quote(&format!("{owner}/{name}")))
});

/// From `.../OWNER/NAME/pull/N`. Owner and name may be `pull` too.
pub(crate) const LEADS_TO_PULL: Rule = rule("leads to a pull request", |json| {
    let [.., _, _, section, _] = &path_segments(json)?[..] else { return None };
    Some((section == "pull").to_string())
});

fn path_segments(json: &str) -> Option<Vec<String>> {
    Some(Url::parse(&leaf::text(json)?).ok()?.path_segments()?.map(str::to_owned).collect())
}
