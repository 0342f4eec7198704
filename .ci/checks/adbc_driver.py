"""The library under Apache's ADBC driver manager, with no Python of ours.

Usage: adbc_driver.py FAKE_GITHUB LIBRARY
"""

import json
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
from adbc_driver_manager import AdbcStatusCode, Error, dbapi
from fake_server import TOKEN, serving

ISSUES = "fixture/repo/issues"


class Driver(unittest.TestCase):
    def setUp(self) -> None:
        self.url = self.enterContext(serving(Path(sys.argv[1]), "--generate-org", "acme=5"))
        self.connection = self.connect(url=self.url, token=TOKEN)
        self.cursor = self.enterContext(self.connection.cursor())
        self.statement = self.cursor.adbc_statement

    def connect(self, **options: str) -> dbapi.Connection:
        library = str(Path(sys.argv[2]).resolve())
        return self.enterContext(dbapi.connect(library, db_kwargs=options))

    def read(self, entity: str, **options: Any) -> pa.Table:
        self.statement.set_options(**options)
        return self.cursor.execute(entity).fetch_arrow_table()

    def tables(self, **filters: Any) -> dict[str, Any]:
        [catalog] = self.connection.adbc_get_objects(**filters).read_all().to_pylist()
        [schema] = catalog["catalog_db_schemas"]
        return {table["table_name"]: table for table in schema["db_schema_tables"]}

    def test_a_statement_is_an_entity_and_its_options_can_change(self) -> None:
        narrow = self.read(f' "{ISSUES}";\n', columns="id, title", limit=4, per_page=5.0)
        self.assertEqual(narrow.shape, (4, 2))
        whole = self.read(ISSUES, columns="", limit="")
        self.assertEqual((len(whole), whole.schema), (27, self.cursor.adbc_execute_schema(ISSUES)))
        window = {"lower_bound": "2026-01-02T00:00:00Z", "upper_bound": "2026-01-04T00:00:00Z"}
        ids = self.read(ISSUES, cursor="updated_at", **window)["id"]
        self.assertCountEqual(ids.to_pylist(), [1002, 1003])

    def test_uri_and_password_stand_for_url_and_token(self) -> None:
        with self.connect(uri=self.url, password=TOKEN).cursor() as cursor:
            self.assertTrue(cursor.execute("sample/repo/pulls/reviews").fetchall())
        with self.assertRaisesRegex(Error, "set only one of each"):
            self.connect(uri=self.url, url=self.url)

    def test_a_mistake_gets_the_fix_and_no_secret_comes_back(self) -> None:
        wrong: dict[str, Any] = {
            f"as in {ISSUES}, and": lambda: self.read(f"select id from {ISSUES} limit 1"),
            "as in owner/repo/issues, and": lambda: self.read("SELECT * FROM issues"),
            "an option of the database": lambda: self.read(ISSUES, token=TOKEN),
            "did you mean 'token'": lambda: self.connect(url=self.url, tokn=TOKEN),
            "no value to read": lambda: self.connection.adbc_database.get_option("token"),
            "the tables are: issues,": lambda: self.connection.adbc_get_table_schema("isues"),
            "plan it again": lambda: self.cursor.adbc_read_partition(b"\xff"),
            "it only reads": lambda: self.statement.execute_update(),
        }
        for message, call in wrong.items():
            with self.subTest(message):
                with self.assertRaisesRegex(Error, f"github: .*{message}") as raised:
                    call()
                self.assertNotIn(TOKEN, str(raised.exception))

    def test_every_listed_table_has_the_schema_of_its_listing(self) -> None:
        self.assertEqual(self.connection.adbc_get_info()["driver_name"], "pz-github")
        self.assertEqual(self.connection.adbc_get_table_types(), ["TABLE"])
        tables = self.tables()
        self.assertLessEqual({"issues", "commits/files", "-/repos"}, tables.keys())
        for name, table in tables.items():
            with self.subTest(name):
                columns = [column["column_name"] for column in table["table_columns"]]
                self.assertEqual(columns, self.connection.adbc_get_table_schema(name).names)
        [key] = tables["issues"]["table_constraints"]
        self.assertEqual(key["constraint_column_names"], ["id"])
        wildcard = self.connection.adbc_get_table_schema("pulls", db_schema_filter="*")
        self.assertEqual(wildcard, self.read("acme/*/pulls").schema)

    def test_a_listing_follows_its_filters(self) -> None:
        [table] = self.tables(table_name_filter="iss_es", column_name_filter="%dated_at").values()
        self.assertEqual([it["column_name"] for it in table["table_columns"]], ["updated_at"])
        self.assertIsNone(self.tables(depth="tables")["issues"]["table_columns"])
        self.assertEqual(self.tables(table_types_filter=["VIEW"]), {})

    def test_a_feed_has_a_token_only_at_its_end(self) -> None:
        self.statement.set_options(feed=True, per_page=5, max_requests=3)
        batches = self.cursor.execute(ISSUES).fetch_record_batch()
        ids = batches.read_next_batch()["id"].to_pylist()
        with self.assertRaises(Error) as raised:
            self.statement.get_option("feed_token")
        self.assertEqual(raised.exception.status_code, AdbcStatusCode.INVALID_STATE)
        ids += batches.read_all()["id"].to_pylist()
        self.assertFalse(json.loads(self.statement.get_option("state"))["caught_up"])

        token = self.statement.get_option("feed_token")
        rest = self.read(ISSUES, prior_token=token, max_requests="")["id"].to_pylist()
        self.assertLess(max(len(ids), len(rest)), 27)
        self.assertEqual(len({*ids, *rest}), 27)

        self.assertRaises(Error, self.read, ISSUES, prior_token="1.damaged")
        self.assertRaises(Error, self.statement.get_option, "feed_token")

    def test_partitions_open_on_another_connection(self) -> None:
        whole = self.read("acme/*/issues")
        self.statement.set_options(max_partitions=2)
        partitions, schema = self.cursor.adbc_execute_partitions("acme/*/issues")
        self.assertEqual((len(partitions), schema), (2, whole.schema))
        parts = []
        with self.connect(url=self.url).cursor() as other:
            for partition in partitions:
                self.assertNotIn(TOKEN.encode(), partition)
                other.adbc_read_partition(partition)
                parts.append(other.fetch_arrow_table())
        self.assertEqual(pa.concat_tables(parts).sort_by("id"), whole.sort_by("id"))

    def test_a_statement_and_a_connection_each_cancel_a_wait(self) -> None:
        # The budget lasts for one page, and fills again in an hour.
        connection = self.connect(url=self.enterContext(serving(Path(sys.argv[1]), "--budget=1")))
        native = connection.adbc_connection
        statement = self.enterContext(connection.cursor()).adbc_statement
        native.set_options(keep_log=True)
        statement.set_sql_query(ISSUES)
        statement.set_options(per_page=5)
        for cancel in [statement.cancel, native.cancel]:
            native.set_options(log_taken=len(json.loads(native.get_option("log"))))
            batches = pa.RecordBatchReader.from_stream(statement.execute_query()[0])
            with ThreadPoolExecutor() as pool:
                reading = pool.submit(batches.read_all)
                while "waiting" not in native.get_option("log") and not reading.done():
                    time.sleep(0.01)
                status, stats = (statement.get_option(name) for name in ("status", "stats"))
                cancel()
            self.assertRaisesRegex(pa.ArrowInvalid, "cancelled", reading.result)
            self.assertEqual((status, statement.get_option("status")), ("reading", "stopped"))
            self.assertLessEqual(json.loads(stats)["rows"], 5)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
