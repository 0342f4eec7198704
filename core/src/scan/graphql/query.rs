//! The text of a kind's queries. It holds declarations only: names and cursors are variables.
//!
//! Every connection has the alias `list`, unless it lies beside that one, and what holds the outer one the alias `root`, so that
//! one decoder serves all kinds.

use heck::{ToLowerCamelCase, ToShoutySnakeCase};

use super::selection::Selector;
use super::{Connection, Graph, GraphOrder, Guard, Middle};
use crate::decode::path::Step;
use crate::decode::{Projection, Projections};

const IDENTITY: &str = "id:databaseId full_name:nameWithOwner";

/// The variables with the sizes of the children's and the grandchildren's first pages.
pub(super) const SIZES: [&str; 2] = ["children", "grandchildren"];

#[derive(Debug)]
pub(super) struct Queries {
    graph: &'static Graph,
    /// What is asked of the list's holder.
    of_holder: String,
    /// The outer list, and those inside it.
    lists: Vec<ListText>,
    /// Those beside the children that the server has.
    beside: Vec<ListText>,
    /// What is asked of a row that is a child.
    fragment: String,
}

#[derive(Debug)]
struct ListText {
    connection: &'static Connection,
    arguments: String,
    of_edge: String,
    of_node: String,
}

impl Queries {
    pub(super) fn new<'a>(
        graph: &'static Graph,
        projections: &'a Projections,
        selector: &mut Selector<'a>,
        left_out: Option<&str>,
    ) -> Self {
        let text = |connection: &'static Connection, (of_edge, of_node)| ListText {
            connection,
            arguments: String::new(),
            of_edge,
            of_node,
        };
        let mut of_holder = guard(graph);
        let (Some(children), Some(rows)) = (&graph.children, graph.nested().next_back()) else {
            of_holder +=
                &selector.select(graph.holder, &[], projections.parent.wanted.iter()).to_string();
            let list = text(&graph.list, select(selector, &graph.list, &[], &projections.item));
            return Self::of_one(graph, of_holder, list).with_arguments(selector);
        };
        let members = rows.members.iter().flat_map(|group| group.iter().copied());
        let members = selector.members(rows.node, members.filter(|it| Some(*it) != left_out));
        let (of_edge, of_row) = select(selector, rows, &members, &projections.item);
        let as_row = || (of_edge.clone(), "...Child ".to_owned());
        let as_intermediate =
            |list: &Connection| (String::from("cursor "), format!("id {} ", list.label));
        let mut as_parent = |list| text(list, select(selector, list, &[], &projections.parent));
        let mut lists = match graph.middle() {
            None => vec![as_parent(&graph.list)],
            Some(Middle::Rows) => vec![as_parent(&graph.list), text(children, as_row())],
            Some(Middle::Parents) => {
                vec![text(&graph.list, as_intermediate(&graph.list)), as_parent(children)]
            }
            Some(Middle::Intermediate) => {
                vec![as_parent(&graph.list), text(children, as_intermediate(children))]
            }
        };
        let mut innermost = text(rows, as_row());
        if let Some(chooser) = rows.chooser {
            let chosen: Vec<_> = members.iter().map(|it| it.to_shouty_snake_case()).collect();
            innermost.arguments = format!("{chooser}:[{}]", chosen.join(","));
        }
        lists.push(innermost);
        let fragment = format!("fragment Child on {}{{{of_row}}}", rows.node);
        let mut beside = Vec::new();
        for list in graph.beside {
            if selector.has_field(graph.list.node, list.field) {
                beside.push(text(list, select(selector, list, &[list.node], &projections.item)));
            }
        }
        Self { graph, of_holder, lists, beside, fragment }.with_arguments(selector)
    }

    fn of_one(graph: &'static Graph, of_holder: String, list: ListText) -> Self {
        Self { graph, of_holder, lists: vec![list], beside: Vec::new(), fragment: String::new() }
    }

    fn with_arguments(mut self, selector: &mut Selector<'_>) -> Self {
        let mut holder = self.graph.holder;
        for list in &mut self.lists {
            list.arguments += &selector.arguments(holder, list.connection);
            holder = list.connection.node;
        }
        self
    }

    /// For a list with nothing inside it, of whose nodes only `fields` are asked.
    pub(super) fn outline(graph: &'static Graph, of_edge: String, fields: &[&str]) -> Self {
        let (connection, of_node) = (&graph.list, fields.join(" "));
        let arguments = connection.arguments.to_owned();
        Self::of_one(graph, guard(graph), ListText { connection, arguments, of_edge, of_node })
    }

    /// The outline of the same list, which keeps what only its holder and its edges can tell.
    pub(super) fn outlined(&self, fields: &[&str]) -> Self {
        let mut outline = Self::outline(self.graph, self.lists[0].of_edge.clone(), fields);
        outline.lists[0].arguments = self.lists[0].arguments.clone();
        Self { of_holder: self.of_holder.clone(), ..outline }
    }

    /// So many nodes of the outer list, as `p0`, `p1`, ... Takes `owner`, `name`, a `key` with each
    /// one's index, and the [`SIZES`]. A key is a number if the list has them, or else a node id.
    pub(super) fn items(&self, count: usize) -> String {
        let (node, is_numbered) = (self.graph.list.node, self.graph.is_numbered());
        let (field, argument, key) = match is_numbered {
            true => (node.to_lower_camel_case(), "number", "Int"),
            false => ("node".to_owned(), "id", "ID"),
        };
        let variables: String = (0..count).map(|n| format!(",$key{n}:{key}!")).collect();
        let item = |n| format!("p{n}:{field}({argument}:$key{n}){{...Item}} ");
        let items: String = (0..count).map(item).collect();
        let (inside, beside) = if is_numbered { (&*items, "") } else { ("", &*items) };
        let of_root = match format!("{}{inside}", self.of_holder) {
            fields if fields.is_empty() => fields,
            fields => format!(" ... on {}{{{fields}}}", self.graph.holder),
        };
        let fragment =
            format!("fragment Item on {node}{{{}{}}}", self.lists[0].of_node, self.inner(0));
        self.query(&variables, &of_root, beside, &fragment)
    }

    /// A page of the list. Takes `owner`, `name` for a repository, `first`, `after`, and the
    /// [`SIZES`] of what is nested.
    pub(super) fn page(&self, order: &str) -> String {
        let list = self.list(0, &format!("first:$first after:$after {order}"));
        let of_root = format!(" ... on {}{{{}{list}}}", self.graph.holder, self.of_holder);
        self.query(",$first:Int!,$after:String", &of_root, "", "")
    }

    /// The first page of the list in several repositories. Takes `ids`, `first` and the first of the
    /// [`SIZES`].
    pub(super) fn first_pages(&self, order: &str) -> String {
        let (list, size) = (self.list(0, &format!("first:$first {order}")), SIZES[0]);
        let size = if self.lists.len() > 1 { format!(",${size}:Int!") } else { String::new() };
        format!(
            "query($ids:[ID!]!,$first:Int!{size}){{nodes(ids:$ids){{... on Repository{{{IDENTITY} {}{list}}}}} \
             rateLimit{{cost}}}}{}",
            self.of_holder, self.fragment
        )
    }

    /// Further pages of the lists with these numbers, as `p0`, `p1`, ... Takes `owner`, `name`, and for each
    /// an `id`, a `first` and an `after` with its number.
    pub(super) fn follow_up(&self, lists: &[usize]) -> String {
        let (mut variables, mut nodes) = (String::new(), String::new());
        for (n, &number) in lists.iter().enumerate() {
            let holder = self.lists[self.graph.above(number)].connection.node;
            let paging = format!("first:$first{n} after:$after{n}");
            let field = self.graph.beside_at(number).map(|it| it.field);
            let list = match self.beside.iter().find(|it| Some(it.connection.field) == field) {
                Some(list) => list.select("list", &paging, true, ""),
                None => self.list(number, &paging),
            };
            variables += &format!(",$id{n}:ID!,$first{n}:Int!,$after{n}:String");
            nodes += &format!("p{n}:node(id:$id{n}){{... on {holder}{{{list}}}}} ");
        }
        self.query(&variables, "", &nodes, "")
    }

    fn query(&self, variables: &str, of_root: &str, rest: &str, fragment: &str) -> String {
        let (root, identity, name) = match self.graph.holder {
            Graph::REPOSITORY => {
                ("repository(owner:$owner,name:$name)", IDENTITY, ",$name:String!")
            }
            _ => ("repositoryOwner(login:$owner)", "full_name:login", ""),
        };
        let body =
            format!("{{root:{root}{{{identity}{of_root}}} {rest}rateLimit{{cost}}}}{fragment}");
        // GitHub refuses a variable or a fragment that is declared and not used.
        let child = if body.contains("...Child") { &*self.fragment } else { "" };
        let sizes = SIZES.iter().filter(|size| body.contains(&format!("${size}")));
        let sizes: String = sizes.map(|size| format!(",${size}:Int!")).collect();
        format!("query($owner:String!{name}{variables}{sizes}){body}{child}")
    }

    /// The first pages of the lists inside a node at this depth.
    fn inner(&self, depth: usize) -> String {
        let Some(paging) = SIZES.get(depth).map(|size| format!("first:${size}")) else {
            return String::new();
        };
        let beside = self.beside.iter().filter(|_| depth == 0);
        let beside = beside.map(|it| it.select(it.connection.field, &paging, true, ""));
        [self.list(depth + 1, &paging)].into_iter().chain(beside).collect()
    }

    /// The list at this depth, with the first pages of those inside it.
    fn list(&self, depth: usize, paging: &str) -> String {
        let Some(list) = self.lists.get(depth) else { return String::new() };
        // A list that is walked only part of the way has no use for it, and history's is slow.
        let is_counted =
            depth > 0 || matches!(self.graph.order, GraphOrder::Fixed | GraphOrder::Either);
        list.select("list", paging, is_counted, &self.inner(depth))
    }
}

impl ListText {
    fn select(&self, alias: &str, paging: &str, is_counted: bool, inner: &str) -> String {
        let Self { connection, arguments, of_edge, of_node } = self;
        let (field, count) = (connection.field, if is_counted { "totalCount " } else { "" });
        let list = match connection.is_paged && !connection.is_single {
            true => format!(
                "{alias}:{field}({paging} {arguments}){{{count}pageInfo{{hasNextPage endCursor}} \
                 edges{{{of_edge}node{{{of_node}{inner}}}}}}}"
            ),
            false => format!("{alias}:{field}{{{of_node}}}"),
        };
        let way: Vec<_> = connection.way().collect();
        way.into_iter().rfold(list, |inside, step| match step {
            Step::Field(field) => format!("list:{field}{{{inside}}}"),
            Step::On(name) => format!("... on {name}{{{inside}}}"),
            Step::Elements => inside,
        })
    }
}

fn guard(graph: &Graph) -> String {
    match graph.guard {
        Some(Guard::Switch(field) | Guard::Count(field) | Guard::Present(field, _)) => {
            format!("guard:{field} ")
        }
        Some(Guard::Admin) => "guard:viewerPermission ".to_owned(),
        None => String::new(),
    }
}

/// What is asked of an edge itself, and of its node.
fn select<'a>(
    selector: &mut Selector<'a>,
    connection: &Connection,
    members: &[&'static str],
    projection: &'a Projection,
) -> (String, String) {
    let on_edge = projection.wanted.iter().filter(|it| it.on_edge && it.path != Connection::ROLE);
    let on_edge = on_edge.map(|it| format!("{} ", it.path));
    let on_node = projection.wanted.iter().filter(|it| !it.on_edge);
    (on_edge.collect(), selector.select(connection.node, members, on_node).to_string())
}
