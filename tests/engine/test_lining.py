import random

import pyarrow as pa
import pytest

from workbench.engine import lining
from workbench.engine.arrow import arrow_type
from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import Column, Compare
from workbench.engine.plan import Filter, Scan
from workbench.engine.store import Store
from workbench.engine.types import INTEGER, TEXT, Field


def stored(folder, type, values):
    fields = [Field("id", type), Field("value", INTEGER)]
    table = pa.table(
        {"id": pa.array(list(values), arrow_type(type)), "value": pa.array(values.values(), pa.int64())}
    )
    return tuple(Store(folder).write(fields, [table]))


def scan(files, type=INTEGER):
    return Scan(files, ((Column.new(type), "c0"), (Column.new(INTEGER), "c1")))


def lined(ranging, others=()):
    return sorted(rows(lining.lined_up(ranging, others, Budget())))


@pytest.mark.parametrize("type", [INTEGER, TEXT], ids=str)
def test_rows_are_lined_up_as_joins_would(tmp_path, monkeypatch, type):
    monkeypatch.setattr(lining, "_BATCH_ROWS", 3)
    chance, every = random.Random(7), [str(id) if type == TEXT else 2**62 + id for id in range(8)]
    for _ in range(20):
        sides = []
        for _ in range(4):
            ids = chance.sample(every, chance.choice([0, 3, 5, 8]))
            sides.append({id: chance.randrange(99) for id in (sorted(ids) if chance.random() < 0.8 else ids)})
        files = [stored(tmp_path, type, side) for side in sides]
        for ranging in (1, 3):
            plans = [scan(each, type) for each in files]
            in_range = sorted(set().union(*sides[:ranging]))
            expected = [(id, *(side.get(id) for side in sides)) for id in in_range]
            assert lined(plans[:ranging], plans[ranging:]) == expected


def test_what_is_kept_serves_only_a_plan_that_gives_the_same_rows(tmp_path):
    def above(position, value):
        return Filter(read := scan(files), Compare("gt", read.columns[position], value))

    files = stored(tmp_path, INTEGER, {1: 5, 2: 1, 3: 0})
    found = [lined([plan]) for plan in (scan(files), above(0, 1), above(0, 2), above(1, 2))]
    assert found == [[(1, 5), (2, 1), (3, 0)], [(2, 1), (3, 0)], [(3, 0)], [(1, 5)]]
    Store(tmp_path).remove(files)
    assert lined([above(1, 2)]) == [(1, 5)]
