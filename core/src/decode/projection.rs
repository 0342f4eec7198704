//! The paths that a read needs, as a tree, and the pass that finds them in an item.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::ColumnSource;
use super::path::{self, Step};

/// The place of one path's value in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FieldIndex {
    pub(super) of_parent: bool,
    pub(super) index: usize,
}

/// What a read needs of each item, and of its parent.
#[derive(Debug)]
pub(crate) struct Projections {
    pub(crate) item: Projection,
    pub(crate) parent: Projection,
}

#[derive(Debug, Default)]
pub(crate) struct Projection {
    root: Node,
    pub(super) width: usize,
    pub(super) of_parent: bool,
    /// The list holds GraphQL edges, each with its item under `node`.
    pub(crate) in_edges: bool,
    /// The paths as they were declared, from which a GraphQL query is made.
    pub(crate) wanted: Vec<Wanted>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted {
    pub(crate) path: &'static str,
    pub(crate) on_edge: bool,
    /// The scan depends on it, and not just a column.
    pub(crate) is_required: bool,
}

#[derive(Debug, Default)]
struct Node {
    field: Option<FieldIndex>,
    /// Few enough that a search beats hashing.
    fields: Vec<(&'static str, Node)>,
}

impl Default for Projections {
    fn default() -> Self {
        Self {
            item: Projection::default(),
            parent: Projection { of_parent: true, ..Projection::default() },
        }
    }
}

impl Projections {
    /// A field for each alternative of the source's path.
    pub(super) fn want(
        &mut self,
        source: ColumnSource,
        is_required: bool,
    ) -> Vec<(FieldIndex, &'static str)> {
        let projection = if matches!(source, ColumnSource::Parent(_)) {
            &mut self.parent
        } else {
            &mut self.item
        };
        let on_edge = matches!(source, ColumnSource::Edge(_));
        let paths = source.path().into_iter().flat_map(path::alternatives);
        paths.map(|path| (projection.want(Wanted { path, on_edge, is_required }), path)).collect()
    }

    /// The field of a value that the scan depends on. None if the source is not in the JSON.
    pub(crate) fn required(&mut self, source: ColumnSource) -> Option<FieldIndex> {
        if let ColumnSource::Git(field) = source {
            // It stays empty, and serves to tell a bound's column from the cursor.
            return Some(self.item.field([field.note()]));
        }
        self.want(source, true).first().map(|(field, _)| *field)
    }
}

impl Projection {
    pub(crate) fn want(&mut self, wanted: Wanted) -> FieldIndex {
        self.wanted.push(wanted);
        let steps = path::steps(wanted.path).take_while(|step| *step != Step::Elements);
        let node = (self.in_edges && !wanted.on_edge).then_some("node");
        self.field(node.into_iter().chain(steps.filter_map(Step::key)))
    }

    /// The field at the end of these keys.
    pub(crate) fn field(&mut self, keys: impl IntoIterator<Item = &'static str>) -> FieldIndex {
        let mut node = &mut self.root;
        for name in keys {
            let index = node.fields.iter().position(|(known, _)| *known == name);
            let index = index.unwrap_or_else(|| {
                node.fields.push((name, Node::default()));
                node.fields.len() - 1
            });
            node = &mut node.fields[index].1;
        }
        *node.field.get_or_insert_with(|| {
            self.width += 1;
            FieldIndex { of_parent: self.of_parent, index: self.width - 1 }
        })
    }

    /// Reads one item into `cells`, which has an empty string for each field.
    pub(super) fn fill<'a, 'de>(&'a self, cells: &'a mut [&'de str]) -> Fill<'a, 'de> {
        Fill { node: &self.root, cells }
    }
}

pub(super) struct Fill<'a, 'de> {
    node: &'a Node,
    cells: &'a mut [&'de str],
}

impl<'de> DeserializeSeed<'de> for Fill<'_, 'de> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        let Some(field) = self.node.field else { return deserializer.deserialize_any(self) };
        let json = <&RawValue>::deserialize(deserializer)?;
        self.cells[field.index] = json.get();
        if self.node.fields.is_empty() || !json.get().starts_with('{') {
            return Ok(());
        }
        json.deserialize_map(self).map_err(serde::de::Error::custom)
    }
}

/// Where an object should be, anything else leaves its fields missing.
macro_rules! ignore {
    ($($method:ident($($value:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $value)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Fill<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(field) = map.next_key_seed(self.node)? {
            match field {
                Some(node) => map.next_value_seed(Fill { node, cells: self.cells })?,
                None => map.next_value().map(|IgnoredAny| ())?,
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<(), A::Error> {
        IgnoredAny.visit_seq(seq).map(|IgnoredAny| ())
    }

    ignore!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}

/// Looks a key up among a node's fields, without copying it.
impl<'a, 'de> DeserializeSeed<'de> for &'a Node {
    type Value = Option<&'a Node>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        // As a string, a lone surrogate in it would fail the page.
        deserializer.deserialize_bytes(self)
    }
}

impl<'a> Visitor<'_> for &'a Node {
    type Value = Option<&'a Node>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<Self::Value, E> {
        Ok(self.fields.iter().find(|(name, _)| name.as_bytes() == key).map(|(_, node)| node))
    }
}
