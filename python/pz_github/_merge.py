"""A read's batches as input for dlt's delete-insert merge, so that what is gone goes there too.

dlt deletes the stored rows that share a merge key with a new one. Ours is `_scope`: a parent, or
for a kind without a cursor a repository or an owner. It is set only where GitHub gave all of the
scope's rows. A scope that has none left gets a row that is marked `_deleted`, and never stored.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pz_github._driver import logger

SCOPE, DELETED = "_scope", "_deleted"
# dlt spends time on each table, however small.
TABLE_BYTES = 8 << 20


class Merge:
    def __init__(self, kind: Any, entity: str, schema: pa.Schema, *, is_first_load: bool) -> None:
        self._kind, self._schema, self._is_first_load = kind, schema, is_first_load
        self._entity, self._owner = entity, entity.partition("/")[0]
        self._batches: list[pa.RecordBatch] = []
        self._bytes = 0
        # Whether each scope that has ended came whole.
        self._ended: dict[str, bool] = {}

    @staticmethod
    def key_of(kind: Any) -> list[str]:
        holder = "owner" if kind["name"].startswith("-/") else "repo_id"
        return list(dict.fromkeys([holder, *kind["key"]]))

    @staticmethod
    def replaces(kind: Any) -> bool:
        return bool(kind["parent_key"]) or not (kind["cursor"] or kind["expires"])

    def add(self, batch: pa.RecordBatch, state: Callable[[], Any]) -> Iterator[pa.Table]:
        self._batches.append(batch)
        self._bytes += batch.nbytes
        if self._kind["parent_key"]:
            self._note_parents(state())
        # A repository's outcome is known only when the read ends.
        may_flush = self._kind["parent_key"] or not self.replaces(self._kind)
        if may_flush and self._bytes > TABLE_BYTES:
            yield self._take(is_last=False)

    def finish(self, state: Any) -> pa.Table:
        if self._kind["parent_key"]:
            self._note_parents(state)
        elif self._kind["name"].startswith("-/"):
            self._ended[self._owner] = all(it["outcome"] == "complete" for it in state["parts"])
        else:
            self._ended = {str(it["id"]): it["outcome"] == "complete" for it in state["parts"]}
        return self._take(is_last=True)

    def _note_parents(self, state: Any) -> None:
        for repo_id, number in state["completed_parents"]:
            self._ended[f"{repo_id}/{number}"] = True
        for repo_id, number in (it["key"] for it in state["incomplete_parents"]):
            self._ended[f"{repo_id}/{number}"] = False

    def _take(self, *, is_last: bool) -> pa.Table:
        rows = pa.Table.from_batches(self._batches, self._schema).combine_chunks()
        self._batches, self._bytes = [], 0
        if not self.replaces(self._kind):
            return self._loadable(rows)
        ended, self._ended = self._ended, {}
        if not is_last:
            has_ended = pc.is_in(self._scopes(rows), pa.array(ended, pa.string()))
            self._batches = rows.filter(pc.invert(has_ended)).to_batches()
            rows = rows.filter(has_ended)
        scopes, whole = self._scopes(rows), pa.array(filter(ended.get, ended), pa.string())
        rows = rows.append_column(SCOPE, pc.if_else(pc.is_in(scopes, whole), scopes, None))
        emptied = (
            whole[:0] if self._is_first_load else whole.filter(pc.invert(pc.is_in(whole, scopes)))
        )
        parts = [rows, self._deletions(emptied)]
        return self._loadable(pa.concat_tables(parts, promote_options="default"))

    def _scopes(self, rows: pa.Table) -> pa.Array:
        if self._kind["name"].startswith("-/"):
            return pa.repeat(self._owner, len(rows))
        names = self._kind["parent_key"] or ["repo_id"]
        return pc.binary_join_element_wise(*(rows[it].cast(pa.string()) for it in names), "/")

    def _deletions(self, scopes: pa.Array) -> pa.Table:
        """dlt allows no null in a key. Zeros are the key of no real row."""
        zeros = pa.repeat(0, len(scopes))
        key = {it: zeros.cast(self._schema.field(it).type) for it in self.key_of(self._kind)}
        return pa.table({**key, SCOPE: scopes, DELETED: pa.repeat(True, len(scopes))})

    def _loadable(self, rows: pa.Table) -> pa.Table:
        """dlt refuses a null key and PostgreSQL a NUL, so one row could stop every load."""
        key = self.key_of(self._kind)
        for name in key:
            if nulls := rows[name].null_count:
                logger.warning(
                    "github: %s: left out %d rows without '%s'", self._entity, nulls, name
                )
                rows = rows.filter(rows[name].is_valid())
        columns = [
            pc.replace_substring(it, "\0", "\ufffd") if it.type == pa.string() else it
            for it in rows.columns
        ]
        fields = [it.with_nullable(it.name not in key) for it in rows.schema]
        return pa.table(columns, schema=pa.schema(fields))
