//! What resolvers return, and how the executor gets it.

use std::borrow::Cow;

use apollo_compiler::resolvers::{FieldError, ObjectValue, ResolveInfo, ResolvedValue};
use apollo_compiler::response::{GraphQLError, JsonMap, JsonValue};
use serde_json::json;

use crate::{Time, format_time, parse_time};

/// Brackets a [`Failure`] in the executor's message, which is all that it lets a resolver set.
const MARK: char = '\u{1}';

pub(super) enum Value<'a> {
    Null,
    Leaf(JsonValue),
    Object(Object<'a>),
    List(Vec<Self>),
    Failed(Failure),
    /// The field is in the schema and has no resolver, which is a mistake in this crate.
    Unresolved,
}

type Resolver<'a> = Box<dyn Fn(&Field) -> Value<'a> + 'a>;

pub(super) struct Object<'a> {
    type_name: Cow<'a, str>,
    resolve: Resolver<'a>,
}

/// A field that is being resolved.
pub(super) struct Field<'a> {
    pub name: &'a str,
    /// The name of the type that it returns.
    pub returns: &'a str,
    pub arguments: Arguments<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Arguments<'a>(Option<&'a JsonMap>);

/// An error at a path. The executor puts a null there.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub error_type: Option<&'static str>,
    pub message: String,
}

pub(super) fn object<'a>(
    type_name: impl Into<Cow<'a, str>>,
    resolve: impl Fn(&Field) -> Value<'a> + 'a,
) -> Value<'a> {
    Value::Object(Object::new(type_name, resolve))
}

pub(super) fn list<'a>(items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
    Value::List(items.into_iter().collect())
}

pub(super) fn time<'a>(time: Time) -> Value<'a> {
    format_time(time).into()
}

/// A `BigInt` travels as a string.
pub(super) fn big_int<'a>(number: u64) -> Value<'a> {
    number.to_string().into()
}

pub(super) fn failed<'a>(
    error_type: impl Into<Option<&'static str>>,
    message: impl Into<String>,
) -> Value<'a> {
    Value::Failed(Failure { error_type: error_type.into(), message: message.into() })
}

pub(super) fn not_found<'a>(what: &str) -> Value<'a> {
    Value::Failed(Failure::not_found(what))
}

impl<'a> Arguments<'a> {
    pub(super) fn text(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    pub(super) fn number(self, name: &str) -> Option<u64> {
        self.get(name)?.as_u64()
    }

    pub(super) fn flag(self, name: &str) -> Option<bool> {
        self.get(name)?.as_bool()
    }

    /// An error if there is one that cannot be read.
    pub(super) fn time(self, name: &str) -> Result<Option<Time>, Failure> {
        let invalid = |text| Failure {
            error_type: None,
            message: format!("Could not coerce value {text} to DateTime"),
        };
        self.get(name)
            .map(|it| it.as_str().and_then(parse_time).ok_or_else(|| invalid(it)))
            .transpose()
    }

    pub(super) fn texts(self, name: &str) -> Option<Vec<&'a str>> {
        let value = self.get(name)?;
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        Some(items.iter().filter_map(JsonValue::as_str).collect())
    }

    /// The members of an input object.
    pub(super) fn within(self, name: &str) -> Self {
        Self(self.get(name).and_then(JsonValue::as_object))
    }

    fn get(self, name: &str) -> Option<&'a JsonValue> {
        self.0?.get(name).filter(|value| !value.is_null())
    }
}

impl<'a> Object<'a> {
    pub(super) fn new(
        type_name: impl Into<Cow<'a, str>>,
        resolve: impl Fn(&Field) -> Value<'a> + 'a,
    ) -> Self {
        Self { type_name: type_name.into(), resolve: Box::new(resolve) }
    }

    pub(super) fn id(&self) -> Option<String> {
        self.leaf("id")?.as_str().map(str::to_owned)
    }

    /// The value of a scalar field that takes no arguments.
    pub(super) fn leaf(&self, name: &str) -> Option<JsonValue> {
        match (self.resolve)(&Field { name, returns: "", arguments: Arguments(None) }) {
            Value::Leaf(value) => Some(value),
            _ => None,
        }
    }

    /// With another value for one field.
    pub(super) fn replacing(self, name: &'a str, value: impl Fn() -> Value<'a> + 'a) -> Self {
        let Self { type_name, resolve } = self;
        Self::new(type_name, move |field| if field.name == name { value() } else { resolve(field) })
    }
}

impl ObjectValue for Object<'_> {
    fn type_name(&self) -> &str {
        &self.type_name
    }

    fn resolve_field<'a>(
        &'a self,
        info: &'a ResolveInfo<'a>,
    ) -> Result<ResolvedValue<'a>, FieldError> {
        let field = Field {
            name: info.field_name(),
            returns: info.field_definition().ty.inner_named_type(),
            arguments: Arguments(Some(info.arguments())),
        };
        match (self.resolve)(&field) {
            Value::Failed(failure) => Err(FieldError { message: failure.marked() }),
            Value::Unresolved => Err(self.unknown_field_error(info)),
            value => Ok(resolved(value)),
        }
    }
}

fn resolved<'a, 'v: 'a>(value: Value<'v>) -> ResolvedValue<'a> {
    match value {
        Value::Leaf(json) => ResolvedValue::Leaf(json),
        Value::Object(object) => ResolvedValue::object(object),
        Value::List(items) => {
            ResolvedValue::list(items.into_iter().map(resolved).collect::<Vec<_>>())
        }
        // An `Err` among the items would null the whole list. An object of no known type nulls
        // only its own place, and its name ends up in the message.
        Value::Failed(failure) => {
            ResolvedValue::object(Object::new(failure.marked(), |_| Value::Unresolved))
        }
        Value::Null | Value::Unresolved => ResolvedValue::null(),
    }
}

impl Failure {
    pub(super) fn not_found(what: &str) -> Self {
        Self { error_type: Some("NOT_FOUND"), message: format!("Could not resolve to {what}.") }
    }

    fn marked(&self) -> String {
        format!("{MARK}{}:{}{MARK}", self.error_type.unwrap_or_default(), self.message)
    }
}

/// The executor's error as GitHub writes it, with the type of the [`Failure`] behind it.
pub(super) fn error_json(error: &GraphQLError) -> serde_json::Value {
    let mut json = json!(error);
    let marked = error.message.split_once(MARK).and_then(|(_, rest)| rest.rsplit_once(MARK));
    if let Some((error_type, message)) = marked.and_then(|(it, _)| it.split_once(':')) {
        json["message"] = message.into();
        if !error_type.is_empty() {
            json["type"] = error_type.into();
        }
    }
    json
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl From<&String> for Value<'_> {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

macro_rules! leaves {
    ($($type:ty),*) => {$(
        impl From<$type> for Value<'_> {
            fn from(value: $type) -> Self {
                Self::Leaf(value.into())
            }
        }
    )*};
}

leaves!(bool, f64, u64, usize, &str, String);
