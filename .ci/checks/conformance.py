"""The shim and its package pass the stand-in's `pz connector test`, as pz 0.6 and as the newest.

The stand-in, `pzhost`, must be on PYTHONPATH.
"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from fake_server import TOKEN, serving
from pzhost import Host, conformance

# With SyncState declared, the probe must be a feed.
PROBE = {"dataset": "fixture/repo/issues", "feed": True, "per_page": 10}
FAILING_READ = {"dataset": "fixture/force-404/issues"}
FIXTURE_ROWS = {
    "issues": 27,
    "pulls": 30,
    "issues/comments": 30,
    "commits": 30,
    "releases": 30,
    "actions/runs": 30,
}
# What `--awkward` holds, behind wrong orders, cut lists and a cap.
AWKWARD_ROWS = {
    "pulls": 120,
    "pulls/reviews": 121,
    "pulls/files": 1,
    "pulls/timeline": 240,
    "issues/timeline": 240,
    "deployments": 121,
    "actions/runs": 120,
    "releases": 1050,
}
ALWAYS_SKIPPED = {
    # StablePartitionIds is not declared: a partition kept from an earlier attempt misses changes.
    "partition-id-stability",
    # It asks for a special answer to an option that exists only for this vector.
    "numeric-option-fidelity",
}


def problems(target: Path, config: dict[str, str], legacy: bool) -> Iterator[str]:
    """Every way in which one target falls short under one release of pz."""
    skips = ALWAYS_SKIPPED if target.suffix == ".nupkg" else ALWAYS_SKIPPED | {"extra/manifest"}
    verdicts = list(conformance(target, config, PROBE, FAILING_READ, legacy=legacy))
    for verdict in verdicts:
        if verdict.outcome != ("SKIP" if verdict.name in skips else "PASS"):
            yield str(verdict)
    for name in skips - {verdict.name for verdict in verdicts}:
        yield f"the suite ended before {name}"

    with Host(target, config, legacy=legacy) as host:
        for source, counts in (("fixture/repo", FIXTURE_ROWS), ("awkward/*", AWKWARD_ROWS)):
            for kind, expected in counts.items():
                rows = host.read({"dataset": f"{source}/{kind}"}).table.num_rows
                if rows != expected:
                    yield f"{source}/{kind} has {rows} rows, not {expected}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fake_server", type=Path)
    parser.add_argument("shim", type=Path)
    parser.add_argument("package", type=Path)
    arguments = parser.parse_args()

    failed = False
    originals = [arguments.shim.resolve(), arguments.package.resolve()]
    # Outside the checkout, so that neither can lean on a file of the build.
    server = serving(arguments.fake_server, "--awkward")
    with server as url, TemporaryDirectory() as home, chdir(home):
        for target in (Path(shutil.copy(original, home)) for original in originals):
            for legacy in (False, True):
                found = list(problems(target, {"url": url, "token": TOKEN}, legacy))
                release = "pz 0.6" if legacy else "the newest pz"
                print(f"{'FAIL' if found else 'ok'}: {target.name} under {release}", flush=True)
                for problem in found:
                    print(f"  {problem}")
                failed |= bool(found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
