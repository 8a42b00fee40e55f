"""What a run would write, on files that are thrown away. Each node sees what those before it made."""

from dataclasses import asdict, dataclass, field
from typing import Any

from django.utils.translation import gettext

from scheduling.committing import overtaker_of, rule_for
from scheduling.context import RunContext
from scheduling.kinds import Output, Result, Rewrite, Update
from scheduling.models import Run
from workbench.catalog import datasets, merging, reading
from workbench.catalog.models import Dataset, Version
from workbench.catalog.writing import Content
from workbench.engine.relation import Relation
from workbench.engine.types import Field
from workbench.engine.values import value_text
from workbench.projects import access
from workbench.projects.codes import split_reference
from workbench.projects.limits import WHOLE, Limits

SAMPLE_ROWS = 5


@dataclass
class Rehearsed:
    """By each dataset's full name."""

    planned: dict[str, Dataset]
    """The tables as publishing would make them."""
    written: dict[str, Content] = field(default_factory=dict)
    read: set[tuple[int, Limits]] = field(default_factory=set)
    runs: dict[str, Run] = field(default_factory=dict)
    """By id, those of the nodes that have succeeded."""


@dataclass
class Rehearsal(RunContext):
    """Its run is not saved, and its user is whoever asks, so that it shows only what they may read."""

    so_far: Rehearsed

    def dataset(self, reference: str) -> Dataset:
        name = ".".join(split_reference(reference, self.run.job.project))
        return self.so_far.planned.get(name) or super().dataset(reference)

    def run_of_node(self, id: str) -> Run | None:
        return self.so_far.runs.get(id)

    def _take_value_from(self, source: Dataset) -> None:
        super()._take_value_from(source)
        self.so_far.read.add((source.pk, WHOLE))

    def target(self, reference: str) -> Dataset:
        return self.dataset(reference)

    def read(self, reference: str, *, or_earlier: bool = True) -> reading.Snapshot:
        dataset = self.dataset(reference)
        self.read_per_date |= dataset.per_date
        if str(dataset.stored) not in self.so_far.written and dataset.pk:
            return super().read(reference, or_earlier=or_earlier)
        content = self._stored(dataset.stored)
        relation = reading.as_shown(dataset, Relation.scan(content.fields, content.files))
        return reading.Snapshot(dataset, Version(dataset=dataset.stored, number=0), relation)

    def record(self, snapshot: reading.Snapshot) -> None:
        self.so_far.read.add((snapshot.dataset.pk, snapshot.limits))

    def _stored(self, dataset: Dataset) -> Content:
        if content := self.so_far.written.get(str(dataset)):
            return content
        if dataset.pk:
            self.so_far.read.add((dataset.pk, WHOLE))
            day = self.run.business_date if dataset.per_date else None
            if version := reading.versions(self.user, dataset).filter(business_date=day).first():
                return Content(version.fields, reading.data_files(version), write=version.write)
        return Content(dataset.fields, [])

    def write(self, result: Result) -> dict[str, Any]:
        """What the write would do, as JSON."""
        assert not isinstance(result, Rewrite)  # No node makes one.
        return self._update(result) if isinstance(result, Update) else self._replace(result)

    def show(self, fields: tuple[Field, ...], rows: list[tuple[Any, ...]]) -> dict[str, Any]:
        """Rows that go into no table, as JSON."""
        return _sample(Dataset(), Content(fields, []), rows)

    def _update(self, update: Update) -> dict[str, Any]:
        table, stored = update.dataset, self._stored(update.dataset)
        rule, saved = rule_for(update, self), table if table.pk else None
        prepared = merging.prepare(
            self.stage, update.batch, rule, stored.files, stored.write, saved, SAMPLE_ROWS
        )
        self.so_far.written[str(table)] = prepared.content
        samples = {name: _sample(table, prepared.content, rows) for name, rows in prepared.samples.items()}
        notes = prepared.notes if prepared.overtaken_by else list(prepared.content.report)
        found = {"mode": update.mode, "notes": notes, "gives_way": bool(prepared.overtaken_by)}
        return _described(table, prepared.content, asdict(prepared.counts), samples) | found

    def _replace(self, output: Output) -> dict[str, Any]:
        job = self.run.job
        table = job.own_outputs().filter(code=output.code).first() or Dataset(
            project=job.project, code=output.code
        )
        if table.pk and (overtaker := overtaker_of(self, [output])):
            note = gettext(
                "{table} would be left as it is: it holds a later write, for {business_date}."
            ).format(table=table, business_date=overtaker.business_date)
            unchanged = _described(table, self._stored(table), asdict(merging.Counts()), {})
            return unchanged | {"mode": "full", "notes": [note], "gives_way": True}
        counts: dict[str, int | None] = {"deleted": None, "replaced": 0, "added": _size(output.content)}
        samples = {"added": _sample(table, output.content, self._first_rows(output.content))}
        if (
            str(table) in self.so_far.written
            or not table.pk
            or access.can(self.user, access.Action.READ, table)
        ):
            counts["deleted"] = _size(stored := self._stored(table))
            samples["deleted"] = _sample(table, stored, self._first_rows(stored))
        self.so_far.written[str(table)] = output.content
        return _described(table, output.content, counts, samples) | {"mode": "full"}

    def _first_rows(self, content: Content) -> list[tuple[Any, ...]]:
        from workbench.engine.execution import rows  # Only work on rows imports the data stack.

        first = Relation.scan(content.fields, content.files).limit(SAMPLE_ROWS)
        return rows(first.plan, self.engine, self.stage.budget)


def _size(content: Content) -> int:
    return sum(file.rows for file in content.files)


def _sample(table: Dataset, content: Content, rows: list[tuple[Any, ...]]) -> dict[str, Any]:
    headings = datasets.headings(table, content.fields)
    return {
        "headings": [[each.name, str(each.type), each.is_identifier] for each in headings],
        "rows": [[None if value is None else value_text(value) for value in row] for row in rows],
    }


def _described(
    table: Dataset, after: Content, counts: dict[str, Any], samples: dict[str, Any]
) -> dict[str, Any]:
    return {"dataset": str(table), "is_new": not table.pk, "rows": _size(after), "samples": samples} | counts
