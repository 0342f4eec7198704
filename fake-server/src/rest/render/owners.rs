//! An owner's own page, its issue types and its issue fields.

use super::json::{Json, array, object, time};
use super::{WEB, in_url};
use crate::store::{id_of_name, node_id};
use crate::{IssueField, IssueType, Owner};

pub(in crate::rest) fn owner(api: &str, owner: &Owner, public_repos: usize) -> impl Json {
    object(move |o| {
        let (account, login) = (&owner.account, in_url(&owner.account.login));
        let root = if owner.is_organization() { "orgs" } else { "users" };
        o.put("login", &account.login);
        o.put("id", account.id);
        o.put("node_id", account.node_id());
        o.put("type", account.account_type);
        o.urls(&format!("{api}/{root}/{login}"), &[("url", ""), ("repos_url", "/repos")]);
        o.put("html_url", format_args!("{WEB}/{login}"));
        o.put("public_repos", public_repos);
        o.put("created_at", time(owner.created_at));
        o.put("updated_at", time(owner.created_at));
    })
}

pub(in crate::rest) fn issue_type(issue_type: &IssueType) -> impl Json {
    object(move |o| {
        let id = id_of_name(&issue_type.name);
        o.put("id", id);
        o.put("node_id", node_id("IT", id));
        o.put("name", &issue_type.name);
        o.put("description", &issue_type.description);
        o.put("color", issue_type.color);
        o.put("is_enabled", issue_type.is_enabled);
        o.put("created_at", time(issue_type.created_at));
        o.put("updated_at", time(issue_type.updated_at));
    })
}

pub(in crate::rest) fn issue_field(field: &IssueField) -> impl Json {
    object(move |o| {
        let id = id_of_name(&field.name);
        o.put("id", id);
        o.put("node_id", node_id("IFT", id));
        o.put("name", &field.name);
        o.put("description", &field.description);
        o.put("data_type", field.data_type);
        o.put("visibility", "all");
        o.put(
            "options",
            field.options.as_ref().map(|names| array(names.iter().zip(1..).map(option))),
        );
        o.put("created_at", time(field.created_at));
        o.put("updated_at", time(field.updated_at));
    })
}

fn option((name, priority): (&String, u64)) -> impl Json {
    object(move |o| {
        o.put("id", id_of_name(name));
        o.put("name", name);
        o.put("priority", priority);
        o.fixed(r#""description":null,"color":"gray""#);
    })
}
