"""A project whose customers have 50 tags and an audience, and the pages that must stay quick on it."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from django.test import Client
from django.urls import reverse

from benchmarks import served
from scheduling import definition_files, runs
from scheduling.attempts import Attempt
from workbench.catalog.loading import Load
from workbench.catalog.orders import LoadOrder
from workbench.engine.engines import Engine
from workbench.projects.models import Project, User
from workbench.projects.services import create_project
from workbench.ui.budgets import work_budget

DAY = date(2024, 3, 10)
ORDERS_EACH = 3
REPEATS = 7
WINDOWS = (1, 7, 15, 30, 60, 90, 180, 365)
MEASURES = {"orders": "count", "spend": "sum", "largest": "max"}
# Two offline datasets of 24 metrics, and two tags made by rules.
DATASETS = {"all": None, "web": {"field": "channel", "op": "eq", "value": "web"}}
FIVE_TAGS = {
    "all": [
        {"field": "tier", "op": "in", "value": ["vip", "loyal"]},
        {"field": "all_orders_30", "op": "eq", "value": 0},
        {"field": "all_largest_365", "op": "gt", "value": 50},
        {
            "any": [
                {"field": "web_spend_90", "op": "gt", "value": 20},
                {"field": "stage", "op": "eq", "value": "active"},
            ]
        },
    ]
}
Cost = tuple[float, float]
"""Seconds on the clock, and of CPU time."""


@dataclass(frozen=True)
class Tagged:
    """The entity type is `customer`, whose IDs are 1 to `size`. The audience is `lapsed`."""

    user: User
    project: Project
    size: int

    def client(self) -> Client:
        client = Client(headers={"Host": "localhost"})
        client.force_login(self.user, backend="django.contrib.auth.backends.ModelBackend")
        return client


def build(size: int) -> Tagged:
    user = User.objects.create_user("marketer")
    project = create_project(user, "bench")
    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(_orders(size), path := Path(folder, "orders.parquet"))
        Load(user, project.code, path, path.name, LoadOrder(code="orders", mode="new"), work_budget()).run()
    definition_files.apply(user, json.dumps({"project": project.code, "objects": _objects()}).encode())
    for code in (*DATASETS, "tier", "stage", "lapsed"):
        run = runs.create_run(user, project.jobs.get(code=code), runs.RunOrder(DAY, Engine.DUCKDB))
        if attempt := Attempt.claim(run.pk):
            attempt.execute()
        run.refresh_from_db()
        if not run.is_done:
            sys.exit(f"{run}: {run.error}")
    return Tagged(user, project, size)


def _orders(size: int) -> pa.Table:
    """In the order of their dates, so that one customer's rows lie anywhere."""
    chance, count = np.random.default_rng(1), size * ORDERS_EACH
    return pa.table(
        {
            "customer": chance.permutation(count) % size + 1,
            "day": np.datetime64(DAY) - np.sort(chance.integers(0, 365, count))[::-1],
            "amount": chance.integers(1, 200, count),
            "channel": pa.array(["web", "shop"]).take(chance.integers(0, 2, count)),
        }
    )


def _objects() -> list[dict[str, Any]]:
    metrics = [
        {"name": f"{name}_{days}", "function": function, "field": "amount", "window": days}
        for name, function in MEASURES.items()
        for days in WINDOWS
    ]
    logic = {
        "source": "orders",
        "date": {"field": "day"},
        "entity": {"type": "customer", "field": "customer"},
    }
    objects: list[dict[str, Any]] = []
    for code, wanted in DATASETS.items():
        objects.append(
            {"kind": "dataset", "code": code, "method": "form", "filter": wanted, "metrics": metrics} | logic
        )
        objects += [
            {"kind": "tag", "code": f"{code}_{name}", "method": "metric", "dataset": code, "metric": name}
            for name in (metric["name"] for metric in metrics)
        ]
    return [
        *objects,
        _rules("tier", "all_spend_365", {"vip": 450, "loyal": 250}, "regular"),
        _rules("stage", "all_orders_90", {"active": 1}, "quiet"),
        {"kind": "audience", "code": "lapsed", "when": FIVE_TAGS},
    ]


def _rules(code: str, tag: str, least: dict[str, int], default: str) -> dict[str, Any]:
    layers = [
        {"value": value, "when": {"field": tag, "op": "ge", "value": at}} for value, at in least.items()
    ]
    return {"kind": "tag", "code": code, "method": "rules", "layers": layers, "default": default}


def measure(size: int) -> None:
    """Prints seconds by name, as JSON."""
    print(json.dumps(figures(build(size))))


def figures(tagged: Tagged) -> dict[str, float]:
    client, id = tagged.client(), tagged.size // 2

    def count(*tests: Any) -> Cost:
        edited = {"action": "count", "entity": "customer", "when": json.dumps({"all": tests})}
        return _cost(lambda: client.post(reverse("audience_new", args=["bench"]), edited), "removes")

    def ask(view: str, expected: str, **query: str) -> list[Cost]:
        url = reverse(view, args=["bench", "customer"])
        return [_cost(lambda: client.get(url, {"id": str(id), **query}), expected) for _ in range(REPEATS)]

    def above(tag: str, value: int) -> dict[str, Any]:
        return {"field": tag, "op": "gt", "value": value}

    count(above("all_orders_1", 1))  # It imports what a count needs, and keeps nothing that the others use.
    tier, orders, _, either = FIVE_TAGS["all"]
    costs = {
        "A live count over five tags: the first": [count(*FIVE_TAGS["all"])],
        "After a value is changed": [
            count(tier, orders, above("all_largest_365", 60 + turn), either) for turn in range(REPEATS)
        ],
        "After another tag is chosen": [
            count(tier, orders, above(f"all_largest_{days}", 50), either) for days in WINDOWS[:REPEATS]
        ],
        "Why: the audience": ask("entity_search", "All of these", why="lapsed"),
        "Why: a tag's layer": ask("entity_why", "Layer 1", why="tier"),
        "Why: a metric's source rows": ask("entity_why", f"{ORDERS_EACH} rows of", why="all_spend_365"),
        "One entity's 50 tags on its page": ask("entity_profile", "web_spend_90"),
    }
    seconds = {}
    for name, each in costs.items():
        seconds[name], seconds[f"{name}, in CPU time"] = map(median, zip(*each, strict=True))
    return seconds | served.measure(tagged.user, tagged.project, tagged.size)


def _cost(request: Callable[[], Any], expected: str) -> Cost:
    began, cpu_began = time.perf_counter(), time.process_time()
    answer = request()
    cost = time.perf_counter() - began, time.process_time() - cpu_began
    if expected not in answer.text:
        sys.exit(f"The answer lacks “{expected}”: {answer.text[:2000]}")
    return cost
