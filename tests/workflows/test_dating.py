from datetime import date

import pytest

from etl.node.dating import dated_input
from workbench.engine.conditions import parse_condition
from workbench.engine.macros import Macros

DAY, WEEK_AGO = date(2024, 3, 10), date(2024, 3, 4)


def on_day(op, value):
    return {"field": "day", "op": op, "value": value}


@pytest.mark.parametrize(
    ("condition", "span"),
    [
        (on_day("eq", "${bizdate}"), (DAY, DAY)),
        (on_day("between", ["${yyyy-MM-dd-6}", "${yyyy-MM-dd}"]), (WEEK_AGO, DAY)),
        ({"all": [on_day("gt", "${yyyyMMdd-7}"), on_day("lt", "${yyyyMMdd+1}")]}, (WEEK_AGO, DAY)),
        (on_day("le", "${bizdate}"), (None, DAY)),
        (on_day("ge", "${bizdate}"), None),
        (on_day("eq", "2024-03-10"), None),
        (on_day("eq", "${who}"), None),
        (on_day("eq", "${unset}"), None),
        (on_day("le", "$[yyyy-MM-dd HH:mi:ss-1/24]"), None),
        (on_day("empty", None), None),
        ({"any": [on_day("eq", "${bizdate}"), on_day("empty", None)]}, None),
    ],
)
def test_only_a_last_day_that_a_macro_sets_makes_an_input_dated(condition, span):
    dated = dated_input("orders", parse_condition(condition), Macros(DAY, parameters={"who": "a"}))
    assert (dated and dated.spans[0]) == span
