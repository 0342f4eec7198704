//! What describes a repository, and how much it is used.

use super::signals;
use super::{DAY_OF_READING, Kind};
use crate::decode::{int64, json, text, timestamp};
use crate::scan::{Feature, List, Method, Rewrite, Watch};

pub(super) static LANGUAGES: Kind = Kind {
    name: "languages",
    summary: "One row per language, with the size of its code.",
    permission: "Metadata",
    list: List::rest("languages", Method::Whole)
        .rewritten(Rewrite::Entries("language", "bytes"))
        .watched_by(Watch::Hint(signals::LANGUAGES)),
    key: &["repo_id", "language"],
    columns: &[text("language", "language"), int64("bytes", "bytes")],
    ..Kind::DEFAULT
};

pub(super) static PROPERTIES: Kind = Kind {
    name: "properties/values",
    sets: &["models"],
    summary: "One row per custom property that the repository has. `value` is a string or a list of strings.",
    permission: "Metadata",
    list: List::rest("properties/values", Method::Whole)
        .needs(Feature::Organization)
        .watched_by(Watch::OwnerRows),
    key: &["repo_id", "property_name"],
    columns: &[text("property_name", "property_name"), json("value", "value")],
    ..Kind::DEFAULT
};

pub(super) static VIEWS: Kind = Kind {
    name: "traffic/views",
    summary: "One row per day with its page views. GitHub keeps 14 days, the oldest of them in part, which is left out. So read often and merge by key.",
    permission: "Administration, and write access to the repository",
    list: List::rest("traffic/views", Method::Whole)
        .wrapped_in("views")
        .rewritten(Rewrite::WholeDays("views")),
    key: &["repo_id", "timestamp"],
    expires: true,
    columns: &[
        timestamp("timestamp", "timestamp"),
        int64("count", "count"),
        int64("uniques", "uniques"),
    ],
    ..Kind::DEFAULT
};

pub(super) static CLONES: Kind = Kind {
    name: "traffic/clones",
    summary: "One row per day with its clones. GitHub keeps 14 days, the oldest of them in part, which is left out. So read often and merge by key.",
    list: List::rest("traffic/clones", Method::Whole)
        .wrapped_in("clones")
        .rewritten(Rewrite::WholeDays("clones")),
    ..VIEWS
};

pub(super) static REFERRERS: Kind = Kind {
    name: "traffic/referrers",
    anchor: Some("day"),
    summary: "One row for each of the ten sites that sent most views in the 14 days up to the day of reading. Read often and merge by key.",
    list: List::rest("traffic/popular/referrers", Method::Whole).rewritten(Rewrite::Dated),
    key: &["repo_id", "day", "referrer"],
    columns: &[
        DAY_OF_READING,
        text("referrer", "referrer"),
        int64("count", "count"),
        int64("uniques", "uniques"),
    ],
    ..VIEWS
};

pub(super) static PATHS: Kind = Kind {
    name: "traffic/paths",
    summary: "One row for each of the ten pages with most views in the 14 days up to the day of reading. Read often and merge by key.",
    list: List::rest("traffic/popular/paths", Method::Whole).rewritten(Rewrite::Dated),
    key: &["repo_id", "day", "path"],
    columns: &[
        DAY_OF_READING,
        text("path", "path"),
        text("title", "title"),
        int64("count", "count"),
        int64("uniques", "uniques"),
    ],
    ..REFERRERS
};
