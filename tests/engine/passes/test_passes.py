from dataclasses import replace
from datetime import date, datetime

import pytest

from tests.engine.support import stored
from workbench.engine.dateformats import DateFormat
from workbench.engine.expressions import And, Column, Compare, Day, In, IsNull, Not, Or, ParseDay
from workbench.engine.passes import optimise
from workbench.engine.plan import Aggregate, Bounds, Function, Join, Measure, Scan, Union
from workbench.engine.relation import Relation
from workbench.engine.trees import files_of
from workbench.engine.types import INTEGER, TEXT, TIMESTAMP


@pytest.fixture
def numbers(tmp_path):
    return stored(tmp_path, {"x": INTEGER}, [(1,), (3,)], [(5,), (5,)], [(5,), (None,)], [(None,)])


def files_read(source, relation):
    return [source.plan.files.index(file) for file in files_of(optimise(relation.plan))]


@pytest.mark.parametrize(
    ("predicate", "files"),
    [
        (lambda x: Compare("eq", x, 2), [0]),
        (lambda x: Compare("gt", x, 3), [1, 2]),
        (lambda x: Compare("ne", x, 5), [0]),
        (lambda x: Not(In(x, (1, 3, 5))), [0]),
        (lambda x: Not(Compare("le", x, 5)), []),
        (IsNull, [2, 3]),
        (lambda x: Or((IsNull(x), Compare("lt", x, 2))), [0, 2, 3]),
        (lambda x: Not(And((Compare("ge", x, 1), Compare("le", x, 4)))), [1, 2]),
    ],
)
def test_only_files_that_may_hold_a_match_are_read(numbers, predicate, files):
    assert files_read(numbers, numbers.where(predicate(numbers.column("x")))) == files


@pytest.mark.parametrize("bounds", [{}, {"c0": Bounds(None, None, 0)}, {"c0": Bounds("1", None, 0)}])
def test_a_file_with_unknown_bounds_is_read(numbers, bounds):
    scan = replace(numbers.plan, files=(replace(numbers.plan.files[0], bounds=bounds),))
    source = Relation(scan, numbers.names)
    assert files_read(source, source.where(Compare("gt", source.column("x"), 100))) == [0]


def test_a_filter_prunes_through_renaming_and_sorting(numbers):
    renamed = numbers.select({"y": "x"}).sort("y")
    assert files_read(numbers, renamed.where(Compare("lt", renamed.column("y"), 2))) == [0]


def test_days_prune_timestamps_and_spelled_partitions(tmp_path):
    days = [[(datetime(2024, 3, day, hour), f"{day}/3/2024") for hour in (0, 23)] for day in (9, 10, 11)]
    source = stored(tmp_path, {"at": TIMESTAMP, "ds": TEXT}, *days)
    for day in (Day(source.column("at")), ParseDay(source.column("ds"), DateFormat.parse("dd/mm/yyyy"))):
        assert files_read(source, source.where(Compare("eq", day, date(2024, 3, 10)))) == [1]


def test_a_test_that_every_remaining_row_passes_is_dropped(numbers):
    assert isinstance(optimise(numbers.where(Compare("le", numbers.column("x"), 3)).plan), Scan)


def test_a_page_reads_only_the_files_that_hold_it(numbers):
    assert files_read(numbers, numbers.select({"y": "x"}).limit(2, 2)) == [1]


def test_only_the_columns_that_are_used_are_read(tmp_path):
    source = stored(tmp_path, dict.fromkeys("abcd", INTEGER))
    total = Measure.of(Function.SUM, source.column("b"), IsNull(source.column("d")))
    assert [name for _, name in optimise(Aggregate(source.plan, (), (total,))).input.reads] == ["c1", "c3"]


def test_a_filter_prunes_each_input_of_a_union(numbers):
    union = Relation(Union((numbers.plan, numbers.plan), (Column.new(INTEGER),)), ("x",))
    assert files_read(numbers, union.where(Compare("lt", union.column("x"), 2))) == [0, 0]


def test_the_smaller_input_of_a_join_is_the_one_that_is_held(tmp_path, numbers):
    small = stored(tmp_path, {"x": INTEGER}, [(1,)]).plan
    join = Join(small, numbers.plan, "left", ((*small.columns, *numbers.plan.columns),))
    turned = optimise(join)
    assert (turned.columns, turned.input.how, turned.input.right.files) == (
        join.columns,
        "right",
        small.files,
    )
