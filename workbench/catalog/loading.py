"""Loading a file as a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.template.defaultfilters import pluralize

from workbench.catalog import intakes, writing
from workbench.catalog.checks.verdicts import Occasion
from workbench.catalog.landing import Landed, Landing, content_of
from workbench.catalog.models import Dataset, Version
from workbench.catalog.orders import ADDING, LoadOrder
from workbench.engine.appending import match_fields
from workbench.engine.budget import Budget
from workbench.engine.reading.files import File, Reading, read_file
from workbench.engine.reading.options import ReadLimits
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
    more: Sequence[File] = ()
    """Further files, whose rows follow the first's."""

    def run(self, on_commit: Callable[[Version], None] = lambda version: None) -> Version:
        """`on_commit` runs inside the transaction, and can still refuse."""
        self._table()  # Refuses before the file is read.
        timezone = self._timezone()
        with self.open(timezone) as reading:
            while True:
                base, key = self._base(), self._key()
                with writing.staging(self.budget) as stage:
                    content = self._land(stage, reading, base).content
                    occasion = Occasion(brought=reading.rows if base else None)
                    content = writing.examined(self._table(), content, self.budget, occasion)
                    with transaction.atomic():
                        if (self._base(), self._key()) != (base, key):
                            continue  # Someone else wrote meanwhile: add to what they made.
                        intake = intakes.new_intake(self.order, _taken(reading))
                        version = self._commit(replace(content, intake=intake), added=base is not None)
                        if reading.converted_times:
                            projects.fix_timezone(version.dataset.project, timezone)
                        on_commit(version)
                        return version

    @contextmanager
    def open(self, timezone: str | None = None) -> Iterator[Reading]:
        base = self._base()
        with read_file(
            self.path,
            self.filename,
            self.order.options,
            timezone or self._timezone(),
            site_limits(),
            self.budget,
            self.progress,
            base.fields if base else (),
            self.more,
        ) as reading:
            yield reading

    def rehearse(self, reading: Reading) -> Landed:
        """What the load would do. Its files are gone again."""
        with writing.staging(self.budget) as stage:
            landed = self._land(stage, reading, base := self._base())
        if not base and (table := self._table()) and access.can(self.user, Action.READ, table):
            stored = writing.current_version(table)
            return replace(landed, counts=replace(landed.counts, deleted=stored.rows if stored else 0))
        return landed

    def check(self, reading: Reading) -> None:
        """The refusals and questions that need no row to be written."""
        if base := self._base():
            match_fields(base.fields, reading.fields)
        if not self.order.again:
            intakes.check_new(_taken(reading), base)

    @property
    def premise(self) -> list[object]:
        """While this stays the same, so does the outcome of a rehearsal."""
        base = self._base()
        return [self.order.dump(), base.pk if base else None]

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
        table = self._table() if self.order.mode in ADDING else None
        if table and self.order.mode != "append":
            # The counts tell which keys it has.
            access.require(self.user, Action.READ, table)
        return writing.current_version(table) if table else None

    def _key(self) -> list[str]:
        table = self._table()
        return table.primary_key if table else []

    def _land(self, stage: writing.Staging, reading: Reading, base: Version | None) -> Landed:
        self.check(reading)
        table, order = self._table(), self.order
        landing = Landing(stage, order, f"{self.project_code}.{order.code}", self._key())
        if base:
            return landing.add(reading, content_of(base))
        if order.mode in ("upsert", "partitions"):
            return landing.add(reading, writing.Content(reading.fields, [], order.partition_by or []))
        return landing.replace(reading, table.partition_by if table else [])

    def _commit(self, content: writing.Content, added: bool) -> Version:
        project = projects.ensure_project(self.user, self.project_code)
        table = self._table()
        if table is None:
            code = self.order.code
            codes.take(project, code, codes.LOADED_TABLE)
            table = Dataset.objects.create(
                project=project, code=code, name=self.order.name or code, owner=self.user
            )
        verb = "Loaded" if not added else "Appended" if self.order.mode == "append" else "Merged"
        cause = f"{verb} {self.filename}" + (f" and {len(self.more):,} more" if self.more else "")
        audit.record(self.user, project, f"{cause} into {table}")
        return writing.commit(self.user, table, content, cause)


def site_limits() -> ReadLimits:
    return ReadLimits(settings.UPLOAD_BYTES, settings.UNPACKED_BYTES, settings.UPLOAD_COLUMNS)


def _taken(reading: Reading) -> list[intakes.Taken]:
    return [intakes.Taken(*each) for each in reading.prints]


def outcome(user: User, version: Version) -> str:
    """Someone who may only write a table does not learn its size."""
    size = (
        f" The table has {version.rows:,} row{pluralize(version.rows)}."
        if access.can(user, Action.READ, version.dataset)
        else ""
    )
    return f"{version.cause} as version {version.number} of {version.dataset}.{size}"
