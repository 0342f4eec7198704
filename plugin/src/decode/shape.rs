//! The paths that a read needs, as a tree, and the pass that finds them in an item.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The place of one path's value in a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(pub(super) usize);

#[derive(Debug, Default)]
pub(crate) struct Shape {
    root: Node,
    pub(super) width: usize,
}

#[derive(Debug, Default)]
struct Node {
    slot: Option<Slot>,
    /// Few enough that a search beats hashing.
    fields: Vec<(&'static str, Node)>,
}

impl Shape {
    /// Adds a dotted path, unless it is there already.
    pub(crate) fn slot(&mut self, path: &'static str) -> Slot {
        let mut node = &mut self.root;
        for name in path.split_terminator('.') {
            let index = node.fields.iter().position(|(known, _)| *known == name);
            let index = index.unwrap_or_else(|| {
                node.fields.push((name, Node::default()));
                node.fields.len() - 1
            });
            node = &mut node.fields[index].1;
        }
        *node.slot.get_or_insert_with(|| {
            self.width += 1;
            Slot(self.width - 1)
        })
    }

    /// Reads one item into `cells`, which has an empty string for each slot.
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
        let Some(slot) = self.node.slot else { return deserializer.deserialize_any(self) };
        let json = <&RawValue>::deserialize(deserializer)?;
        self.cells[slot.0] = json.get();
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
