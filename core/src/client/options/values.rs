//! An option's value from text or JSON. An error completes a sentence about the option.

use chrono::{DateTime, Utc};
use secrecy::SecretString;
use serde_json::Value;

use super::{LARGEST_EXACT, quoted};

type Parsed<T> = Result<T, String>;

/// Trimmed. The value is never quoted back, as it may be a secret.
pub(super) fn text(value: &Value) -> Parsed<String> {
    let text = as_text(value).ok_or("must be text; put it in quotes")?;
    Ok(text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned())
}

pub(super) fn filled(value: &Value) -> Parsed<String> {
    Some(text(value)?).filter(|text| !text.is_empty()).ok_or("must not be empty".to_owned())
}

pub(super) fn secret(value: &Value) -> Parsed<SecretString> {
    filled(value).map(Into::into)
}

pub(super) fn time(value: &Value) -> Parsed<DateTime<Utc>> {
    let forms = "a date such as 2025-01-31, or a time such as 2025-01-31T09:00:00+01:00";
    let text = text(value)?;
    crate::parse_time(&text).ok_or_else(|| format!("must be {forms}; got {}", quoted(&text)))
}

pub(super) fn flag(value: &Value) -> Parsed<bool> {
    match shown(value).trim().to_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        other => Err(format!("must be true or false; got {}", quoted(other))),
    }
}

pub(super) fn integer(value: &Value) -> Parsed<u64> {
    let number = whole_number(value).map(i64::cast_unsigned);
    number.ok_or_else(|| format!("must be an integer; got {}", quoted(&shown(value))))
}

/// A list, or text with commas. Also the keys of a map, which is how pz sends a contract.
pub(super) fn names(value: &Value) -> Parsed<Vec<String>> {
    let texts: Option<Vec<String>> = match value {
        Value::Array(items) => items.iter().map(as_text).collect(),
        Value::Object(map) => Some(map.keys().cloned().collect()),
        one => as_text(one).map(|text| vec![text]),
    };
    let texts = texts.ok_or("must be a list of names")?;
    let names = texts.iter().flat_map(|text| text.split(',')).map(str::trim);
    Ok(names.filter(|name| !name.is_empty()).map(str::to_owned).collect())
}

/// pz turns digits into a number, even quoted ones.
fn as_text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| Some(whole_number(value)?.to_string()))
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn whole_number(value: &Value) -> Option<i64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.fract() == 0.0 && number.abs() <= LARGEST_EXACT as f64).then_some(number as i64)
}
