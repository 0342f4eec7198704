//! Branches, tags and commits.

use super::{InRepo, accounts, checks};
use crate::clock::format_local_time;
use crate::graphql::connection::{Connection, by_text};
use crate::graphql::value::{Field, Value, failed, object, time};
use crate::store::{id_of_name, node_id};
use crate::{Account, Commit, Pull, Signature, Tag, Time, User, digest};

const HEADS: &str = "refs/heads/";
const TAGS: &str = "refs/tags/";

/// Always by name.
pub(super) fn refs<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let prefix = field.arguments.text("refPrefix").unwrap_or_default();
    if !prefix.ends_with('/') {
        return failed("UNPROCESSABLE", "refPrefix must end with a /");
    }
    if prefix == TAGS {
        let node = move |&(name, it): &(&'a String, &'a Tag)| {
            reference(at, TAGS, name, move || tag_target(at, name, it))
        };
        return Connection::of(&at.repo.inventory.tags, |(name, _)| by_text(name, 0), node)
            .serve(at.cx, field);
    }
    let names = at.repo.graph.branches.listing.shown().keys().filter(|_| prefix == HEADS);
    Connection::of(names, |name| by_text(name, 0), move |name| branch(at, name)).serve(at.cx, field)
}

pub(super) fn branch<'a>(at: InRepo<'a>, name: &str) -> Value<'a> {
    let branches = at.repo.graph.branches.listing.shown();
    let Some((name, tip)) = branches.get_key_value(name.strip_prefix(HEADS).unwrap_or(name)) else {
        return Value::Null;
    };
    reference(at, HEADS, name, move || commit(at, None, tip))
}

pub(super) fn ref_by_id<'a>(at: InRepo<'a>, id: u64) -> Option<Value<'a>> {
    let is_it = |prefix, name: &str| id_of_name(&format!("{prefix}{name}")) ^ at.repo.id == id;
    if let Some((name, tag)) = at.repo.inventory.tags.iter().find(|(name, _)| is_it(TAGS, name)) {
        return Some(reference(at, TAGS, name, move || tag_target(at, name, tag)));
    }
    let mut names = at.repo.graph.branches.listing.shown().keys();
    names.find(|name| is_it(HEADS, name)).map(|name| branch(at, name))
}

fn reference<'a>(
    at: InRepo<'a>,
    prefix: &'a str,
    name: &'a str,
    target: impl Fn() -> Value<'a> + 'a,
) -> Value<'a> {
    object("Ref", move |field| match field.name {
        "id" => node_id("REF", id_of_name(&format!("{prefix}{name}")) ^ at.repo.id).into(),
        "name" => name.into(),
        "prefix" => prefix.into(),
        "target" => target(),
        _ => Value::Unresolved,
    })
}

/// An annotated tag is an object of its own.
fn tag_target<'a>(at: InRepo<'a>, name: &str, tag: &'a Tag) -> Value<'a> {
    let Some((tagger, message)) = &tag.annotation else { return commit_by_sha(at, None, &tag.sha) };
    let own_sha = digest::hex(&[name.as_bytes(), tag.sha.as_bytes()]);
    object("Tag", move |field| match field.name {
        "message" => message.into(),
        "tagger" => identity(at, tagger, 0),
        "target" => commit_by_sha(at, None, &tag.sha),
        _ => id_field(at, &own_sha, field).unwrap_or(Value::Unresolved),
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

pub(super) fn commit_by_id<'a>(at: InRepo<'a>, id: u64) -> Option<Value<'a>> {
    let mut commits = at.repo.graph.commits.values();
    commits.find(|it| id_of_name(&it.sha) ^ at.repo.id == id).map(|it| commit(at, None, it))
}

/// A cursor names the commit that its list started from, so a push does not move the list.
fn history<'a>(at: InRepo<'a>, from: &'a Commit, field: &Field) -> Value<'a> {
    let graph = &at.repo.graph;
    let named = field.arguments.text("after").and_then(|cursor| cursor.split_once(' '));
    let tip = named.and_then(|(sha, _)| graph.commits.get(sha)).map_or(from, |it| it);
    let log = graph.walk([tip], Time::MIN);
    let log = log.iter().map(|it| &*graph.commits[&it.sha]);
    Connection::in_order(log, move |it| commit(at, None, it))
        .starting_at(&tip.sha)
        .serve(at.cx, field)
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
        "history" => history(at, commit, field),
        "checkSuites" => checks::suites(at, &commit.sha, field),
        "status" => checks::status(at, &commit.sha),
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
