//! The declaration of a column.

use arrow_schema::{DataType, Field, TimeUnit};

use super::GitField;
use super::path::{self, Step};
use super::rules::Rule;

/// Only this spelling matches a `timestamp` contract in pz.
pub(super) const UTC: &str = "+00:00";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(crate) data_type: Type,
    pub(crate) source: ColumnSource,
    pub(crate) rule: Option<Rule>,
    /// A second value for the rule.
    pub(crate) companion: Option<ColumnSource>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Int32,
    Int64,
    Float64,
    Boolean,
    Text,
    /// JSON as text, since pz stages no nested type.
    Json,
    Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ColumnSource {
    /// A [path](super::path) in the item; empty for all of it.
    Item(&'static str),
    /// A path in the item's parent. The parent of a GraphQL list's own rows is what holds the list.
    Parent(&'static str),
    /// A field of the GraphQL edge that holds the item.
    Edge(&'static str),
    /// The item's place among its parent's children, from 1.
    Position,
    /// The repository's or the owner's.
    RepoName,
    RepoId,
    Git(GitField),
}

impl ColumnSource {
    pub(crate) fn path(self) -> Option<&'static str> {
        match self {
            Self::Item(path) | Self::Parent(path) | Self::Edge(path) => Some(path),
            Self::Position | Self::RepoName | Self::RepoId | Self::Git(_) => None,
        }
    }
}

macro_rules! constructors {
    ($($function:ident => $data_type:ident),*) => {$(
        pub(crate) const fn $function(name: &'static str, path: &'static str) -> Column {
            Column::new(name, Type::$data_type, ColumnSource::Item(path))
        }
    )*};
}

constructors!(
    int32 => Int32, int64 => Int64, float64 => Float64, boolean => Boolean, text => Text,
    json => Json, timestamp => Timestamp
);

impl Column {
    pub(crate) const fn new(name: &'static str, data_type: Type, source: ColumnSource) -> Self {
        Self { name, data_type, source, rule: None, companion: None }
    }

    pub(crate) const fn by(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    pub(crate) const fn with(self, companion: ColumnSource) -> Self {
        Self { companion: Some(companion), ..self }
    }

    /// Looks for the path in the item's parent.
    pub(crate) const fn of_parent(self) -> Self {
        match self.source {
            ColumnSource::Item(path) => Self { source: ColumnSource::Parent(path), ..self },
            _ => self,
        }
    }

    /// Whether its value comes by way of the field or the type with this name.
    pub(crate) fn depends_on(&self, name: &str) -> bool {
        let sources = [self.source].into_iter().chain(self.companion);
        let paths = sources.filter_map(ColumnSource::path).flat_map(path::alternatives);
        paths.flat_map(path::steps).any(|step| match step {
            Step::On(types) => types.split(',').any(|it| it == name),
            step => step.key() == Some(name),
        })
    }

    /// Every field is nullable: GitHub sends null even where its description says otherwise.
    pub(crate) fn field(&self) -> Field {
        let data_type = match self.data_type {
            Type::Int32 => DataType::Int32,
            Type::Int64 => DataType::Int64,
            Type::Float64 => DataType::Float64,
            Type::Boolean => DataType::Boolean,
            Type::Text | Type::Json => DataType::Utf8,
            Type::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, Some(UTC.into())),
        };
        Field::new(self.name, data_type, true)
    }
}

impl Type {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Int32 => "int32",
            Self::Int64 => "int64",
            Self::Float64 => "float64",
            Self::Boolean => "boolean",
            Self::Text => "text",
            Self::Json => "json",
            Self::Timestamp => "timestamp",
        }
    }
}
