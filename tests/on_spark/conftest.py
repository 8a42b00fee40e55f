"""One server serves all these tests. TEST_SPARK may name one that is already running on this machine."""

import os

import pytest

from scheduling.compute import managing
from scheduling.compute.models import ComputeSource
from tests.on_spark.server import started
from workbench.engine.budget import Budget
from workbench.engine.spark.address import Address
from workbench.engine.spark.cluster import on_cluster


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
def bound(shop, source, administrator):
    managing.bind(administrator, source, shop.project)
    return shop
