//! Branches and commits.

use super::{InRepo, accounts};
use crate::clock::format_local_time;
use crate::graphql::connection::{Connection, by_text};
use crate::graphql::value::{Field, Value, failed, object, time};
use crate::store::{id_of_name, node_id};
use crate::{Account, Commit, Pull, Signature, User};

const HEADS: &str = "refs/heads/";

/// Always by name: GitHub orders by date only what is under `refs/tags/`, and the store has no tags.
pub(super) fn refs<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let prefix = field.arguments.text("refPrefix").unwrap_or_default();
    if !prefix.ends_with('/') {
        return failed("UNPROCESSABLE", "refPrefix must end with a /");
    }
    let names = at.repo.graph.branches.listing.shown().keys().filter(|_| prefix == HEADS);
    Connection::of(names, |name| by_text(name, 0), move |name| branch(at, name)).serve(at.cx, field)
}

pub(super) fn branch<'a>(at: InRepo<'a>, name: &str) -> Value<'a> {
    let branches = at.repo.graph.branches.listing.shown();
    let Some((name, tip)) = branches.get_key_value(name.strip_prefix(HEADS).unwrap_or(name)) else {
        return Value::Null;
    };
    object("Ref", move |field| match field.name {
        "id" => node_id("REF", id_of_name(name) ^ at.repo.id).into(),
        "name" => name.into(),
        "prefix" => HEADS.into(),
        "target" => commit(at, None, tip),
        _ => Value::Unresolved,
    })
}

pub(super) fn revision<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let graph = &at.repo.graph;
    let tip = |name: &str| {
        graph.branches.listing.shown().get(if name == "HEAD" {
            at.repo.default_branch.as_str()
        } else {
            name
        })
    };
    let expression = field.arguments.text("expression");
    let found = expression
        .and_then(tip)
        .or_else(|| graph.commits.get(field.arguments.text("oid").or(expression)?));
    found.map(|it| commit(at, None, it)).into()
}

/// The store names commits that it does not hold, such as a pull's base. They have only their ids.
pub(super) fn commit_by_sha<'a>(at: InRepo<'a>, pull: Option<&'a Pull>, sha: &'a str) -> Value<'a> {
    object("Commit", move |field| {
        let held = || {
            pull.into_iter()
                .flat_map(|it| &it.commits)
                .find(|it| it.sha == sha)
                .or_else(|| at.repo.graph.commits.get(sha))
        };
        id_field(at, sha, field).unwrap_or_else(|| match held() {
            Some(commit) => commit_field(at, pull, commit, field),
            None => failed(None, format!("The fake server knows only the id of commit {sha}.")),
        })
    })
}

pub(super) fn commit<'a>(at: InRepo<'a>, pull: Option<&'a Pull>, commit: &'a Commit) -> Value<'a> {
    object("Commit", move |field| {
        id_field(at, &commit.sha, field).unwrap_or_else(|| commit_field(at, pull, commit, field))
    })
}

fn id_field<'a>(at: InRepo, sha: &str, field: &Field) -> Option<Value<'a>> {
    Some(match field.name {
        "id" => node_id("C", id_of_name(sha) ^ at.repo.id).into(),
        "oid" => sha.into(),
        "abbreviatedOid" => sha.get(..7).unwrap_or(sha).into(),
        _ => return None,
    })
}

fn commit_field<'a>(
    at: InRepo<'a>,
    pull: Option<&'a Pull>,
    commit: &'a Commit,
    field: &Field,
) -> Value<'a> {
    match field.name {
        "message" => (&commit.message).into(),
        "author" => identity(at, &commit.author, commit.utc_offset),
        "authoredDate" => time(commit.author.date),
        "committer" => identity(at, &commit.committer, commit.utc_offset),
        "committedDate" => time(commit.committer.date),
        "additions" => commit.additions.into(),
        "deletions" => commit.deletions.into(),
        "changedFilesIfAvailable" => commit.changed_files.into(),
        "parents" => Connection::in_order(&commit.parents, move |sha| commit_by_sha(at, pull, sha))
            .serve(at.cx, field),
        "signature" => {
            commit.signature_flaw.or(commit.verified.then_some("VALID")).map(signature).into()
        }
        _ => Value::Unresolved,
    }
}

fn identity<'a>(at: InRepo<'a>, identity: &'a Signature, utc_offset: i32) -> Value<'a> {
    object("GitActor", move |field| match (field.name, &identity.account) {
        ("name", _) => (&identity.name).into(),
        ("email", _) => (&identity.email).into(),
        ("date", _) => format_local_time(identity.date, utc_offset).into(),
        // Only a `User` fits here, so a bot shows as one, and keeps its suffix.
        ("user", Account::Linked(user)) => {
            accounts::account(at.cx, User { account_type: "User", ..user.clone() })
        }
        ("user", _) => Value::Null,
        _ => Value::Unresolved,
    })
}

fn signature(state: &str) -> Value<'_> {
    object("GpgSignature", move |field| match field.name {
        "isValid" => (state == "VALID").into(),
        "state" => state.into(),
        _ => Value::Unresolved,
    })
}
