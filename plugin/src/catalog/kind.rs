//! The declaration of a kind.

use super::KINDS;
use crate::decode::{Column, Source, Type, json, text};
use crate::scan::{Graph, List, Method};

#[derive(Debug)]
pub(crate) struct Kind {
    /// Starts with `-/` if the rows belong to an owner.
    pub(crate) name: &'static str,
    /// What a row is.
    pub(crate) summary: &'static str,
    /// The fine-grained permission, at read level, and any scope of a classic token beyond `repo`.
    pub(crate) permission: &'static str,
    /// Where the rows are, and how to walk them.
    pub(crate) list: List,
    pub(crate) key: &'static [&'static str],
    pub(crate) cursor: Option<&'static str>,
    /// GitHub removes old rows by itself.
    pub(crate) expires: bool,
    /// pz's C# connector has it too, so its default columns do not name the repository.
    pub(crate) is_inherited: bool,
    pub(crate) columns: &'static [Column],
    pub(crate) opt_in: &'static [Column],
    /// Opt-in columns that `all` leaves out, because they need a further scope or a patch.
    pub(crate) by_name: &'static [Column],
}

/// When a read has a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offer {
    Always,
    /// By name, or with `all`.
    OptIn,
    ByName,
}

const REPOSITORY: &[Column] = &[
    Column::new("repo", Type::Text, Source::SubjectName),
    Column::new("repo_id", Type::Int64, Source::SubjectId),
];
const OWNER: &[Column] = &[Column::new("owner", Type::Text, Source::SubjectName)];
const NODE_ID: &[Column] = &[text("node_id", "node_id")];
const RAW: &[Column] = &[json("raw", "")];
/// Numbers come first, as children share their parent's.
const ANCHORS: [&str; 6] =
    ["number", "pull_number", "issue_number", "discussion_number", "created_at", "committed_at"];

impl Kind {
    pub(super) const DEFAULT: Self = Self {
        name: "",
        summary: "",
        permission: "",
        list: List::new("", Method::Whole),
        key: &["id"],
        cursor: None,
        expires: false,
        is_inherited: false,
        columns: &[],
        opt_in: &[],
        by_name: &[],
    };

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().copied().find(|kind| kind.name == name)
    }

    pub(crate) fn is_of_owner(&self) -> bool {
        self.name.starts_with("-/")
    }

    /// Every column, in order.
    pub(crate) fn offers(&self, is_wildcard: bool) -> impl Iterator<Item = (Column, Offer)> {
        let only_if =
            |condition: bool, columns: &'static [Column]| if condition { columns } else { &[] };
        let subject_leads = is_wildcard || !self.is_inherited;
        let groups = [
            (
                only_if(subject_leads, if self.is_of_owner() { OWNER } else { REPOSITORY }),
                Offer::Always,
            ),
            (self.columns, Offer::Always),
            (self.opt_in, Offer::OptIn),
            (only_if(!subject_leads, REPOSITORY), Offer::OptIn),
            (only_if(self.is_inherited, NODE_ID), Offer::OptIn),
            (self.by_name, Offer::ByName),
            (only_if(self.list.method.is_rest(), RAW), Offer::ByName),
        ];
        groups.into_iter().flat_map(|(columns, offer)| columns.iter().map(move |it| (*it, offer)))
    }

    /// In any letter case, as in SQL.
    pub(crate) fn column(&self, name: &str) -> Option<Column> {
        self.offers(false).map(|(column, _)| column).find(|it| it.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn needs_credential(&self) -> bool {
        self.list.method.uses_graphql()
    }

    /// A column that never changes in a row. A list that is read whole has none: it is short, and
    /// a release's `created_at` moves when it is published.
    pub(crate) fn anchor(&self) -> Option<&'static str> {
        let is_whole = self.cursor.is_none() || matches!(self.list.method, Method::Whole);
        ANCHORS.into_iter().find(|name| !is_whole && self.column(name).is_some())
    }

    /// The columns that name the parent whose children are always read together.
    pub(crate) fn parent_key(&self) -> Vec<&'static str> {
        let number = self.columns.iter().find(|it| it.source == Source::Parent("number"));
        let number =
            number.filter(|_| self.list.method.graph().is_some_and(Graph::replaces_children));
        number.map_or_else(Vec::new, |number| vec!["repo_id", number.name])
    }
}
