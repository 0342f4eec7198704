//! Options. Each is declared once, which gives its field, its setter, its parsing from text or
//! JSON, its JSON Schema and its reference.

/// The type of an option's field, that of its setter's argument, and the way between them.
macro_rules! option_type {
    (integer) => { u64 };
    (flag) => { bool };
    (time) => { chrono::DateTime<chrono::Utc> };
    (names) => { Vec<String> };
    (secret) => { secrecy::SecretString };
    ($text:ident) => { String };
    (argument integer) => { u64 };
    (argument names) => { impl IntoIterator<Item = impl Into<String>> };
    (argument $form:ident) => { impl Into<option_type!($form)> };
    (from names, $value:ident) => { $value.into_iter().map(Into::into).collect() };
    (from $form:ident, $value:ident) => { $value.into() };
}

macro_rules! options {
    (
        $(#[$meta:meta])*
        pub struct $options:ident, $what:literal, $known:literal {
            $($(#[doc = $help:literal])+
            $field:ident $(as $key:literal)?: $form:ident $(($least:expr, $most:expr))? $(= $default:expr)?,)*
        }
        $($private:ident: $type:ty,)*
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default)]
        pub struct $options {
            $($(#[doc = $help])+ pub $field: Option<option_type!($form)>,)*
            $(pub(crate) $private: $type,)*
            /// Found by `set`, and reported with all others when the options are used.
            unparsed: Vec<String>,
        }

        impl $options {
            /// Every option that can be [set by name](Self::set).
            pub const SPECS: &[OptionSpec] = &[$(OptionSpec {
                name: [$($key,)? stringify!($field)][0],
                help: concat!($($help),+),
                form: stringify!($form),
                range: [$(Some(($least, $most)),)? None][0],
                default: [$(Some(stringify!($default)),)? None][0],
            }),*];

            /// With every option at its default.
            pub fn new() -> Self {
                Self::default()
            }

            $($(#[doc = $help])+
            #[must_use]
            #[allow(clippy::useless_conversion)]
            pub fn $field(mut self, value: option_type!(argument $form)) -> Self {
                self.$field = Some(option_type!(from $form, value));
                self
            })*

            /// Sets an option from text or JSON, as it comes from a file or a command line. Null
            /// unsets it. A wrong name or value is reported when the options are used.
            pub fn set(&mut self, name: &str, value: impl Into<Value>) {
                let value = Some(value.into()).filter(|value| !value.is_null());
                $(if name == [$($key,)? stringify!($field)][0] {
                    return match value.as_ref().map(super::values::$form).transpose() {
                        Ok(value) => self.$field = value,
                        Err(problem) => self.unparsed.push(format!("'{name}' {problem}")),
                    };
                })*
                self.unparsed.insert(0, super::unknown(name, Self::SPECS, $what, $known));
            }

            #[allow(dead_code)]
            pub(crate) fn has(&self, name: &str) -> bool {
                $((self.$field.is_some() && name == [$($key,)? stringify!($field)][0]))||*
            }

            /// What is wrong with single values.
            pub fn problems(&self) -> Vec<String> {
                let mut problems = self.unparsed.clone();
                $($(problems.extend(super::out_of_range(stringify!($field), self.$field, $least, $most));)?)*
                problems
            }

            pub(crate) fn with_defaults(&self) -> Self {
                let mut all = self.clone();
                $($(all.$field.get_or_insert($default);)?)*
                all
            }
        }
    };
}

mod client;
mod read;
mod values;

use serde_json::{Value, json};

use crate::text::{did_you_mean, quoted};
pub use client::ClientOptions;
pub use read::ReadOptions;

/// Beyond this, a number that a host carries as a double is no longer exact.
const LARGEST_EXACT: u64 = 1 << 53;

/// The declaration of an option.
#[derive(Debug)]
pub struct OptionSpec {
    /// What it is called in files and on command lines.
    pub name: &'static str,
    help: &'static str,
    form: &'static str,
    range: Option<(u64, u64)>,
    default: Option<&'static str>,
}

impl OptionSpec {
    /// Hosts change a value's type on the way, so it allows all that the parser takes.
    pub fn json_schema(&self) -> Value {
        let types: &[_] = match self.form {
            "flag" => &["boolean", "string"],
            "names" => &["array", "string", "object"],
            "integer" => &["integer", "string"],
            _ => &["string", "number"],
        };
        let mut schema = json!({"type": types, "description": self.help.trim()});
        let numbers = [
            ("minimum", self.range.map(|(least, _)| least.into())),
            ("maximum", self.range.filter(|it| it.1 < LARGEST_EXACT).map(|(_, most)| most.into())),
            ("default", self.default.and_then(|text| text.parse::<Value>().ok())),
        ];
        for (name, value) in numbers {
            value.into_iter().for_each(|value| schema[name] = value);
        }
        schema
    }
}

fn unknown(name: &str, specs: &[OptionSpec], what: &str, known: &str) -> String {
    let names: Vec<_> = specs.iter().map(|spec| spec.name).collect();
    let suggestion = did_you_mean(name, names.iter().copied());
    format!("unknown {what} {}; {known}: {}{suggestion}", quoted(name), names.join(", "))
}

fn out_of_range(name: &str, value: Option<u64>, least: u64, most: u64) -> Option<String> {
    // The parser keeps a negative number's bits, so that it is refused here with the range.
    let number = value.filter(|number| !(least..=most).contains(number))?.cast_signed();
    Some(match most {
        LARGEST_EXACT => format!("'{name}' must be at least {least}; got {number}"),
        _ => format!("'{name}' must be between {least} and {most}; got {number}"),
    })
}
