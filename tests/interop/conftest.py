import json
import tarfile

import adbc_driver_manager as adbc
import pytest
from paths import TARGET, only_file


@pytest.fixture(scope="session")
def kinds(library):
    """Every kind, as the library describes it."""
    with adbc.AdbcDatabase(driver=str(library)) as database:
        return json.loads(database.get_option("description"))["kinds"]


@pytest.fixture(scope="session")
def published():
    """Gives a JSON file of one of the @octokit packages that .ci/install fetches."""

    def load(package, file):
        with tarfile.open(only_file(TARGET / "ci/schemas", f"octokit-{package}-*.tgz")) as archive:
            return json.load(archive.extractfile(f"package/{file}"))

    return load
