"""The figures in the README of the shared data."""

from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyarrow import csv

from tags.offline.computation import compute
from tests.engine.support import on_both_engines
from tests.tags.offline.support import logic_of, metric
from workbench.engine.macros import Macros
from workbench.engine.profiles import profile
from workbench.engine.relation import Relation
from workbench.engine.store import Store
from workbench.engine.types import INTEGER, TEXT, Field, decimal

FILE = Path(__file__).resolve().parents[4] / "shared/data/online_retail.csv.gz"
TYPES = {
    "InvoiceNo": TEXT,
    "Quantity": INTEGER,
    "InvoiceDate": TEXT,
    "UnitPrice": decimal(9, 3),
    "CustomerID": INTEGER,
}
METRICS = {"count": "InvoiceNo", "sum": "Quantity", "count_distinct": "InvoiceNo", "max": "UnitPrice"}
TOTALS = {
    1: (105, 2_532, 27_551, 113),
    7: (509, 14_547, 171_974, 619),
    15: (954, 30_870, 335_546, 1_315),
    30: (1_659, 65_843, 706_696, 2_759),
}
CUSTOMER_14911 = {
    1: [72, 806, 1, Decimal("12.75")],
    7: [285, 3_557, 7, 50],
    15: [486, 5_584, 16, 50],
    30: [1_111, 14_776, 38, 50],
}

pytestmark = pytest.mark.skipif(not FILE.exists(), reason="the shared data is absent")


@pytest.fixture(scope="module")
def retail(tmp_path_factory):
    as_text = dict.fromkeys(["InvoiceNo", "InvoiceDate", "UnitPrice"], pa.string())
    table = csv.read_csv(
        FILE, convert_options=csv.ConvertOptions(column_types=as_text, include_columns=TYPES)
    )
    fields = [Field(name, type) for name, type in TYPES.items()]
    return Relation.scan(fields, Store(tmp_path_factory.mktemp("retail")).write(fields, [table]))


@on_both_engines
def test_customers_metrics_match_the_published_figures(retail, engine):
    logic = logic_of(
        *(metric(f, days, field, f"{f}_{days}") for days in TOTALS for f, field in METRICS.items()),
        date={"field": "InvoiceDate", "format": "yyyy-mm-dd hh:mi:ss"},
        entity={"type": "customer", "field": "CustomerID"},
        filter={"field": "Quantity", "op": "gt", "value": 0},
    )
    computed = compute(logic, retail, Macros(date(2011, 12, 8)), engine)
    assert computed.rows == 1_659
    assert "Left out 22,082 rows with no entity ID." in computed.notes()
    columns = computed.table.to_pydict()
    [customer] = computed.table.filter(pc.field("CustomerID") == 14911).to_pylist()
    for days, totals in TOTALS.items():
        lines, quantities, invoices, _ = (columns[f"{function}_{days}"] for function in METRICS)
        assert (sum(map(bool, lines)), sum(lines), sum(filter(None, quantities)), sum(invoices)) == totals
        assert [customer[f"{function}_{days}"] for function in METRICS] == CUSTOMER_14911[days]


def test_the_chart_of_quantities_is_not_flattened_by_their_outliers(retail):
    found = profile(retail, "Quantity")
    assert (found.low, found.high, found.bars[0].low, found.bars[-1].high) == (-80_995, 80_995, None, None)
    assert max(bar.count for bar in found.bars) < found.rows / 2
