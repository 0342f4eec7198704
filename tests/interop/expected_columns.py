"""A second reading of GitHub's JSON for the recorded REST kinds, apart from the plugin's catalogue.

Do not derive it from the catalogue or `describe`: it is worth something only while it can disagree.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

Item = dict[str, Any]


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # text, json, int32, int64, bool or time
    value: Callable[[Item], Any]


def at(item: Any, path: str) -> Any:
    """The value at a dotted path, or None where anything on the way is missing."""
    for step in path.split("."):
        item = item.get(step) if isinstance(item, dict) else None
    return item


def plain(type_name: str) -> Callable[..., Column]:
    def column(name: str, path: str = "") -> Column:
        return Column(name, type_name, lambda item: at(item, path or name))

    return column


text, int32, int64, flag, document = map(plain, ("text", "int32", "int64", "bool", "json"))


def derived(name: str, type_name: str, path: str, convert: Callable[[Any], Any]) -> Column:
    def value(item: Item) -> Any:
        found = at(item, path)
        return None if found is None else convert(found)

    return Column(name, type_name, value)


def time(name: str, path: str = "") -> Column:
    return derived(name, "time", path or name, datetime.fromisoformat)


def each(name: str, path: str, member: str) -> Column:
    return derived(name, "json", path, lambda entries: [at(entry, member) for entry in entries])


def never_null(column: Column) -> Column:
    return Column(column.name, column.type, lambda item: column.value(item) or [])


def last_number(url: str) -> int | None:
    segment = url.rpartition("/")[2]
    return int(segment) if segment.isdecimal() else None


def repository_of_issue(url: str) -> str:
    return "/".join(url.split("/")[-4:-2])


def is_pull_page(url: str) -> bool:
    return re.match(r"https?://[^/]+/[^/]+/[^/]+/pull/", url) is not None


def has_auto_merge(pull: Item) -> bool | None:
    return pull["auto_merge"] is not None if "auto_merge" in pull else None


def account(name: str) -> list[Column]:
    """A login and its id, which are unknown once the account is deleted."""

    def field(member: str) -> Callable[[Item], Any]:
        return lambda item: None if at(item, f"{name}.login") == "ghost" else at(item, member)

    return [
        Column(name, "text", field(f"{name}.login")),
        Column(f"{name}_id", "int64", field(f"{name}.id")),
    ]


def of_related_issue(name: str, type_name: str, path: str) -> Column:
    def value(event: Item) -> Any:
        roles = event.keys() & {"sub_issue", "parent_issue", "blocked_by", "blocking"}
        return at(event[roles.pop()], path) if roles else None

    return Column(name, type_name, value)


AUTHOR_DETAILS = [
    int64("author_id", "user.id"),
    text("author_type", "user.type"),
    text("author_association"),
]

DEFAULT = {
    "issues": [
        int64("id"),
        int32("number"),
        text("title"),
        text("state"),
        text("author", "user.login"),
        text("body"),
        never_null(each("labels", "labels", "name")),
        never_null(each("assignees", "assignees", "login")),
        text("milestone", "milestone.title"),
        int32("comments"),
        time("created_at"),
        time("updated_at"),
        time("closed_at"),
        text("html_url"),
    ],
    "pulls": [
        int64("id"),
        int32("number"),
        text("title"),
        text("state"),
        text("author", "user.login"),
        text("body"),
        flag("draft"),
        text("base_ref", "base.ref"),
        text("head_ref", "head.ref"),
        time("merged_at"),
        time("created_at"),
        time("updated_at"),
        time("closed_at"),
        text("html_url"),
    ],
    "issues/comments": [
        int64("id"),
        derived("issue_number", "int32", "issue_url", last_number),
        text("author", "user.login"),
        text("body"),
        time("created_at"),
        time("updated_at"),
        text("html_url"),
    ],
    "commits": [
        text("sha"),
        text("author_name", "commit.author.name"),
        text("author_email", "commit.author.email"),
        text("author_login", "author.login"),
        time("committed_at", "commit.committer.date"),
        text("message", "commit.message"),
        text("html_url"),
    ],
    "releases": [
        int64("id"),
        text("tag_name"),
        text("name"),
        text("body"),
        flag("draft"),
        flag("prerelease"),
        text("author", "author.login"),
        time("created_at"),
        time("published_at"),
        text("html_url"),
    ],
    "actions/runs": [
        int64("id"),
        text("name"),
        int32("run_number"),
        text("head_branch"),
        text("head_sha"),
        text("event"),
        text("status"),
        text("conclusion"),
        time("created_at"),
        time("updated_at"),
        time("run_started_at"),
        text("html_url"),
    ],
    "actions/jobs": [
        int64("id"),
        int64("run_id"),
        int32("run_attempt"),
        *map(text, ["workflow_name", "name", "head_branch", "head_sha", "status", "conclusion"]),
        document("labels"),
        int64("runner_id"),
        text("runner_name"),
        int64("runner_group_id"),
        text("runner_group_name"),
        document("steps"),
        *map(time, ["created_at", "started_at", "completed_at"]),
        text("html_url"),
    ],
    "issues/events": [
        int64("id"),
        text("node_id"),
        int32("issue_number", "issue.number"),
        derived("is_pull", "bool", "issue.html_url", is_pull_page),
        text("event"),
        *account("actor"),
        text("commit_sha", "commit_id"),
        text("label", "label.name"),
        *account("assignee"),
        *account("requested_reviewer"),
        text("requested_team", "requested_team.slug"),
        text("milestone", "milestone.title"),
        text("renamed_from", "rename.from"),
        text("renamed_to", "rename.to"),
        int64("review_id", "dismissed_review.review_id"),
        text("dismissal_message", "dismissed_review.dismissal_message"),
        text("lock_reason"),
        text("issue_type", "issue_type.name"),
        of_related_issue("related_repo", "text", "repository.full_name"),
        of_related_issue("related_number", "int32", "number"),
        text("app", "performed_via_github_app.slug"),
        time("created_at"),
    ],
}

OPT_IN = {
    "issues": [
        *AUTHOR_DETAILS,
        text("state_reason"),
        text("type", "type.name"),
        text("type_node_id", "type.node_id"),
        derived("parent_repo", "text", "parent_issue_url", repository_of_issue),
        derived("parent_number", "int32", "parent_issue_url", last_number),
        each("assignee_ids", "assignees", "id"),
        int32("milestone_number", "milestone.number"),
        text("closed_by", "closed_by.login"),
        int64("closed_by_id", "closed_by.id"),
        flag("locked"),
        int32("reactions", "reactions.total_count"),
        document("field_values", "issue_field_values"),
    ],
    "pulls": [
        *AUTHOR_DETAILS,
        each("labels", "labels", "name"),
        each("assignees", "assignees", "login"),
        each("requested_reviewers", "requested_reviewers", "login"),
        each("requested_teams", "requested_teams", "slug"),
        text("milestone", "milestone.title"),
        int32("milestone_number", "milestone.number"),
        text("base_sha", "base.sha"),
        text("head_sha", "head.sha"),
        text("head_label", "head.label"),
        text("head_repo", "head.repo.full_name"),
        text("merge_commit_sha"),
        Column("auto_merge", "bool", has_auto_merge),
        flag("locked"),
        text("active_lock_reason"),
    ],
    "issues/comments": [
        *AUTHOR_DETAILS,
        text("app", "performed_via_github_app.slug"),
        int32("reactions", "reactions.total_count"),
        derived("is_pull", "bool", "html_url", is_pull_page),
    ],
    "commits": [
        int64("author_id", "author.id"),
        text("author_type", "author.type"),
        time("authored_at", "commit.author.date"),
        text("committer_name", "commit.committer.name"),
        text("committer_email", "commit.committer.email"),
        text("committer_login", "committer.login"),
        int64("committer_id", "committer.id"),
        each("parents", "parents", "sha"),
        derived("is_merge", "bool", "parents", lambda parents: len(parents) > 1),
        flag("verified", "commit.verification.verified"),
        text("verification_reason", "commit.verification.reason"),
    ],
    "releases": [
        int64("author_id", "author.id"),
        text("target_commitish"),
        time("updated_at"),
    ],
    "actions/runs": [
        int32("run_attempt"),
        int64("workflow_id"),
        text("workflow_path", "path"),
        text("display_title"),
        int64("check_suite_id"),
        text("actor", "actor.login"),
        int64("actor_id", "actor.id"),
        text("triggering_actor", "triggering_actor.login"),
        int64("triggering_actor_id", "triggering_actor.id"),
        each("pull_numbers", "pull_requests", "number"),
        text("head_commit_message", "head_commit.message"),
        time("head_commit_at", "head_commit.timestamp"),
        text("head_commit_author_name", "head_commit.author.name"),
        text("head_commit_author_email", "head_commit.author.email"),
    ],
    "actions/jobs": [text("node_id")],
    "issues/events": [],
}

RAW = Column("raw", "json", lambda item: item)


def of_repository(repository: Item) -> list[Column]:
    return [
        Column("repo", "text", lambda _: repository["full_name"]),
        Column("repo_id", "int64", lambda _: repository["id"]),
    ]


def of_run(run: Item) -> list[Column]:
    """What a job takes from its run."""
    return [
        Column("workflow_id", "int64", lambda _: run["workflow_id"]),
        Column("run_updated_at", "time", lambda _: datetime.fromisoformat(run["updated_at"])),
    ]
