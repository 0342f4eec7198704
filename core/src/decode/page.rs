//! A list of items, with the place of each value that its projection names.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{
    DeserializeSeed, Deserializer, Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor,
};

use super::leaf::{self, NULL};
use super::{FieldIndex, Projection};
use crate::error::Result;
use crate::time::Time;

/// A hundred times what GitHub sends. Tiny items would otherwise take far more memory than text.
const MAX_ITEMS: usize = 10_000;

/// The names in an object that wraps a list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wrapper {
    pub(crate) list: &'static str,
    pub(crate) total: &'static str,
}

#[derive(Debug)]
pub(crate) struct Page {
    text: String,
    /// Row after row; an empty range is a missing value.
    cells: Vec<Range<usize>>,
    width: usize,
    of_parents: bool,
    /// The length of the whole list, by its wrapper.
    pub(crate) total: Option<usize>,
}

/// An item, its parent, or both.
#[derive(Clone, Copy, Default)]
pub(crate) struct Row<'a> {
    item: Cells<'a>,
    parent: Cells<'a>,
    pub(super) position: usize,
}

#[derive(Clone, Copy, Default)]
struct Cells<'a> {
    text: &'a str,
    places: &'a [Range<usize>],
}

impl<'a> Cells<'a> {
    fn all(self) -> impl Iterator<Item = &'a str> {
        self.places.iter().map(|place| &self.text[place.clone()])
    }
}

/// What tells a row from the others of its list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Number(i64),
    Text(Box<str>),
}

impl Page {
    /// Takes a bare list also where a wrapper is expected.
    pub(crate) fn parse(
        text: String,
        projection: &Projection,
        wrapper: Option<Wrapper>,
    ) -> Result<Self> {
        let list = List::parse(&text, projection, wrapper)?;
        let place = |cell: &&str| match cell.len() {
            0 => 0..0,
            length => {
                let start = cell.as_ptr().addr() - text.as_ptr().addr();
                start..start + length
            }
        };
        let (cells, total) = (list.cells.iter().map(place).collect(), list.total);
        Ok(Self {
            text,
            cells,
            width: projection.width.max(1),
            of_parents: projection.of_parent,
            total,
        })
    }

    /// Adds the rows of a page of the same projection.
    pub(crate) fn append(&mut self, other: &Self) {
        let shift = self.text.len();
        self.text.push_str(&other.text);
        self.cells.extend(other.cells.iter().map(|cell| cell.start + shift..cell.end + shift));
    }

    /// The JSON that it was made from.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len() / self.width
    }

    pub(crate) fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + Clone {
        (0..self.len()).map(|index| self.row(index))
    }

    pub(crate) fn row(&self, index: usize) -> Row<'_> {
        let cells =
            Cells { text: &self.text, places: &self.cells[index * self.width..][..self.width] };
        match self.of_parents {
            true => Row { parent: cells, ..Row::default() },
            false => Row { item: cells, ..Row::default() },
        }
    }
}

impl<'a> Row<'a> {
    pub(crate) fn under(self, parent: Self, position: usize) -> Self {
        Self { parent: parent.parent, position, ..self }
    }

    /// The JSON of a value, which may be `null`.
    pub(crate) fn json(self, field: FieldIndex) -> Option<&'a str> {
        let cells = if field.of_parent { self.parent } else { self.item };
        Some(&cells.text[cells.places.get(field.index)?.clone()]).filter(|json| !json.is_empty())
    }

    pub(crate) fn integer(self, field: FieldIndex) -> Option<i64> {
        leaf::integer(self.json(field)?)
    }

    pub(crate) fn has(self, field: FieldIndex) -> bool {
        self.json(field).is_some_and(|json| json != NULL)
    }

    pub(crate) fn text(self, field: FieldIndex) -> Option<Cow<'a, str>> {
        leaf::text(self.json(field)?)
    }

    pub(crate) fn time(self, field: impl Into<Option<FieldIndex>>) -> Option<Time> {
        leaf::time(self.json(field.into()?)?)
    }

    /// Whether the list has something other than an item in this place.
    pub(crate) fn is_blank(self) -> bool {
        self.item.all().all(|json| matches!(json, "" | NULL))
    }

    /// A row without its key is known by all that was read of it.
    pub(crate) fn key(self, fields: &[FieldIndex]) -> Key {
        if let [field] = fields
            && let Some(number) = self.integer(*field)
        {
            return Key::Number(number);
        }
        let parts: Vec<_> = if fields.iter().all(|field| self.has(*field)) {
            fields.iter().filter_map(|field| self.json(*field)).collect()
        } else {
            self.item.all().collect()
        };
        Key::Text(parts.join(",").into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write!(f, "{text:.100}"),
        }
    }
}

pub(super) struct List<'a, 'de> {
    projection: &'a Projection,
    wrapper: Option<Wrapper>,
    /// Row after row; an empty text is a missing value.
    pub(super) cells: Vec<&'de str>,
    total: Option<usize>,
}

impl<'a, 'de> List<'a, 'de> {
    pub(super) fn parse(
        json: &'de str,
        projection: &'a Projection,
        wrapper: Option<Wrapper>,
    ) -> Result<Self> {
        let mut list = Self { projection, wrapper, cells: Vec::new(), total: None };
        let mut deserializer = serde_json::Deserializer::from_str(json);
        deserializer.deserialize_any(&mut list)?;
        deserializer.end()?;
        Ok(list)
    }
}

impl<'de> DeserializeSeed<'de> for &mut List<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for &mut List<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        loop {
            let start = self.cells.len();
            self.cells.resize(start + self.projection.width, "");
            if items.next_element_seed(self.projection.fill(&mut self.cells[start..]))?.is_none() {
                self.cells.truncate(start);
                return Ok(());
            }
            if start >= MAX_ITEMS * self.projection.width {
                return Err(A::Error::custom(format_args!("over {MAX_ITEMS} items on a page")));
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let wrapper = self.wrapper.ok_or_else(|| A::Error::custom("an object, not a list"))?;
        let mut found = false;
        while let Some(name) = fields.next_key::<String>()? {
            if name == wrapper.list {
                fields.next_value_seed(&mut *self)?;
                found = true;
            } else if name == wrapper.total {
                self.total =
                    leaf::integer(fields.next_value::<&serde_json::value::RawValue>()?.get());
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        if found { Ok(()) } else { Err(A::Error::missing_field(wrapper.list)) }
    }
}
