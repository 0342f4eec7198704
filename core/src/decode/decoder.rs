//! Rows of a page to an Arrow batch.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int32Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use arrow_schema::{Schema, SchemaRef};
use serde::{Deserialize, Serialize};

use super::column::UTC;
use super::leaf::{self, NULL};
use super::page::List;
use super::{Column, ColumnSource, FieldIndex, Projection, Projections, Row, Type, path};
use crate::error::Result;

/// The repository or owner that rows belong to, as GitHub spells it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RepoRef {
    #[serde(default)]
    pub(crate) id: u64,
    #[serde(alias = "login")]
    pub(crate) full_name: String,
}

#[derive(Debug)]
pub(crate) struct Decoder {
    pub(crate) schema: SchemaRef,
    columns: Vec<Plan>,
}

#[derive(Debug)]
struct Plan {
    column: Column,
    /// The first that has a value counts.
    places: Vec<Place>,
    companions: Vec<Place>,
}

#[derive(Debug)]
struct Place {
    field: FieldIndex,
    /// For a list: the one path to take from each element.
    element: Option<Projection>,
}

impl Decoder {
    /// Adds the columns' paths to `projections`.
    pub(crate) fn new(columns: &[Column], projections: &mut Projections) -> Self {
        let mut places = |source: Option<ColumnSource>| {
            let wanted = source.map(|source| projections.want(source, false)).unwrap_or_default();
            let place = |(field, path): (FieldIndex, &'static str)| {
                let element = path.split_once("[].").map(|(_, field)| {
                    let mut element = Projection::default();
                    element.field(path::steps(field).filter_map(path::Step::key));
                    element
                });
                Place { field, element }
            };
            wanted.into_iter().map(place).collect()
        };
        let plan = |column: &Column| Plan {
            column: *column,
            places: places(Some(column.source)),
            companions: places(column.companion),
        };
        Self {
            schema: Arc::new(Schema::new(columns.iter().map(Column::field).collect::<Vec<_>>())),
            columns: columns.iter().map(plan).collect(),
        }
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().map(|plan| &plan.column)
    }

    pub(crate) fn needs_repo(&self) -> bool {
        self.columns().any(|it| matches!(it.source, ColumnSource::RepoName | ColumnSource::RepoId))
    }

    /// A value that does not fit its column is null, and is passed to `odd`.
    pub(crate) fn batch<'a>(
        &self,
        rows: &[Row<'a>],
        repo: Option<&RepoRef>,
        mut odd: impl FnMut(&Column, Row<'a>),
    ) -> Result<RecordBatch> {
        let repo = repo.map(|it| [leaf::quote(&it.full_name), it.id.to_string()]);
        let arrays = self.columns.iter().map(|plan| -> ArrayRef {
            let mut cells = Cells { plan, repo: repo.as_ref(), rows, odd: &mut odd };
            match plan.column.data_type {
                Type::Int32 => Arc::new(cells.collect::<Int32Array, i32>(|c| leaf::integer(&c))),
                Type::Int64 => Arc::new(cells.collect::<Int64Array, i64>(|c| leaf::integer(&c))),
                Type::Float64 => Arc::new(cells.collect::<Float64Array, f64>(|c| c.parse().ok())),
                Type::Boolean => Arc::new(cells.collect::<BooleanArray, bool>(|c| c.parse().ok())),
                Type::Json => Arc::new(texts(cells.collect(Some))),
                Type::Text => Arc::new(texts(cells.collect(|cell| match cell {
                    Cow::Borrowed(json) => leaf::text(json),
                    Cow::Owned(json) => leaf::text(&json).map(|text| text.into_owned().into()),
                }))),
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

/// In a buffer of the right size, which neither moves as it grows nor wastes memory.
fn texts(values: Vec<Option<Cow<'_, str>>>) -> StringArray {
    let bytes = values.iter().flatten().map(|text| text.len()).sum();
    let mut builder = StringBuilder::with_capacity(values.len(), bytes);
    builder.extend(values);
    builder.finish()
}

/// One column's values in some rows.
struct Cells<'a, 'b> {
    plan: &'b Plan,
    /// The JSON of its name and of its id.
    repo: Option<&'b [String; 2]>,
    rows: &'b [Row<'a>],
    odd: &'b mut dyn FnMut(&Column, Row<'a>),
}

impl<'a, 'b> Cells<'a, 'b> {
    fn collect<A: FromIterator<Option<T>>, T>(
        &mut self,
        convert: impl Fn(Cow<'b, str>) -> Option<T>,
    ) -> A {
        let rows = self.rows.iter();
        rows.map(|row| {
            let value = match self.json(*row) {
                Some(json) if json == NULL => return None,
                json => json.and_then(&convert),
            };
            if value.is_none() {
                (self.odd)(&self.plan.column, *row);
            }
            value
        })
        .collect()
    }

    /// None if the value is odd.
    fn json(&self, row: Row<'a>) -> Option<Cow<'b, str>> {
        let Plan { column, places, companions } = self.plan;
        let json = match column.source {
            ColumnSource::RepoName => self.repo.map(|[name, _]| name.into()),
            ColumnSource::RepoId => self.repo.map(|[_, id]| id.into()),
            ColumnSource::Position => Some(row.position.to_string().into()),
            _ => match first(places, row) {
                Some((list, Some(element))) if !matches!(list, NULL | "[]") => {
                    Some(pluck(list, element)?.into())
                }
                found => found.map(|(json, _)| Cow::Borrowed(json)),
            },
        };
        match (column.rule, json) {
            (None, json) => Some(json.unwrap_or(NULL.into())),
            (Some(rule), None) => Some(rule.if_missing.into()),
            (Some(rule), Some(json)) if json == NULL => Some(rule.if_null.into()),
            (Some(rule), Some(json)) => {
                let companion = first(companions, row).map_or(NULL, |(json, _)| json);
                (rule.apply)(&json, companion).map(Cow::Owned)
            }
        }
    }
}

/// The first value that is not null, or else the first null.
fn first<'a, 'p>(places: &'p [Place], row: Row<'a>) -> Option<(&'a str, Option<&'p Projection>)> {
    let present = places.iter().filter_map(|it| Some((row.json(it.field)?, it.element.as_ref())));
    present.min_by_key(|(json, _)| *json == NULL)
}

/// A compact list of one field of each element. A label may be its bare name instead.
fn pluck(list: &str, element: &Projection) -> Option<String> {
    let mut fields = List::parse(list, element, None).ok()?.cells;
    if fields.contains(&"") {
        for (field, item) in fields.iter_mut().zip(leaf::list(list)?).filter(|it| it.0.is_empty()) {
            *field = if item.get().starts_with('{') { NULL } else { item.get() };
        }
    }
    let mut compact =
        String::with_capacity(fields.iter().map(|it| it.len() + 1).sum::<usize>() + 2);
    compact.push('[');
    for (index, field) in fields.into_iter().enumerate() {
        compact.push_str(if index == 0 { "" } else { "," });
        match leaf::text(field) {
            Some(Cow::Owned(unescaped)) => compact.push_str(&leaf::quote(&unescaped)),
            _ => compact.push_str(field),
        }
    }
    Some(compact + "]")
}
