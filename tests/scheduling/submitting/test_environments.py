import json
from dataclasses import replace

import pytest

from scheduling import jobs
from scheduling.definition_files import apply, dump
from scheduling.environments import releases, twins
from scheduling.submission import CheckFailed
from scheduling.submitting import gate
from tests.scheduling.submitting.support import COPY, go_through, outcome, script
from tests.workshop import activity, canvas, daily, definition, tag, workflow
from workbench.catalog import copying
from workbench.engine.errors import UserError
from workbench.projects import access, services
from workbench.projects.models import Role

NIGHTLY = {"schedule": {"at": "02:00"}}
FEW = "customer,day,amount,region\n9,2024-03-10,1,north\n"


@pytest.fixture
def dev(shop):
    shop.load()
    twins.add_development(shop.user, shop.project, with_rows=True)
    return replace(shop, project=shop.project.development)


def release(shop, *codes):
    chosen = [each for each in releases.pending(shop.project) if each.revision.job.code in codes or not codes]
    return releases.release(shop.user, shop.project, [each.revision.pk for each in chosen])


@pytest.mark.parametrize("catalog", ["", "${catalog}."])
def test_a_name_means_the_table_of_each_environment_in_turn(shop, dev, catalog):
    dev.load(FEW)
    data = script(f"CREATE OR REPLACE TABLE {catalog}copied AS SELECT count(*) AS n FROM {catalog}orders")
    assert outcome(dev.submit(data | NIGHTLY)) == ("Operation Execution", "Success")
    dev.run("script")
    assert (dev.rows("copied"), dev.job("script").next_run_at) == ([(1,)], None)
    assert not shop.project.jobs.exists()
    release(shop)
    shop.run("script")
    assert (shop.rows("copied"), dev.rows("copied")) == ([(5,)], [(1,)])
    assert shop.job("script").next_run_at
    assert releases.pending(shop.project) == []
    assert {each.project for job in (shop.job("script"),) for each in job.inputs()} == {shop.project}


def test_a_hard_coded_catalog_is_read_as_it_is_named(shop, dev):
    shop.load(FEW, "extra")
    dev.publish(script("CREATE OR REPLACE TABLE copied AS SELECT customer FROM shop.extra"))
    dev.run("script")
    assert dev.rows("copied") == [(9,)]


def test_development_never_writes_production_data(shop, dev):
    dev.publish(canvas())
    for data in (script("INSERT INTO shop.orders SELECT * FROM orders"), workflow(daily(into="shop.orders"))):
        with pytest.raises(CheckFailed, match="never writes production data"):
            dev.publish(data)


def test_a_run_is_held_to_that_too(shop, dev, monkeypatch):
    monkeypatch.setattr("scheduling.submission.objects.require_same_world", lambda *_: None)
    dev.publish(script("INSERT INTO shop.orders SELECT * FROM orders"))
    assert "never writes production data" in dev.run("script").error
    assert len(shop.rows("orders")) == 5


def test_sql_may_name_only_what_production_has_too(shop, dev):
    dev.publish(script())
    reader = script("SELECT amount FROM copied", code="reader")
    report = go_through(dev.submit(reader))[-1].report
    assert (report.lines[0].cells, report.verdict) == (["shop.copied", "Physical table"], "Failed")
    assert "Publish it under Releases first" in report.blocking[0].message
    dev.publish(script("SELECT amount FROM shop_dev.copied", code="hard_coded"))
    release(shop, "script")
    dev.publish(reader)
    dev.publish(script(COPY.replace("amount", "amount, region")))
    with pytest.raises(CheckFailed, match=r"“region”.* in production"):
        dev.publish(reader | {"sql": "SELECT region FROM copied"})


def test_a_table_that_development_lacks_can_be_copied_from_the_check(shop, dev, browse):
    shop.load(FEW, "extra")
    [line] = go_through(dev.submit(script("SELECT amount FROM extra")))[-1].report.lines
    browse(shop.user).post(line.remedy.url, {"table": "extra", "rows": "on"})
    assert dev.rows("extra") == shop.rows("extra")
    dev.publish(script("SELECT amount FROM extra"))


def test_restricted_rows_are_not_copied(shop, dev):
    shop.load(FEW, "secret")
    shop.project.datasets.filter(code="secret").update(restricted=True)
    copying.copy_table(shop.user, shop.dataset("secret"), with_rows=True)
    assert dev.rows("secret") == []


def test_a_release_goes_in_dependency_order_and_whole_or_not_at_all(shop, dev):
    for data in (canvas(code="z"), activity(code="m", source="sales"), tag(code="a", dataset="m")):
        dev.publish(data)
    assert [(each.revision.job.code, each.type) for each in releases.pending(shop.project)] == [
        ("z", "New"),
        ("m", "New"),
        ("a", "New"),
    ]
    with pytest.raises(UserError, match=r"shop\.a: Object Check"):
        release(shop, "z", "a")
    assert not shop.project.jobs.exists()
    assert [each.reference for each in release(shop)] == ["shop.z", "shop.m", "shop.a"]


def test_only_the_revision_that_was_listed_is_released(shop, dev, visitor):
    listed = dev.publish(script()).published.pk
    dev.publish(script("SELECT 2"))
    with pytest.raises(UserError, match="submitted again"):
        releases.release(shop.user, shop.project, [listed])
    with pytest.raises(access.Forbidden):
        release(shop.by(visitor))


def test_production_is_not_edited_in_place_but_can_be_rolled_back(shop, dev, browse):
    for sql in ("SELECT 1", "SELECT 2"):
        dev.publish(script(sql))
        release(shop)
    job = shop.job("script")
    for change in (
        lambda: shop.publish(script()),
        lambda: shop.submit(script()),
        lambda: jobs.save_draft(shop.user, shop.project, definition(script()), job.stamp),
        lambda: gate.amend(shop.user, job, NIGHTLY, job.stamp),
    ):
        with pytest.raises(UserError, match="Make the change in shop_dev"):
            change()
    assert browse(shop.user).get(job.url("sql_edit")).url == dev.job("script").url("sql_edit")
    assert gate.roll_back(shop.user, job.revisions.get(number=1), job.stamp).job.published.number == 3
    assert [each.type for each in releases.pending(shop.project)] == ["Modified"]


def test_a_basic_project_takes_its_jobs_drafts_and_members_along(shop, teammate, outsider):
    shop.build()
    shop.publish(canvas())
    shop.publish(workflow(**NIGHTLY))
    jobs.save_draft(teammate, shop.project, definition(script()), jobs.NEW)
    assert twins.add_development(shop.user, shop.project, with_rows=True) == []
    dev = replace(shop, project=shop.project.development)
    assert releases.pending(shop.project) == releases.deleted(shop.project) == []
    assert (dev.job("script").draft.definition.sql, shop.project.jobs.count()) == (COPY, 4)
    assert dev.run().state == "succeeded"
    assert dev.rows("spend") == shop.rows("spend")
    services.set_role(shop.user, shop.project, outsider, Role.VISITOR)
    services.set_role(shop.user, dev.project, teammate, None)
    assert [access.role_in(user, each.project) for user in (outsider, teammate) for each in (shop, dev)] == [
        *["visitor"] * 2,
        *[None] * 2,
    ]


def test_apply_submits_and_publishes_and_for_the_twin_only_submits(shop):
    shop.load()
    objects = [script("SELECT amount FROM copied", code="reader"), script()]
    done = apply(shop.user, json.dumps({"project": "shop", "mode": "dev_prod", "objects": objects}).encode())
    assert [(each.reference, each.summary) for each in done] == [
        ("shop_dev.script", "submitted"),
        ("shop.script", "published"),
        ("shop_dev.reader", "submitted"),
        ("shop.reader", "published"),
    ]
    shop.project.refresh_from_db()
    assert "mode: dev_prod" in dump(shop.user, shop.project)
    apply(shop.user, json.dumps({"project": "shop_dev", "objects": [script(name="Renamed")]}).encode())
    assert [each.revision.job.name for each in releases.pending(shop.project)] == ["Renamed"]
