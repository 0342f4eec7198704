//! A table's columns, for a destination whose own types cannot give them back exactly.

use arrow_schema::{Field, Schema, SchemaRef};
use serde::{Deserialize, Serialize};

/// Stored as a list of each column's name, type, and whether it can be null.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<Column>", into = "Vec<Column>")]
pub(crate) struct Columns(pub(crate) SchemaRef);

type Column = (String, String, bool);

impl TryFrom<Vec<Column>> for Columns {
    type Error = arrow_schema::ArrowError;

    fn try_from(columns: Vec<Column>) -> Result<Self, Self::Error> {
        let field = |(name, data_type, is_nullable): Column| {
            Ok(Field::new(name, data_type.parse()?, is_nullable))
        };
        let fields = columns.into_iter().map(field).collect::<Result<Vec<_>, Self::Error>>()?;
        Ok(Self(Schema::new(fields).into()))
    }
}

impl From<Columns> for Vec<Column> {
    fn from(Columns(schema): Columns) -> Self {
        let fields = schema.fields().iter();
        fields.map(|it| (it.name().clone(), it.data_type().to_string(), it.is_nullable())).collect()
    }
}
