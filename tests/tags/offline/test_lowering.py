import subprocess
import sys
from pathlib import Path

import pytest

from tags.offline.lowering import check, output_fields
from tests.tags.offline.support import logic_of, metric
from workbench.engine.errors import Invalid
from workbench.engine.relation import Relation
from workbench.engine.types import DATE, FLOAT, INTEGER, TEXT, Field, decimal

SOURCE = Relation.scan(
    [Field("id", TEXT), Field("day", DATE), Field("ds", INTEGER), Field("amount", decimal(9, 2))]
)


@pytest.mark.parametrize(
    "logic",
    [
        logic_of(date=None),
        logic_of(date={"field": "ds", "format": "yyyymmdd"}),
        logic_of(date={"field": "day", "format": "dd/mm/yyyy"}),
        logic_of(filter={"field": "amount", "op": "gt", "value": "${least}"}),
    ],
)
def test_logic_that_fits_its_source_has_no_findings(logic):
    assert check(logic, SOURCE) == []


@pytest.mark.parametrize(
    ("logic", "place", "advice"),
    [
        (logic_of(date={"field": "days"}), ("date", "field"), "Did you mean “day”"),
        (logic_of(date={"field": "amount"}), ("date", "field"), "Choose a date"),
        (logic_of(date={"field": "ds"}), ("date", "format"), "choose the format"),
        (logic_of(entity={"type": "c", "field": "who"}), ("entity", "field"), "no field “who”"),
        (logic_of(entity={"type": "c", "field": "amount"}), ("entity", "field"), "text or integer"),
        (
            logic_of(filter={"all": [{"field": "ds", "op": "eq", "value": "x"}]}),
            ("filter", "all", 0),
            "number",
        ),
        (logic_of(metric(field="cost")), ("metrics", 0, "field"), "no field “cost”"),
        (logic_of(metric(field="id")), ("metrics", 0, "function"), "count, count_distinct, min, max"),
        (logic_of(metric(name="ID")), ("metrics", 0, "name"), "entity ID field"),
        (logic_of(metric(name="a"), metric(name="A")), ("metrics", 1, "name"), "already named"),
        (logic_of(metric(window=7), date=None), ("metrics", 0, "window"), "needs a date field"),
    ],
)
def test_a_finding_has_a_place_and_says_how_to_mend_it(logic, place, advice):
    [finding] = check(logic, SOURCE)
    assert finding.place == place
    assert advice in finding.message


def test_the_output_is_the_entity_and_then_the_metrics():
    logic = logic_of(metric("sum"), metric("avg"), metric("count"), metric("max", field="day"))
    assert [(field.name, field.type) for field in output_fields(logic, SOURCE)] == [
        ("id", TEXT),
        ("sum", decimal(38, 2)),
        ("avg", FLOAT),
        ("count", INTEGER),
        ("max", DATE),
    ]


def test_forms_can_check_logic_without_loading_the_data_stack():
    code = "import sys, tags.offline.lowering; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3], text=True)
    assert not {"pandas", "pyarrow", "duckdb", "numpy"} & set(loaded.split())


@pytest.mark.parametrize("function", ["median", "concat"])
def test_a_metric_has_only_the_basic_functions(function):
    with pytest.raises(Invalid, match=r"Choose one of count, count_distinct, sum, avg, min, max\.$"):
        logic_of(metric(function))
