"""The program `pz-github`, which the wheel installs beside Python's other scripts."""

import sys
from importlib.metadata import distributions
from pathlib import Path

from pz_github._driver import Error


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
