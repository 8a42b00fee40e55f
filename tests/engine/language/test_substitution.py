from datetime import date
from decimal import Decimal

import pytest

from tests.engine.language.support import BUSINESS_DATE, CHECKING, SALE, computed, fault
from tests.engine.support import on_both_engines
from workbench.engine.engines import Engine
from workbench.engine.language.formulas import compile_formula
from workbench.engine.language.queries import compile_query
from workbench.engine.macros import Macros

TRICKY = "x' || code || '\\ -- ${n}"
GIVEN = Macros(
    BUSINESS_DATE, parameters={"n": "-2", "rate": "0.5", "id": "007", "note": TRICKY, "unit": "month"}
)


@on_both_engines
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("${bizdate}", 20240310),
        ("'${bizdate}'", "20240310"),
        ("DATE '${yyyy-MM-dd-7}'", date(2024, 3, 3)),
        ("'at $[yyyyMMddHH-1/24]'", "at 2024031023"),
        ("day = ${bizdate} AND day BETWEEN '${yyyyMMdd-1}' AND ${yyyy-MM-dd}", True),
        ("month(day) = ${MM} AND code != ${bizdate}", True),
        ("Quantity -${n}", 8),
        ("${n} ** 2", 4.0),
        ("Quantity * ${rate}", Decimal("3.0")),
        ("day + INTERVAL ${n} DAY", date(2024, 3, 8)),
        ("${id}", "007"),
        ("${note}", TRICKY),
        ("'<${note}>'", f"<{TRICKY}>"),
        ("'{\"month\": 4}' ->> ${unit}", "4"),
        ("1 /* it's ${unset} */", 1),
    ],
)
def test_a_macro_is_only_ever_a_value(sale, engine, text, value):
    assert computed(text, sale, engine, GIVEN)[1] == value


@pytest.mark.parametrize(
    "text",
    [
        "Quantity * ${n} > ${rate}",
        "coalesce(code, ${note})",
        "day + INTERVAL '${n} days'",
        "date_trunc('${unit}', day)",
        "day >= ${start}",
        "left(code, ${n})",
    ],
)
def test_a_check_finds_the_type_without_the_parameters(text):
    given = Macros(BUSINESS_DATE, parameters={**GIVEN.parameters, "start": "2024-01-01"})
    assert compile_formula(text, SALE, CHECKING).type == compile_formula(text, SALE, given).type


@pytest.mark.parametrize(
    ("text", "words", "blamed"),
    [
        ("SELECT 1 + ${unset}", "has no value", "${unset}"),
        ("SELECT * FROM ${unit}", "stands for a value", "${unit}"),
        ('SELECT "${unit}" FROM sales', "stands for a value", '"${unit}"'),
        ("SELECT 1 AS ${unit}", "stands for a value", "${unit}"),
        ("FROM sales WHERE Quantity = ${note}", "Text cannot be compared", "Quantity = ${note}"),
    ],
)
def test_a_misused_macro_is_refused(text, words, blamed):
    message, piece = fault(compile_query, text, {"sales": SALE}, GIVEN)
    assert words in message
    assert piece == blamed


def test_other_values_are_not_answered_from_memory(sale):
    runs = [Macros(date(2024, 1, day), parameters={"n": n}) for day, n in ((1, "10"), (2, "10"), (2, "20"))]
    assert [computed("${n} + ${dd}::INT", sale, Engine.DUCKDB, macros)[1] for macros in runs] == [11, 12, 22]
