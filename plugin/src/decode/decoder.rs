//! Rows of a page to an Arrow batch.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Int32Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use arrow_schema::{Schema, SchemaRef};
use serde::Deserialize;
use serde::de::DeserializeSeed;

use super::column::UTC;
use super::leaf::{self, NULL};
use super::{Column, Row, Shape, Slot, Source, Type};
use crate::error::Result;

/// The repository that rows belong to, as GitHub spells it.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Repository {
    pub(crate) id: u64,
    pub(crate) full_name: String,
}

#[derive(Debug)]
pub(crate) struct Decoder {
    pub(crate) schema: SchemaRef,
    columns: Vec<(Column, Place)>,
}

/// Where a column's JSON comes from.
#[derive(Debug)]
enum Place {
    Cell(Slot),
    /// The one path of the shape, from each element of a list.
    Elements(Slot, Shape),
    RepositoryName,
    RepositoryId,
}

impl Decoder {
    /// Adds the columns' paths to `shape`.
    pub(crate) fn new(columns: &[Column], shape: &mut Shape) -> Self {
        let mut place = |source| match source {
            Source::RepositoryName => Place::RepositoryName,
            Source::RepositoryId => Place::RepositoryId,
            Source::Item(path) => match path.split_once("[].") {
                None => Place::Cell(shape.slot(path)),
                Some((list, field)) => {
                    let mut element = Shape::default();
                    element.slot(field);
                    Place::Elements(shape.slot(list), element)
                }
            },
        };
        Self {
            schema: Arc::new(Schema::new(columns.iter().map(Column::field).collect::<Vec<_>>())),
            columns: columns.iter().map(|column| (*column, place(column.source))).collect(),
        }
    }

    pub(crate) fn needs_repository(&self) -> bool {
        let named = |place: &Place| matches!(place, Place::RepositoryName | Place::RepositoryId);
        self.columns.iter().any(|(_, place)| named(place))
    }

    /// A value that does not fit its column is null, and is passed to `odd`.
    pub(crate) fn batch<'a>(
        &self,
        rows: &[Row<'a>],
        repository: Option<&Repository>,
        mut odd: impl FnMut(&Column, Row<'a>),
    ) -> Result<RecordBatch> {
        let arrays = self.columns.iter().map(|(column, place)| -> ArrayRef {
            let mut cells = Cells { column, place, repository, rows, odd: &mut odd };
            match column.data_type {
                Type::Int32 => Arc::new(cells.collect::<Int32Array, i32>(|c| leaf::integer(&c))),
                Type::Int64 => Arc::new(cells.collect::<Int64Array, i64>(|c| leaf::integer(&c))),
                Type::Boolean => Arc::new(cells.collect::<BooleanArray, bool>(|c| c.parse().ok())),
                Type::Json => Arc::new(cells.collect::<StringArray, _>(Some)),
                Type::Text => Arc::new(cells.collect::<StringArray, _>(|cell| match cell {
                    Cow::Borrowed(json) => leaf::text(json),
                    Cow::Owned(json) => leaf::text(&json).map(|text| text.into_owned().into()),
                })),
                Type::Timestamp => {
                    let micros = |cell: Cow<'_, str>| leaf::time(&cell).map(|time| time.micros());
                    Arc::new(
                        cells.collect::<TimestampMicrosecondArray, _>(micros).with_timezone(UTC),
                    )
                }
            }
        });
        Ok(RecordBatch::try_new(self.schema.clone(), arrays.collect())?)
    }
}

/// One column's values in some rows.
struct Cells<'a, 'b> {
    column: &'b Column,
    place: &'b Place,
    repository: Option<&'b Repository>,
    rows: &'b [Row<'a>],
    odd: &'b mut dyn FnMut(&Column, Row<'a>),
}

impl<'a> Cells<'a, '_> {
    fn collect<A: FromIterator<Option<T>>, T>(
        &mut self,
        convert: impl Fn(Cow<'a, str>) -> Option<T>,
    ) -> A {
        let rows = self.rows.iter();
        rows.map(|row| {
            let value = match self.json(*row) {
                Some(json) if json == NULL => return None,
                json => json.and_then(&convert),
            };
            if value.is_none() {
                (self.odd)(self.column, *row);
            }
            value
        })
        .collect()
    }

    /// None if the value is odd.
    fn json(&self, row: Row<'a>) -> Option<Cow<'a, str>> {
        let json = match self.place {
            Place::Cell(slot) => row.json(*slot).map(Cow::Borrowed),
            Place::Elements(slot, element) => match row.json(*slot) {
                Some(list) if list != NULL => Some(pluck(list, element)?.into()),
                absent => absent.map(Cow::Borrowed),
            },
            Place::RepositoryName => self.repository.map(|it| leaf::quote(&it.full_name).into()),
            Place::RepositoryId => self.repository.map(|it| it.id.to_string().into()),
        };
        match (self.column.rule, json) {
            (None, json) => Some(json.unwrap_or(NULL.into())),
            (Some(rule), None) => Some(rule.if_missing.into()),
            (Some(rule), Some(json)) if json == NULL => Some(rule.if_null.into()),
            (Some(rule), Some(json)) => (rule.apply)(&json).map(Cow::Owned),
        }
    }
}

/// A compact list of one field of each element. A label may be its bare name instead.
fn pluck(list: &str, element: &Shape) -> Option<String> {
    let field = |item: &serde_json::value::RawValue| {
        let mut cell = [if item.get().starts_with('{') { NULL } else { item.get() }];
        if item.get().starts_with('{') {
            element.fill(&mut cell).deserialize(item).ok()?;
        }
        Some(leaf::text(cell[0]).map_or_else(|| cell[0].to_owned(), |text| leaf::quote(&text)))
    };
    let fields = leaf::list(list)?.into_iter().map(field).collect::<Option<Vec<_>>>()?;
    Some(format!("[{}]", fields.join(",")))
}
