//! From the paths that a read needs to a GraphQL selection.

use std::collections::BTreeSet;
use std::fmt;

use super::Connection;
use super::schema::Schema;
use crate::decode::Wanted;
use crate::decode::path::{self, Step};

/// In a path, `{Account}` stands for the actors that have a `databaseId`.
const ACCOUNTS: &str = "User,Bot,Mannequin,Organization";

/// Fields and fragments, each with its own selection.
#[derive(Debug, Default)]
pub(super) struct Selection(Vec<(String, Selection)>);

/// Leaves out what a server's schema lacks, if that is known.
pub(super) struct Selector<'a> {
    pub(super) schema: Option<&'a Schema>,
    pub(super) lacking: BTreeSet<String>,
    /// Types and fields not to ask about.
    pub(super) closed: Vec<&'static str>,
}

impl<'a> Selector<'a> {
    /// The `members` of the union `node` that the server has.
    pub(super) fn members(
        &mut self,
        node: &str,
        members: impl Iterator<Item = &'static str>,
    ) -> Vec<&'static str> {
        members.filter(|member| self.allows(node, member)).collect()
    }

    pub(super) fn has_field(&mut self, holder: &str, field: &str) -> bool {
        let is_lacking = self.schema.is_some_and(|it| it.type_of(holder, field).is_none());
        self.lacking.extend(is_lacking.then(|| format!("{holder}.{field}")));
        !is_lacking
    }

    /// Those of the connection's arguments that the server knows.
    pub(super) fn arguments(&mut self, holder: &str, connection: &Connection) -> String {
        let is_known = |argument: &&str| {
            let (name, field) = (argument.split(':').next().unwrap_or_default(), connection.field);
            let is_lacking = self.schema.is_some_and(|it| it.lacks_argument(holder, field, name));
            self.lacking.extend(is_lacking.then(|| format!("{holder}.{field}({name}:)")));
            !is_lacking
        };
        Vec::from_iter(connection.arguments.split_whitespace().filter(is_known)).join(" ")
    }

    /// `members` is empty unless `on` is a union.
    pub(super) fn select(
        &mut self,
        on: &'a str,
        members: &[&'static str],
        paths: impl Iterator<Item = &'a Wanted>,
    ) -> Selection {
        let mut selection = Selection::default();
        for wanted in paths {
            // If the scan's own fields are missing, the server's refusal is the right answer.
            let schema = self.schema;
            self.schema = schema.filter(|_| !wanted.is_required);
            let steps = path::steps(wanted.path).filter(|step| *step != Step::Elements);
            match &steps.collect::<Vec<_>>()[..] {
                [Step::On("*"), rest @ ..] if members.is_empty() => {
                    self.add(&mut selection, on, rest)
                }
                [Step::On(types), rest @ ..] if !members.is_empty() => {
                    let is_meant =
                        |member: &&&str| *types == "*" || types.split(',').any(|it| it == **member);
                    self.add_on(&mut selection, on, members.iter().filter(is_meant).copied(), rest)
                }
                steps => self.add(&mut selection, on, steps),
            };
            self.schema = schema;
        }
        selection
    }

    /// Whether anything of the path is left.
    fn add(&mut self, to: &mut Selection, on: &'a str, steps: &[Step]) -> bool {
        match steps {
            [Step::On("Account"), rest @ ..] => self.add_on(to, on, ACCOUNTS.split(','), rest),
            [Step::On(types), rest @ ..] => self.add_on(to, on, types.split(','), rest),
            [step @ Step::Field(field), rest @ ..] => {
                let name = step.name().unwrap_or(field);
                if self.closed.contains(&name) {
                    return false;
                }
                let inner = match self.schema.filter(|_| name != "__typename") {
                    Some(schema) => schema.type_of(on, name),
                    None => Some(""),
                };
                let Some(inner) = inner else {
                    self.lacking.insert(format!("{on}.{name}"));
                    return false;
                };
                to.add((*field).to_owned(), |selection| self.add(selection, inner, rest))
            }
            _ => true,
        }
    }

    fn add_on(
        &mut self,
        to: &mut Selection,
        on: &str,
        types: impl Iterator<Item = &'static str>,
        rest: &[Step],
    ) -> bool {
        let mut any = false;
        for name in types {
            any |= !self.closed.contains(&name)
                && self.allows(on, name)
                && to.add(format!("... on {name}"), |selection| self.add(selection, name, rest));
        }
        any
    }

    fn allows(&mut self, on: &str, fragment: &str) -> bool {
        let is_allowed = self.schema.is_none_or(|schema| schema.overlap(on, fragment));
        self.lacking.extend((!is_allowed).then(|| fragment.to_owned()));
        is_allowed
    }
}

impl Selection {
    /// Keeps a new entry only if `fill` says so.
    fn add(&mut self, text: String, fill: impl FnOnce(&mut Self) -> bool) -> bool {
        if let Some((_, inner)) = self.0.iter_mut().find(|(known, _)| *known == text) {
            return fill(inner);
        }
        let mut inner = Self::default();
        let is_kept = fill(&mut inner);
        self.0.extend(is_kept.then_some((text, inner)));
        is_kept
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(text, inner)| match inner.0.is_empty() {
            true => write!(f, "{text} "),
            false => write!(f, "{text}{{{inner}}} "),
        })
    }
}
