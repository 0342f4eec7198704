"""The library under Apache's ADBC driver manager, with no Python of ours."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from adbc_driver_manager import AdbcStatusCode, Error, dbapi
from fake_server import TOKEN

ISSUES = "fixture/repo/issues"


@pytest.fixture
def url(serve):
    return serve("--generate-org", "acme=5")


@pytest.fixture
def connect(library, stack):
    return lambda **options: stack.enter_context(dbapi.connect(str(library), db_kwargs=options))


@pytest.fixture
def connection(connect, url):
    return connect(url=url, token=TOKEN)


@pytest.fixture
def cursor(connection, stack):
    return stack.enter_context(connection.cursor())


def read(cursor, entity, /, **options):
    cursor.adbc_statement.set_options(**options)
    return cursor.execute(entity).fetch_arrow_table()


def tables(connection, **filters):
    [catalog] = connection.adbc_get_objects(**filters).read_all().to_pylist()
    [schema] = catalog["catalog_db_schemas"]
    return {table["table_name"]: table for table in schema["db_schema_tables"]}


def column_names(table):
    return [column["column_name"] for column in table["table_columns"]]


def test_a_statement_is_an_entity_and_its_options_can_change(cursor):
    narrow = read(cursor, f' "{ISSUES}";\n', columns="id, title", limit=4, per_page=5.0)
    assert narrow.shape == (4, 2)
    whole = read(cursor, ISSUES, columns="", limit="")
    assert (len(whole), whole.schema) == (27, cursor.adbc_execute_schema(ISSUES))
    window = {"lower_bound": "2026-01-02T00:00:00Z", "upper_bound": "2026-01-04T00:00:00Z"}
    ids = read(cursor, ISSUES, cursor="updated_at", **window)["id"]
    assert sorted(ids.to_pylist()) == [1002, 1003]


def test_uri_and_password_stand_for_url_and_token(connect, url):
    with connect(uri=url, password=TOKEN).cursor() as cursor:
        assert cursor.execute("sample/repo/pulls/reviews").fetchall()
    with pytest.raises(Error, match="set only one of each"):
        connect(uri=url, url=url)


def test_a_mistake_gets_the_fix_and_no_secret_comes_back(connect, url, connection, cursor):
    wrong = {
        f"as in {ISSUES}, and": lambda: read(cursor, f"select id from {ISSUES} limit 1"),
        "as in owner/repo/issues, and": lambda: read(cursor, "SELECT * FROM issues"),
        "an option of the database": lambda: read(cursor, ISSUES, token=TOKEN),
        "did you mean 'token'": lambda: connect(url=url, tokn=TOKEN),
        "no value to read": lambda: connection.adbc_database.get_option("token"),
        "the tables are: issues,": lambda: connection.adbc_get_table_schema("isues"),
        "plan it again": lambda: cursor.adbc_read_partition(b"\xff"),
        "it only reads": lambda: cursor.adbc_statement.execute_update(),
    }
    for message, call in wrong.items():
        with pytest.raises(Error, match=f"github: .*{message}") as raised:
            call()
        assert TOKEN not in str(raised.value)


def test_every_listed_table_has_the_schema_of_its_listing(connection, cursor):
    assert connection.adbc_get_info()["driver_name"] == "pz-github"
    assert connection.adbc_get_table_types() == ["TABLE"]
    listed = tables(connection)
    assert {"issues", "commits/files", "-/repos"} <= listed.keys()
    for name, table in listed.items():
        assert column_names(table) == connection.adbc_get_table_schema(name).names, name
    [key] = listed["issues"]["table_constraints"]
    assert key["constraint_column_names"] == ["id"]
    wildcard = connection.adbc_get_table_schema("pulls", db_schema_filter="*")
    assert wildcard == read(cursor, "acme/*/pulls").schema


def test_a_listing_follows_its_filters(connection):
    matching = tables(connection, table_name_filter="iss_es", column_name_filter="%dated_at")
    assert [column_names(table) for table in matching.values()] == [["updated_at"]]
    assert tables(connection, depth="tables")["issues"]["table_columns"] is None
    assert tables(connection, table_types_filter=["VIEW"]) == {}


def test_a_feed_has_a_token_only_at_its_end(cursor):
    statement = cursor.adbc_statement
    statement.set_options(feed=True, per_page=5, max_requests=3)
    batches = cursor.execute(ISSUES).fetch_record_batch()
    ids = batches.read_next_batch()["id"].to_pylist()
    with pytest.raises(Error) as raised:
        statement.get_option("feed_token")
    assert raised.value.status_code == AdbcStatusCode.INVALID_STATE
    ids += batches.read_all()["id"].to_pylist()
    assert not json.loads(statement.get_option("state"))["caught_up"]

    token = statement.get_option("feed_token")
    rest = read(cursor, ISSUES, prior_token=token, max_requests="")["id"].to_pylist()
    assert max(len(ids), len(rest)) < 27
    assert len({*ids, *rest}) == 27

    with pytest.raises(Error):
        read(cursor, ISSUES, prior_token="1.damaged")
    with pytest.raises(Error):
        statement.get_option("feed_token")


def test_partitions_open_on_another_connection(connect, url, cursor):
    whole = read(cursor, "acme/*/issues")
    cursor.adbc_statement.set_options(max_partitions=2)
    partitions, schema = cursor.adbc_execute_partitions("acme/*/issues")
    assert (len(partitions), schema) == (2, whole.schema)
    parts = []
    with connect(url=url).cursor() as other:
        for partition in partitions:
            assert TOKEN.encode() not in partition
            other.adbc_read_partition(partition)
            parts.append(other.fetch_arrow_table())
    assert pa.concat_tables(parts).sort_by("id") == whole.sort_by("id")


def test_a_statement_and_a_connection_each_cancel_a_wait(connect, serve, stack):
    # The budget lasts for one page, and fills again in an hour.
    connection = connect(url=serve("--budget=1"))
    native = connection.adbc_connection
    statement = stack.enter_context(connection.cursor()).adbc_statement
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
        with pytest.raises(pa.ArrowInvalid, match="cancelled"):
            reading.result()
        assert (status, statement.get_option("status")) == ("reading", "stopped")
        assert json.loads(stats)["rows"] <= 5
