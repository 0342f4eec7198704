//! The declaration of a kind.

use crate::decode::{Column, ColumnSource, Type, json, text};
use crate::scan::{List, Method, Signal};

/// One kind of row, such as `issues` or `pulls/reviews`.
#[derive(Debug)]
pub struct Kind {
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
    /// A column that never changes in a row. A list that is read whole needs none.
    pub(crate) anchor: Option<&'static str>,
    /// Where GitHub counts the rows, and the column that says when each began to count.
    pub(crate) count: Option<(Signal, &'static str)>,
    /// GraphQL finds a row by its `node_id` for just as long as the row is there.
    pub(crate) has_node_ids: bool,
    /// The column that names a row's parent, and the kinds that this can be of. Children in a
    /// GraphQL list of issues, pull requests or discussions need not say so.
    pub(crate) parents: Option<(&'static str, &'static [&'static str])>,
    /// The named sets that it is in.
    pub(crate) sets: &'static [&'static str],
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
    Column::new("repo", Type::Text, ColumnSource::RepoName),
    Column::new("repo_id", Type::Int64, ColumnSource::RepoId),
];
const OWNER: &[Column] = &[Column::new("owner", Type::Text, ColumnSource::RepoName)];
const NODE_ID: &[Column] = &[text("node_id", "node_id")];
const RAW: &[Column] = &[json("raw", "")];

impl Kind {
    pub(super) const DEFAULT: Self = Self {
        name: "",
        summary: "",
        permission: "",
        list: List::rest("", Method::Whole),
        key: &["id"],
        cursor: None,
        anchor: None,
        count: None,
        has_node_ids: false,
        parents: None,
        sets: &[],
        expires: false,
        is_inherited: false,
        columns: &[],
        opt_in: &[],
        by_name: &[],
    };

    /// Every column, in order.
    pub(crate) fn offers(&self, is_wildcard: bool) -> impl Iterator<Item = (Column, Offer)> {
        let only_if =
            |condition: bool, columns: &'static [Column]| if condition { columns } else { &[] };
        let repo_leads = is_wildcard || !self.is_inherited;
        let groups = [
            (
                only_if(repo_leads, if self.is_of_owner() { OWNER } else { REPOSITORY }),
                Offer::Always,
            ),
            (self.columns, Offer::Always),
            (self.opt_in, Offer::OptIn),
            (only_if(!repo_leads, REPOSITORY), Offer::OptIn),
            (only_if(self.is_inherited, NODE_ID), Offer::OptIn),
            (self.by_name, Offer::ByName),
            (only_if(self.list.source.rest().is_some(), RAW), Offer::ByName),
        ];
        groups.into_iter().flat_map(|(columns, offer)| columns.iter().map(move |it| (*it, offer)))
    }

    /// In any letter case, as in SQL.
    pub(crate) fn column(&self, name: &str) -> Option<Column> {
        self.offers(false).map(|(column, _)| column).find(|it| it.name.eq_ignore_ascii_case(name))
    }
}
