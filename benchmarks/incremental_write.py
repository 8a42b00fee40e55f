"""Writes a history day by day, and times one day more: staging, preparing and committing."""

import json
import time
from collections.abc import Callable
from datetime import date, timedelta
from statistics import mean, median

import numpy as np
import pyarrow as pa

from workbench.catalog import datasets, merging, writing
from workbench.catalog.merging import Origin, Rule, Target
from workbench.catalog.models import Dataset
from workbench.engine.conditions import Condition, parse_condition
from workbench.engine.types import DATE, FLOAT, INTEGER, TEXT, Field
from workbench.projects.models import User
from workbench.projects.services import create_project
from workbench.ui.budgets import work_budget

# Too many to be compacted, so that the history has a file for each day.
DAY_ROWS = 100_000
SMALL_DAY_ROWS = 2_000
SMALL_DAYS = 32
"""Timed together, so that their compaction is paid for."""
FIRST_DAY = date(2024, 1, 1)
REPEATS = 7
FIELDS = (
    Field("id", INTEGER),
    Field("day", DATE),
    Field("customer", INTEGER),
    Field("product", TEXT),
    Field("quantity", INTEGER),
    Field("amount", FLOAT),
)
PRODUCTS = pa.array([f"Product {n}" for n in range(4000)], pa.large_string())
THAT_DAY = parse_condition({"field": "day", "op": "eq", "value": "${yyyy-MM-dd}"})


def measure(days: int) -> None:
    """Prints seconds by name, as JSON."""
    user = User.objects.create_user("analyst")
    project = create_project(user, "bench")
    plain, keyed, small = (
        datasets.register(project, user, code, code, "", FIELDS, {}, [], key, "Registered")
        for code, key in (("plain", []), ("keyed", ["id"]), ("small", []))
    )
    for day in range(days):
        for dataset in (plain, keyed):
            _write(dataset, day, _own_ids(day))
        _write(small, day, _own_ids(day)[:SMALL_DAY_ROWS])
    small_ids = np.arange(SMALL_DAY_ROWS)
    scattered = np.random.default_rng(0).choice(days * DAY_ROWS, DAY_ROWS, replace=False)
    figures = {
        "Cleaning rule": _typical(lambda n: _write(plain, days + n, _own_ids(days + n), THAT_DAY)),
        "Cleaning rule, a day again": _typical(lambda n: _write(plain, n, _own_ids(n), THAT_DAY)),
        "Growing key": _typical(lambda n: _write(keyed, days + n, _own_ids(days + n))),
        "Cleaning rule, small days": mean(
            _write(small, days + n, small_ids, THAT_DAY) for n in range(SMALL_DAYS)
        ),
        # Once only: a second time, these keys would all be in one file.
        "Scattered keys": _write(keyed, days + REPEATS, scattered),
    }
    print(json.dumps(figures))


def _typical(work: Callable[[int], float]) -> float:
    return median(map(work, range(REPEATS)))


def _own_ids(day: int) -> np.ndarray:
    return np.arange(day * DAY_ROWS, (day + 1) * DAY_ROWS)


def _write(dataset: Dataset, day: int, ids: np.ndarray, clean: Condition | None = None) -> float:
    """The seconds that it took, once the rows were made."""
    random, business_date = np.random.default_rng(day), FIRST_DAY + timedelta(days=day)
    columns = [
        ids,
        pa.repeat(business_date, len(ids)),
        random.integers(1_000_000, size=len(ids)),
        PRODUCTS.take(random.integers(len(PRODUCTS), size=len(ids))),
        random.integers(1, 20, len(ids)),
        random.integers(100_000, size=len(ids)) / 100,
    ]
    mapping = {field.name: field.name for field in FIELDS}
    rows = pa.table(columns, names=list(mapping))
    rule = Rule("incremental", Origin("nightly", business_date, None, whole_day=True), clean)
    began = time.perf_counter()
    with writing.staging(work_budget()) as stage:
        batch = merging.stage_batch(stage, Target.of(dataset), FIELDS, [rows], mapping)
        prepared = merging.prepare_for(dataset.owner, dataset, stage, batch, rule)
        merging.commit(dataset.owner, dataset, prepared, "Benchmark")
    return time.perf_counter() - began
