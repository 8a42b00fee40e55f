from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal as D

import pytest

from tests.engine.support import on_both_engines
from tests.etl.support import Data, apply, column, remarks_of
from workbench.engine.errors import UserError
from workbench.engine.execution import rows
from workbench.engine.values import value_text

DAY, MIDNIGHT, MORNING = date(2024, 2, 4), datetime(2024, 2, 4), datetime(2024, 2, 4, 8, 5)
CLOCK = "dd/mm/yyyy hh:mi:ss"

# The source type, the change, the values that fit with what they become, and those that do not fit.
# fmt: off
CHANGES = [
    ("text", {"type": "integer"}, {"7": 7, " -007 ": -7, "\u30008\xa0": 8, " 9\t": 9, "+5.00": 5, "1e3": 1000,
     "9007199254740993": 9007199254740993, "": None, " ": None},
     ["2.5", "0.4", "1e-1", "1,000", "1_000", "0x10", "9223372036854775808", "x", "-"]),
    ("text", {"type": "integer", "round": True}, {"2.5": 3, "-2.5": -3, "0.4": 0}, ["x", "1e30"]),
    ("text", {"type": "decimal(4,2)"}, {"2.5": D("2.5"), ".250": D("0.25"), "-0": 0},
     ["2.555", "100", "0.001"]),
    ("text", {"type": "float"}, {"0.1": 0.1, "1E300": 1e300},
     ["9007199254740993", "nan", "inf", "1e999", "1e-999"]),
    ("text", {"type": "boolean"}, {"TRUE": True, "no": False, "1": True}, ["2", "maybe"]),
    ("text", {"type": "date"}, {"2024-02-04": DAY, "20240204": DAY, "2024-2-4 00:00:00": DAY},
     ["2024-02-30", "2024-02-04 08:05", "04/02/2024", "epoch", "0000-01-01"]),
    ("text", {"type": "date", "format": "dd/mm/yy"}, {"4/2/24": DAY, "01/01/69": date(1969, 1, 1)},
     ["2024-02-04"]),
    ("text", {"type": "date", "format": CLOCK}, {"04/02/2024 00:00:00": DAY}, ["04/02/2024 00:00:00.5"]),
    ("text", {"type": "timestamp"}, {"2024-02-04T08:05": MORNING, "2024-02-04": MIDNIGHT},
     ["2024-02-04 08:05:00+02:00", "2024-02-04 24:00:00", "2024-02-04 08:05:00.1234567"]),
    ("text", {"type": "timestamp", "format": CLOCK},
     {"4/2/2024 8:5:0": MORNING, "04/02/2024 08:05:00.250000000": MORNING.replace(microsecond=250000)},
     ["04/02/2024 25:00:00", "04/02/2024 08:05:00.1234567"]),
    ("text", {"type": "timestamp", "format": "hh:mi yyyy.mm.dd"}, {"08:05 2024.02.04": MORNING},
     ["8 2024.02.04"]),
    ("integer", {"type": "date"}, {20240204: DAY}, [20241304, 5]),
    ("integer", {"type": "float"}, {2**53: 2.0**53, 10**18: 1e18}, [2**53 + 1]),
    ("integer", {"type": "boolean"}, {0: False, 1: True}, [2]),
    ("integer", {"type": "decimal(3,1)"}, {-99: D(-99)}, [100]),
    ("float", {"type": "integer"}, {17850.0: 17850, 1e18: 10**18}, [2.5, 1e19]),
    ("float", {"type": "decimal(9,6)"}, {0.1: D("0.1"), 1e-05: D("0.00001")}, [0.1 + 0.2]),
    ("float", {"type": "decimal(4,2)", "round": True}, {1.005: D("1.01")}, [99.999]),
    ("decimal(2,2)", {"type": "float"}, {D("-0.10"): -0.1}, []),
    ("decimal(5,3)", {"type": "decimal(3,1)"}, {D("2.500"): D("2.5")}, [D("2.550")]),
    ("decimal(3,1)", {"type": "decimal(9,2)"}, {D("-2.5"): D("-2.50")}, []),
    ("boolean", {"type": "integer"}, {True: 1, False: 0}, []),
    ("date", {"type": "timestamp"}, {DAY: MIDNIGHT}, []),
    ("timestamp", {"type": "date"}, {MIDNIGHT: DAY}, [MORNING]),
    ("timestamp", {"type": "date", "round": True}, {MORNING: DAY}, []),
]
# fmt: on


def changed(folder, data, change, **settings):
    return apply(folder, "cast", {"fields": [{"field": "x", **change}], **settings}, data).table


@on_both_engines
@pytest.mark.parametrize(("source", "change", "fitting", "unfit"), CHANGES, ids=str)
def test_a_value_is_kept_whole_or_counted_as_null(source, change, fitting, unfit, engine, tmp_path):
    table = changed(tmp_path, column(source, *fitting, *unfit, None), change, on_error="set_null")
    expected = [*fitting.values(), *[None] * (len(unfit) + 1)]
    assert [value for (value,) in rows(table.relation.plan, engine)] == expected
    counts = [int(remark.text.split()[0]) for remark in remarks_of(table, engine)]
    assert counts == ([len(unfit)] if unfit else [])


@on_both_engines
@pytest.mark.parametrize(
    ("type", "values"),
    [
        ("float", [0.1, 100.0, 1e15, 1e16, 1e-4, 1e-5, -1.5e300, 1 / 3]),
        ("decimal(2,2)", [D("0.50"), D("-0.05")]),
        ("decimal(38,10)", [D("0.0000000001"), D("12.0000000000")]),
        ("boolean", [True, False]),
        ("date", [DAY, date(1, 1, 1)]),
        ("timestamp", [MIDNIGHT, MORNING.replace(microsecond=500000), datetime(1, 1, 1)]),
    ],
)
def test_text_is_spelled_as_everywhere_else(type, values, engine, tmp_path):
    table = changed(tmp_path, column(type, *values), {"type": "text"})
    assert rows(table.relation.plan, engine) == [(value_text(value),) for value in values]


@on_both_engines
@pytest.mark.parametrize(("ordered", "named"), [(True, "“z” of y"), (False, "“2.5” of x")])
def test_a_failure_names_the_first_value_and_its_field(ordered, named, engine, tmp_path):
    data = replace(Data("x text, y text", [("1", None), ("3", "z"), ("2.5", "1")]), ordered=ordered)
    fields = [{"field": name, "type": "integer"} for name in "xy"]
    with pytest.raises(UserError, match=f"The value {named} does not fit the type integer"):
        remarks_of(apply(tmp_path, "cast", {"fields": fields}, data).table, engine)
