"""pyarrow, an independent Arrow, imports what the shared library exports.

Usage: pyarrow_host.py FAKE_GITHUB LIBRARY
"""

import ctypes
import sys
import unittest
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
from c_table import ArrowStruct, Plugin, PluginError
from fake_server import serving

NOT_FOUND = 7
ARRAY_RELEASE = 8


class PyarrowHost(unittest.TestCase):
    def setUp(self) -> None:
        self.options = {"url": self.enterContext(serving(Path(sys.argv[1])))}
        self.plugin = Plugin(Path(sys.argv[2]))

    def through_batches(self, spec: object) -> pa.Table:
        table, struct = self.plugin.table, ArrowStruct()
        batches: list[pa.RecordBatch] = []
        with self.plugin.reader(self.options, spec) as reader:
            self.plugin.check(table.reader_schema(reader, struct))
            schema = pa.Schema._import_from_c(ctypes.addressof(struct))
            while True:
                self.plugin.check(table.next_batch(reader, struct))
                if not struct[ARRAY_RELEASE]:
                    return pa.Table.from_batches(batches, schema)
                batches.append(pa.RecordBatch._import_from_c(ctypes.addressof(struct), schema))

    def test_batches_hold_the_fixtures_values_after_close(self) -> None:
        issues = self.through_batches({"name": "fixture/repo/issues", "batch_rows": 10})
        self.assertEqual(issues.num_rows, 27)
        self.assertGreaterEqual(len(issues.to_batches()), 3)
        columns = ["id", "title", "labels", "updated_at", "closed_at"]
        self.assertEqual(
            issues.sort_by("id").select(columns).to_pylist()[1],
            {
                "id": 1001,
                "title": "issue 1",
                "labels": '["bug","area-1"]',
                "updated_at": datetime(2026, 1, 2, tzinfo=UTC),
                "closed_at": None,
            },
        )

    def test_a_stream_equals_the_batches_and_both_are_valid(self) -> None:
        for kind in ["issues", "pulls", "issues/comments", "commits", "releases", "actions/runs"]:
            with self.subTest(kind):
                options = {"per_page": 7, "extra_columns": "all"}
                spec = {"name": f"fixture/repo/{kind}", "options": options}
                batches, stream = self.through_batches(spec), self.plugin.read(self.options, spec)
                batches.validate(full=True)
                self.assertEqual(batches.num_rows, 27 if kind == "issues" else 30)
                self.assertTrue(stream.equals(batches))

    def test_a_failed_read_is_an_exception(self) -> None:
        spec = {"name": "fixture/force-404/issues"}
        with self.assertRaisesRegex(PluginError, "HTTP 404") as raised:
            self.through_batches(spec)
        self.assertEqual(raised.exception.code, NOT_FOUND)
        with self.assertRaisesRegex(pa.ArrowInvalid, "HTTP 404"):
            self.plugin.read(self.options, spec)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
