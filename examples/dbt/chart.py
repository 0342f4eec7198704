"""Charts each week's review wait, time to merge and production deployments."""

import argparse
import sys
from pathlib import Path

import duckdb
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE = "#2a6fb0", "#d9730d"

HOURS = """
    select date_trunc('week', {time}), median({hours}), quantile_cont({hours}, [0.25, 0.75])
    from {table}
    where {hours} is not null
    group by 1
    order by 1
"""
REVIEW_WAIT = HOURS.format(
    table="pull_facts", time="first_peer_review_at", hours="review_wait_hours"
)
TIME_TO_MERGE = HOURS.format(table="pull_requests", time="merged_at", hours="cycle_hours")
DEPLOYMENTS = """
    select
        date_trunc('week', finished_at),
        count_if(outcome = 'success'),
        count_if(outcome <> 'success')
    from deployment_facts
    where outcome is not null and (production_environment or lower(environment) = 'production')
    group by 1
"""


def draw_hours(axes: Axes, database: duckdb.DuckDBPyConnection, query: str) -> None:
    if rows := database.sql(query).fetchall():
        weeks, medians, quartiles = zip(*rows, strict=True)
        low, high = zip(*quartiles, strict=True)
        axes.plot(weeks, medians, color=BLUE, marker="o", markersize=3, label="median")
        axes.fill_between(weeks, low, high, color=BLUE, alpha=0.15, lw=0, label="middle half")


def draw_deployments(axes: Axes, database: duckdb.DuckDBPyConnection) -> None:
    if rows := database.sql(DEPLOYMENTS).fetchall():
        weeks, succeeded, failed = zip(*rows, strict=True)
        axes.bar(weeks, succeeded, width=5, color=BLUE, label="succeeded")
        axes.bar(weeks, failed, width=5, bottom=succeeded, color=ORANGE, label="failed")


def label(axes: Axes, title: str, unit: str) -> None:
    axes.set_title(title, loc="left", fontsize=11)
    axes.set(ylabel=unit, ylim=(0, None), axisbelow=True)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    if axes.has_data():
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2, frameon=False)
    else:
        axes.text(0.5, 0.5, "No rows", transform=axes.transAxes, ha="center")


def chart(database: duckdb.DuckDBPyConnection, title: str) -> Figure:
    figure = Figure(figsize=(9, 7.5), dpi=110, layout="constrained")
    figure.suptitle(title, fontweight="bold", parse_math=False)
    waits, merges, deployments = figure.subplots(3, sharex=True)
    draw_hours(waits, database, REVIEW_WAIT)
    label(waits, "Review wait, by week of the first review", "hours")
    draw_hours(merges, database, TIME_TO_MERGE)
    label(merges, "Time from creation to merge, by week of the merge", "hours")
    draw_deployments(deployments, database)
    label(deployments, "Deployments to production", "a week")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="the file that `dbt build` wrote")
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf to write")
    parser.add_argument("--title", default="Reviews and deployments")
    arguments = parser.parse_args()
    try:
        with duckdb.connect(
            arguments.database, read_only=True, config={"autoinstall_known_extensions": False}
        ) as database:
            chart(database, arguments.title).savefig(arguments.picture)
    except duckdb.Error as error:
        sys.exit(f"Cannot read {arguments.database}; has `dbt build` finished? {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"Cannot write {arguments.picture}: {error}")


if __name__ == "__main__":
    main()
