"""One node's rows, totals and profiles, computed from its whole input."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from django.conf import settings
from django.utils.translation import gettext

from etl.canvas.definition import Node
from etl.canvas.resolution import Resolved, resolve
from etl.canvas.running import try_out
from etl.canvas.scopes import data_scope
from etl.canvas.sight import Sight
from etl.operators.base import Remark, Table
from scheduling.models import Job
from scheduling.parameters import macros_for
from scheduling.runs import check_business_date
from workbench.catalog import datasets
from workbench.catalog.reading import Snapshot
from workbench.engine.budget import Budget
from workbench.engine.definitions import Definition
from workbench.engine.engines import Engine
from workbench.engine.errors import Stopped, UserError
from workbench.engine.execution import rows
from workbench.engine.failures import OutOfMemory
from workbench.engine.profiles import profile, suggest
from workbench.engine.relation import Relation
from workbench.engine.stages import materialised
from workbench.engine.values import Value
from workbench.engine.withholding import readable_part
from workbench.projects.models import User
from workbench.ui.cells import Heading
from workbench.ui.charts import Chart
from workbench.ui.grid import Rows

PAST_LIMIT = (Stopped, OutOfMemory)


class Question(Definition):
    """What the page asks about one node."""

    node: str
    nodes: list[Node] | None = None
    """The editor's own. Left out, they are the published ones, or the draft's if there are none."""
    business_date: date
    parameters: dict[str, str] = {}
    view_as: str = ""
    field: str = ""
    typed: str = ""
    start: int = 0


@dataclass(frozen=True)
class Facts:
    total: int
    remarks: list[Remark]


class NodePreview:
    def __init__(self, viewer: User, job: Job, question: Question, budget: Budget) -> None:
        self.question, self.budget, self.job = question, budget, job
        published = question.nodes is None and job.published is not None
        self.sight = Sight.of(viewer, job, published, question.view_as)
        self.snapshots: list[Snapshot] = []
        self.left_out: list[str] = []

    def _read(self, reference: str) -> Snapshot:
        self.snapshots.append(snapshot := self.sight.read(reference, self.question.business_date))
        return snapshot

    @cached_property
    def _resolved(self) -> dict[str, Resolved]:
        question = self.question
        check_business_date(self.job.project, question.business_date)
        nodes = self.job.shown.definition.nodes if question.nodes is None else question.nodes
        if question.node not in {node.id for node in nodes}:
            raise UserError(gettext("This node is no longer on the canvas. Reload the page."))
        macros = macros_for(question.business_date, given=question.parameters, readers=self.sight.readers)
        resolved = resolve(
            nodes, self.sight.calling(nodes, data_scope(self._read, macros)), only=question.node
        )
        own = resolved[question.node]
        if own.table and any(each.limits.columns is not None for each in self.snapshots):
            part = readable_part(own.table.relation)
            self.left_out = [name for name in own.table.relation.names if name not in part.names]
            resolved[question.node] = replace(own, table=replace(own.table, relation=part))
        return resolved

    @property
    def _table(self) -> Table:
        node = self._resolved[self.question.node]
        if node.table is None:
            broken = self._resolved[node.blocked_by or node.node.id]
            above = gettext("{node}, above it: ").format(node=broken.node.label or broken.operator.label)
            raise UserError(("" if broken is node else above) + broken.findings[0].message)
        return node.table

    @property
    def headings(self) -> list[Heading]:
        table = self._table
        return [datasets.heading(f, table.notes.get(f.name, datasets.Note())) for f in table.relation.fields]

    def first_rows(self) -> Rows:
        plan = self._table.relation.limit(settings.PREVIEW_ROWS).plan
        with self._placing_failure():
            return Rows(self.headings, rows(plan, budget=self.budget))

    def facts(self) -> Facts:
        """Goes through every row, so it also finds a failure that lies past the first ones."""
        assert self._table
        total, remarks = try_out(self._resolved, self.question.node, self.budget)
        if self.left_out:
            remarks.append(
                Remark(
                    gettext("Not shown, for lack of a grant: {left_out}.").format(
                        left_out=", ".join(self.left_out)
                    ),
                    True,
                )
            )
        if limited := sorted({str(each.dataset) for each in self.snapshots if each.limits.rows}):
            remarks.append(
                Remark(
                    gettext("Only the granted rows of {limited} are read.").format(
                        limited=", ".join(limited)
                    ),
                    True,
                )
            )
        return Facts(total, remarks)

    def charts(self, start: int, count: int) -> list[Chart]:
        headings = self.headings[start : start + count]
        relation = self._table.relation.select({heading.name: heading.name for heading in headings})
        with self._placing_failure(), materialised(relation.plan, Engine.DUCKDB, self.budget) as plan:
            return [Chart(h, profile(Relation(plan, relation.names), h.name, self.budget)) for h in headings]

    def values(self, limit: int) -> tuple[Heading, list[tuple[Value, int]]]:
        relation, name = self._table.relation, self.question.field
        found = suggest(relation, name, self.question.typed, limit, self.budget)
        return self.headings[relation.names.index(name)], found

    @contextmanager
    def _placing_failure(self) -> Iterator[None]:
        """A preview is one query, so finding the node at fault takes a second pass."""
        try:
            yield
        except PAST_LIMIT:
            raise
        except UserError:
            self.facts()
            raise
