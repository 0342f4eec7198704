"""The program `pz-github`, which the wheel installs beside Python's other scripts."""

import json
import logging
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from pz_github._driver import Error, logger

DONE, NEEDS_ATTENTION = 0, 3
LEVELS = {"error": logging.ERROR, "warning": logging.WARNING}
if sys.platform == "win32":
    STOP = signal.CTRL_BREAK_EVENT
else:
    STOP = signal.SIGTERM


def program_path() -> Path:
    """Never one from the `PATH`, which may be of another version."""
    name = "pz-github.exe" if sys.platform == "win32" else "pz-github"
    site = Path(__file__).parents[1]
    installed = distributions(name="pz-github", path=[str(site)])
    recorded = (file.locate() for it in installed for file in it.files or [] if file.name == name)
    # `pip install --target` puts it there, and records a place where it is not.
    for path in map(Path, [site / "bin" / name, *recorded]):
        if path.is_file():
            return path
    raise Error(f"github: the program {name} is missing; install the package pz-github again")


def run(arguments: list[str], environment: Mapping[str, str]) -> Any:
    """Runs it with its messages going to the logger, and gives the JSON that it prints."""
    errors: list[str] = []

    def relay(lines: Iterable[str]) -> None:
        for line in map(str.rstrip, lines):
            label, _, message = line.partition(": ")
            errors.extend([message] if label == "error" else [])
            logger.log(LEVELS.get(label, logging.INFO), message if label in LEVELS else line)

    # A file, since nobody reads it until the end.
    with TemporaryFile() as printed, _start(arguments, environment, printed) as program:
        lines = program.stderr or ()
        try:
            relay(lines)
        except BaseException:
            # It commits what it has read. A second interruption does not wait for that.
            program.send_signal(STOP)
            try:
                relay(lines)
            except BaseException:
                program.kill()
            raise
        if program.wait() not in (DONE, NEEDS_ATTENTION):
            unexplained = f"pz-github was stopped, with status {program.returncode}"
            raise Error("github: " + ("\n".join(errors) or unexplained))
        printed.seek(0)
        return json.load(printed)


def _start(
    arguments: list[str], environment: Mapping[str, str], printed: IO[bytes]
) -> subprocess.Popen[str]:
    """Keeps the terminal's Ctrl-C from it, which together with ours would end it at once."""
    with ExitStack() as undo:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            # Not a group of its own, which a scheduler that ends ours would miss.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        return subprocess.Popen(
            [program_path(), *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            creationflags=flags,
        )
