//! What a server's schema has, asked for only once it has refused a query.

use std::collections::HashMap;

use serde::Deserialize;

pub(super) const QUERY: &str = "{__schema{types{name possibleTypes{name} \
    fields(includeDeprecated:true){name args{name} type{name ofType{name ofType{name ofType{name}}}}}}}}";

#[derive(Debug, Deserialize)]
#[serde(from = "Introspection")]
pub(super) struct Schema(HashMap<String, Type>);

#[derive(Deserialize)]
struct Introspection {
    __schema: Types,
}

#[derive(Deserialize)]
struct Types {
    types: Vec<Type>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Type {
    name: String,
    fields: Option<Vec<Field>>,
    possible_types: Option<Vec<Reference>>,
}

#[derive(Debug, Deserialize)]
struct Field {
    name: String,
    #[serde(default)]
    args: Vec<Reference>,
    r#type: Reference,
}

/// A named type, perhaps inside lists and non-null marks.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    name: Option<String>,
    of_type: Option<Box<Reference>>,
}

impl From<Introspection> for Schema {
    fn from(answer: Introspection) -> Self {
        Self(answer.__schema.types.into_iter().map(|it| (it.name.clone(), it)).collect())
    }
}

impl Reference {
    fn name(&self) -> Option<&str> {
        self.name.as_deref().or_else(|| self.of_type.as_ref()?.name())
    }
}

impl Schema {
    pub(super) fn type_of(&self, holder: &str, field: &str) -> Option<&str> {
        self.field(holder, field)?.r#type.name()
    }

    pub(super) fn lacks_argument(&self, holder: &str, field: &str, argument: &str) -> bool {
        let field = self.field(holder, field);
        field.is_some_and(|field| field.args.iter().all(|it| it.name() != Some(argument)))
    }

    fn field(&self, holder: &str, field: &str) -> Option<&Field> {
        self.0.get(holder)?.fields.as_ref()?.iter().find(|it| it.name == field)
    }

    /// Whether a fragment on one type is allowed inside the other.
    pub(super) fn overlap(&self, one: &str, other: &str) -> bool {
        let objects = |name| match self.0.get(name) {
            Some(Type { possible_types: Some(types), .. }) => {
                types.iter().filter_map(Reference::name).collect()
            }
            found => Vec::from_iter(found.map(|it| it.name.as_str())),
        };
        let others = objects(other);
        objects(one).iter().any(|name| others.contains(name))
    }
}
