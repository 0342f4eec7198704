"""The folders that the tests read."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
SHARED = ROOT.parent / "shared"


def only_file(folder, pattern):
    found = list(folder.glob(pattern))
    assert len(found) == 1, f"{folder} has {len(found)} of {pattern}; see docs/testing.md"
    return found[0]
