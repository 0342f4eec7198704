//! The part of GitHub's schema that is served, as it is today and on an older Enterprise Server.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use apollo_compiler::collections::HashMap;
use apollo_compiler::schema::{ExtendedType, Implementers};
use apollo_compiler::validation::Valid;
use apollo_compiler::{Name, Schema};

use super::document::Documents;

const SDL: &str = concat!(
    include_str!("owners.graphql"),
    include_str!("repository.graphql"),
    include_str!("inventory.graphql"),
    include_str!("actions.graphql"),
    include_str!("items.graphql"),
    include_str!("timeline.graphql"),
    include_str!("checks.graphql"),
    include_str!("discussions.graphql"),
    include_str!("boards.graphql"),
    include_str!("governance.graphql"),
    include_str!("connections.graphql"),
);

/// How the names of the types and enum values that an older server lacks begin.
const NEWER_NAMES: [&str; 13] = [
    "EnterpriseTeam",
    "IssueField",
    "ISSUE_FIELD",
    "IssueType",
    "ISSUE_TYPE",
    "ProjectV2Event",
    "ProjectV2IssueField",
    "ProjectV2ItemFieldMultiSelect",
    "ProjectV2ItemIssueField",
    "ProjectV2ItemStatusChanged",
    "ProjectV2MultiSelect",
    "PROJECT_V2_ITEM_STATUS_CHANGED",
    "TeamReviewRequestable",
];
const NEWER_FIELDS: [&str; 3] = ["blockedBy", "relatesTo", "totalCommentsCount"];
const NEWER_ARGUMENT: &str = "archivedStates";

/// One schema, and what is worth keeping about it for all servers of a process.
pub(super) struct Edition {
    pub schema: Valid<Schema>,
    pub implementers: HashMap<Name, Implementers>,
    pub documents: Documents,
}

impl Edition {
    pub(super) fn get(older: bool) -> &'static Self {
        static CURRENT: LazyLock<Edition> = LazyLock::new(|| Edition::new(|_| {}));
        static OLDER: LazyLock<Edition> = LazyLock::new(|| Edition::new(remove_newer_names));
        if older { &OLDER } else { &CURRENT }
    }

    #[expect(clippy::expect_used, reason = "the schema is part of the source")]
    fn new(adjust: fn(&mut Schema)) -> Self {
        let parse = |text: &str| Schema::parse(text, "schema.graphql").expect("the schema parses");
        let mut schema = parse(&format!("{SDL}{}", implied(&parse(SDL))));
        adjust(&mut schema);
        let schema = schema.validate().expect("the schema is valid");
        Self { implementers: schema.implementers_map(), schema, documents: Documents::default() }
    }

    pub(super) fn has_type(&self, name: &str) -> bool {
        self.schema.types.contains_key(name)
    }
}

/// What the files leave out: the fields of an object's interfaces, those of every event, and the
/// connections of the usual form.
fn implied(written: &Schema) -> String {
    let mut parts = BTreeSet::new();
    for object in written.types.values().filter_map(ExtendedType::as_object) {
        let name = &object.name;
        let interfaces =
            object.implements_interfaces.iter().filter_map(|it| written.get_interface(it));
        let inherited = interfaces.flat_map(|it| it.fields.values());
        for field in inherited.clone().filter(|it| !object.fields.contains_key(&it.name)) {
            parts.insert(format!("extend type {name} {{ {} }}\n", field.node));
        }
        if name.ends_with("Event") {
            parts.insert(format!("extend type {name} {{ actor: Actor, createdAt: DateTime! }}\n"));
        }
        let returned = object.fields.values().chain(inherited).map(|it| it.ty.inner_named_type());
        let missing = returned.filter(|it| !written.types.contains_key(*it));
        for node in missing.filter_map(|it| it.strip_suffix("Connection")) {
            parts.insert(format!(
                "type {node}Edge {{ cursor: String!, node: {node} }}
                 type {node}Connection {{
                     edges: [{node}Edge], nodes: [{node}], pageInfo: PageInfo!, totalCount: Int!
                 }}\n"
            ));
        }
    }
    parts.into_iter().collect()
}

fn remove_newer_names(schema: &mut Schema) {
    let is_old = |name: &str| !NEWER_NAMES.iter().any(|start| name.starts_with(start));
    schema.types.retain(|name, _| is_old(name));
    for definition in schema.types.values_mut().filter(|it| !it.is_built_in()) {
        match definition {
            ExtendedType::Union(it) => it.make_mut().members.retain(|name| is_old(name)),
            ExtendedType::Enum(it) => it.make_mut().values.retain(|name, _| is_old(name)),
            ExtendedType::Object(it) => {
                it.make_mut().implements_interfaces.retain(|name| is_old(name));
                it.make_mut().fields.retain(|name, _| !NEWER_FIELDS.contains(&name.as_str()));
                for field in it.make_mut().fields.values_mut() {
                    field.make_mut().arguments.retain(|it| it.name != NEWER_ARGUMENT);
                }
            }
            _ => {}
        }
    }
}
