from decimal import Decimal
from pathlib import Path

import pytest

from etl.canvas.resolution import check_canvas, resolve
from etl.canvas.running import NodeFailed, try_out
from etl.operators.base import Table
from tests.engine.support import on_both_engines
from tests.etl.support import Run, column, node, scope_of, scope_over, source
from workbench.engine.budget import Budget
from workbench.engine.errors import Stopped
from workbench.engine.reading.files import read_file
from workbench.engine.reading.options import ReadOptions
from workbench.engine.relation import Relation
from workbench.engine.store import Store

DATA = Path(__file__).parents[4] / "shared" / "data"
with_public_data = pytest.mark.skipif(not DATA.exists(), reason="The public data is absent.")
TO_INTEGER = [{"field": "x", "type": "integer"}]


def output(id, input):
    return node(id, "output", input, dataset=id)


@on_both_engines
def test_each_node_that_feeds_an_output_is_counted_once(engine, tmp_path):
    nodes = [
        source("a"),
        node("typed", "cast", "a", fields=TO_INTEGER, on_error="set_null"),
        node("pairs", "join", "typed", "typed", keys=[["x", "x"]]),
        node("side", "cast", "a", fields=TO_INTEGER),
        node("unfinished", "filter", "a"),
        *(output(id, input) for id, input in [("one", "pairs"), ("two", "a"), ("three", "a")]),
    ]
    run = Run().of(nodes, scope_over(tmp_path, a=column("text", "2", "x", "1", "2")), engine)
    assert run.counts == [("a", 4), ("typed", 4), ("pairs", 5), ("one", 5), ("two", 4), ("three", 4)]
    assert run.remarks == [("typed", "1 value of x did not fit the type integer, and became NULL.")]
    assert [row["x"] for row in run.written["one"]] == [1, 2, 2, 2, 2]
    assert run.written["two"] == run.written["three"] == [{"x": x} for x in "2x12"]


@on_both_engines
def test_an_output_with_no_rows_is_still_written(engine):
    run = Run().of([source("a"), output("out", "a")], scope_over(a=column("text")), engine)
    assert run.written == {"out": []}


FAILING = [
    node("bad", "cast", "a", fields=TO_INTEGER),
    node("bad", "formula", "a", columns={"x": "CAST(x AS INTEGER)"}),
    node("bad", "sql", "a", sql="SELECT CAST(x AS INTEGER) AS x FROM a"),
    node("bad", "pivot", "a", across="x", columns=["1"], function="count"),
]
each_failing = pytest.mark.parametrize("failing", FAILING, ids=lambda failing: failing.op)


@on_both_engines
@each_failing
def test_a_failure_names_its_node_and_value_and_nothing_below_it_runs(failing, engine, tmp_path):
    nodes, run = [source("a"), failing, node("next", "dedupe", "bad"), output("out", "next")], Run()
    with pytest.raises(NodeFailed) as raised:
        run.of(nodes, scope_over(tmp_path, a=column("text", "1", "oops")), engine)
    assert (raised.value.node_id, run.counts, run.written) == ("bad", [("a", 2)], {})
    assert "oops" in raised.value.cause


@each_failing
def test_the_failing_node_above_a_preview_is_found(failing, tmp_path):
    nodes = [source("a"), failing, node("next", "dedupe", "bad"), node("beside", "dedupe", "a")]
    resolved = resolve(nodes, scope_over(tmp_path, a=column("text", "1", "oops")))
    for id in ("bad", "next"):
        with pytest.raises(NodeFailed, match="Node “bad”"):
            try_out(resolved, id, Budget())
    assert try_out(resolved, "beside", Budget())[0] > 0


def test_a_broken_node_fails_the_run_before_any_work():
    with pytest.raises(NodeFailed, match="Node “a”: There is no dataset"):
        Run().of([source("a"), output("out", "a")], scope_of({}), None)


def test_running_out_of_time_is_no_fault_of_a_node():
    with pytest.raises(Stopped):
        try_out(resolve([source("a")], scope_over(a=column("text"))), "a", Budget(seconds=-1))


def loaded(folder, name):
    with read_file(DATA / name, name, ReadOptions(), "UTC") as reading:
        return Table(Relation.scan(reading.fields, Store(folder).write(reading.fields, reading.tables())))


def metric(name, function, field=None):
    return {"name": name, "function": function, "field": field}


@with_public_data
@on_both_engines
def test_the_jaffle_shop_has_its_published_figures(engine, tmp_path):
    names = ("customers", "orders", "payments")
    scope = scope_of({f"raw_{name}": loaded(tmp_path, f"jaffle_shop/raw_{name}.csv") for name in names})
    methods = ["credit_card", "coupon", "bank_transfer", "gift_card"]
    dollars = {"function": "sum", "field": "amount"}
    history = [metric("first", "min", "order_date"), metric("orders", "count"), dollars | {"name": "value"}]
    nodes = [
        *(source(f"raw_{name}") for name in names),
        node("paid", "formula", "raw_payments", columns={"amount": "amount * 0.01"}),
        node("ways", "pivot", "paid", by=["order_id"], across="payment_method", columns=methods, **dollars),
        node("totals", "group", "paid", by=["order_id"], metrics=[dollars | {"name": "amount"}]),
        node("both", "join", "ways", "totals", keys=[["order_id", "order_id"]]),
        node("full", "join", "raw_orders", "both", how="left", keys=[["id", "order_id"]]),
        node("history", "group", "full", by=["user_id"], metrics=history),
        node("all", "join", "raw_customers", "history", how="left", keys=[["id", "user_id"]]),
        output("orders", "full"),
        output("customers", "all"),
    ]
    assert check_canvas(nodes, scope) == []
    orders, customers = Run().of(nodes, scope, engine).written.values()
    assert [order["id"] for order in orders] == list(range(1, 100))
    assert all(sum(order[method] or 0 for method in methods) == order["amount"] for order in orders)
    buyers = [customer for customer in customers if customer["first"]]
    assert (len(customers), len(buyers)) == (100, 62)
    assert [sum(buyer[name] for buyer in buyers) for name in ("orders", "value")] == [99, 1672]


@pytest.fixture(scope="module")
def retail(tmp_path_factory):
    return scope_of({"invoices": loaded(tmp_path_factory.mktemp("retail"), "online_retail.csv.gz")})


@with_public_data
@on_both_engines
def test_the_retail_sales_have_their_known_total(engine, retail):
    sold = [{"field": "Quantity", "op": "gt", "value": 0}, {"field": "CustomerID", "op": "not_empty"}]
    priced = {"amount": "Quantity * UnitPrice", "day": "CAST(InvoiceDate AS DATE)"}
    nodes = [
        source("invoices"),
        node("sold", "filter", "invoices", filter={"all": sold}),
        node("priced", "formula", "sold", columns=priced),
        node("totals", "group", "priced", by=["Country"], metrics=[metric("revenue", "sum", "amount")]),
        node("top", "sql", "totals", sql="SELECT * FROM totals ORDER BY revenue DESC LIMIT 3"),
        node("in_top", "join", "priced", "top", how="semi", keys=[["Country", "Country"]]),
        node("leaders", "group", "in_top", by=["Country"]),
        output("countries", "totals"),
        output("top_countries", "leaders"),
    ]
    run = Run().of(nodes, retail, engine)
    assert dict(run.counts)["priced"] == 397_924
    assert sum(row["revenue"] for row in run.written["countries"]) == Decimal("8911407.904")
    assert [row["Country"] for row in run.written["top_countries"]] == [
        "EIRE",
        "Netherlands",
        "United Kingdom",
    ]
