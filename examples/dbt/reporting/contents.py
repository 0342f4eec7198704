"""What the report shows, as SQL over the models' tables."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["count", "hours", "share"]

BLUE, PALE, GREY = "#2563a8", "#93b8e0", "#b8c0cc"
PURPLE, RED, ORANGE, YELLOW = "#5b3a8c", "#b42318", "#e8772e", "#f2c14e"


@dataclass(frozen=True)
class Facts:
    """Rows with a `repo`, `teams` and a `time`. They need one of `kinds` to have been read."""

    kinds: tuple[str, ...]
    query: str
    # Which rows count for the period from `since` to `until`.
    within: str = "time >= since and time < until"


@dataclass(frozen=True)
class Measure:
    label: str
    facts: Facts
    value: str = "count(*)"
    unit: Unit = "count"
    # 1 if more is better, and -1 if less is.
    better: int = 0


@dataclass(frozen=True)
class Chart:
    title: str
    style: Literal["bars", "lines"]
    series: tuple[tuple[Measure, str], ...]


@dataclass(frozen=True)
class Listing:
    title: str
    table: str
    # It gives a repository and a remark, and may use `since` and `until` of the last four weeks.
    query: str


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    measures: tuple[Measure, ...]
    charts: tuple[Chart, ...]
    listings: tuple[Listing, ...] = ()


PULLS = "select repo, author_teams as teams, {} from pull_facts where is_bot is not true"
MERGES = Facts(
    ("pulls",), PULLS.format("merged_at as time, epoch(merged_at - created_at) / 3600 as hours")
)
REVIEWS = Facts(
    ("pulls/reviews",), PULLS.format("first_peer_review_at as time, review_wait_hours as hours")
)
REVIEWED_MERGES = Facts(
    ("pulls/reviews",),
    PULLS.format("merged_at as time, (first_peer_review_at <= merged_at) is true as is_reviewed"),
)
DEPLOYMENTS = Facts(
    ("deployments/statuses",),
    """
    select deployments.repo, owning_teams as teams, finished_at as time, lead_hours as hours,
        outcome <> 'success' as is_failed
    from deployment_facts as deployments
    join main_staging.int_repositories using (repo_id)
    where production_environment or lower(environment) = 'production'
    """,
)
RUNS = Facts(
    ("actions/runs",),
    """
    select *, owning_teams as teams, created_at as time, duration_minutes / 60 as hours
    from ci_runs where is_failed is not null
    """,
)
JOBS = Facts(
    ("actions/jobs",),
    "select *, owning_teams as teams, created_at as time from ci_jobs",
)
SCANNERS = ("dependabot/alerts", "code-scanning/alerts", "secret-scanning/alerts")
ALERTS = """
    select *, owning_teams as teams, {} as time, days_to_fix * 24 as hours,
        if(scanner = 'secret_scanning', 'secret', severity) as level
    from alert_facts
"""
NEW_ALERTS = Facts(SCANNERS, ALERTS.format("created_at"))
CLOSED_ALERTS = Facts(SCANNERS, ALERTS.format("closed_at"))
OPEN_ALERTS = Facts(
    SCANNERS, NEW_ALERTS.query, "time < until and coalesce(closed_at >= until, true)"
)

MEDIAN, FAILED = "median(hours)", "avg(is_failed::integer)"
MERGED = Measure("Pull requests merged", MERGES)


def count(label: str, facts: Facts, where: str, better: int = 0) -> Measure:
    return Measure(label, facts, f"count(*) filter ({where})", better=better)


def spread(title: str, facts: Facts) -> Chart:
    median = Measure("Median", facts, MEDIAN, "hours")
    slow = Measure("90th percentile", facts, "quantile_cont(hours, 0.9)", "hours")
    return Chart(title, "lines", ((median, BLUE), (slow, PALE)))


def outcomes(title: str, facts: Facts) -> Chart:
    passed, failed = count("Succeeded", facts, "not is_failed"), count("Failed", facts, "is_failed")
    return Chart(title, "bars", ((passed, BLUE), (failed, ORANGE)))


def alerts(label: str, *levels: str) -> Measure:
    return count(label, OPEN_ALERTS, f"level in {list(levels)}", better=-1)


SECTIONS = (
    Section(
        "Delivery",
        "A pull request counts for its author's teams, and a deployment to production for the "
        "teams that can write to its repository. Pull requests by bots are left out.",
        (
            MERGED,
            count("Deployments", DEPLOYMENTS, "not is_failed", better=1),
            Measure("Failed deployments", DEPLOYMENTS, FAILED, "share", -1),
            Measure("Merge to production, median", DEPLOYMENTS, MEDIAN, "hours", -1),
        ),
        (
            Chart("Pull requests merged", "bars", ((MERGED, BLUE),)),
            outcomes("Deployments to production", DEPLOYMENTS),
        ),
    ),
    Section(
        "Review",
        "The wait runs from when a pull request is ready to its first review by another person. "
        "Times include nights and weekends.",
        (
            Measure("Wait for review, median", REVIEWS, MEDIAN, "hours", -1),
            Measure("Waits under a day", REVIEWS, "avg((hours < 24)::integer)", "share", 1),
            Measure("Time to merge, median", MERGES, MEDIAN, "hours", -1),
            Measure(
                "Merged unreviewed", REVIEWED_MERGES, "avg((not is_reviewed)::integer)", "share", -1
            ),
        ),
        (spread("Wait for a first review", REVIEWS), spread("Time from opening to merge", MERGES)),
    ),
    Section(
        "CI",
        "A run counts as of its last attempt, for the teams that can write to its repository. "
        "A flaky job failed, and then passed on the same commit.",
        (
            Measure("Failed runs", RUNS, FAILED, "share", -1),
            Measure("Run time, median", RUNS, MEDIAN, "hours", -1),
            count("Flaky failures", JOBS, "is_flaky", better=-1),
            Measure("Runner minutes", JOBS, "sum(duration_minutes)"),
        ),
        (outcomes("Workflow runs", RUNS), spread("Run time", RUNS)),
        (
            Listing(
                "Flakiest jobs",
                "ci_jobs",
                """
                select repo, format('{}: {} of {} runs',
                    concat_ws(' / ', workflow, job), count_if(is_flaky), count(*))
                from ci_jobs, period
                where created_at >= since and created_at < until and is_failed is not null
                group by repo, workflow, job
                having bool_or(is_flaky)
                order by count_if(is_flaky) desc, 1, 2
                """,
            ),
        ),
    ),
    Section(
        "Security",
        "Alerts of Dependabot, code scanning and secret scanning count for the teams that can "
        "write to their repository. Urgent ones are critical, high, or a leaked secret.",
        (
            Measure("Open alerts", OPEN_ALERTS, better=-1),
            alerts("Open and urgent", "critical", "high", "secret"),
            count("Open over 30 days", OPEN_ALERTS, "time < until - interval 30 days", -1),
            Measure("Time to fix, median", CLOSED_ALERTS, MEDIAN, "hours", -1),
        ),
        (
            Chart(
                "Open alerts",
                "bars",
                (
                    (alerts("Secrets", "secret"), PURPLE),
                    (alerts("Critical", "critical"), RED),
                    (alerts("High", "high"), ORANGE),
                    (alerts("Medium", "medium"), YELLOW),
                    (alerts("Other", "low", "unrated"), GREY),
                ),
            ),
            Chart(
                "Alerts opened and closed",
                "lines",
                ((Measure("Opened", NEW_ALERTS), ORANGE), (Measure("Closed", CLOSED_ALERTS), BLUE)),
            ),
        ),
        (
            Listing(
                "Oldest critical and high alerts",
                "alert_facts",
                """
                select repo, format('{} ({}, {} days)', coalesce(title, subject, '#' || number),
                    severity, date_diff('day', created_at, until))
                from alert_facts, period
                where state = 'open' and severity in ('critical', 'high')
                order by created_at, 1, 2
                """,
            ),
            Listing(
                "Default branches without required review",
                "repository_controls",
                """
                select repo, concat(default_branch,
                    if(requires_review is null, ': none found, but some rules were not read', ''))
                from repository_controls
                where requires_review is not true and is_archived is not true
                order by requires_review nulls last, repo
                """,
            ),
        ),
    ),
)
