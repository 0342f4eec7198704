"""Plays a pz project through the stand-in for pz's host.

It adds what pz's engine does around a read: it keeps tokens and watermarks, stages the rows, runs
the pipeline's SQL and writes the sink.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Any

import duckdb
import jinja2
import pyarrow as pa
import yaml

CURSOR = "updated_at"
# What the pipelines' `coalesce` gives on a first run.
NO_WATERMARK = "1970-01-01T00:00:00.000000"


@dataclass
class Pipeline:
    """One file of pipelines/. The methods are the functions of its template."""

    watermarks: dict[str, str]
    entity: str = ""
    has_watermark: bool = False
    table: str = ""
    strategy: str = ""
    keys: list[str] = field(default_factory=list)

    def source(self, connection: str, entity: str) -> str:
        self.entity = entity
        return "staged"

    def watermark(self, connection: str, entity: str) -> str:
        self.has_watermark = True
        return f"timestamp '{self.watermarks[entity]}'" if entity in self.watermarks else "null"

    def sink(self, connection: str, table: str, strategy: str, keys: Any = ()) -> str:
        self.table, self.strategy, self.keys = table, strategy, list(keys)
        return "result"

    def query(self, file: Path) -> str:
        # pz writes a named argument with a colon.
        text = file.read_text().replace("strategy:", "strategy=").replace("keys:", "keys=")
        sql = jinja2.Template(text).render(
            source=self.source, watermark=self.watermark, sink=self.sink
        )
        return str(sql).removeprefix("INSERT INTO result")


class PzProject:
    """The project in `folder`, with its warehouse in `home` and `config` added to `gh`.

    `start_host` takes a connection's config, and gives the stand-in's `Host`.
    """

    def __init__(
        self, folder: Path, home: Path, start_host: Callable, token: str, config: dict[str, str]
    ) -> None:
        connections = yaml.safe_load((folder / "connections.yml").read_text())
        self.entities = connections["gh"]["entities"]
        self.config = {"token": Template(connections["gh"]["token"]).substitute(GITHUB_TOKEN=token)}
        self.config |= config
        self.warehouse: Path = home / connections["wh"]["path"]
        self.files = sorted(folder.glob("pipelines/*.sql"))
        self.start_host = start_host
        self.tokens: dict[str, str | None] = {}
        self.watermarks: dict[str, str] = {}

    def run(self) -> dict[str, int]:
        """`pz run --all`. Returns the rows that were read for each table."""
        counts = {}
        with duckdb.connect(self.warehouse) as database:
            for file in self.files:
                pipeline = Pipeline(self.watermarks)
                query = pipeline.query(file)
                rows = self.read(pipeline)
                database.register("staged", rows)
                database.execute(f"create or replace temp table result as {query}")
                write(database, pipeline)
                counts[pipeline.table] = len(rows)
        return counts

    def read(self, pipeline: Pipeline) -> pa.Table:
        name = pipeline.entity
        bound = (CURSOR, self.watermarks.get(name, NO_WATERMARK), False)
        with self.start_host(self.config) as host:
            result = host.read(
                {"dataset": name, **self.entities[name]["read"]},
                watermark=bound if pipeline.has_watermark else None,
                prior_sync_state=self.tokens.get(name),
            )
        if pipeline.strategy == "replace" and (result.feed or pipeline.has_watermark):
            raise ValueError(f"pz refuses to replace {pipeline.table} with a part of its rows")
        self.tokens[name] = result.sync_token or self.tokens.get(name)
        # pz stages times without their zone.
        columns = [
            column.with_type(pa.timestamp("us")) if pa.types.is_timestamp(column.type) else column
            for column in result.table.schema
        ]
        rows = result.table.cast(pa.schema(columns))
        if pipeline.has_watermark and len(rows):
            self.watermarks[name] = max(rows[CURSOR].to_pylist()).isoformat("T", "microseconds")
        return rows


def write(database: duckdb.DuckDBPyConnection, pipeline: Pipeline) -> None:
    table, keys = pipeline.table, ", ".join(pipeline.keys)
    if pipeline.strategy == "replace":
        database.execute(f"create or replace table {table} as from result")
        return
    if pipeline.strategy != "merge":
        raise ValueError(f"the strategy {pipeline.strategy} is not played")
    if database.sql(f"select {keys} from result group by all having count(*) > 1").fetchall():
        raise ValueError(f"rows of {table} share the merge key {keys}")
    database.execute(f"""
        create table if not exists {table} as from result limit 0;
        merge into {table} using result using ({keys})
        when matched then update when not matched then insert
    """)
