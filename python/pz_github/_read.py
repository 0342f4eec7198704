"""A read as an Arrow stream.

Consumers get the driver's own stream, so no Python runs between batches. It could not: a
KeyboardInterrupt in a callback or a finaliser is dropped. A thread looks after the rest.
"""

import atexit
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import RLock, Thread
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from pz_github._driver import Error, Request, own_errors, relay_log

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

POLL_SECONDS = 0.02


class Read:
    """An Arrow stream (`__arrow_c_stream__`). Each consumer reads GitHub anew, from the start."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._passes: list[_Pass] = []
        self.__arrow_c_schema__()

    def __repr__(self) -> str:
        return f"<pz_github.Read of {self._request.entity or 'a partition'}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel()

    def __arrow_c_schema__(self) -> object:
        with self._request.opened() as (_, statement):
            return statement.execute_schema().__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        started = _Pass(self._request)
        self._passes.append(started)
        return started.stream.__arrow_c_stream__()

    def __iter__(self) -> "Iterator[pyarrow.RecordBatch]":
        import pyarrow

        with self._consuming(), pyarrow.RecordBatchReader.from_stream(self) as batches:
            yield from batches

    @property
    def schema(self) -> "pyarrow.Schema":
        """The columns that the options give. It needs pyarrow, and makes no request."""
        import pyarrow

        return pyarrow.schema(self)

    def to_arrow(self) -> "pyarrow.Table":
        """Reads all rows into a table."""
        import pyarrow

        with self._consuming():
            return pyarrow.table(self)

    def to_pandas(self) -> "pandas.DataFrame":
        """Reads all rows into a frame. Integers and booleans stay so, also beside a null."""
        import pandas
        import pyarrow

        nullable = {
            pyarrow.int32(): pandas.Int32Dtype(),
            pyarrow.int64(): pandas.Int64Dtype(),
            pyarrow.bool_(): pandas.BooleanDtype(),
        }
        frame: pandas.DataFrame = self.to_arrow().to_pandas(types_mapper=nullable.get)
        return frame

    def to_polars(self) -> "polars.DataFrame":
        """Reads all rows into a frame. It does not need pyarrow."""
        import polars

        with self._consuming():
            return polars.DataFrame(self)

    @property
    def feed_token(self) -> str:
        """Store it once the rows are stored, and pass it to the next read as `prior_token`."""
        *earlier, last = self._completed()
        token: str | None = last["state"]["token"]
        if token is None:
            raise Error("github: only a read with feed=True has a feed token")
        if earlier:
            raise Error(
                "github: this feed was read more than once, so its token may not match the rows"
                " that were kept; read it once, into a table"
            )
        return token

    @property
    def caught_up(self) -> bool:
        """False if `limit`, `max_requests` or `max_seconds` ended the read with rows left."""
        return bool(self._completed()[-1]["state"]["caught_up"])

    @property
    def stats(self) -> dict[str, int]:
        """What the read cost, and how many repositories it `skipped`."""
        return dict(self._completed()[-1]["stats"])

    def cancel(self) -> None:
        """Makes the consumers that are under way fail. Any thread may call it."""
        for each in self._passes:
            each.update(cancel=True)

    def _completed(self) -> list[dict[str, Any]]:
        for each in self._passes:
            each.update()
        if outcomes := [each.outcome for each in self._passes if each.is_complete]:
            return outcomes
        raise Error("github: the stream has not been read to its end")

    def _state(self) -> Any:
        """That of the newest consumer after its last batch, or after its end or failure."""
        return self._passes[-1].state()

    @contextmanager
    def _consuming(self) -> Iterator[None]:
        """Unwraps our message from a consumer's exception, and logs all before the call returns."""
        try:
            yield
        except Exception as error:
            _, ours, message = str(error).partition("github: ")
            if isinstance(error, Error) or not ours:
                raise
            raise Error(ours + message) from None
        finally:
            for each in self._passes:
                each.update()


class _Pass:
    """One consumer's stream, on a connection of its own that is closed when the stream is over."""

    def __init__(self, request: Request) -> None:
        self.outcome: dict[str, Any] = {}
        self.is_complete = False
        self._lock, self._process = RLock(), os.getpid()
        with ExitStack() as handles:
            self._connection, self._statement = handles.enter_context(request.opened())
            self.stream, _ = self._statement.execute_query()
            self._handles = handles.pop_all()
        _open_passes.add(self)
        # Not on import, when libraries such as trio look whether the hook is still Python's own.
        if sys.version_info < (3, 13) and sys.excepthook is sys.__excepthook__:
            sys.excepthook = _print_uncaught
        Thread(target=self._watch, name="pz_github", daemon=True).start()

    def _watch(self) -> None:
        while self in _open_passes:
            self.update()
            time.sleep(POLL_SECONDS)

    def update(self, *, cancel: bool = False) -> None:
        # A forked process must not touch its parent's stream, or even the lock.
        if self._process != os.getpid():
            return
        with self._lock, own_errors():
            if self not in _open_passes:
                return
            if cancel:
                self._statement.cancel()
            status = self._statement.get_option("status")
            relay_log(self._connection)
            if status != "reading":
                get = self._statement.get_option
                self.outcome = {name: json.loads(get(name)) for name in ("state", "stats")}
                self.is_complete = status == "complete"
            if cancel or status != "reading":
                _open_passes.discard(self)
                self._handles.close()

    def state(self) -> Any:
        with self._lock, own_errors():
            if self in _open_passes:
                return json.loads(self._statement.get_option("state"))
            return self.outcome.get("state")


_open_passes: set[_Pass] = set()


@atexit.register
def _cancel_all() -> None:
    """A consumer's own thread may still wait for a batch, and would hold up the exit."""
    for each in list(_open_passes):
        each.update(cancel=True)


def _print_uncaught(
    kind: type[BaseException], error: BaseException, traceback: TracebackType | None
) -> None:
    """Gives a pending KeyboardInterrupt some Python to be raised in.

    After Ctrl-C, a consumer's error can leave the program before any has run. The interrupt then
    breaks the printer that is written in C, which shows "lost sys.stderr" and no traceback.
    """
    sys.__excepthook__(kind, error, traceback)
