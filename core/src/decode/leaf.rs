//! Single values, from their JSON text. None means that the value is of another type.

use std::borrow::Cow;
use std::iter;
use std::str::FromStr;

use memchr::memchr;
use serde_json::value::RawValue;

use crate::time::Time;

pub(super) const NULL: &str = "null";

pub(super) fn text(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    match memchr(b'\\', inner.as_bytes()) {
        None => Some(Cow::Borrowed(inner)),
        Some(_) => unescape(inner).map(Cow::Owned),
    }
}

/// serde_json would refuse a lone surrogate, and copy the text twice.
fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = memchr(b'\\', rest.as_bytes()) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if let Some(first) = take_code_unit(&mut rest) {
            let units = iter::once(first).chain(iter::from_fn(|| take_code_unit(&mut rest)));
            let characters = char::decode_utf16(units);
            text.extend(characters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)));
            continue;
        }
        text.push(match *rest.as_bytes().get(1)? {
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            itself @ (b'"' | b'\\' | b'/') => itself.into(),
            _ => return None,
        });
        rest = &rest[2..];
    }
    Some(text + rest)
}

fn take_code_unit(text: &mut &str) -> Option<u16> {
    let (digits, rest) = text.strip_prefix("\\u")?.split_at_checked(4)?;
    u16::from_str_radix(digits, 16).ok().inspect(|_| *text = rest)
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

    #[test]
    fn any_three_pieces_are_read_as_serde_json_reads_them() {
        let pieces = r#"é u 00 \" \\ \/ \b \f \n \r \t \u00e9 \u005C \uD83D\udc1b \x \u1 \"#;
        let longer = |start: String| pieces.split(' ').map(move |piece| start.clone() + piece);
        for inner in longer(String::new()).flat_map(longer).flat_map(longer) {
            let json = format!("\"{inner}\"");
            match serde_json::from_str::<String>(&json) {
                Ok(expected) => assert_eq!(text(&json).unwrap(), expected),
                // The page's parser lets no such text through.
                Err(_) => drop(text(&json)),
            }
        }
    }
}
