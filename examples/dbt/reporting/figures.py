"""Works out the report's figures from a built database."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from duckdb import DuckDBPyConnection

from reporting.contents import Listing, Measure

WEEK = timedelta(weeks=1)
SPAN = 4 * WEEK
LATEST, BEFORE = -1, -2

VALUES = """
    with facts as ({facts.query}),

    counted as (from facts join periods on {facts.within}),

    by_team as (
        -- Without the kinds for teams, repositories stand in.
        select *, unnest(if(teams = [], ['No team'], coalesce(teams, [repo]))) as team
        from counted
    )

    select null, period, ({value})::double, count(*) from counted group by period
    union all
    select team, period, ({value})::double, count(*) from by_team group by team, period
"""


@dataclass
class Values:
    """A measure of the organisation or of one team."""

    weekly: list[float | None]
    latest: float | None
    before: float | None
    rows: int


@dataclass
class Kind:
    """How one kind stands over all repositories."""

    name: str
    oldest: datetime | None
    states: dict[str, int]

    @property
    def is_read(self) -> bool:
        return bool(self.states.keys() - {"unread", "not_synced"})


class Figures:
    def __init__(self, database: DuckDBPyConnection, weeks: int) -> None:
        self.database = database
        [(self.checked_at, self.synced_at)] = self.rows(
            "select max(checked_at), max(synced_at) from freshness"
        )
        # The weeks after an old copy's last sync were not quiet: they are unknown.
        self.until: datetime = min(self.checked_at, self.synced_at or self.checked_at)
        self.since = self.until - SPAN
        kinds = self.rows("""
            select kind, min(synced_at) filter (state <> 'unread'), histogram(state)
            from freshness group by kind order by kind
        """)
        self.kinds = {it[0]: Kind(*it) for it in kinds}
        self.weeks = self.whole_weeks(weeks)
        periods = [
            (index, week, min(week + WEEK, self.until)) for index, week in enumerate(self.weeks)
        ]
        periods += [(LATEST, self.since, self.until), (BEFORE, self.since - SPAN, self.since)]
        database.execute(
            "create temp table periods (period integer, since timestamp, until timestamp)"
        )
        database.executemany("insert into periods values (?, ?, ?)", periods)
        database.execute(f"create temp view period as from periods where period = {LATEST}")

    def rows(self, query: str) -> list[Any]:
        return self.database.sql(query).fetchall()

    def whole_weeks(self, most: int) -> list[datetime]:
        """A week that has only begun would look like a slump, so one counts from its Sunday."""
        day = datetime.combine(self.until - timedelta(days=6), datetime.min.time())
        last = day - timedelta(days=day.weekday())
        [(first,)] = self.rows("select min(created_at) from pull_facts")
        weeks = [last - index * WEEK for index in reversed(range(most))]
        return [it for it in weeks if first is None or it + WEEK > first or it == last]

    def has(self, kinds: tuple[str, ...]) -> bool:
        return any(self.kinds[kind].is_read for kind in kinds)

    def measure(self, measure: Measure) -> dict[str | None, Values]:
        """By team, and under None for all. It is empty if the kinds have not been read."""
        if not self.has(measure.facts.kinds):
            return {}
        found: dict[str | None, dict[int, tuple[float | None, int]]] = defaultdict(dict, {None: {}})
        for team, period, value, rows in self.rows(
            VALUES.format(facts=measure.facts, value=measure.value)
        ):
            found[team][period] = (value, rows)
        nothing = (0 if measure.unit == "count" else None, 0)
        # A copy that begins within the four weeks before has nothing to compare with.
        can_compare = self.weeks[0] <= self.since - SPAN
        return {
            team: Values(
                weekly=[periods.get(index, nothing)[0] for index in range(len(self.weeks))],
                latest=periods.get(LATEST, nothing)[0],
                before=periods.get(BEFORE, nothing)[0] if can_compare else None,
                rows=periods.get(LATEST, nothing)[1],
            )
            for team, periods in found.items()
        }

    def listing(self, listing: Listing) -> list[tuple[str, str]] | None:
        return self.rows(listing.query) if (listing.table,) in self.rows("show tables") else None

    def owners(self) -> list[str]:
        query = (
            "select distinct split_part(repo, '/', 1) from main_staging.int_repositories order by 1"
        )
        return [owner for (owner,) in self.rows(query)]

    def gaps(self) -> list[tuple[str, str, list[str], datetime | None, str | None]]:
        """Each repository's kinds that are stale or unread, by cause."""
        return self.rows("""
            select repo, state, list(kind order by kind), min(synced_at), problem
            from freshness
            where repo is not null and (state <> 'fresh' or problem is not null)
            group by repo, state, problem
            order by state = 'stale' desc, repo, 3
        """)
