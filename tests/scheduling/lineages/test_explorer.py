from itertools import pairwise

import pytest

from scheduling.lineages import graph as graphs
from tests.workshop import canvas, daily, workflow
from workbench.projects import access
from workbench.projects.access import Action

CHAIN = ["orders", "first", "second", "third", "fourth"]


@pytest.fixture
def shop(shop):
    """A chain of copies, in which `third` adds a field."""
    shop.load()
    for source, into in pairwise(CHAIN):
        steps = [{"id": "f", "op": "formula", "columns": {"each": "amount / customer"}}] * (into == "third")
        shop.publish(canvas(*steps, code=f"make_{into}", source=source, into=into))
    return shop


@pytest.fixture
def look(shop, browse):
    def look(code, column="", user=shop.user, **opened):
        query = {key: shop.dataset(each).pk for key, each in opened.items()}
        if column:
            table, name = column.split(".")
            query["column"] = f"{shop.dataset(table).pk}.{name}"
        return browse(user).get(shop.dataset(code).url("dataset_lineage"), query)

    return look


def tables(page):
    return {table.dataset.code: table for table in page.context["graph"].tables}


def legs(page):
    return [
        f"{leg.step.source.column} > {leg.target.code}.{leg.step.target.column}, {leg.job and leg.job.code}"
        for leg in page.context["graph"].legs
    ]


def test_two_levels_are_drawn_and_more_can_be_opened(look):
    assert set(tables(look("second"))) == set(CHAIN)
    assert list(tables(page := look("orders"))) == CHAIN[:3]
    assert "1 more downstream" in page.text
    assert list(tables(look("orders", target="second"))) == CHAIN[:4]
    assert list(tables(look("orders", target="third"))) == CHAIN[:3]
    assert "first" in tables(look("fourth", source="second"))


def test_a_column_shows_its_whole_path_and_each_steps_job(look):
    assert legs(look("first", "first.amount")) == [
        "amount > first.amount, make_first",
        "amount > second.amount, make_second",
        "amount > third.amount, make_third",
        "amount > third.each, make_third",
        "amount > fourth.amount, make_fourth",
        "each > fourth.each, make_fourth",
    ]
    assert set(tables(page := look("fourth", "fourth.each"))) == set(CHAIN)
    assert {spot.column for spot in page.context["graph"].path} == {"each", "amount", "customer"}


def test_a_loop_ends(shop, look):
    shop.publish(canvas())
    shop.publish(workflow(daily(into="orders")))
    assert "amount > orders.amount, nightly" in legs(look("orders", "orders.amount"))


def test_what_one_may_not_view_is_only_counted_and_ends_a_path(shop, look, outsider):
    for code in ("orders", "second", "third"):
        access.grant(shop.user, shop.dataset(code), outsider, Action.VIEW)
    page = look("third", "third.amount", outsider, source="second", target="fourth")
    assert set(tables(page)) == {"second", "third"}
    assert legs(page) == ["amount > third.amount, None"]
    for words in ("1 hidden upstream", "1 hidden downstream", "a job that you may not see"):
        assert words in page.text
    forced = look("third", "first.amount", outsider, unfold="first")
    for name in ("shop.first", "fourth", "make_", "shop.orders"):
        assert name not in page.text + forced.text


def test_wide_tables_fold_but_never_a_column_on_the_path(look, monkeypatch):
    monkeypatch.setattr(graphs, "FIRST_COLUMNS", 1)
    folded = tables(look("orders", "orders.region", unfold="first"))
    assert [spot.column for spot, _ in folded["orders"].columns] == ["customer", "region"]
    assert (folded["orders"].folded, folded["first"].folded) == (2, 0)


def test_a_graph_that_is_too_large_says_so(look, monkeypatch):
    monkeypatch.setattr(graphs, "MAX_TABLES", 2)
    text = look("orders", "orders.amount").text
    assert "3 more datasets are not drawn" in text
    assert "too long to show whole" in text


def test_a_jobs_tab_starts_from_its_outputs(shop, browse):
    page = browse(shop.user).get(shop.job("make_fourth").url("job_lineage"))
    assert page.context["graph"].starts == [shop.dataset("fourth").pk]


@pytest.mark.parametrize("query", ["column=x.y", "source=²", f"unfold={10**30}"])
def test_a_garbled_address_is_refused(shop, browse, query):
    assert browse(shop.user).get(f"/p/shop/data/orders/lineage/?{query}").status_code == 400
