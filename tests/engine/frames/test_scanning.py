from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.engine.support import stored
from workbench.engine.budget import Budget
from workbench.engine.duck.formulas import Calculator
from workbench.engine.expressions import Compare
from workbench.engine.frames.scanning import scan
from workbench.engine.types import DATE, FLOAT, INTEGER, TEXT, TIMESTAMP, decimal


@pytest.mark.parametrize(
    ("type", "make"),
    [
        (INTEGER, int),
        (FLOAT, float),
        (TEXT, str),
        (decimal(5, 2), Decimal),
        (decimal(38, 2), Decimal),
        (DATE, date.fromordinal),
        (TIMESTAMP, datetime.fromordinal),
    ],
)
def test_row_groups_that_cannot_match_are_not_read(tmp_path, type, make):
    source = stored(tmp_path, {"x": type}, [(make(number),) for number in range(1, 10)], group_rows=3)
    tasks = scan(source.plan, Compare("ge", source.column("x"), make(6)), Calculator(Budget()))
    assert [len(task()) for task in tasks] == [1, 3]
