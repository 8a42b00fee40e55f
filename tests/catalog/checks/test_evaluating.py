from datetime import timedelta

import pytest

from tests.catalog.checks.ruling import add_rule
from tests.workshop import DAY, activity
from workbench.catalog.checks import history, rules
from workbench.catalog.checks.models import Result
from workbench.catalog.checks.verdicts import Blocked
from workbench.engine import execution
from workbench.engine.budget import Budget

MIXED = (
    "id,part,amount,at\n1,a,5,2024-03-10 23:59:59\n1,b,,\n1,b,11,2024-03-11 00:00:00\n,c,0,\n,c,-1,\n2,,10,\n"
)


def numbers(count):
    return "n\n" + "1\n" * count


def test_each_rule_counts_its_rows_and_null_fails_only_not_empty(shop):
    table = shop.load(MIXED)
    add_rule(shop, "orders", "not_empty", field="id")
    add_rule(shop, "orders", "not_empty")
    add_rule(shop, "orders", "unique", fields=["id"])
    add_rule(shop, "orders", "unique", fields=["id", "part"])
    add_rule(shop, "orders", "unique", fields=["amount"])
    add_rule(shop, "orders", "range", field="amount", min=0, max=10)
    add_rule(shop, "orders", "range", field="amount", min=0)
    add_rule(shop, "orders", "range", field="at", max="2024-03-10")
    add_rule(shop, "orders", "allowed_values", field="part", values=["a", "b"])
    results = list(rules.check_now(shop.user, table, Budget()).results.all())
    assert [each.failing for each in results] == [2, 0, 3, 2, 0, 2, 1, 1, 2]
    assert [len(each.rows or []) for each in results] == [each.failing for each in results]
    assert [row[2] for row in results[5].rows] == ["11", "-1"]


def test_rules_that_hold_share_one_scan(shop, monkeypatch):
    table, plans, rows = shop.load(MIXED), [], execution.rows
    add_rule(shop, "orders", "unique", fields=["amount"])
    add_rule(shop, "orders", "range", field="amount", max=11)
    add_rule(shop, "orders", "freshness", field="at", days=36_500)
    monkeypatch.setattr(execution, "rows", lambda plan, **rest: plans.append(plan) or rows(plan, **rest))
    assert rules.check_now(shop.user, table, Budget()).outcome == "passed"
    assert len(plans) == 1


def test_a_field_that_is_gone_or_retyped_fails_closed_but_may_widen(shop):
    shop.load("n\n1\n")
    add_rule(shop, "orders", "range", field="n", min=0)
    with pytest.raises(Blocked, match="there is no field “n”"):
        shop.load("m\n1\n")
    with pytest.raises(Blocked, match="“n” was integer and is text here"):
        shop.load("n\nx\n")
    assert shop.load("n\n1.5\n", mode="append").versions.count() == 2


def test_a_row_count_is_silent_until_there_is_history(shop):
    shop.load(numbers(10))
    add_rule(shop, "orders", "row_count", below=50, above=100)
    for count in (1, 100, 5):
        shop.load(numbers(count))
    for count in (3, 16):
        with pytest.raises(Blocked, match=f"it has {count} rows, against a median of 7.5"):
            shop.load(numbers(count))
    shop.load(numbers(15))


def test_an_append_is_compared_with_what_other_appends_brought(shop):
    shop.load(numbers(1000))
    for _ in range(3):
        shop.load(numbers(10), mode="append").versions.update(cause="In other words")
    add_rule(shop, "orders", "row_count", below=50)
    shop.load(numbers(10), mode="append")
    with pytest.raises(Blocked, match="it brings 1 row, against a median of 10"):
        shop.load(numbers(1), mode="append")


def test_a_date_is_compared_with_the_dates_before_it(shop):
    shop.build()
    add_rule(shop, "activity", "row_count", below=10, last=1)
    assert shop.run(day=DAY - timedelta(1)).state == "succeeded"
    assert "it has 1 row, against a median of 2" in shop.run(day=DAY + timedelta(7)).error


def test_freshness_goes_by_the_business_date_of_a_run_and_by_today_for_a_load(shop):
    shop.load()
    shop.publish(activity(metrics=[{"name": "seen", "function": "max", "field": "day", "window": "all"}]))
    add_rule(shop, "activity", "freshness", field="seen", days=2)
    assert shop.run(day=DAY + timedelta(3)).state == "succeeded"
    assert "it is 3 days old" in shop.run(day=DAY + timedelta(4)).error
    add_rule(shop, "orders", "freshness", field="day", days=0)
    shop.load(f"day\n{shop.project.today()}\n")
    with pytest.raises(Blocked, match="it is 1 day old"):
        shop.load(f"day\n{shop.project.yesterday()}\n")


@pytest.mark.parametrize("format", ["%Y%m%d", "%Y/%m/%d"])
def test_freshness_reads_a_number_or_text_as_a_date_and_nothing_else(shop, format):
    def load(day):
        types = {"ds": "integer" if format == "%Y%m%d" else "text"}
        shop.load(f"ds\n99999999\n{day:{format}}\n", options={"types": types})

    load(shop.project.today())
    add_rule(shop, "orders", "freshness", field="ds", days=0)
    load(shop.project.today())
    with pytest.raises(Blocked, match="it is 1 day old"):
        load(shop.project.yesterday())


def test_a_hundred_rows_are_kept_for_the_last_few_attempts(shop, monkeypatch):
    monkeypatch.setattr(history, "KEPT_WITH_ROWS", 2)
    monkeypatch.setattr(history, "KEPT", 3)
    shop.load(numbers(1))
    add_rule(shop, "orders", "range", field="n", min=2, action="warn")
    for count in (1, 2, 3, 150):
        shop.load(numbers(count))
    kept = [(each.failing, each.rows and len(each.rows)) for each in Result.objects.all()]
    assert kept == [(2, None), (3, 3), (150, 100)]
