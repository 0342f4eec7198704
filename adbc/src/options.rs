//! ADBC's option values as the plugin's. No error quotes a value, which may be a secret.

use adbc_core::error::{Error, Result, Status};
use adbc_core::options::OptionValue;
use serde_json::Value;

use crate::error::error;

fn wrong(name: &str, expected: &str) -> Error {
    error(Status::InvalidArguments, format_args!("'{name}' must be {expected}"))
}

pub(crate) fn unreadable(name: &str) -> Error {
    error(Status::NotFound, format_args!("the option '{name}' has no value to read"))
}

pub(crate) fn text(name: &str, value: OptionValue) -> Result<String> {
    match value {
        OptionValue::String(text) => Ok(text),
        OptionValue::Bytes(bytes) => String::from_utf8(bytes).map_err(|_| wrong(name, "UTF-8")),
        OptionValue::Int(number) => Ok(number.to_string()),
        OptionValue::Double(number) => Ok(number.to_string()),
        _ => Err(wrong(name, "text or a number")),
    }
}

/// The plugin takes every option as text, but a list only with commas.
pub(crate) fn for_plugin(text: &str) -> Value {
    serde_json::from_str(text).map_or_else(|_| text.into(), Value::Array)
}

pub(crate) fn flag(name: &str, text: &str) -> Result<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err(wrong(name, "true or false")),
    }
}

pub(crate) fn count(name: &str, text: &str, least: u64) -> Result<u64> {
    let number = text.trim().parse::<f64>().ok();
    let whole = number.filter(|number| number.fract() == 0.0 && *number >= least as f64);
    let expected = || wrong(name, &format!("an integer of at least {least}"));
    whole.map(|number| number as u64).ok_or_else(expected)
}

/// The getters of `Optionable` that follow from `get_option_string`.
macro_rules! getters_from_text {
    () => {
        fn get_option_bytes(&self, key: Self::Option) -> Result<Vec<u8>> {
            self.get_option_string(key).map(String::into_bytes)
        }

        fn get_option_int(&self, key: Self::Option) -> Result<i64> {
            let text = self.get_option_string(key.clone())?;
            text.parse().map_err(|_| $crate::options::unreadable(key.as_ref()))
        }

        fn get_option_double(&self, key: Self::Option) -> Result<f64> {
            let text = self.get_option_string(key.clone())?;
            text.parse().map_err(|_| $crate::options::unreadable(key.as_ref()))
        }
    };
}
pub(crate) use getters_from_text;
