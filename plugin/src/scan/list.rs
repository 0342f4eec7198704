//! The declaration of a REST list.

use crate::decode::Wrapper;

#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    /// Under `/repos/{owner}/{repo}/`.
    pub(crate) path: &'static str,
    pub(crate) method: Method,
    pub(super) query: &'static [(&'static str, &'static str)],
    pub(super) wrapper: Option<Wrapper>,
    /// Items with a value at this path belong to another kind.
    pub(super) foreign: Option<&'static str>,
    /// The lengths at which GitHub is known to end a query, perhaps without a word.
    pub(super) caps: &'static [usize],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// The list sorts by update, and filters with `since`.
    Since,
    /// The list sorts by update or creation, and has no filter.
    NewestFirst,
    /// The list comes newest-created first, and its rows change for a while after that. Those
    /// without the `finished` path and value are followed for longer.
    Lookback { finished: Option<(&'static str, &'static str)> },
    /// The list has no order.
    Whole,
    /// The commits that a ref reaches.
    CommitGraph,
}

impl List {
    pub(crate) const fn new(path: &'static str, method: Method) -> Self {
        Self { path, method, query: &[], wrapper: None, foreign: None, caps: &[] }
    }

    pub(crate) const fn query(self, query: &'static [(&'static str, &'static str)]) -> Self {
        Self { query, ..self }
    }

    pub(crate) const fn wrapped_in(self, list: &'static str) -> Self {
        Self { wrapper: Some(Wrapper { list, total: "total_count" }), ..self }
    }

    pub(crate) const fn without(self, path: &'static str) -> Self {
        Self { foreign: Some(path), ..self }
    }

    pub(crate) const fn capped_at(self, caps: &'static [usize]) -> Self {
        Self { caps, ..self }
    }
}

impl Method {
    /// What an undisturbed full read costs, for the reference page.
    pub(crate) fn cost(self) -> &'static str {
        match self {
            Self::Since => "a request per page, and up to 15% more where timestamps are equal",
            Self::NewestFirst => "a request per page, and one more",
            Self::Lookback { .. } => "a request per page, and about 14% more",
            Self::Whole => {
                "a request per page; over one page, as many again that GitHub answers with 304"
            }
            Self::CommitGraph => "a request per page",
        }
    }
}
