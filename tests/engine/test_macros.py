from datetime import date, datetime

import pytest

from workbench.engine.errors import UserError
from workbench.engine.macros import Macros, ParameterPending

MACROS = Macros(date(2024, 3, 31), datetime(2024, 4, 1, 0, 30), {"region": "${bizdate}"})


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("${bizdate}", "20240331"),
        ("from ${yyyy-MM-dd} on", "from 2024-03-31 on"),
        ("${yyyyMMdd-7}", "20240324"),
        ("${yyyy-MM-dd+1}", "2024-04-01"),
        ("${yyyyMM-1}", "202402"),
        ("${yyyy-1}", "2023"),
        ("${yyMMdd}", "240331"),
        ("$[yyyyMMddHHmmss-1/24]", "20240331233000"),
        ("$[hh:mi-1/24/60]", "00:29"),
        ("$5 {a} [b]", "$5 {a} [b]"),
    ],
)
def test_macros_count_from_the_business_date_or_the_planned_time(text, expanded):
    assert MACROS.expand(text) == expanded


def test_a_parameters_value_is_not_expanded_again():
    assert MACROS.expand("${region}") == "${bizdate}"


def test_the_planned_time_defaults_to_the_end_of_the_business_date():
    assert Macros(date(2024, 3, 31)).expand("$[yyyy-MM-dd HH:mm]") == "2024-04-01 00:00"


@pytest.mark.parametrize(
    ("text", "message"),
    [("${city}", "has no value"), ("${}", "not a time macro"), ("${yyyy-9999}", "outside the years")],
)
def test_a_macro_that_has_no_value_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        MACROS.expand(text)


def test_a_parameter_is_pending_while_a_definition_is_checked():
    with pytest.raises(ParameterPending):
        Macros(date(2024, 3, 31), parameters=None).expand("${city}")
