//! What is known of a query before it runs: its cost, its size, and the rules that it breaks.

use apollo_compiler::ast;
use apollo_compiler::executable::{Field, Selection, SelectionSet};
use apollo_compiler::response::{JsonMap, JsonValue};
use serde_json::{Value, json};

use super::document::Document;
use crate::access::{EMAIL_SCOPES, ORG_SCOPES, PROJECT_SCOPES, Scopes};

const LARGEST_PAGE: i64 = 100;
const MOST_IDS: u64 = 100;
const MOST_NODES: u64 = 500_000;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    /// How often a connection could be read.
    fetches: u64,
    pub nodes: u64,
    /// The largest page of a connection that is inside no other.
    pub outer_page: u64,
}

impl Estimate {
    pub(super) fn of(
        document: &Document,
        root: &SelectionSet,
        variables: &JsonMap,
        scopes: Option<&Scopes>,
    ) -> Result<Self, Vec<Value>> {
        let mut walk =
            Walk { document, variables, scopes, estimate: Self::default(), errors: Vec::new() };
        walk.visit(root, 1);
        let Walk { estimate, mut errors, .. } = walk;
        if estimate.nodes > MOST_NODES {
            let message = format!(
                "This query requests up to {} possible nodes which exceeds the maximum limit of 500,000.",
                estimate.nodes
            );
            errors.push(json!({ "type": "MAX_NODE_LIMIT_EXCEEDED", "message": message }));
        }
        if errors.is_empty() { Ok(estimate) } else { Err(errors) }
    }

    pub(super) fn cost(self) -> u64 {
        (self.fetches.saturating_add(50) / 100).max(1)
    }
}

struct Walk<'a> {
    document: &'a Document,
    variables: &'a JsonMap,
    scopes: Option<&'a Scopes>,
    estimate: Estimate,
    errors: Vec<Value>,
}

impl<'a> Walk<'a> {
    /// `parents` is the number of objects that the selection could be made on.
    fn visit(&mut self, set: &'a SelectionSet, parents: u64) {
        for (parent_type, field) in self.fields(set) {
            self.check_scopes(parent_type, field);
            let each = if field.ty().inner_named_type().ends_with("Connection") {
                self.count_connection(field, parents)
            } else if (parent_type, field.name.as_str()) == ("Query", "nodes") {
                self.count_ids(field)
            } else {
                1
            };
            self.visit(&field.selection_set, parents.saturating_mul(each));
        }
    }

    /// The fields of a selection and of its fragments, each with the type that it is made on.
    fn fields(&self, set: &'a SelectionSet) -> Vec<(&'a str, &'a Field)> {
        let mut fields = Vec::new();
        for selection in set.selections.iter().filter(|it| self.is_included(it)) {
            match selection {
                Selection::Field(field) => fields.push((set.ty.as_str(), &**field)),
                Selection::InlineFragment(fragment) => {
                    fields.extend(self.fields(&fragment.selection_set))
                }
                Selection::FragmentSpread(spread) => {
                    fields.extend(
                        self.fields(&self.document.fragments[&spread.fragment_name].selection_set),
                    );
                }
            }
        }
        fields
    }

    fn is_included(&self, selection: &Selection) -> bool {
        let condition =
            |name| match &**selection.directives().get(name)?.specified_argument_by_name("if")? {
                ast::Value::Variable(name) => self.variables.get(name.as_str())?.as_bool(),
                literal => literal.to_bool(),
            };
        condition("skip") != Some(true) && condition("include") != Some(false)
    }

    fn count_connection(&mut self, field: &'a Field, parents: u64) -> u64 {
        let name = &field.name;
        let number = |argument| match &**field.specified_argument_by_name(argument)? {
            ast::Value::Variable(name) => self.variables.get(name.as_str())?.as_i64(),
            literal => literal.to_i32().map(i64::from),
        };
        let is_count = |field: &Field| {
            matches!(field.name.as_str(), "totalCount" | "filteredCount" | "__typename")
        };
        let (error_type, message) = match (number("first"), number("last")) {
            (Some(_), Some(_)) => (
                "INVALID_PAGINATION",
                format!(
                    "Passing both `first` and `last` to paginate the `{name}` connection is not supported."
                ),
            ),
            (Some(size @ 1..=LARGEST_PAGE), _) | (_, Some(size @ 1..=LARGEST_PAGE)) => {
                let (size, estimate) = (size.cast_unsigned(), &mut self.estimate);
                estimate.fetches = estimate.fetches.saturating_add(parents);
                estimate.nodes = estimate.nodes.saturating_add(parents.saturating_mul(size));
                if parents == 1 {
                    estimate.outer_page = estimate.outer_page.max(size);
                }
                return size;
            }
            (Some(size), _) | (_, Some(size)) => (
                "EXCESSIVE_PAGINATION",
                format!(
                    "Requesting {size} records on the `{name}` connection is outside the limit of 1 to {LARGEST_PAGE} records."
                ),
            ),
            _ if self.fields(&field.selection_set).iter().all(|(_, it)| is_count(it)) => return 1,
            _ => (
                "MISSING_PAGINATION_BOUNDARIES",
                format!(
                    "You must provide a `first` or `last` value to properly paginate the `{name}` connection."
                ),
            ),
        };
        self.refuse(field, error_type, &message);
        1
    }

    fn count_ids(&mut self, field: &Field) -> u64 {
        let ids = match field.specified_argument_by_name("ids").map(|it| &**it) {
            Some(ast::Value::Variable(name)) => {
                self.variables.get(name.as_str()).and_then(JsonValue::as_array).map(Vec::len)
            }
            literal => literal.and_then(ast::Value::as_list).map(<[_]>::len),
        };
        let ids = ids.unwrap_or(1) as u64;
        if ids > MOST_IDS {
            let message =
                format!("You may not provide more than {MOST_IDS} node ids; you provided {ids}.");
            self.refuse(field, "ARGUMENT_LIMIT", &message);
        }
        ids
    }

    fn check_scopes(&mut self, parent_type: &str, field: &Field) {
        let Some(granted) = self.scopes else { return };
        let needed = match (parent_type, field.name.as_str()) {
            (_, "__typename") => return,
            ("User", "email") => EMAIL_SCOPES,
            ("Organization", "membersWithRole" | "teams" | "email") => ORG_SCOPES,
            (_, "projectsV2")
            | ("ProjectV2" | "ProjectV2Event" | "ProjectV2ItemStatusChangedEvent", _) => {
                PROJECT_SCOPES
            }
            _ => return,
        };
        if !granted.cover(needed) {
            let message = format!(
                "Your token has not been granted the required scopes to execute this query. The '{}' \
                 field requires one of the following scopes: ['{}'], but your token has only been \
                 granted the: ['{}'] scopes. Please modify your token's scopes at: \
                 https://github.com/settings/tokens.",
                field.name,
                needed.join("', '"),
                granted.0.join("', '"),
            );
            self.refuse(field, "INSUFFICIENT_SCOPES", &message);
        }
    }

    fn refuse(&mut self, field: &Field, error_type: &str, message: &str) {
        let location = field.name.location().and_then(|it| it.line_column(&self.document.sources));
        let locations = Vec::from_iter(location);
        self.errors.push(json!({ "type": error_type, "locations": locations, "message": message }));
    }
}
