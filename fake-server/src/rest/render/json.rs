//! Writes JSON straight into a buffer.
//!
//! serde would need a struct for each shape, and cannot embed bytes that are not valid JSON.

use std::fmt::Arguments;
use std::io::Write;

use crate::{Time, format_time, node_id};

pub(crate) trait Json {
    fn write(self, out: &mut Vec<u8>);
}

pub(crate) struct Object<'a> {
    out: &'a mut Vec<u8>,
    is_empty: bool,
}

impl Object<'_> {
    pub(crate) fn put(&mut self, name: &str, value: impl Json) {
        self.out.extend_from_slice(if self.is_empty { b"\"" } else { b",\"" });
        self.is_empty = false;
        self.out.extend_from_slice(name.as_bytes());
        self.out.extend_from_slice(b"\":");
        value.write(self.out);
    }

    pub(crate) fn ids(&mut self, node_prefix: &str, id: u64) {
        self.put("id", id);
        self.put("node_id", node_id(node_prefix, id));
    }

    pub(crate) fn times(&mut self, created_at: Time, updated_at: Time) {
        self.put("created_at", time(created_at));
        self.put("updated_at", time(updated_at));
    }

    /// Adds members that never vary, already written as JSON.
    pub(crate) fn fixed(&mut self, members: &str) {
        if !std::mem::take(&mut self.is_empty) {
            self.out.push(b',');
        }
        self.out.extend_from_slice(members.as_bytes());
    }

    /// Adds, for each name and suffix, the URL made of `base` and that suffix.
    pub(crate) fn urls(&mut self, base: &str, suffixes: &[(&str, &str)]) {
        for (name, suffix) in suffixes {
            self.put(name, format_args!("{base}{suffix}"));
        }
    }
}

struct Writer<F>(F);

impl<F: FnOnce(&mut Vec<u8>)> Json for Writer<F> {
    fn write(self, out: &mut Vec<u8>) {
        self.0(out);
    }
}

pub(crate) fn object(members: impl FnOnce(&mut Object)) -> impl Json {
    Writer(|out: &mut Vec<u8>| {
        out.push(b'{');
        members(&mut Object { out, is_empty: true });
        out.push(b'}');
    })
}

pub(crate) fn array(items: impl IntoIterator<Item: Json>) -> impl Json {
    Writer(|out: &mut Vec<u8>| {
        out.push(b'[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            item.write(out);
        }
        out.push(b']');
    })
}

pub(crate) fn empty_array() -> impl Json {
    raw(b"[]")
}

pub(crate) fn raw(json: &[u8]) -> impl Json {
    Writer(|out: &mut Vec<u8>| out.extend_from_slice(json))
}

pub(crate) fn raw_or(json: Option<&[u8]>, otherwise: impl Json) -> impl Json {
    Writer(move |out: &mut Vec<u8>| match json {
        Some(json) => out.extend_from_slice(json),
        None => otherwise.write(out),
    })
}

pub(crate) fn time(time: Time) -> impl Json {
    Writer(move |out: &mut Vec<u8>| format_args!("{}", format_time(time)).write(out))
}

pub(crate) fn to_bytes(value: impl Json) -> Vec<u8> {
    let mut out = Vec::new();
    value.write(&mut out);
    out
}

/// A string that is known to need no escapes, as the URLs that make up most of a body.
impl Json for Arguments<'_> {
    fn write(self, out: &mut Vec<u8>) {
        // Writing to a `Vec` cannot fail, here or below.
        _ = write!(out, "\"{self}\"");
    }
}

impl<T: Json> Json for Option<T> {
    fn write(self, out: &mut Vec<u8>) {
        match self {
            Some(value) => value.write(out),
            None => out.extend_from_slice(b"null"),
        }
    }
}

macro_rules! through_serde {
    ($($type:ty),*) => {$(
        impl Json for $type {
            fn write(self, out: &mut Vec<u8>) {
                _ = serde_json::to_writer(out, &self);
            }
        }
    )*};
}

through_serde!(bool, u64, usize, &str, String, &String, &Option<String>, &serde_json::Value);
