"""Appends the issues that changed since the last run to a folder of Parquet files.

Usage: new_issues.py OWNER/REPO FOLDER

Needs Polars. Takes GITHUB_TOKEN and GITHUB_API_URL from the environment, if they are set. An issue
may come more than once: the current row is the one with the latest `updated_at`.
"""

import os
import sys
from pathlib import Path
from uuid import uuid4

import polars as pl
import pz_github

if len(sys.argv) != 3:
    sys.exit(__doc__)
repository, folder = sys.argv[1], Path(sys.argv[2])
position = folder / "_feed_token"

feed = pz_github.read(
    f"{repository}/issues",
    token=os.environ.get("GITHUB_TOKEN"),
    url=os.environ.get("GITHUB_API_URL"),
    feed=True,
    prior_token=position.read_text() if position.exists() else None,
)
issues = pl.DataFrame(feed)

# The rows first: after a crash between the two, the next run repeats them and loses none.
folder.mkdir(parents=True, exist_ok=True)
if issues.height:
    issues.write_parquet(folder / f"{uuid4()}.parquet")
position.write_text(feed.feed_token)
print(f"{issues.height} new or changed issues")
