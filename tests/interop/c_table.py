"""As much of include/pz_plugin.h as the pyarrow host needs, through ctypes."""

import ctypes
import json
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, byref, c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path

import pyarrow as pa

ABI_VERSION = 1
# The place of `release` in ArrowArray.
ARRAY_RELEASE = 8
# Each Arrow struct is made of 8-byte members, and ArrowArray, the longest, has ten.
ArrowStruct = ctypes.c_int64 * 10


class Table(ctypes.Structure):
    """PzPlugin. A member that no test calls is a plain pointer."""

    _fields_ = (
        ("size", c_size_t),
        ("layout", c_void_p),
        ("error_code", CFUNCTYPE(c_uint32, c_void_p)),
        ("error_message", CFUNCTYPE(c_char_p, c_void_p)),
        ("error_hint", c_void_p),
        ("error_is_transient", c_void_p),
        ("error_retry_after_ms", c_void_p),
        ("error_free", CFUNCTYPE(None, c_void_p)),
        ("string_free", c_void_p),
        ("resume", c_void_p),
        ("describe", c_void_p),
        ("validate", c_void_p),
        ("configure", CFUNCTYPE(c_void_p, c_char_p, c_void_p, c_void_p)),
        ("check", c_void_p),
        ("read_shape", c_void_p),
        ("schema", c_void_p),
        ("plan", c_void_p),
        ("open", CFUNCTYPE(c_void_p, c_void_p, c_char_p, c_void_p)),
        ("connection_cancel", c_void_p),
        ("connection_close", CFUNCTYPE(None, c_void_p)),
        ("reader_schema", CFUNCTYPE(c_void_p, c_void_p, c_void_p)),
        ("next_batch", CFUNCTYPE(c_void_p, c_void_p, c_void_p)),
        ("reader_state", c_void_p),
        ("reader_stats", c_void_p),
        ("reader_export", CFUNCTYPE(c_void_p, c_void_p, c_void_p)),
        ("reader_cancel", c_void_p),
        ("reader_close", CFUNCTYPE(None, c_void_p)),
    )


class PluginError(Exception):
    """A PzError."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Plugin:
    """A loaded library."""

    def __init__(self, library: Path) -> None:
        entry = ctypes.CDLL(str(library.resolve())).pz_plugin_entry
        entry.argtypes, entry.restype = [c_uint32], ctypes.POINTER(Table)
        self.table: Table = entry(ABI_VERSION).contents
        if self.table.size < ctypes.sizeof(Table):
            raise OSError(f"{library} has too short a table")

    def check(self, error: int | None) -> None:
        """Raises the error that a call returned, if any."""
        if error:
            code, message = self.table.error_code(error), self.table.error_message(error)
            self.table.error_free(error)
            raise PluginError(code, message.decode())

    @contextmanager
    def reader(self, options: object, spec: object) -> Iterator[c_void_p]:
        """A reader on a connection of its own."""
        connection, reader = c_void_p(), c_void_p()
        try:
            self.check(self.table.configure(json.dumps(options).encode(), None, byref(connection)))
            self.check(self.table.open(connection, json.dumps(spec).encode(), byref(reader)))
            yield reader
        finally:
            self.table.reader_close(reader)
            self.table.connection_close(connection)

    def read_stream(self, options: object, spec: object) -> pa.Table:
        """All rows, through an ArrowArrayStream."""
        struct = ArrowStruct()
        with self.reader(options, spec) as reader:
            self.check(self.table.reader_export(reader, struct))
            return pa.RecordBatchReader._import_from_c(ctypes.addressof(struct)).read_all()

    def read_batches(self, options: object, spec: object) -> pa.Table:
        """All rows, through `next_batch`."""
        struct, batches = ArrowStruct(), []
        with self.reader(options, spec) as reader:
            self.check(self.table.reader_schema(reader, struct))
            schema = pa.Schema._import_from_c(ctypes.addressof(struct))
            while True:
                self.check(self.table.next_batch(reader, struct))
                if not struct[ARRAY_RELEASE]:
                    return pa.Table.from_batches(batches, schema)
                batches.append(pa.RecordBatch._import_from_c(ctypes.addressof(struct), schema))
