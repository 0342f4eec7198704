//! What callers can ask of a kind.

use arrow_schema::{Schema, SchemaRef};

use super::{KINDS, Kind, Offer};
use crate::decode::rules::event_name;
use crate::decode::{Column, ColumnSource, path};
use crate::error::Error;
use crate::scan::{Children, Connection, Graph, Method, Report};
use crate::text::{did_you_mean, quoted};

/// One column of a kind.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct ColumnInfo {
    /// The column's name.
    pub name: &'static str,
    /// `int32`, `int64`, `float64`, `boolean`, `text`, `json` (also text) or `timestamp`.
    pub data_type: &'static str,
    /// The path of its value in GitHub's item; none for a value from elsewhere.
    pub path: Option<String>,
    /// How the value is made, where it is not simply the one at `path`.
    pub note: Option<&'static str>,
    /// Whether a read has it only when asked.
    pub opt_in: bool,
}

/// What a kind's rows belong to, and are deleted with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parents {
    /// A row's parent is of one of these.
    pub kinds: Vec<&'static Kind>,
    /// The column that has the parent's [`number_column`](Kind::number_column).
    pub column: &'static str,
    /// Whether a read can be [kept to some parents](crate::ReadOptions::parents).
    pub can_be_chosen: bool,
    /// With two kinds, the boolean column that is true where the parent is of the second.
    pub kind_column: Option<&'static str>,
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Kind {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        KINDS.iter().copied()
    }

    /// By its own name or its [table's](Self::table_name), in any letter case.
    pub fn named(typed: &str) -> Result<&'static Self, Error> {
        let name = typed.trim().to_lowercase();
        let flat = name.trim_start_matches("-/").replace('/', "_");
        let exact = Self::all().find(|kind| kind.name == name);
        exact.or_else(|| Self::all().find(|kind| kind.table_name() == flat)).ok_or_else(|| {
            let meant = super::streams::kind_of(&flat).unwrap_or(&name);
            let guess = did_you_mean(meant, Self::all().map(Self::name));
            Error::invalid(format!("there is no kind {}{guess}", quoted(typed)))
        })
    }

    /// It starts with `-/` if the rows belong to an owner.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// A name for a folder or a table. It has `owner_` in front if a repository has such rows too.
    pub fn table_name(&self) -> String {
        let bare = self.name.trim_start_matches("-/");
        let is_shared = self.is_of_owner() && Self::all().any(|kind| kind.name == bare);
        format!("{}{}", if is_shared { "owner_" } else { "" }, bare.replace('/', "_"))
    }

    /// What a row is.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// Whether the rows belong to an organization or a person, and not to a repository.
    pub fn is_of_owner(&self) -> bool {
        self.name.starts_with("-/")
    }

    /// Whether it is in a named set, such as `default`: what review and delivery metrics need.
    pub fn is_in(&self, set: &str) -> bool {
        set == "all" || self.sets.contains(&set)
    }

    /// The columns that identify a row within its repository or owner.
    pub fn key(&self) -> &'static [&'static str] {
        self.key
    }

    /// The column with the number of the parent whose children are always read together.
    pub fn parent_column(&self) -> Option<&'static str> {
        let number = self.columns.iter().find(|it| it.source == ColumnSource::Parent("number"))?;
        self.list.source.graph().is_some_and(Graph::replaces_children).then_some(number.name)
    }

    /// None if its rows stand alone.
    pub fn parents(&self) -> Option<Parents> {
        let numbered = self.list.source.graph().filter(|graph| graph.is_numbered());
        let (column, kinds) = match self.parents {
            Some((column, names)) => {
                let named = |name: &&str| Self::all().find(|it| it.name == *name);
                (column, names.iter().filter_map(named).collect())
            }
            None => {
                let field = numbered?.list.field;
                let is_the_list = |it: &&Self| it.count.is_some_and(|(of, _)| of.field() == field);
                (self.anchor?, vec![Self::all().find(is_the_list).filter(|it| *it != self)?])
            }
        };
        let is_comments = matches!(self.list.source.rest(), Some(Method::Since));
        let kind_column = Some("is_pull").filter(|name| self.column(name).is_some());
        Some(Parents {
            kinds,
            column,
            can_be_chosen: numbered.is_some() || is_comments,
            kind_column,
        })
    }

    /// The column that children know a row by. None if it has no children.
    pub fn number_column(&self) -> Option<&'static str> {
        let mut parents = Self::all().filter_map(Self::parents).flat_map(|it| it.kinds);
        let name = if self.column("number").is_some() { "number" } else { "id" };
        parents.any(|parent| parent == self).then_some(name)
    }

    /// If GitHub [counts](crate::RepoSet::count) the rows: the column with the time from which each
    /// counts.
    pub fn counted_from(&self) -> Option<&'static str> {
        self.count.map(|(_, column)| column)
    }

    /// Whether a row can be [looked for](crate::Inspector::find) by its `node_id`.
    pub fn has_node_ids(&self) -> bool {
        self.has_node_ids
    }

    /// Whether `exclude_columns` refuses the column, since it identifies or places a row.
    pub(crate) fn needs_column(&self, name: &str) -> bool {
        let others = [self.cursor, self.anchor, self.counted_from(), self.number_column()];
        let others = others.into_iter().chain([self.parents().map(|it| it.column)]).flatten();
        let mut needed = ["repo", "repo_id", "owner"].into_iter().chain(others);
        needed.any(|it| it == name) || self.key.contains(&name)
    }

    /// The timestamp column that incremental reads follow. A kind without one is read whole.
    pub fn cursor(&self) -> Option<&'static str> {
        self.cursor
    }

    /// An integer or timestamp column that never changes in a row, and that a parent's children
    /// share. Storage can be split by it.
    pub fn anchor(&self) -> Option<&'static str> {
        self.anchor
    }

    /// Whether an anonymous read is refused.
    pub fn needs_credential(&self) -> bool {
        self.list.source.uses_graphql()
    }

    /// Whether GitHub removes old rows by itself, so that absence is no deletion.
    pub fn expires(&self) -> bool {
        self.expires
    }

    /// The permission that reading needs.
    pub fn permission(&self) -> &'static str {
        self.permission
    }

    /// What a full read costs, in words.
    pub fn cost(&self) -> String {
        self.list.cost()
    }

    /// The values of a timeline's column `event`. Other kinds have none.
    pub fn events(&self) -> Vec<String> {
        let list = self.list.source.graph().and_then(|graph| graph.children);
        let members = list.filter(|_| self.column("event").is_some()).map(|it| it.members);
        members.unwrap_or_default().concat().into_iter().map(event_name).collect()
    }

    /// Every column, in order.
    pub fn columns(&self) -> impl Iterator<Item = ColumnInfo> {
        self.offers(false).map(column)
    }

    /// The columns of a table of many repositories: theirs first, then all that `all` gives, and
    /// those of `extra`.
    pub fn table_schema(&self, extra: &[String]) -> SchemaRef {
        let is_wanted = |(column, offer): &(Column, Offer)| {
            *offer != Offer::ByName || extra.iter().any(|it| it.eq_ignore_ascii_case(column.name))
        };
        let fields = self.offers(true).filter(is_wanted).map(|(column, _)| column.field());
        Schema::new(Vec::from_iter(fields)).into()
    }

    /// Where the rows come from, in words.
    pub fn source(&self) -> String {
        let list = &self.list;
        if list.source.git().is_some() {
            return "git".to_owned();
        }
        if let Some(graph) = list.source.graph() {
            let (holder, field) = match graph.children {
                Some(children) => (graph.list.node, children.field),
                None => (graph.holder, graph.list.field),
            };
            let inner =
                graph.grandchildren.map(|(_, it)| format!(".{}", it.field)).unwrap_or_default();
            let via = graph.children.map(|it| it.via).filter(|via| !via.is_empty());
            let via = via.map(|via| format!("{via}.")).unwrap_or_default();
            let beside: String = graph.beside.iter().map(|it| format!(", {}", it.field)).collect();
            return format!("GraphQL {holder}.{via}{field}{inner}{beside}");
        }
        let root = match list.source.rest() {
            Some(Method::Daily(Report::Billing)) => "organizations/{org}",
            _ if self.is_of_owner() => "orgs/{org}",
            _ => "repos/{owner}/{repo}",
        };
        let below = match list.children {
            Some(Children::Listed { name, .. }) => format!("/{{run_id}}/{name}"),
            Some(Children::Versions { name, .. }) => {
                format!("/{{run_id}}/{name}/{{attempt_number}}")
            }
            Some(Children::Within(_)) | None => String::new(),
        };
        format!("GET /{root}/{}{below}", list.path).trim_end_matches('/').to_owned()
    }
}

fn column((column, offer): (Column, Offer)) -> ColumnInfo {
    let note = match column.source {
        ColumnSource::Item("") => Some("the whole item"),
        ColumnSource::Item("$") => Some("the day of reading, in UTC"),
        ColumnSource::Edge(Connection::ROLE) => Some("which of the parent's lists has it"),
        ColumnSource::Item(_) | ColumnSource::Edge(_) => column.rule.map(|rule| rule.note),
        ColumnSource::Parent(_) => Some("the parent's"),
        ColumnSource::Git(field) => Some(field.note()),
        ColumnSource::Position => Some("its place in the parent's list, from 1"),
        ColumnSource::RepoName => Some("as GitHub spells it now"),
        ColumnSource::RepoId => Some("the repository's id, which survives a rename"),
    };
    let path = column.source.path().map(|path| path.trim_start_matches('$'));
    let path = path.filter(|path| !path.is_empty()).map(path::plain);
    let (name, data_type) = (column.name, column.data_type.name());
    ColumnInfo { name, data_type, path, note, opt_in: offer != Offer::Always }
}
