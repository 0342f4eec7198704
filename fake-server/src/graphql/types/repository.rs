//! A repository, and how its refusals look in GraphQL.

use super::{
    InRepo, accounts, deployments, discussions, git, inventory, items, people, releases, stored,
};
use crate::graphql::Context;
use crate::graphql::value::{Failure, Field, Value, object, time};
use crate::store::{Fields, node_id};
use crate::{Caller, Fault, Kind, Permission, Reply, Repo, WEB};

/// What the fault that a repository has in REST means here.
enum Trouble {
    /// An error in place of the repository.
    Refused(Failure),
    /// The repository's own fields are there, with an error in place of its contents.
    ContentsRefused(Failure),
    /// An outage or a limit.
    WholeRequest(Fault),
}

fn trouble(cx: &Context, full_name: &str) -> Option<Trouble> {
    let refusal = cx.state.config.graphql.ip_allow_list.then(Fault::ip_not_allowed);
    let fault = refusal.or_else(|| cx.state.repo_fault(cx.viewer, full_name))?;
    let Fault::Reply(reply) = &fault else { return Some(Trouble::WholeRequest(fault)) };
    let message = message_of(reply);
    let is_disabled = || cx.state.store.get(full_name).is_some_and(|it| it.settings.disabled);
    Some(match reply.status {
        404 => Trouble::Refused(no_such_repository(full_name)),
        // Issues are switched off, which GraphQL has no error for.
        410 => return None,
        403 if message.contains("rate limit") => Trouble::WholeRequest(fault),
        403 if message.contains("not accessible") || is_disabled() => {
            Trouble::ContentsRefused(Failure { error_type: Some("FORBIDDEN"), message })
        }
        403 | 451 => Trouble::Refused(Failure { error_type: Some("FORBIDDEN"), message }),
        _ => Trouble::WholeRequest(fault),
    })
}

fn message_of(reply: &Reply) -> String {
    Fields::of(&reply.body).get("message").unwrap_or_default()
}

fn no_such_repository(full_name: &str) -> Failure {
    Failure::not_found(&format!("a Repository with the name '{full_name}'"))
}

pub(super) fn by_name<'a>(cx: &'a Context, owner: &str, field: &Field) -> Value<'a> {
    let full_name = format!("{owner}/{}", field.arguments.text("name").unwrap_or_default());
    let follows_renames = field.arguments.flag("followRenames") != Some(false);
    let repo =
        cx.state.store.get(&full_name).filter(|it| follows_renames || it.is_named(&full_name));
    let found = repo.and_then(|repo| asked_for(cx, repo));
    found
        .or_else(|| refusal(cx, &full_name))
        .unwrap_or_else(|| Value::Failed(no_such_repository(&full_name)))
}

/// `None` if the caller cannot see it.
pub(super) fn asked_for<'a>(cx: &'a Context, repo: &'a Repo) -> Option<Value<'a>> {
    let is_visible = cx.may_see(repo);
    is_visible
        .then(|| refusal(cx, &repo.full_name()).unwrap_or_else(|| repository(InRepo { cx, repo })))
}

pub(super) fn refusal<'a>(cx: &Context, full_name: &str) -> Option<Value<'a>> {
    match trouble(cx, full_name)? {
        Trouble::Refused(error) => return Some(Value::Failed(error)),
        Trouble::ContentsRefused(_) => {}
        Trouble::WholeRequest(fault) => _ = cx.repo_fault.replace(Some(fault)),
    }
    None
}

pub(super) fn in_list<'a>(cx: &'a Context, repo: &'a Repo) -> Value<'a> {
    if cx.state.is_behind_saml(repo) {
        cx.protected.borrow_mut().insert(repo.owner_account().id);
    }
    match trouble(cx, &repo.full_name()) {
        Some(Trouble::Refused(error)) => Value::Failed(error),
        _ => repository(InRepo { cx, repo }),
    }
}

impl<'a> InRepo<'a> {
    /// Something that the repository holds, unless that is refused.
    pub(super) fn contents(self, value: impl FnOnce() -> Value<'a>) -> Value<'a> {
        match trouble(self.cx, &self.repo.full_name()) {
            Some(Trouble::Refused(error) | Trouble::ContentsRefused(error)) => {
                return Value::Failed(error);
            }
            Some(Trouble::WholeRequest(fault)) => _ = self.cx.repo_fault.replace(Some(fault)),
            None => {}
        }
        value()
    }

    /// A connection with the error that [`Quirks::count_errors`](crate::Quirks) has for it.
    pub(super) fn miscounted(self, field: &Field, connection: Value<'a>) -> Value<'a> {
        let since = field.arguments.within("filterBy").time("since").unwrap_or_default();
        let states = field.arguments.texts("states").unwrap_or_default();
        let applies = since <= Some(self.repo.created_at)
            && (states.is_empty() || states.contains(&"CLOSED"));
        match (connection, self.repo.quirks.count_errors.get(field.name)) {
            (Value::Object(it), Some(&error)) if applies => {
                let count = it.leaf("totalCount").and_then(|it| it.as_u64()).unwrap_or(0);
                Value::Object(
                    it.replacing("totalCount", move || count.saturating_add_signed(error).into()),
                )
            }
            (other, _) => other,
        }
    }

    pub(super) fn url(self) -> String {
        format!("{WEB}/{}", self.repo.full_name())
    }
}

pub(super) fn repository(at: InRepo) -> Value {
    let (repo, settings) = (at.repo, &at.repo.settings);
    object("Repository", move |field| match field.name {
        "id" => node_id("R", repo.id).into(),
        "databaseId" => repo.id.into(),
        "name" => (&repo.name).into(),
        "nameWithOwner" => repo.full_name().into(),
        "owner" => accounts::account(at.cx, repo.owner_account()),
        "description" => settings.description.as_ref().into(),
        "url" => at.url().into(),
        "isArchived" => settings.archived.into(),
        "archivedAt" => {
            settings.archived.then(|| time(settings.archived_at.unwrap_or(repo.created_at))).into()
        }
        "forkCount" => settings.forks_count.into(),
        "isDisabled" => settings.disabled.into(),
        "isEmpty" => repo.graph.branches.listing.shown().is_empty().into(),
        "isFork" => settings.fork.into(),
        "viewerPermission" => (matches!(at.cx.viewer.caller, Caller::User(_)))
            .then_some(if settings.is_read_only { "READ" } else { "ADMIN" })
            .into(),
        "isPrivate" => repo.private.into(),
        "hasIssuesEnabled" => settings.has_issues.into(),
        "hasDiscussionsEnabled" => settings.has_discussions.into(),
        "stargazerCount" => repo.stargazers.listing.shown().len().into(),
        "createdAt" => time(repo.created_at),
        "updatedAt" => time(repo.updated_at()),
        "pushedAt" => repo.pushed_at.map(time).into(),
        _ => at.contents(|| at.miscounted(field, content(at, field))),
    })
}

fn content<'a>(at: InRepo<'a>, field: &Field) -> Value<'a> {
    let InRepo { cx, repo } = at;
    cx.work.borrow_mut().repo_ids.insert(repo.id);
    let rows = |kind| stored::connection(cx, repo.lists.of(kind), field);
    match field.name {
        "defaultBranchRef" => git::branch(at, &repo.default_branch),
        "ref" => git::branch(at, field.arguments.text("qualifiedName").unwrap_or_default()),
        "refs" => git::refs(at, field),
        "object" => git::revision(at, field),
        "issue" => cx.if_permitted(Permission::Issues, || items::by_number_asked(at, field)),
        "issues" => cx.if_permitted(Permission::Issues, || items::items(at, field)),
        "pullRequest" => items::by_number_asked(at, field),
        "pullRequests" => items::items(at, field),
        "discussions" => discussions::discussions(at, field),
        "discussion" => discussions::by_number_asked(at, field),
        "releases" => releases::releases(at, field),
        "stargazers" => people::stargazers(at, field),
        "collaborators" => people::collaborators(at, field),
        "deployments" => deployments::deployments(at, field),
        "labels" => inventory::labels(at, field),
        "milestones" => inventory::milestones(at, field),
        "languages" => inventory::languages(at, field),
        "commitComments" => rows(Kind::CommitComments),
        "environments" => cx.if_permitted(Permission::Actions, || rows(Kind::Environments)),
        "rulesets" => rows(Kind::Rulesets),
        // Only an admin is shown any.
        "branchProtectionRules" if repo.settings.is_read_only => stored::connection(cx, &[], field),
        "branchProtectionRules" => {
            cx.if_permitted(Permission::Administration, || rows(Kind::Protection))
        }
        "discussionCategories" => {
            cx.if_permitted(Permission::Discussions, || rows(Kind::Categories))
        }
        _ => Value::Unresolved,
    }
}
