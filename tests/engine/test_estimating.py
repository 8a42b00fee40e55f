from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from workbench.engine.estimating import estimate, holds_rows
from workbench.engine.expressions import Compare
from workbench.engine.machine import total_memory
from workbench.engine.passes import optimise
from workbench.engine.plan import Aggregate, Function, Join, Measure, Sort, SortKey
from workbench.engine.relation import Relation
from workbench.engine.sampling import sample_column
from workbench.engine.store import Store
from workbench.engine.types import INTEGER, Field

GIB = 2**30
FIELDS = [Field(name, INTEGER) for name in ("entity", "event", "shop")]
ROWS = 150_000


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Four files that stand for 300M events of 2M entities, whose IDs are scattered."""
    random, store = np.random.default_rng(0), Store(tmp_path_factory.mktemp("events"))
    entities = random.choice(10**11, 2_000_000, replace=False)

    def part():
        scattered = random.choice(entities, ROWS), random.integers(10**15, size=ROWS)
        return pa.table([*scattered, random.integers(50, size=ROWS)], ["entity", "event", "shop"])

    return [file for _ in range(4) for file in store.write(FIELDS, [part()]) * 500]


def grouped(events, key, function=Function.SUM):
    measures = tuple(Measure.of(function, events.column("event")) for _ in range(12))
    return Sort(Aggregate(events.plan, (events.column(key),), measures), (SortKey(events.column(key)),))


def need(plan):
    return estimate(optimise(plan), room=GIB)


def test_many_events_of_few_entities_fit_though_no_statistic_says_so(files):
    assert GIB / 4 < need(grouped(Relation.scan(FIELDS, files), "entity")) < GIB


def test_the_range_of_an_integer_key_bounds_its_groups_without_a_file_being_read(files):
    gone = [replace(file, path="gone.parquet") for file in files]
    assert need(grouped(Relation.scan(FIELDS, gone), "shop")) < GIB / 10
    assert need(grouped(Relation.scan(FIELDS, gone), "entity")) > 4 * GIB


def test_what_must_be_held_whole_does_not_fit(files):
    events, others = Relation.scan(FIELDS, files), Relation.scan(FIELDS, files)
    plans = [
        events.sort("event").plan,
        grouped(events, "event"),
        grouped(events, "shop", Function.COUNT_DISTINCT),
        grouped(events, "shop", Function.MEDIAN),
        Join(events.plan, others.plan, "inner", ((events.column("event"), others.column("event")),)),
    ]
    assert [need(plan) > 4 * GIB for plan in plans] == [True] * 5


def test_a_filter_the_first_of_a_sort_and_a_join_to_a_small_table_stream(files):
    events, small = Relation.scan(FIELDS, files), Relation.scan(FIELDS, files[:1])
    joined = Join(small.plan, events.plan, "inner", ((small.column("event"), events.column("event")),))
    assert not holds_rows(events.where(Compare("gt", events.column("shop"), 3)).plan)
    assert max(need(events.sort("event").limit(10).plan), need(joined)) < GIB / 10


@pytest.mark.parametrize("in_order", [False, True])
def test_a_sample_tells_the_distinct_values_in_any_order(in_order):
    values = np.random.default_rng(0).integers(100_000, size=1_000_000)
    found = sample_column(pa.chunked_array([np.sort(values) if in_order else values])).distinct
    assert found == pytest.approx(100_000, rel=0.1)


@pytest.mark.parametrize(
    ("line", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "4096"}),
        ("0::/elsewhere", {"memory.max": "4096"}),
        ("4:memory:/a", {"memory/a/memory.limit_in_bytes": "4096", "memory/memory.limit_in_bytes": "8192"}),
    ],
)
def test_the_memory_is_the_least_that_a_cgroup_allows(tmp_path, line, limits):
    texts = {"proc/self/cgroup": f"1:cpu:/\n{line}\n"} | {f"sys/fs/cgroup/{k}": v for k, v in limits.items()}
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (total_memory(tmp_path), total_memory(tmp_path / "no cgroups") > 4096) == (4096, True)
