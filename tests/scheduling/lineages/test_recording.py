import io

import pytest
from django.core.management import CommandError, call_command

from scheduling import deleting, jobs, publishing
from scheduling.definition_files import apply
from scheduling.lineages import recording
from scheduling.lineages.models import Derivation
from tests.test_docs import INVOICES
from tests.workshop import ORDERS, activity, canvas, daily, definition, tag, workflow
from workbench.projects import access
from workbench.projects.access import Action

EXAMPLE = b"""
project: shop
objects:
  - kind: etl
    code: clean_sales
    nodes:
      - {id: raw, op: input, dataset: invoices}
      - {id: sold, op: filter, from: [raw], filter: {all: [{field: Quantity, op: gt, value: 0}]}}
      - id: priced
        op: formula
        from: [sold]
        columns: {amount: "Quantity * UnitPrice", day: "CAST(InvoiceDate AS DATE)"}
      - {id: out, op: output, from: [priced], dataset: sales, accelerate: [day]}
      - id: totals
        op: group
        from: [priced]
        by: [Country]
        metrics: [{name: revenue, function: sum, field: amount}]
      - {id: top, op: sql, from: [totals], sql: "SELECT * FROM totals ORDER BY revenue DESC LIMIT 3"}
      - {id: in_top, op: join, from: [priced, top], how: semi, keys: [[Country, Country]]}
      - {id: out_top, op: output, from: [in_top], dataset: top_country_sales}
"""
DOUBLE = {"id": "twice", "op": "formula", "columns": {"double": "amount * 2"}}


def printed(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command("lineage", *arguments, stdout=out, stderr=err)
    header, *lines = out.getvalue().splitlines()
    assert header == "source,source_column,target,target_column"
    return lines, err.getvalue()


def flows(code):
    return [line.replace("shop.", "") for line in printed(f"shop.{code}")[0]]


@pytest.fixture
def shop(shop):
    shop.load()
    return shop


def test_the_example_canvas_prints_sorted_lines_without_filters_and_keys(shop):
    shop.load(INVOICES, code="invoices")
    apply(shop.user, EXAMPLE)
    pairs = [(name, name) for name in INVOICES.splitlines()[0].split(",")]
    pairs += [("Quantity", "amount"), ("UnitPrice", "amount"), ("InvoiceDate", "day")]
    targets = ("sales", "top_country_sales")
    lines = sorted(f"shop.invoices,{old},shop.{target},{new}" for old, new in pairs for target in targets)
    assert printed("shop.clean_sales") == (lines, "")


def test_an_offline_datasets_date_and_filter_only_select_rows(shop):
    shop.publish(activity(filter={"field": "region", "op": "eq", "value": "east"}))
    shop.publish(tag())
    assert flows("activity") == ["orders,amount,activity,spend", "orders,customer,activity,customer"]
    assert flows("spend") == ["activity,customer,spend,id", "activity,spend,spend,value"]


def test_a_dataset_that_only_selects_rows_is_linked_with_no_columns(shop):
    shop.load("customer\n1\n", code="vips")
    data = canvas({"id": "only", "op": "join", "how": "semi", "keys": [["customer", "customer"]]})
    data["nodes"][1]["from"].append("vips")
    data["nodes"].append({"id": "vips", "op": "input", "dataset": "shop.vips"})
    assert shop.publish(data).derivations.get(source__code="vips").columns == []


def test_a_workflow_follows_replaced_inputs_and_outputs_and_its_job_nodes(shop):
    shop.load(ORDERS.replace("amount", "paid"), code="archive")
    shop.publish(canvas(DOUBLE))
    shop.publish(activity())
    into = {"fields": {"double": "twice", "region": None, "day": None, "amount": None}}
    node = daily(into=into, inputs={"raw": {"dataset": "archive", "fields": {"amount": "paid"}}})
    shop.publish(workflow(node, {"id": "metrics", "job": "activity"}))
    assert flows("nightly") == [
        "archive,customer,history,customer",
        "archive,paid,history,twice",
        *flows("activity"),
    ]


@pytest.mark.parametrize("node", [daily(flag="prohibit"), daily(outputs={"out": "skip"})])
def test_a_node_that_writes_nothing_has_no_lineage(shop, node):
    shop.publish(canvas())
    shop.publish(workflow(node))
    assert flows("nightly") == []


def test_a_sql_node_has_the_lineage_of_each_write_and_lends_it_to_its_workflow(shop):
    script = """
        CREATE TABLE kept AS SELECT customer, amount * 2 AS twice FROM orders WHERE day = ${bizdate};
        CREATE TABLE big (who INTEGER, total INTEGER) PARTITIONED BY (ds TEXT);
        INSERT OVERWRITE big PARTITION (ds = '${bizdate}') SELECT customer, sum(twice) FROM kept GROUP BY 1;
        SELECT region FROM orders
    """
    shop.publish({"kind": "sql", "code": "script", "sql": script})
    shop.publish(workflow({"id": "run", "job": "script"}))
    expected = [
        "shop.kept,customer,shop.big,who",
        "shop.kept,twice,shop.big,total",
        "shop.orders,amount,shop.kept,twice",
        "shop.orders,customer,shop.kept,customer",
    ]
    for code in ("script", "nightly"):
        call_command("lineage", f"shop.{code}", stdout=(out := io.StringIO()))
        assert out.getvalue().split()[1:] == expected


def test_a_new_pin_refreshes_a_workflow(shop):
    shop.publish(canvas(DOUBLE))
    shop.publish(workflow({"id": "as_it_is", "etl": "clean"}))
    shop.publish(canvas(DOUBLE | {"columns": {"double": "customer * 2"}}))
    assert [line for line in flows("nightly") if "double" in line] == ["orders,customer,sales,double"]


def test_a_change_upstream_refreshes_every_job_below(shop):
    shop.publish(canvas())
    shop.publish(canvas(code="second", source="sales", into="copy"))
    shop.publish(canvas(code="third", source="copy", into="last"))
    shop.publish(canvas(DOUBLE))
    assert "copy,double,last,double" in flows("third")


def test_a_run_that_meets_a_new_field_refreshes_its_job(shop):
    shop.publish(canvas())
    shop.load("customer,fresh\n1,2\n")
    shop.run("clean")
    assert flows("clean") == ["orders,customer,sales,customer", "orders,fresh,sales,fresh"]


def test_past_the_limit_none_are_saved_and_the_notes_say_so(shop, monkeypatch):
    monkeypatch.setattr(recording, "MAX_RECORDS", 4)
    job = shop.publish(canvas())
    assert len(flows("clean")) == 4
    publication = publishing.publish(shop.user, shop.project, definition(canvas(DOUBLE)), job.stamp)
    assert publication.notes == ["Its lineage has more than 4 records, so none are saved."]
    lines, message = printed("shop.clean")
    assert (lines, "writes nothing that" in message) == ([], True)


def test_lineage_goes_with_its_job(shop):
    deleting.delete_job(shop.user, shop.publish(canvas()))
    assert not Derivation.objects.exists()


def test_the_command_shows_nothing_of_what_one_may_not_view(shop, outsider):
    job = shop.publish(canvas())
    with pytest.raises(CommandError, match="There is no job"):
        printed("shop.clean", "--as", "outsider")
    for asset, count in ((job, 0), (shop.dataset("sales"), 0), (shop.dataset("orders"), 4)):
        access.grant(shop.user, asset, outsider, Action.VIEW)
        lines, message = printed("shop.clean", "--as", "outsider")
        assert (len(lines), "left out" in message, "orders" in message) == (count, not count, False)


def test_a_draft_has_no_lineage(shop):
    jobs.save_draft(shop.user, shop.project, definition(canvas()), jobs.NEW)
    with pytest.raises(CommandError, match="not published"):
        printed("shop.clean")


def test_a_fields_name_is_no_formula_in_a_spreadsheet(shop):
    shop.publish(
        {
            "kind": "sql",
            "code": "s",
            "sql": 'CREATE OR REPLACE TABLE t AS SELECT amount AS "=1+1" FROM orders',
        }
    )
    assert flows("s") == ["orders,amount,t,'=1+1"]
