"""Reads GitHub into Apache Arrow, for pyarrow, Polars, pandas and DuckDB.

issues = pz_github.read("owner/repo/issues", token=token).to_polars()
report = pz_github.sync("owner/*", to="lake", token=token)
"""

from pz_github._catalog import Column, Kind, kinds, schema
from pz_github._driver import Error, Option, Request, library_path
from pz_github._mirror import status, sync, verify
from pz_github._read import Read
from pz_github._reports import (
    Difference,
    KindReport,
    KindStatus,
    KindVerification,
    Problem,
    Requests,
    Rows,
    Status,
    SyncReport,
    Verification,
)

__all__ = [
    "Column",
    "Difference",
    "Error",
    "Kind",
    "KindReport",
    "KindStatus",
    "KindVerification",
    "Option",
    "Problem",
    "Read",
    "Requests",
    "Rows",
    "Status",
    "SyncReport",
    "Verification",
    "kinds",
    "library_path",
    "plan",
    "read",
    "read_partition",
    "schema",
    "status",
    "sync",
    "verify",
]


def read(entity: str, /, **options: Option) -> Read:
    """The rows of an entity such as `owner/repo/issues` or `owner/*/pulls`, as an Arrow stream.

    Takes the connection's options, such as `token`, and the read's, such as `start_date`. They are
    checked now, and GitHub is asked once the stream is consumed.
    """
    return Read(Request.of(entity, options))


def plan(entity: str, /, *, max_partitions: int, **options: Option) -> list[bytes]:
    """Splits a wildcard by repository. A partition holds the read's options, and no credential."""
    return Request.of(entity, {**options, "max_partitions": max_partitions}).partitions()


def read_partition(partition: bytes, /, **connection_options: Option) -> Read:
    """The rows of one result of `plan`, in any process and with any credential."""
    return Read(Request.of("", {**connection_options, "partition": partition}))
