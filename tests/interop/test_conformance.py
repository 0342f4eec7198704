"""The shim and its package pass the stand-in's `pz connector test`, as pz 0.6 and as the newest."""

import shutil
from pathlib import Path

import pytest
from fake_server import TOKEN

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


pytestmark = pytest.mark.parametrize("legacy", [False, True], ids=["newest pz", "pz 0.6"])


@pytest.fixture(params=["shim", "nupkg"])
def target(request, shim, package, tmp_path, monkeypatch):
    """A copy outside the checkout, so that it cannot lean on a file of the build."""
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(shim if request.param == "shim" else package("*.nupkg"), tmp_path))


@pytest.fixture
def config(serve):
    return {"url": serve("--awkward"), "token": TOKEN}


def test_every_vector_passes_but_those_that_do_not_apply(pzhost, target, config, legacy):
    skips = ALWAYS_SKIPPED if target.suffix == ".nupkg" else ALWAYS_SKIPPED | {"extra/manifest"}
    verdicts = list(pzhost.conformance(target, config, PROBE, FAILING_READ, legacy=legacy))
    for verdict in verdicts:
        assert verdict.outcome == ("SKIP" if verdict.name in skips else "PASS"), str(verdict)
    assert skips <= {verdict.name for verdict in verdicts}, "the suite ended early"


def test_reads_give_every_row(pzhost, target, config, legacy):
    with pzhost.Host(target, config, legacy=legacy) as host:
        for source, counts in (("fixture/repo", FIXTURE_ROWS), ("awkward/*", AWKWARD_ROWS)):
            rows = {kind: len(host.read({"dataset": f"{source}/{kind}"}).table) for kind in counts}
            assert rows == counts, source
