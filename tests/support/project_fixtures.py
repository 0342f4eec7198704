"""The options and fixtures of every folder of tests. pytest.ini loads it."""

import importlib
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from fake_server import running
from paths import SHARED, TARGET, only_file


def pytest_addoption(parser):
    def folder(text):
        return Path(text).resolve()

    add = parser.getgroup("pz-github").addoption
    add("--binaries", type=folder, default=TARGET / "debug", help="the folder of a cargo build")
    add("--packages", type=folder, default=TARGET / "package", help="the folder of its packages")
    add("--without-shared", action="store_true", help=f"deselect the tests that need {SHARED}")


def pytest_collection_modifyitems(config, items):
    if config.getoption("without_shared"):
        config.hook.pytest_deselected(items=[it for it in items if "shared" in it.fixturenames])
        items[:] = [it for it in items if "shared" not in it.fixturenames]


@pytest.fixture(scope="session")
def shared():
    """The folder of what is not in the repository: the stand-in for pz, and the recordings."""
    assert SHARED.is_dir(), f"{SHARED} is missing; --without-shared deselects what needs it"
    return SHARED


@pytest.fixture(scope="session")
def pzhost(shared):
    """The stand-in for pz, as a module."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(shared / "tools")
        # The folder is not ours to write to.
        patch.setattr(sys, "dont_write_bytecode", True)
        return importlib.import_module("pzhost")


@pytest.fixture(scope="session")
def binaries(pytestconfig):
    return pytestconfig.getoption("binaries")


@pytest.fixture(scope="session")
def cli(binaries):
    return binaries / "pz-github"


@pytest.fixture(scope="session")
def shim(binaries):
    return binaries / "pz-connector-github"


@pytest.fixture(scope="session")
def library(binaries):
    return binaries / "libpz_github_plugin.so"


@pytest.fixture(scope="session")
def package(pytestconfig):
    """Gives the one package whose name matches a pattern."""
    return lambda pattern: only_file(pytestconfig.getoption("packages"), pattern)


@pytest.fixture
def stack():
    """Leaves, after the test, what the test has entered."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start_server(binaries, stack):
    """Starts a fake GitHub with these arguments, and gives its process and its URL."""
    return lambda *arguments: stack.enter_context(running(binaries / "fake-github", *arguments))


@pytest.fixture
def serve(start_server):
    """The same, where the URL is enough."""
    return lambda *arguments: start_server(*arguments)[1]
