"""Full and incremental writes into a stored table.

Stage the batch once. Then prepare outside any transaction, commit inside one, and on `Moved` prepare again.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, astuple, dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING, Literal

from django.db import transaction
from django.template.defaultfilters import pluralize

from workbench.catalog import reading, writing
from workbench.catalog.models import Dataset, Version, Write
from workbench.catalog.writing import Content, Staging
from workbench.engine.conditions import Condition
from workbench.engine.errors import Invalid, UserError
from workbench.engine.expressions import And, Expression, In, IsNull, Or
from workbench.engine.macros import Macros
from workbench.engine.plan import DataFile, Scan
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.engine.targets import Batch as Batch
from workbench.engine.targets import Counts as Counts
from workbench.engine.targets import Samples, no_samples
from workbench.engine.targets import Target as Target
from workbench.engine.types import Field
from workbench.engine.values import Value
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import User
from workbench.ui.budgets import work_budget

if TYPE_CHECKING:
    import pyarrow as pa

    from workbench.engine.merging import Merge, Removal
    from workbench.engine.spark.merging import RemoteMerge


Partition = tuple[Value | None, ...]
"""A value for each of a table's partition fields."""


class Moved(Exception):
    """Someone else has changed the table since the write was prepared."""


@dataclass(frozen=True)
class Origin:
    writer: str
    business_date: date
    planned_at: datetime | None
    whole_day: bool

    def precedes(self, write: Write) -> bool:
        if self.business_date != write.business_date:
            return self.business_date < write.business_date
        if self.planned_at is None or write.planned_at is None or (self.whole_day and write.whole_day):
            return False
        return self.planned_at < write.planned_at

    def reruns(self, write: Write) -> bool:
        same_time = self.planned_at == write.planned_at or (self.whole_day and write.whole_day)
        return same_time and (self.writer, self.business_date) == (write.writer, write.business_date)


@dataclass(frozen=True)
class Rule:
    mode: Literal["full", "incremental"]
    origin: Origin
    clean: Condition | None = None
    """On the target's fields. None deletes nothing."""
    macros: Macros | None = None
    yields: bool = False
    """For a full write, or one of partitions: it must not replace a later date's rows."""
    partitions: Sequence[Partition] = ()
    """Their rows are deleted, where there is no `clean`."""
    takes_back: bool = True
    """Without a key: the rows that its origin added before are deleted."""
    due_at: datetime | None = None
    """A write that was committed before this is never a later one."""


@dataclass(frozen=True)
class Prepared:
    target: Target
    content: Content
    """The whole new version. Its `write` is not saved yet."""
    counts: Counts
    samples: Samples
    overtaken_by: Write | None = None
    """If set, the content is what is stored, and nothing is to be committed."""
    base: Version | None = None
    earlier: tuple[Write, ...] = ()
    """The writes that it builds on, which go into the same version. Its counts include theirs."""

    @property
    def notes(self) -> list[str]:
        """For the run's log."""
        name, counts = self.target.name, self.counts
        if self.overtaken_by:
            return [
                f"{name} was left as it is: it holds a later write, for {self.overtaken_by.business_date}."
            ]
        summary = (
            f"{name}: {_rows(counts.deleted)} deleted, {counts.replaced:,} replaced, {counts.added:,} added."
        )
        return [summary, *self.content.report]


def stage_batch(
    stage: Staging,
    target: Target,
    fields: Sequence[Field],
    tables: Iterable["pa.Table"],
    mapping: Mapping[str, str],
) -> Batch:
    """The tables' columns are `fields`, by position. `mapping` leads from those to the target's."""
    from workbench.engine.batching import make_batch  # Only work on rows imports the data stack.

    return make_batch(stage, target, fields, tables, mapping)


def prepare(
    stage: Staging,
    batch: Batch,
    rule: Rule,
    stored: Sequence[DataFile],
    last: Write | None = None,
    dataset: Dataset | None = None,
    samples: int = 0,
) -> Prepared:
    """Saves nothing. To build on a write that is only prepared, pass its content's `files` and `write`."""
    from workbench.engine.merging import Removal  # Only work on rows imports the data stack.

    target, origin = batch.target, rule.origin
    rivals = [last] if last else []
    if dataset:
        rivals += dataset.writes.filter(business_date__gte=origin.business_date).order_by("-business_date")
    later = [write for write in rivals if origin.precedes(write)]
    if later and dataset and rule.due_at:
        early = dataset.versions.filter(write__in=[write.pk for write in later], created_at__lt=rule.due_at)
        premature = set(early.values_list("write", flat=True))
        later = [write for write in later if write.pk not in premature]
    relation = Relation.scan(target.fields)
    unchanged = Content(target.fields, stored, target.partition_by, write=last)
    if rule.yields and rule.partitions and later:
        doomed = _merge(stage, batch, Removal(relation, _within(rule.partitions, target, relation)))
        present = {mark for file in stored for mark, _ in file.marks}
        for write in later:
            emptied = write.writer == origin.writer and not write.added
            if emptied or (write.id.hex in present and doomed.would_delete(stored, write.id.hex)):
                return Prepared(target, unchanged, Counts(), no_samples(), write)
    if rule.mode == "full":
        if rule.yields and (overtaker := _first_in_effect(later, stored, last)):
            return Prepared(target, unchanged, Counts(), no_samples(), overtaker)
        removal = Removal(relation, And(()))
    elif target.key:
        removal = Removal(relation, _cleaning(rule, target, relation), later=_marks(later))
    else:
        reruns = filter(origin.reruns, rivals if rule.takes_back else ())
        removal = Removal(relation, _cleaning(rule, target, relation), reruns=_marks(reruns))
    merge, id = _merge(stage, batch, removal, samples), uuid.uuid4()
    files, counts = merge.run(stored, id.hex)
    write = Write(id=id, mode=rule.mode, **asdict(origin), **asdict(counts))
    content = Content(target.fields, files, target.partition_by, _left_out(counts), write=write)
    return Prepared(target, content, counts, merge.samples)


def _merge(stage: Staging, batch: Batch, removal: "Removal", samples: int = 0) -> "Merge | RemoteMerge":
    if stage.budget.cluster:
        from workbench.engine.spark.merging import RemoteMerge

        return RemoteMerge(stage, batch, removal)
    from workbench.engine.merging import Merge

    return Merge(stage, batch, removal, samples)


def prepare_for(
    user: User, dataset: Dataset, stage: Staging, batch: Batch, rule: Rule, samples: int = 0
) -> Prepared:
    """On the table's current version."""
    access.require(user, access.Action.READ, dataset)
    snapshot = reading.read(user, dataset)
    base, scan = snapshot.version, snapshot.relation.plan
    assert isinstance(scan, Scan)  # Of anything but all the stored rows, the write would lose the rest.
    key = Dataset.objects.values_list("primary_key", flat=True).get(pk=dataset.pk)
    if Target(str(dataset), base.fields, key, base.partition_by).structure != batch.target.structure:
        raise UserError(
            f"The fields, primary key or partition fields of {dataset} changed during the run. "
            "Check the field mapping, and run again."
        )
    return replace(prepare(stage, batch, rule, scan.files, base.write, dataset, samples), base=base)


def prepare_reshaping(user: User, dataset: Dataset, stage: Staging, batch: Batch, rule: Rule) -> Prepared:
    """Like `prepare_for`, but the stored rows, if there are any, take the batch's fields."""
    from workbench.engine.execution import stream  # Only work on rows imports the data stack.

    base, target = writing.current_version(dataset), batch.target
    if base is None:
        return prepare(stage, batch, rule, [], None, dataset)
    if base.fields == target.fields:
        return prepare_for(user, dataset, stage, batch, rule)
    access.require(user, Action.READ, dataset)
    old = reading.read_version(user, dataset, base.pk).relation
    kept = {field.name: field.name for field in target.fields if field.name in old.names}
    with closing(stream(old.plan, budget=stage.budget)) as tables:
        stored = stage_batch(stage, target, old.fields, tables, kept).files
    prepared = prepare(stage, batch, rule, stored, None, dataset)
    report = list(prepared.content.report)
    if added := ", ".join(field.name for field in target.fields if field.name not in kept):
        report.append(f"In the rows of other dates, {added} is NULL until they are backfilled.")
    return replace(prepared, base=base, content=replace(prepared.content, report=report))


def prepare_next(before: Prepared, dataset: Dataset, stage: Staging, batch: Batch, rule: Rule) -> Prepared:
    """A further write for the same version. If one of them gives way, they all do."""
    if before.overtaken_by:
        return before
    assert before.base
    after = prepare(stage, batch, rule, before.content.files, before.base.write, dataset)
    if after.overtaken_by:
        return after
    first, last = before.content.write, after.content.write
    assert first
    assert last
    counts = Counts(*map(sum, zip(astuple(before.counts), astuple(after.counts), strict=True)))
    mode = "full" if "full" in (first.mode, last.mode) else "incremental"
    write = Write(id=last.id, mode=mode, **asdict(rule.origin), **asdict(counts))
    content = replace(after.content, report=_left_out(counts), write=write)
    return replace(before, content=content, counts=counts, earlier=(*before.earlier, first))


@transaction.atomic
def commit(user: User, dataset: Dataset, prepared: Prepared, cause: str) -> Version:
    write = prepared.content.write
    assert write
    assert not prepared.overtaken_by
    access.require(user, Action.WRITE, dataset)
    dataset = Dataset.objects.get(pk=dataset.pk)
    if writing.current_version(dataset) != prepared.base or dataset.primary_key != list(prepared.target.key):
        raise Moved
    for each in (*prepared.earlier, write):
        each.dataset = dataset
        each.save(force_insert=True)
    return writing.commit(user, dataset, prepared.content, cause)


def check_stored_key(dataset: Dataset, version: Version | None) -> None:
    """Refuses rows that its primary key does not hold for. The caller may read them."""
    if version and dataset.primary_key:
        from workbench.engine.primary_keys import check_key  # Only work on rows imports the data stack.

        target = Target(str(dataset), version.fields, dataset.primary_key, version.partition_by)
        check_key(target, [], reading.data_files(version), work_budget())


def _marks(writes: Iterable[Write]) -> set[str]:
    return {write.id.hex for write in writes}


def _first_in_effect(writes: Iterable[Write], stored: Sequence[DataFile], last: Write | None) -> Write | None:
    present = {mark for file in stored for mark, _ in file.marks}
    return next((write for write in writes if write == last or write.id.hex in present), None)


def _cleaning(rule: Rule, target: Target, relation: Relation) -> Expression:
    if rule.clean is None:
        return _within(rule.partitions, target, relation)
    macros = rule.macros or Macros(rule.origin.business_date)
    try:
        # A test that waits for its parameter, or looks for an empty text, would match every row.
        given = {name: value for name, value in (macros.parameters or {}).items() if value}
        return bind(rule.clean, relation, replace(macros, parameters=given))
    except Invalid as invalid:
        causes = " ".join(finding.message for finding in invalid.findings)
        raise UserError(f"The cleaning rule for {target.name} cannot be applied. {causes}") from None


def _within(partitions: Iterable[Partition], target: Target, relation: Relation) -> Expression:
    """Those that differ only in their last value share a test, since there may be thousands."""
    lasts = defaultdict(list)
    for partition in partitions:
        lasts[partition[:-1]].append(partition[-1])

    def among(name: str, values: Sequence[Value | None]) -> Expression:
        column, known = relation.column(name), tuple(value for value in values if value is not None)
        return Or((*[In(column, known)] * bool(known), *[IsNull(column)] * (None in values)))

    return Or(
        tuple(
            And(tuple(map(among, target.partition_by, [*([value] for value in first), last])))
            for first, last in lasts.items()
        )
    )


def _left_out(counts: Counts) -> list[str]:
    reasons = {
        "a later row of the batch has the same key": counts.repeated,
        "a run for a later time has already written the same key": counts.held_back,
    }
    return [f"Left out {_rows(count)}: {reason}." for reason, count in reasons.items() if count]


def _rows(count: int) -> str:
    return f"{count:,} row{pluralize(count)}"
