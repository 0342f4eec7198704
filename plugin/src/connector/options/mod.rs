//! Options. Each is declared once, which gives its parsing, its JSON Schema and its reference.

pub(super) mod connection;
pub(super) mod read;

use serde_json::{Map, Value, json};

use crate::time::Time;

/// Beyond this, a number that a host carries as a double is no longer exact.
const LARGEST_EXACT: u64 = 1 << 53;

#[derive(Debug)]
pub(super) struct Setting {
    pub(super) name: &'static str,
    form: Form,
    help: &'static str,
}

#[derive(Debug)]
enum Form {
    Text,
    Flag {
        default: bool,
    },
    Integer {
        least: u64,
        most: u64,
        default: Option<u64>,
    },
    /// A list, or text with commas.
    Names,
}

const fn setting(name: &'static str, form: Form, help: &'static str) -> Setting {
    Setting { name, form, help }
}

const fn integer(least: u64, most: u64, default: Option<u64>) -> Form {
    Form::Integer { least, most, default }
}

/// Hosts change a value's type on the way, so the schema allows what the parser takes.
pub(super) fn json_schema(settings: &[&Setting]) -> Value {
    let property = |setting: &&Setting| {
        let mut schema = match setting.form {
            Form::Text => json!({"type": ["string", "number"]}),
            Form::Flag { default } => json!({"type": ["boolean", "string"], "default": default}),
            Form::Names => json!({"type": ["array", "string", "object"]}),
            Form::Integer { least, most, default } => {
                let mut schema = json!({"type": ["integer", "string"], "minimum": least});
                if most < LARGEST_EXACT {
                    schema["maximum"] = most.into();
                }
                if let Some(default) = default {
                    schema["default"] = default.into();
                }
                schema
            }
        };
        schema["description"] = setting.help.into();
        (setting.name.to_owned(), schema)
    };
    let properties: Map<_, _> = settings.iter().map(property).collect();
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

/// `; did you mean 'x'?`, or nothing if no name is close.
pub(super) fn did_you_mean<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let typed: String = typed.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |name| (strsim::normalized_damerau_levenshtein(&typed, name), name);
    let close = names.into_iter().map(likeness).filter(|(likeness, _)| *likeness >= 0.6);
    let closest = close.max_by(|a, b| a.0.total_cmp(&b.0));
    closest.map(|(_, name)| format!("; did you mean '{name}'?")).unwrap_or_default()
}

/// Text that a user gave, fit to be quoted.
pub(super) fn quoted(text: &str) -> String {
    format!("'{:.200}'", text.escape_debug().to_string())
}

/// The options that a host gave. A wrong value is noted and reads as absent, so that all problems
/// are reported at once.
pub(super) struct Given<'a> {
    values: &'a Map<String, Value>,
    pub(super) problems: Vec<String>,
}

impl<'a> Given<'a> {
    /// `what` and `known` word the problem of an unknown name.
    fn new(values: &'a Map<String, Value>, settings: &[&Setting], what: &str, known: &str) -> Self {
        let names: Vec<_> = settings.iter().map(|setting| setting.name).collect();
        let unknown = values.keys().filter(|name| !names.contains(&name.as_str()));
        let problems = unknown.map(|name| {
            let suggestion = did_you_mean(name, names.iter().copied());
            format!("unknown {what} {}; {known}: {}{suggestion}", quoted(name), names.join(", "))
        });
        Self { values, problems: problems.collect() }
    }

    fn value(&self, setting: &Setting) -> Option<&'a Value> {
        self.values.get(setting.name).filter(|value| !value.is_null())
    }

    pub(super) fn has(&self, setting: &Setting) -> bool {
        self.value(setting).is_some()
    }

    pub(super) fn refuse<T>(
        &mut self,
        setting: &Setting,
        problem: impl std::fmt::Display,
    ) -> Option<T> {
        self.problems.push(format!("'{}' {problem}", setting.name));
        None
    }

    /// Trimmed. The value is never quoted back, as it may be a secret.
    pub(super) fn text(&mut self, setting: &Setting) -> Option<String> {
        let text = as_text(self.value(setting)?)
            .or_else(|| self.refuse(setting, "must be text; put it in quotes"))?;
        Some(text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned())
    }

    pub(super) fn filled_text(&mut self, setting: &Setting) -> Option<String> {
        let text = self.text(setting)?;
        if text.is_empty() { self.refuse(setting, "must not be empty") } else { Some(text) }
    }

    pub(super) fn time(&mut self, setting: &Setting) -> Option<Time> {
        let text = self.text(setting)?;
        Time::from_typed(&text).or_else(|| {
            let forms = "a date such as 2025-01-31, or a time such as 2025-01-31T09:00:00+01:00";
            self.refuse(setting, format_args!("must be {forms}; got {}", quoted(&text)))
        })
    }

    pub(super) fn flag(&mut self, setting: &Setting) -> bool {
        let Some(value) = self.value(setting) else {
            return matches!(setting.form, Form::Flag { default: true });
        };
        match shown(value).trim().to_lowercase().as_str() {
            "true" | "yes" | "on" => true,
            "false" | "no" | "off" => false,
            other => {
                let problem = format_args!("must be true or false; got {}", quoted(other));
                self.refuse(setting, problem).unwrap_or(false)
            }
        }
    }

    /// The value, or else the setting's default.
    pub(super) fn integer(&mut self, setting: &Setting) -> Option<u64> {
        let Form::Integer { least, most, default } = setting.form else { return None };
        let Some(value) = self.value(setting) else { return default };
        let problem = match whole_number(value) {
            None => format!("must be an integer; got {}", quoted(&shown(value))),
            Some(number) => match u64::try_from(number) {
                Ok(number) if (least..=most).contains(&number) => return Some(number),
                _ if most == LARGEST_EXACT => format!("must be at least {least}; got {number}"),
                _ => format!("must be between {least} and {most}; got {number}"),
            },
        };
        self.refuse(setting, problem).or(default)
    }

    /// For a setting that has a default.
    pub(super) fn number(&mut self, setting: &Setting) -> u64 {
        self.integer(setting).unwrap_or_default()
    }

    /// Also takes the keys of a map, which is how pz sends a contract.
    pub(super) fn names(&mut self, setting: &Setting) -> Option<Vec<String>> {
        let texts: Option<Vec<String>> = match self.value(setting)? {
            Value::Array(items) => items.iter().map(as_text).collect(),
            Value::Object(map) => Some(map.keys().cloned().collect()),
            one => as_text(one).map(|text| vec![text]),
        };
        let texts = texts.or_else(|| self.refuse(setting, "must be a list of names"))?;
        let names = texts.iter().flat_map(|text| text.split(',')).map(str::trim);
        Some(names.filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }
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
