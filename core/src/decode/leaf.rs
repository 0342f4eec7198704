//! Single values, from their JSON text. None means that the value is of another type.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

use crate::time::Time;

pub(super) const NULL: &str = "null";

pub(super) fn text(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if !inner.contains('\\') {
        return Some(Cow::Borrowed(inner));
    }
    // As a string, serde_json refuses a lone surrogate. As bytes, which is slower, it encodes one
    // like any other character.
    let as_bytes = |_| serde_json::Deserializer::from_str(json).deserialize_bytes(Unescaped);
    serde_json::from_str(json).or_else(as_bytes).ok().map(Cow::Owned)
}

/// GitHub quotes some ids.
pub(super) fn integer<T: FromStr>(json: &str) -> Option<T> {
    json.parse().ok().or_else(|| text(json)?.parse().ok())
}

pub(super) fn time(json: &str) -> Option<Time> {
    Time::from_rfc3339(&text(json)?)
}

pub(super) fn list(json: &str) -> Option<Vec<&RawValue>> {
    serde_json::from_str(json).ok()
}

pub(super) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

struct Unescaped;

impl Visitor<'_> for Unescaped {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        /// A surrogate is three invalid bytes, of which only the first has this value.
        const SURROGATE_START: u8 = 0xED;
        let mut text = String::with_capacity(bytes.len());
        for delivery in bytes.utf8_chunks() {
            text.push_str(delivery.valid());
            if delivery.invalid().first() == Some(&SURROGATE_START) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn escapes_are_resolved_and_a_lone_surrogate_is_one_replacement() {
        for (json, expected) in [
            (r#""plain é""#, "plain é"),
            (r#""a\n\"\u0000\ud83d\udc1b""#, "a\n\"\0🐛"),
            (r#""a\ud83db""#, "a\u{fffd}b"),
            (r#""\udc1b\ud83d\n\ud83d""#, "\u{fffd}\u{fffd}\n\u{fffd}"),
            (r#""\ud83d\ud83d\udc1b""#, "\u{fffd}🐛"),
        ] {
            assert_eq!(text(json).unwrap(), expected);
        }
        assert_eq!(text("12"), None);
    }
}
