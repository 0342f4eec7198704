//! Bodies that are changed before anything is read from them.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use crate::error::{Error, Result};

type Fields<'a> = BTreeMap<String, &'a RawValue>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rewrite {
    /// Makes each member of an object an item, with its name and value in these two fields.
    Entries(&'static str, &'static str),
    /// Takes this field out of each item, so that no column, warning or error can show it.
    Without(&'static str),
}

impl Rewrite {
    pub(super) fn apply(self, body: &str) -> Result<String> {
        match self {
            Self::Entries(key, value) => {
                let entry = |(name, json): (String, &RawValue)| {
                    format!(r#"{{"{key}":{},"{value}":{json}}}"#, serde_json::Value::from(name))
                };
                let entries = serde_json::from_str::<Fields<'_>>(body)?.into_iter().map(entry);
                Ok(format!("[{}]", entries.collect::<Vec<_>>().join(",")))
            }
            Self::Without(field) => {
                // serde's own message would quote a value of the wrong type.
                let mut items: Vec<Option<Fields<'_>>> =
                    serde_json::from_str(body).map_err(|error| match error.is_data() {
                        true => Error::UnexpectedJson("no list of objects".to_owned()),
                        false => error.into(),
                    })?;
                items.iter_mut().flatten().for_each(|item| _ = item.remove(field));
                Ok(serde_json::to_string(&items)?)
            }
        }
    }
}
