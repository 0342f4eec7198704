//! The kinds. Each is a declaration, from which its schema, decoder, options and reference page
//! all derive.

mod actions;
mod code;
mod issues;
mod pulls;

use crate::decode::{Column, Source, Type, json, text};
use crate::scan::List;

pub(crate) static KINDS: &[&Kind] = &[
    &issues::ISSUES,
    &pulls::PULLS,
    &issues::COMMENTS,
    &code::COMMITS,
    &code::RELEASES,
    &actions::RUNS,
];

#[derive(Debug)]
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    /// What a row is.
    pub(crate) summary: &'static str,
    /// The fine-grained permission, at read level.
    pub(crate) permission: &'static str,
    /// Where the rows are, and how to walk them.
    pub(crate) list: List,
    pub(crate) key: &'static [&'static str],
    pub(crate) cursor: &'static str,
    /// GitHub removes old rows by itself.
    pub(crate) expires: bool,
    pub(crate) columns: &'static [Column],
    pub(crate) opt_in: &'static [Column],
}

/// When a read has a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offer {
    Always,
    /// By name, or with `all`.
    OptIn,
    ByName,
}

const COMMON_OPT_IN: [Column; 3] = [
    Column::new("repo", Type::Text, Source::RepositoryName),
    Column::new("repo_id", Type::Int64, Source::RepositoryId),
    text("node_id", "node_id"),
];
const RAW: Column = json("raw", "");

impl Kind {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().copied().find(|kind| kind.name == name)
    }

    /// Every column, in order.
    pub(crate) fn offers(&self) -> impl Iterator<Item = (Column, Offer)> {
        let opt_in = self.opt_in.iter().chain(&COMMON_OPT_IN);
        (self.columns.iter().map(|column| (*column, Offer::Always)))
            .chain(opt_in.map(|column| (*column, Offer::OptIn)))
            .chain([(RAW, Offer::ByName)])
    }

    /// In any letter case, as in SQL.
    pub(crate) fn column(&self, name: &str) -> Option<Column> {
        self.offers().map(|(column, _)| column).find(|it| it.name.eq_ignore_ascii_case(name))
    }

    /// The path of a key or cursor column.
    pub(crate) fn path(&self, name: &str) -> Option<&'static str> {
        match self.column(name)?.source {
            Source::Item(path) => Some(path),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_kind_has_unique_columns_a_key_and_a_timestamp_cursor() {
        for kind in KINDS {
            let mut names = HashSet::new();
            for (column, _) in kind.offers() {
                assert!(names.insert(column.name), "{}: {} twice", kind.name, column.name);
            }
            assert!(kind.key.iter().all(|name| kind.path(name).is_some()), "{}", kind.name);
            assert_eq!(kind.column(kind.cursor).unwrap().data_type, Type::Timestamp);
        }
    }
}
