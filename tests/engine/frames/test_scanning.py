from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.engine.support import stored
from workbench.engine.budget import Budget
from workbench.engine.duck.formulas import Calculator
from workbench.engine.engines import Engine
from workbench.engine.execution import rows
from workbench.engine.expressions import And, Column, Compare, In, IsNull, Match, Not
from workbench.engine.frames.batches import array_of
from workbench.engine.frames.scanning import scan
from workbench.engine.plan import Scan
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
    tasks = scan(source.plan, Compare("ge", source.column("x"), make(6)), (), Calculator(Budget()))
    assert [len(task()) for task in tasks] == [1, 3]


@pytest.mark.parametrize(
    ("predicate", "kept"),
    [
        (lambda x: Compare("ne", x, "a"), {1, 3}),
        (lambda x: Not(In(x, ("a", ""))), {1}),
        (lambda x: And((Match("contains", x, "B", ignore_case=True), Not(IsNull(x)))), {1}),
    ],
)
def test_text_with_few_values_is_filtered_like_any_other(tmp_path, predicate, kept):
    source = stored(tmp_path, {"id": INTEGER, "x": TEXT}, list(enumerate(["a", "b", None, ""])) * 500)
    found = rows(source.where(predicate(source.column("x"))).select({"id": "id"}).plan, Engine.PANDAS)
    assert found == [(id,) for id in sorted(kept)] * 500


def test_a_stored_column_may_be_tested_under_one_name_and_kept_under_another(tmp_path):
    source = stored(tmp_path, {"x": TEXT}, [("a",), ("b",)] * 500).plan
    tested, kept = Column.new(TEXT), Column.new(TEXT)
    twice = Scan(source.files, ((tested, "c0"), (kept, "c0")))
    [task] = scan(twice, Compare("eq", tested, "a"), [kept], Calculator(Budget()))
    assert array_of(task(), kept.id) == pa.array(["a"] * 500, pa.large_string())
