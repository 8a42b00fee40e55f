"""Loading a file as a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.template.defaultfilters import pluralize

from workbench.catalog import writing
from workbench.catalog.models import Dataset, Version
from workbench.catalog.orders import LoadOrder
from workbench.catalog.reading import data_files
from workbench.engine.appending import match_fields, widen
from workbench.engine.budget import Budget
from workbench.engine.errors import UserError
from workbench.engine.execution import stream
from workbench.engine.marks import marked, marks_of
from workbench.engine.plan import DataFile
from workbench.engine.primary_keys import check_key
from workbench.engine.reading.files import Reading, read_file
from workbench.engine.reading.options import ReadLimits
from workbench.engine.relation import Relation
from workbench.engine.targets import Target
from workbench.engine.types import Field
from workbench.projects import access, audit, codes
from workbench.projects import services as projects
from workbench.projects.access import Action
from workbench.projects.models import Project, Role, User


@dataclass(frozen=True)
class Load:
    """One file for one table. A project that is new is made only if the load succeeds."""

    user: User
    project_code: str
    path: Path
    filename: str
    order: LoadOrder
    budget: Budget
    progress: Callable[[float], None] | None = None

    def run(self, on_commit: Callable[[Version], None] = lambda version: None) -> Version:
        """`on_commit` runs inside the transaction, and can still refuse."""
        self._table()  # Refuses before the file is read.
        timezone = self._timezone()
        with self.open(timezone) as reading:
            while True:
                base, key = self._base(), self._key()
                with writing.staging(self.budget) as stage:
                    content = self._append(stage, reading, base) if base else self._replace(stage, reading)
                    with transaction.atomic():
                        if (self._base(), self._key()) != (base, key):
                            continue  # Someone else wrote meanwhile: append to what they made.
                        version = self._commit(content, appended=base is not None)
                        if reading.converted_times:
                            projects.fix_timezone(version.dataset.project, timezone)
                        on_commit(version)
                        return version

    @contextmanager
    def open(self, timezone: str) -> Iterator[Reading]:
        base = self._base()
        limits = ReadLimits(settings.UPLOAD_BYTES, settings.UNPACKED_BYTES, settings.UPLOAD_COLUMNS)
        existing = base.fields if base else ()
        with read_file(
            self.path,
            self.filename,
            self.order.options,
            timezone,
            limits,
            self.budget,
            self.progress,
            existing,
        ) as reading:
            yield reading

    def _timezone(self) -> str:
        project = Project.objects.filter(code=self.project_code).first()
        return project.timezone if project else projects.DEFAULT_TIMEZONE

    def _table(self) -> Dataset | None:
        """The table if it exists. Refuses if the user may not write it, or may not make it."""
        project = Project.objects.filter(code=self.project_code).first()
        if project is None or not self.order.code:
            return None
        table = (
            access.restrict(project.datasets.all(), self.user, Action.VIEW)
            .filter(code=self.order.code)
            .first()
        )
        if table is None:
            access.require_role(self.user, project, Role.DEVELOPER)
        codes.check_free(project, self.order.code, None if self.order.mode == "new" else codes.LOADED_TABLE)
        if table:
            access.require(self.user, Action.WRITE, table)
        return table

    def _base(self) -> Version | None:
        table = self._table() if self.order.mode == "append" else None
        return writing.current_version(table) if table else None

    def _key(self) -> list[str]:
        table = self._table()
        return table.primary_key if table else []

    def _check_key(self, fields: Sequence[Field], kept: Sequence[DataFile], new: Sequence[DataFile]) -> None:
        if key := self._key():
            target = Target(f"{self.project_code}.{self.order.code}", tuple(fields), key)
            check_key(target, kept, new, self.budget)

    def _replace(self, stage: writing.Staging, reading: Reading) -> writing.Content:
        names = [field.name for field in reading.fields]
        partition_by = self.order.partition_by
        if partition_by is None:
            table = self._table()
            partition_by = [name for name in (table.partition_by if table else []) if name in names]
        for name in partition_by:
            Relation.scan(reading.fields).column(name)
        files = stage.write(reading.fields, reading.tables(), partition_by)
        self._check_key(reading.fields, [], files)
        return writing.Content(tuple(reading.fields), files, partition_by, reading.notes)

    def _append(self, stage: writing.Staging, reading: Reading, base: Version) -> writing.Content:
        if self.order.partition_by not in (None, base.partition_by):
            raise UserError("An append keeps the table's partition fields. Replace the table to change them.")
        match = match_fields(base.fields, reading.fields)
        fields, kept, report = tuple(match.fields), data_files(base), list(reading.notes)
        if fields != base.fields:
            kept = [wider for file in kept for wider in self._widen(stage, file, base.fields, fields)]
            changes = zip(base.fields, fields, strict=True)
            report += [
                f"“{new.name}” was widened from {old.type} to {new.type}."
                for old, new in changes
                if old != new
            ]
        new_rows = widen((table.select(list(match.order)) for table in reading.tables()), fields)
        added = stage.write(fields, new_rows, base.partition_by)
        self._check_key(fields, kept, added)
        return writing.Content(fields, [*kept, *added], base.partition_by, report)

    def _widen(
        self, stage: writing.Staging, file: DataFile, old: Sequence[Field], new: Sequence[Field]
    ) -> list[DataFile]:
        """Not sorted again, since marks go by position."""
        rows = stream(Relation.scan(old, [file]).plan, budget=self.budget)
        return marked(stage.write(new, widen(rows, new)), marks_of(file))

    def _commit(self, content: writing.Content, appended: bool) -> Version:
        project = projects.ensure_project(self.user, self.project_code)
        table = self._table()
        if table is None:
            code = self.order.code
            codes.take(project, code, codes.LOADED_TABLE)
            table = Dataset.objects.create(
                project=project, code=code, name=self.order.name or code, owner=self.user
            )
        verb = "Appended" if appended else "Loaded"
        audit.record(self.user, project, f"{verb} {self.filename} into {table}")
        return writing.commit(self.user, table, content, f"{verb} {self.filename}")


def outcome(user: User, version: Version) -> str:
    """Someone who may only write a table does not learn its size."""
    size = (
        f" The table has {version.rows:,} row{pluralize(version.rows)}."
        if access.can(user, Action.READ, version.dataset)
        else ""
    )
    return f"{version.cause} as version {version.number} of {version.dataset}.{size}"
