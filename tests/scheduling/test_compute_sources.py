"""Compute sources, as far as they need neither a cluster nor pyspark."""

import sys

import pytest

from scheduling import deleting, undeleting
from scheduling.compute import managing
from scheduling.compute.models import Binding, ComputeSource
from scheduling.compute.reaching import source_of
from scheduling.environments.twins import add_development
from scheduling.submission import CheckFailed
from tests.etl.sql.support import node
from tests.tags.offline.support import query
from tests.tags.support import made
from tests.workshop import canvas
from workbench.catalog.models import BinEntry
from workbench.engine.engines import Engine
from workbench.engine.errors import UserError

PAGES = "/management/compute-sources/"
LAKE = {"code": "lake", "name": "Lake", "address": "localhost"}
BACKWARDS = canvas({"id": "turn", "op": "formula", "columns": {"back": "reverse(region)"}})


@pytest.fixture(autouse=True)
def without_pyspark(monkeypatch):
    for name in ("pyspark", *(each for each in list(sys.modules) if each.startswith("pyspark."))):
        monkeypatch.setitem(sys.modules, name, None)


@pytest.fixture
def source(administrator):
    return managing.save(administrator, ComputeSource(), **LAKE | {"address": "sc://localhost:15002"})


def test_a_mistake_is_told_beside_its_field_and_a_token_goes_to_no_other_server(administrator, browse):
    client = browse(administrator)

    def faults(page="new-source/", **changes):
        answer = client.post(PAGES + page, LAKE | changes)
        return [] if answer.status_code == 302 else list(answer.context["form"].errors)

    assert faults(address="sc://localhost:15002/;token=x") == faults(address="localhost:0") == ["address"]
    for path in ("data", "s3a://key:secret@bucket/data", "s3a://key:1/2@bucket", "wasbs://a@b/data?sig=x"):
        assert faults(data_path=path) == ["data_path"]
    assert faults(address="spark.example.com", token="open-sesame") == ["uses_tls"]
    assert faults(token="open-sesame") == []
    assert faults() == ["code"]
    assert faults("lake/edit/", address="localhost:1") == ["token"]
    assert faults("lake/edit/", name="Pond", data_path="abfss://container@account/data") == []
    source = ComputeSource.objects.get()
    assert (source.name, source.address, bool(source.sealed_token)) == ("Pond", "sc://localhost:15002", True)
    assert "open-sesame" not in source.sealed_token + client.get(f"{PAGES}lake/edit/").text


def test_binding_names_the_jobs_that_would_fail_and_every_kind_is_then_refused(
    shop, source, administrator, browse
):
    shop.build()
    shop.publish(BACKWARDS)
    page = browse(administrator).post(source.get_absolute_url(), {"project": "shop"}, follow=True)
    assert "“reverse” cannot be used in a project that runs on Spark" in page.text
    for data in (
        BACKWARDS | {"name": "Again"},
        node("CREATE OR REPLACE TABLE turned AS SELECT reverse(region) AS back FROM orders"),
        query(sql="SELECT customer, max(reverse(region)) AS back FROM orders GROUP BY 1"),
        made("formula", formula="reverse(CAST(spend AS TEXT))"),
    ):
        with pytest.raises(CheckFailed, match="“reverse” cannot be used"):
            shop.publish(data)
    assert shop.run("clean", engine=Engine.PANDAS).state == "succeeded"


def test_only_a_bound_project_needs_pyspark(shop, source, administrator):
    assert shop.build().state == "succeeded"
    with pytest.raises(UserError, match="shop is not bound to a compute source"):
        shop.queue(engine=Engine.SPARK)
    managing.bind(administrator, source, shop.project)
    assert "pip install 'tagloom[spark]'" in shop.run().error
    managing.unbind(administrator, Binding.objects.get())
    assert shop.run().engine == "pandas"


def test_a_binding_serves_the_twin_and_goes_into_the_bin_with_its_project(shop, source, administrator):
    managing.bind(administrator, source, shop.project)
    add_development(shop.user, shop.project, with_rows=False)
    assert source_of(shop.project.development) == source
    with pytest.raises(UserError, match="Unbind its projects first"):
        managing.delete(administrator, source)
    deleting.delete_project(shop.user, shop.project)
    project = undeleting.restore(shop.user, BinEntry.objects.get())
    assert source_of(project) == source
    deleting.delete_project(shop.user, project)
    managing.delete(administrator, source)
    assert source_of(undeleting.restore(shop.user, BinEntry.objects.get())) is None
