from dataclasses import replace
from datetime import timedelta

import pyarrow as pa
import pytest
from django.db import connection

from tests.catalog.checks.ruling import add_rule
from tests.workshop import DAY, canvas, daily, workflow
from workbench.catalog import writing
from workbench.catalog.checks import history, verdicts
from workbench.catalog.checks.verdicts import Blocked, Occasion
from workbench.engine.budget import Budget
from workbench.projects import access, inbox
from workbench.projects.access import Action


def test_an_append_is_tested_with_the_stored_rows_and_leaves_nothing(shop, storage):
    table = shop.load("id\n987654\n")
    add_rule(shop, "orders", "unique", fields=["id"])
    with pytest.raises(Blocked) as blocked:
        shop.load("id\n987654\n3\n", mode="append")
    assert (
        str(blocked.value) == "The write to shop.orders was blocked by the check “id is unique”: 2 rows fail."
    )
    assert shop.rows("orders") == [(987654,)]
    assert len(list(storage.iterdir())) == 1
    assert history.last_trouble(table).results.get().rows == [["987654"], ["987654"]]
    shop.load("id\n3\n", mode="append")
    assert history.last_trouble(table) is None


def test_one_blocked_output_holds_back_the_others(shop):
    shop.load()
    data = canvas()
    data["nodes"].append({"id": "more", "op": "output", "from": ["raw"], "dataset": "second"})
    shop.publish(data)
    add_rule(shop, "second", "not_empty", field="customer")
    run = shop.run("clean")
    assert (run.state, "“customer is not empty”: 1 row fails." in run.error) == ("failed", True)
    assert not shop.dataset("sales").versions.exists()
    assert shop.dataset("second").examinations.get().run == run.pk


def test_a_node_is_tested_after_merging_and_outside_the_transaction(shop, monkeypatch):
    shop.load()
    shop.publish(canvas())
    shop.publish(workflow(daily(into={"mode": "incremental"})))
    add_rule(shop, "history", "unique", fields=["customer"])
    depths, evaluate = set(), verdicts.evaluate
    monkeypatch.setattr(
        verdicts, "evaluate", lambda *a: depths.add(len(connection.atomic_blocks)) or evaluate(*a)
    )
    assert [shop.run("nightly").state for _ in range(2)] == ["succeeded", "succeeded"]
    assert "2 rows fail" in shop.run("nightly", DAY + timedelta(1)).children.get().error
    assert len(shop.rows("history")) == 2
    assert depths == {len(connection.atomic_blocks)}


def test_a_script_is_blocked_too(shop):
    shop.load()
    shop.load("n\n1\n", "numbers")
    add_rule(shop, "numbers", "range", field="n", max=12)
    shop.publish({"kind": "sql", "code": "fill", "sql": "INSERT INTO numbers SELECT amount FROM orders"})
    assert "2 rows fail" in shop.run("fill").error
    assert shop.rows("numbers") == [(1,)]


@pytest.mark.parametrize("case", ["never examined", "other rows", "other rules"])
def test_commit_examines_what_no_verdict_covers(shop, case):
    table = shop.load("n\n1\n")

    def write():
        with writing.staging(Budget()) as stage:
            bad = stage.write(table.fields, [pa.table({"n": [-1]})])
            content = writing.Content(table.fields, [] if case == "other rows" else bad)
            if case == "other rules":
                content = writing.examined(table, content, Budget(), Occasion())
            add_rule(shop, "orders", "range", field="n", min=0)
            if case == "other rows":
                content = replace(writing.examined(table, content, Budget(), Occasion()), files=bad)
            writing.commit(shop.user, table, content, "By hand")

    with pytest.raises(Blocked, match="1 row fails"):
        write()
    assert table.examinations.get().outcome == "blocked"


def test_an_upsert_is_tested_once_it_has_replaced_its_rows(shop):
    shop.load("id,n\n1,-1\n2,-1\n")
    add_rule(shop, "orders", "range", field="n", min=0)
    with pytest.raises(Blocked, match="1 row fails"):
        shop.load("id,n\n1,5\n", mode="upsert", match=["id"])
    shop.load("id,n\n1,5\n2,5\n", mode="upsert", match=["id"])
    assert sorted(shop.rows("orders")) == [(1, 5), (2, 5)]


def test_a_restore_is_not_blocked(shop):
    first = shop.load("n\n-1\n").versions.get()
    shop.load("n\n1\n")
    add_rule(shop, "orders", "range", field="n", min=0)
    writing.restore(shop.user, first)
    assert shop.rows("orders") == [(-1,)]


def test_a_warning_is_reported_and_logged_and_told_once_until_the_rule_holds_again(shop):
    shop.load("n\n-1\n")
    shop.publish(canvas())
    add_rule(shop, "sales", "range", field="n", min=0, action="warn")
    shop.run("clean")
    run, warning = shop.run("clean"), "Warning from the check “n is at least 0”: 1 row fails."
    assert run.written.get().report == [warning]
    assert run.log.filter(text=warning).count() == inbox.unread(shop.user).count() == 1
    for text in ("n\n1\n", "n\n-1\n"):
        shop.load(text)
        shop.run("clean")
    assert inbox.unread(shop.user).count() == 2


def test_someone_who_may_only_write_gets_no_count_and_sets_no_rule(shop, visitor):
    access.grant(shop.user, shop.load("n\n1\n"), visitor, Action.WRITE)
    add_rule(shop, "orders", "unique", fields=["n"])
    with pytest.raises(Blocked, match=r"“n is unique”\.$"):
        shop.by(visitor).load("n\n1\n", mode="append")
    with pytest.raises(access.Forbidden):
        add_rule(shop.by(visitor), "orders", "range", field="n", min=5)
