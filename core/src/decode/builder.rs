//! Rows that do not come from JSON, written straight into Arrow builders.

use std::borrow::Cow;

use arrow_array::builder::{
    ArrayBuilder, BooleanBuilder, Float64Builder, Int32Builder, Int64Builder, StringBuilder,
    TimestampMicrosecondBuilder,
};
use arrow_array::{ArrayRef, RecordBatch};

use super::column::UTC;
use super::{Column, Decoder, Type};
use crate::error::Result;
use crate::time::Time;

const FULL_ROWS: usize = 8192;
const FULL_BYTES: usize = 4 << 20;

pub(crate) enum Cell<'a> {
    Null,
    Integer(i64),
    Boolean(bool),
    Text(Cow<'a, str>),
    Time(Time),
}

macro_rules! cells_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl<'a> From<$source> for Cell<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

cells_from!(
    i64 => Integer, bool => Boolean, &'a str => Text, &'a String => Text, String => Text,
    Time => Time
);

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

enum Builder {
    Int32(Int32Builder),
    Int64(Int64Builder),
    Float64(Float64Builder),
    Boolean(BooleanBuilder),
    Text(StringBuilder),
    Timestamp(TimestampMicrosecondBuilder),
}

pub(crate) struct BatchBuilder<'a> {
    decoder: &'a Decoder,
    builders: Vec<Builder>,
    rows: usize,
    bytes: usize,
}

impl<'a> BatchBuilder<'a> {
    pub(crate) fn new(decoder: &'a Decoder) -> Self {
        let builder = |column: &Column| match column.data_type {
            Type::Int32 => Builder::Int32(Int32Builder::new()),
            Type::Int64 => Builder::Int64(Int64Builder::new()),
            Type::Float64 => Builder::Float64(Float64Builder::new()),
            Type::Boolean => Builder::Boolean(BooleanBuilder::new()),
            Type::Text | Type::Json => Builder::Text(StringBuilder::new()),
            Type::Timestamp => {
                Builder::Timestamp(TimestampMicrosecondBuilder::new().with_timezone(UTC))
            }
        };
        Self { decoder, builders: decoder.columns().map(builder).collect(), rows: 0, bytes: 0 }
    }

    pub(crate) fn push<'c>(&mut self, cell: impl Fn(&Column) -> Cell<'c>) {
        for (column, builder) in self.decoder.columns().zip(&mut self.builders) {
            match (builder, cell(column)) {
                (Builder::Int32(to), Cell::Integer(it)) => to.append_option(it.try_into().ok()),
                (Builder::Int64(to), Cell::Integer(it)) => to.append_value(it),
                (Builder::Boolean(to), Cell::Boolean(it)) => to.append_value(it),
                (Builder::Timestamp(to), Cell::Time(it)) => to.append_value(it.micros()),
                // Arrow's offsets have 32 bits.
                (Builder::Text(to), Cell::Text(it)) if it.len() < 1 << 30 => {
                    self.bytes += it.len();
                    to.append_value(it);
                }
                (Builder::Int32(to), _) => to.append_null(),
                (Builder::Int64(to), _) => to.append_null(),
                (Builder::Float64(to), _) => to.append_null(),
                (Builder::Boolean(to), _) => to.append_null(),
                (Builder::Timestamp(to), _) => to.append_null(),
                (Builder::Text(to), _) => to.append_null(),
            }
        }
        self.rows += 1;
    }

    pub(crate) fn is_full(&self) -> bool {
        self.rows >= FULL_ROWS || self.bytes >= FULL_BYTES
    }

    /// The rows so far. It is then empty again.
    pub(crate) fn take(&mut self) -> Result<RecordBatch> {
        let finish = |builder: &mut Builder| -> ArrayRef {
            match builder {
                Builder::Int32(it) => ArrayBuilder::finish(it),
                Builder::Int64(it) => ArrayBuilder::finish(it),
                Builder::Float64(it) => ArrayBuilder::finish(it),
                Builder::Boolean(it) => ArrayBuilder::finish(it),
                Builder::Text(it) => ArrayBuilder::finish(it),
                Builder::Timestamp(it) => ArrayBuilder::finish(it),
            }
        };
        (self.rows, self.bytes) = (0, 0);
        let arrays = self.builders.iter_mut().map(finish).collect();
        Ok(RecordBatch::try_new(self.decoder.schema.clone(), arrays)?)
    }
}
