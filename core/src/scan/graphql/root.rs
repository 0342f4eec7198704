//! What holds a list: the repository or the owner that every query starts from.

use std::collections::HashMap;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::parents::SMALLEST_PAGE;
use super::query::SIZES;
use super::{Graph, Guard};
use crate::ErrorKind;
use crate::decode::{Page, Projections, RepoRef};
use crate::error::{Cause, QueryFault, Result};
use crate::github::Answer;
use crate::scan::Scan;
use crate::scan::features::Features;

pub(super) type Fields<'a> = HashMap<&'a str, Option<&'a RawValue>>;

pub(super) struct Root<'a> {
    pub(super) repo: RepoRef,
    /// The answer's other fields, and the root's own.
    pub(super) beside: Fields<'a>,
    pub(super) inside: Fields<'a>,
    json: &'a RawValue,
}

pub(super) fn field<'a>(fields: &Fields<'a>, name: &str) -> Option<&'a str> {
    fields.get(name).copied().flatten().map(RawValue::get)
}

impl<'a> Root<'a> {
    /// Without it, all nodes of a repository that was just hidden would pass for deleted.
    pub(super) fn of(scan: &Scan<'_>, graph: &Graph, answer: &Answer<'a>) -> Result<Self> {
        let beside: Fields<'a> = serde_json::from_str(answer.data)?;
        let Some(json) = beside.get("root").copied().flatten() else {
            if graph.holder == Graph::REPOSITORY || !answer.problems.is_empty() {
                return Err(answer.null_at(&["root".into()]));
            }
            let message = format!("there is no owner '{}'", scan.names().0);
            return Err(Cause::Query { fault: QueryFault::NotFound, message });
        };
        let inside: Fields<'a> = serde_json::from_str(json.get())?;
        let value = |name| field(&inside, name).unwrap_or("null");
        let id = serde_json::from_str::<Option<u64>>(value("id"))?.unwrap_or_default();
        let repo = RepoRef { id, full_name: serde_json::from_str(value("full_name"))? };
        if let (Some(Guard::Switch(_)), Some(feature)) = (graph.guard, graph.feature) {
            let is_on = Some(value("guard") != "false");
            feature.check(&Features { has_discussions: is_on, ..Features::default() }, None)?;
        }
        match (graph.guard, value("guard")) {
            (Some(Guard::Present(..)), "null") if !answer.problems.is_empty() => {
                return Err(answer.null_at(&["root".into()]));
            }
            (Some(Guard::Present(_, reason)), "null") => {
                let (reason, code) = (reason.to_owned(), ErrorKind::Forbidden);
                return Err(Cause::SwitchedOff { reason, fix: "leave the kind out", code });
            }
            (Some(Guard::Admin), role) if !matches!(role, "null" | r#""ADMIN""#) => {
                let list: Value = serde_json::from_str(value("list"))?;
                if list["totalCount"] == 0 {
                    let message = "GitHub shows these only to an admin of the repository".into();
                    return Err(Cause::Query { fault: QueryFault::Forbidden, message });
                }
            }
            _ => {}
        }
        Ok(Self { repo, beside, inside, json })
    }

    /// As a page of one row, if a column comes from it.
    pub(super) fn page(&self, graph: &Graph, projections: &Projections) -> Result<Option<Page>> {
        let has_columns = graph.children.is_none() && !projections.parent.wanted.is_empty();
        has_columns
            .then(|| Page::parse(format!("[{}]", self.json), &projections.parent, None))
            .transpose()
    }
}

impl Scan<'_> {
    /// Those that name the root, and the sizes of nested lists in a query that was halved so often.
    pub(super) fn variables(&self, graph: &Graph, level: u32) -> Value {
        let (owner, name) = self.names();
        let mut variables = json!({"owner": owner});
        if let Some(name) = name {
            variables["name"] = name.into();
        }
        if let Some(children) = graph.children {
            // Once few parents are left, it is their children that are too heavy.
            let room = (4 * graph.list.size.max(children.size)) >> level;
            let most = children.size.min(self.plan.per_page).min(room);
            variables[SIZES[0]] = most.max(SMALLEST_PAGE).into();
        }
        if let Some((_, connection)) = graph.grandchildren {
            let most = connection.size.min(self.plan.per_page) >> level;
            variables[SIZES[1]] = most.max(SMALLEST_PAGE).into();
        }
        variables
    }
}
