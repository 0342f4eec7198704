//! Rows that the store keeps as JSON. The schema says which of their lists are connections.

use serde_json::Value as Json;

use super::accounts;
use crate::User;
use crate::graphql::Context;
use crate::graphql::connection::Connection;
use crate::graphql::value::{Field, Value, list, object};

pub(super) fn connection<'a>(cx: &'a Context, rows: &'a [Json], field: &Field) -> Value<'a> {
    let node = field.returns.trim_end_matches("Connection").to_owned();
    let wanted = field.arguments.text("type");
    let rows = rows.iter().filter(|it| wanted.is_none_or(|wanted| it["type"] == wanted));
    Connection::in_order(rows, move |it| value(cx, it, &node)).serve(cx, field)
}

fn value<'a>(cx: &'a Context, json: &'a Json, type_name: &str) -> Value<'a> {
    match (json, type_name) {
        (Json::Array(items), _) => list(items.iter().map(|it| value(cx, it, type_name))),
        (Json::Object(_), "User") => {
            accounts::account(cx, User::named(json["login"].as_str().unwrap_or_default()))
        }
        (Json::Object(_), _) => {
            let type_name = json["__typename"].as_str().unwrap_or(type_name).to_owned();
            // A row that REST serves too is kept as REST spells it.
            let member = move |name: &str| match name {
                "updatedAt" => json.get(name).unwrap_or(&json["updated_at"]),
                _ => &json[name],
            };
            object(type_name, move |field| match member(field.name) {
                Json::Array(rows) if field.returns.ends_with("Connection") => {
                    connection(cx, rows, field)
                }
                member => value(cx, member, field.returns),
            })
        }
        (Json::Null, _) => Value::Null,
        _ => Value::Leaf(json.clone().into()),
    }
}
