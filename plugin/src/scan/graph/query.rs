//! The text of a kind's queries. It holds declarations only: names and cursors are variables.
//!
//! Every connection has the alias `list`, and what holds the outer one the alias `root`, so that
//! one decoder serves all kinds.

use heck::ToShoutySnakeCase;

use super::selection::Selector;
use super::{Connection, Graph};
use crate::decode::{Shape, Shapes};

const REPOSITORY: &str =
    "root:repository(owner:$owner,name:$name){id:databaseId full_name:nameWithOwner";
const OWNER: &str = "root:repositoryOwner(login:$owner){full_name:login";

#[derive(Debug)]
pub(super) struct Queries {
    graph: &'static Graph,
    /// What is asked of the list's holder, of each of its edges, and of each page of children.
    of_holder: String,
    of_edge: String,
    children: Option<Children>,
}

#[derive(Debug)]
struct Children {
    field: &'static str,
    arguments: String,
    of_edge: String,
    fragment: String,
}

impl Queries {
    pub(super) fn new<'a>(
        graph: &'static Graph,
        shapes: &'a Shapes,
        selector: &mut Selector<'a>,
        left_out: Option<&str>,
    ) -> Self {
        let Some(children) = &graph.children else {
            let of_holder =
                selector.select(graph.holder, &[], shapes.parent.wanted.iter()).to_string();
            let (of_edge, of_node) = select(selector, &graph.list, &[], &shapes.item);
            return Self {
                graph,
                of_holder,
                of_edge: format!("{of_edge}node{{{of_node}}}"),
                children: None,
            };
        };
        let members = children.members.iter().flat_map(|group| group.iter().copied());
        let members = selector.members(children.node, members.filter(|it| Some(*it) != left_out));
        let item_types: Vec<_> = members.iter().map(|it| it.to_shouty_snake_case()).collect();
        let (of_edge, of_child) = select(selector, children, &members, &shapes.item);
        let children = Children {
            field: children.field,
            arguments: match item_types.is_empty() {
                true => children.arguments.to_owned(),
                false => format!("itemTypes:[{}]", item_types.join(",")),
            },
            of_edge: format!("{of_edge}node{{...Child}}"),
            fragment: format!("fragment Child on {}{{{of_child}}}", children.node),
        };
        let (of_edge, of_parent) = select(selector, &graph.list, &[], &shapes.parent);
        let of_edge = format!("{of_edge}node{{{of_parent}{}}}", children.list("first:$children"));
        Self { graph, of_holder: String::new(), of_edge, children: Some(children) }
    }

    /// A page of the list. Takes `owner`, `name` for a repository, `first`, `after`, and
    /// `children` if there are any.
    pub(super) fn page(&self, order: &str) -> String {
        let Graph { holder, list, .. } = self.graph;
        let (root, name) =
            if *holder == Graph::REPOSITORY { (REPOSITORY, ",$name:String!") } else { (OWNER, "") };
        let (children, fragment) =
            self.children.as_ref().map_or(("", ""), |it| (",$children:Int!", &it.fragment));
        let list = connection(
            list.field,
            &format!("first:$first after:$after {} {order}", list.arguments),
            "",
            &self.of_edge,
        );
        format!(
            "query($owner:String!{name},$first:Int!,$after:String{children})\
             {{{root} ... on {holder}{{{}{list}}}}} rateLimit{{cost}}}}{fragment}",
            self.of_holder
        )
    }

    /// Further children of `parents` parents, as `p0`, `p1`, ... Takes `owner`, `name`, and for each
    /// an `id`, a `first` and an `after` with its number.
    pub(super) fn follow_up(&self, parents: usize) -> String {
        let Some(children) = &self.children else { return String::new() };
        let variables: String =
            (0..parents).map(|n| format!(",$id{n}:ID!,$first{n}:Int!,$after{n}:String")).collect();
        let node = |n| {
            let list = children.list(&format!("first:$first{n} after:$after{n}"));
            format!("p{n}:node(id:$id{n}){{... on {}{{{list}}}}} ", self.graph.list.node)
        };
        let nodes: String = (0..parents).map(node).collect();
        format!(
            "query($owner:String!,$name:String!{variables}){{{REPOSITORY}}} {nodes}rateLimit{{cost}}}}{}",
            children.fragment
        )
    }
}

impl Children {
    fn list(&self, paging: &str) -> String {
        connection(
            self.field,
            &format!("{paging} {}", self.arguments),
            "totalCount ",
            &self.of_edge,
        )
    }
}

fn connection(field: &str, arguments: &str, count: &str, of_edge: &str) -> String {
    format!(
        "list:{field}({arguments}){{{count}pageInfo{{hasNextPage endCursor}} edges{{{of_edge}}}}}"
    )
}

/// What is asked of an edge itself, and of its node.
fn select<'a>(
    selector: &mut Selector<'a>,
    connection: &Connection,
    members: &[&'static str],
    shape: &'a Shape,
) -> (String, String) {
    let on_edge = shape.wanted.iter().filter(|it| it.on_edge).map(|it| format!("{} ", it.path));
    let on_node = shape.wanted.iter().filter(|it| !it.on_edge);
    (on_edge.collect(), selector.select(connection.node, members, on_node).to_string())
}
