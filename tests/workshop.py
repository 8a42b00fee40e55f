"""Short ways to do, through the services, what tests need done."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from pathlib import Path

from scheduling import jobs, publishing, registry, runs
from scheduling.attempts import Attempt
from scheduling.submitting import gate, proposals
from workbench.catalog import reading
from workbench.catalog.loading import Load
from workbench.catalog.orders import LoadOrder
from workbench.engine.execution import rows
from workbench.projects import services
from workbench.projects.models import Project, User
from workbench.ui.budgets import work_budget

DAY = date(2024, 3, 10)
ORDERS = """customer,day,amount,region
1,2024-03-01,5,east
1,2024-03-09,7,east
2,2024-03-10,11,west
,2024-03-10,13,west
2,2024-03-11,17,west
"""
TODAY = {"field": "day", "op": "eq", "value": "${bizdate}"}
SPEND = {"name": "spend", "function": "sum", "field": "amount", "window": 7}


def activity(**changes):
    return {
        "kind": "dataset",
        "code": "activity",
        "method": "form",
        "source": "orders",
        "date": {"field": "day"},
        "entity": {"type": "customer", "field": "customer"},
        "metrics": [SPEND],
    } | changes


def tag(**changes):
    return {
        "kind": "tag",
        "code": "spend",
        "method": "metric",
        "dataset": "activity",
        "metric": "spend",
    } | changes


def audience(**changes):
    return {
        "kind": "audience",
        "code": "buyers",
        "when": {"field": "spend", "op": "gt", "value": 0},
    } | changes


def entity(**changes):
    return {"kind": "entity", "code": "customer"} | changes


def canvas(*steps, source="orders", into="sales", **changes):
    """A chain from one input to one output. Each step is a node, less its `from`."""
    nodes = [
        {"id": "raw", "op": "input", "dataset": source},
        *steps,
        {"id": "out", "op": "output", "dataset": into},
    ]
    chained = [nodes[0], *(node | {"from": [before["id"]]} for before, node in pairwise(nodes))]
    return {"kind": "etl", "code": "clean", "nodes": chained} | changes


def daily(id="add", into="history", **changes):
    """A Smart ETL node that adds the business date's rows to a table. `into` may be the whole replacement."""
    target = {"dataset": into} if isinstance(into, str) else {"dataset": "history"} | into
    return {
        "id": id,
        "etl": "clean",
        "inputs": {"raw": {"filter": TODAY}},
        "outputs": {"out": target},
    } | changes


def workflow(*nodes, **changes):
    return {"kind": "workflow", "code": "nightly", "nodes": list(nodes) or [daily()]} | changes


def definition(data):
    return registry.kind(data["kind"]).definition.parse(data)


@dataclass(frozen=True)
class Workshop:
    project: Project
    user: User
    folder: Path

    def by(self, user):
        return replace(self, user=user)

    def elsewhere(self, user, code):
        return Workshop(services.create_project(user, code), user, self.folder)

    def loading(self, text=ORDERS, code="orders", mode="replace", **order):
        (path := self.folder / f"{code}.csv").write_text(text)
        order = LoadOrder.parse({"code": code, "mode": mode, "again": True, **order})
        return Load(self.user, self.project.code, path, path.name, order, work_budget())

    def load(self, *arguments, **order):
        return self.loading(*arguments, **order).run().dataset

    def publish(self, data):
        parsed = definition(data)
        job = self.project.jobs.filter(code=parsed.code).first()
        return publishing.publish(self.user, self.project, parsed, job.stamp if job else jobs.NEW).job

    def submit(self, data, ask=False):
        """A publication, or the proposal for which the Submitting Log would open."""
        job = self.project.jobs.filter(code=data["code"]).first()
        return gate.submit(self.user, self.project, definition(data), job.stamp if job else jobs.NEW, ask)

    def impact(self, data):
        job = self.job(data["code"])
        return gate.outlook(
            proposals.propose(self.user, self.project, definition(data), "draft", job.stamp)
        ).impact

    def job(self, code="activity"):
        return self.project.jobs.get(code=code)

    def dataset(self, code):
        return self.project.datasets.get(code=code)

    def queue(self, code="activity", day=DAY, **options):
        return runs.create_run(self.user, self.job(code), runs.RunOrder(day, **options))

    def run(self, *arguments, **options):
        run = self.queue(*arguments, **options)
        Attempt.claim(run.pk).execute()
        return self.finish(run)

    def finish(self, run):
        """Executes the nodes that are ready, and those that they let start."""
        while ready := run.children.filter(state="queued").order_by("pk").first():
            Attempt.claim(ready.pk).execute()
        run.refresh_from_db()
        return run

    def rows(self, code, day=None):
        return rows(reading.read(self.user, self.dataset(code), day).relation.plan)

    def build(self):
        """A table, an offline dataset that has run, and a tag."""
        self.load()
        self.publish(activity())
        self.publish(tag())
        return self.run()
