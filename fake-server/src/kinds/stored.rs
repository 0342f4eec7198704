//! The lists that no other list depends on, kept as the JSON that is served.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Kind, Row, Rows, entries};
use crate::store::id_of_name;
use crate::{DAY, OwnerMut, RepoMut, Time, User, format_time, parse_time};

/// Lists never show these rows late. A test changes them in place.
#[derive(Debug, Default)]
pub struct Lists {
    rows: BTreeMap<Kind, Vec<Value>>,
    added: u64,
}

/// What a new row is made from.
pub(super) struct New {
    pub id: u64,
    /// It is not in use, unless the caller gave it.
    pub name: String,
    pub now: String,
    /// The repository's `owner/name`, or the owner's login.
    pub holder: String,
    pub user: User,
    /// Yesterday, and a day earlier for each row that the list has already.
    pub day: String,
    pub time: Time,
}

impl New {
    /// Its user, as REST shows one in short.
    pub(super) fn account(&self) -> Value {
        self.user.to_json()
    }
}

impl User {
    pub(crate) fn to_json(&self) -> Value {
        json!({
            "id": self.id, "node_id": self.node_id(), "login": self.login,
            "type": self.account_type, "site_admin": false,
        })
    }
}

impl Lists {
    pub fn of(&self, kind: Kind) -> &[Value] {
        self.rows.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub fn of_mut(&mut self, kind: Kind) -> &mut Vec<Value> {
        self.rows.entry(kind).or_default()
    }

    /// Gives each empty list of an owner, or of a repository, `rows` plain rows.
    pub(crate) fn fill(&mut self, holder: &str, now: Time, rows: usize) {
        for &(kind, _) in entries().filter(|(it, _)| it.is_of_owner() != holder.contains('/')) {
            if self.of(kind).is_empty() {
                (0..rows).for_each(|_| self.add(kind, holder, now, json!({})));
            }
        }
    }

    fn add(&mut self, kind: Kind, holder: &str, now: Time, fields: Value) {
        let (Some(Rows::Stored { new, .. }), Value::Object(fields)) = (kind.rows(), fields) else {
            return;
        };
        self.added += 1;
        let given = fields.get("name").and_then(Value::as_str);
        let name = given.map_or_else(|| format!("name-{}", self.added), str::to_owned);
        let id = id_of_name(&format!("{holder}/{}", self.added));
        let day = format_time(now - DAY * (1 + self.of(kind).len() as Time))[..10].to_owned();
        let (holder, user) = (holder.to_owned(), User::numbered(self.added));
        let mut row = new(&New { id, name, now: format_time(now), holder, user, day, time: now });
        fields.into_iter().for_each(|(name, value)| row[name] = value);
        self.of_mut(kind).push(row);
    }

    pub(super) fn truth(&self, kind: Kind) -> Vec<Row> {
        let Some(Rows::Stored { key, marker, .. }) = kind.rows() else { return Vec::new() };
        let text = |row: &Value, pointer| match row.pointer(pointer) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(day)) if pointer == "/day" => {
                parse_time(day).unwrap_or(0).to_string()
            }
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        let row = |it: &Value| {
            let id = it["id"].as_u64().unwrap_or(0);
            Row::plain(id, text(it, marker)).keyed(text(it, key))
        };
        self.of(kind).iter().map(row).collect()
    }
}

impl RepoMut<'_> {
    /// Adds a row to one of its [`Lists`], with `fields` in place of the usual ones.
    pub fn add_row(&mut self, kind: Kind, fields: Value) {
        let (name, now) = (self.full_name(), self.now);
        self.lists.add(kind, &name, now, fields);
    }
}

impl OwnerMut<'_> {
    /// Adds a row to one of its [`Lists`], with `fields` in place of the usual ones.
    pub fn add_row(&mut self, kind: Kind, fields: Value) {
        self.owner.lists.add(kind, &self.owner.account.login, self.now, fields);
    }
}
