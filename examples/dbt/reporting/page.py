"""Fills page.html, which escapes every text."""

from pathlib import Path

import jinja2

from reporting import charts
from reporting.contents import SECTIONS, Measure
from reporting.figures import Figures, Values

MAX_TEAMS = 20


def change(measure: Measure, values: Values) -> tuple[str, str]:
    """Against the four weeks before: an arrow, and `better`, `worse` or nothing."""
    latest, before = values.latest or 0, values.before or 0
    is_same = charts.number(latest, measure.unit) == charts.number(before, measure.unit)
    if values.latest is None or is_same or abs(latest - before) <= 0.05 * before:
        return "", ""
    rises = latest > before
    verdict = {1: "better", -1: "worse", 0: ""}[measure.better * (1 if rises else -1)]
    return "▲" if rises else "▼", verdict


def busiest_teams(results: list[dict[str | None, Values]]) -> list[str]:
    teams = sorted({team for by_team in results for team in by_team if team is not None})
    return sorted(teams, key=lambda team: -sum(it[team].rows for it in results if team in it))


def highest_week(by_team: dict[str | None, Values], teams: list[str]) -> float:
    return max(
        (it or 0 for team in teams if team in by_team for it in by_team[team].weekly), default=0
    )


def render(figures: Figures) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["day"] = lambda time: f"{time.day} {time:%B %Y}"
    environment.filters["minute"] = lambda time: f"{time.day} {time:%b %Y, %H:%M} UTC"
    return environment.get_template("page.html").render(
        figures=figures,
        sections=SECTIONS,
        charts=charts,
        change=change,
        busiest_teams=busiest_teams,
        highest_week=highest_week,
        max_teams=MAX_TEAMS,
        zip=zip,
    )
