"""One server serves all these tests. TEST_SPARK may name one that is already running on this machine."""

import os
import traceback

import pytest

from scheduling.attempts import Attempt
from scheduling.compute import managing
from scheduling.compute.models import ComputeSource
from scheduling.models import Run
from tests.on_spark.server import started
from workbench.engine import execution
from workbench.engine.budget import Budget
from workbench.engine.engines import Engine
from workbench.engine.spark.address import Address
from workbench.engine.spark.cluster import Cluster, on_cluster


@pytest.fixture(scope="session", autouse=True)
def starting(tmp_path_factory):
    """It starts while the database is made."""
    if url := os.environ.get("TEST_SPARK"):
        yield lambda: url
        return
    with started(tmp_path_factory.mktemp("spark")) as (_, ready):
        yield lambda: f"sc://127.0.0.1:{ready()}"


@pytest.fixture(scope="session")
def spark(starting, tmp_path_factory):
    """A budget under which plans run on the server."""
    with on_cluster(Address("lake", starting(), tmp_path_factory.getbasetemp()), Budget()) as budget:
        yield budget


@pytest.fixture
def source(administrator, storage, starting, tmp_path):
    """The cluster has the data folder under another path, which is no plain glob."""
    (mounted := tmp_path / "mounted [1]").symlink_to(storage)
    values = {"code": "lake", "name": "Lake", "address": starting(), "data_path": str(mounted)}
    return managing.save(administrator, ComputeSource(), **values)


@pytest.fixture
def engine():
    return Engine.SPARK


@pytest.fixture
def watched(monkeypatch):
    """Fails the test if a run on Spark executes a plan in the worker. Gives the size of each fetch."""
    attempts, local, fetched = [], [], []
    execute, streamed, fetch = Attempt.execute, execution._streamed, Cluster.fetch

    def executing(attempt):
        attempts.append(attempt)
        try:
            execute(attempt)
        finally:
            attempts.pop()

    def streaming(plan, *how):
        if attempts and attempts[-1].run.engine == Engine.SPARK:
            local.append("".join(traceback.format_stack(limit=8)))
        return streamed(plan, *how)

    def fetching(cluster, query):
        fetched.append(len(table := fetch(cluster, query)))
        return table

    monkeypatch.setattr(Attempt, "execute", executing)
    monkeypatch.setattr(execution, "_streamed", streaming)
    monkeypatch.setattr(Cluster, "fetch", fetching)
    yield fetched
    assert not local, local[0]


@pytest.fixture
def shop(shop, source, administrator, watched, storage):
    """It is bound. The test must run something on Spark, and no run may leave a folder behind."""
    managing.bind(administrator, source, shop.project)
    yield shop
    assert Run.objects.filter(engine=Engine.SPARK).exists()
    assert [each for each in storage.iterdir() if each.is_dir()] == []
