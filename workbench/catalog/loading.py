"""Loading a file as a table."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext, ngettext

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
class Ground:
    """What a load builds on. Finding it checks the user's rights, which takes many queries."""

    table: Dataset | None = None
    base: Version | None = None
    """None if the stored rows are replaced."""
    key: Sequence[str] = ()
    partition_by: Sequence[str] = ()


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
        ground, timezone = self._ground(), self._timezone()
        with self._read(ground, timezone) as reading:
            while True:
                with writing.staging(self.budget) as stage:
                    content = self._land(stage, reading, ground).content
                    occasion = Occasion(brought=reading.rows if ground.base else None)
                    content = writing.examined(ground.table, content, self.budget, occasion)
                    with transaction.atomic():
                        if (now := self._ground()) != ground:
                            ground = now  # Someone else wrote meanwhile: add to what they made.
                            continue
                        intake = intakes.new_intake(self.order, _taken(reading))
                        version = self._commit(replace(content, intake=intake), now)
                        if reading.converted_times:
                            projects.fix_timezone(version.dataset.project, timezone)
                        on_commit(version)
                        return version

    def open(self) -> AbstractContextManager[Reading]:
        return self._read(self._added_to(), self._timezone())

    def rehearse(self, reading: Reading) -> Landed:
        """What the load would do. Its files are gone again."""
        with writing.staging(self.budget) as stage:
            landed = self._land(stage, reading, ground := self._ground())
        if not ground.base and (table := ground.table) and access.can(self.user, Action.READ, table):
            stored = writing.current_version(table)
            return replace(landed, counts=replace(landed.counts, deleted=stored.rows if stored else 0))
        return landed

    def check(self, reading: Reading) -> None:
        """The refusals and questions that need no row to be written."""
        self._check(reading, self._added_to().base)

    @property
    def premise(self) -> list[object]:
        """While this stays the same, so does the outcome of a rehearsal."""
        base = self._added_to().base
        return [self.order.dump(), base.pk if base else None]

    def _read(self, ground: Ground, timezone: str) -> AbstractContextManager[Reading]:
        return read_file(
            self.path,
            self.filename,
            self.order.options,
            timezone,
            site_limits(),
            self.budget,
            self.progress,
            ground.base.fields if ground.base else (),
            self.more,
        )

    def _check(self, reading: Reading, base: Version | None) -> None:
        if base:
            match_fields(base.fields, reading.fields)
        if not self.order.again:
            intakes.check_new(_taken(reading), base)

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

    def _ground(self) -> Ground:
        if (table := self._table()) is None:
            return Ground()
        adds = self.order.mode in ADDING
        if adds and self.order.mode != "append":
            # The counts tell which keys it has.
            access.require(self.user, Action.READ, table)
        return Ground(
            table, writing.current_version(table) if adds else None, table.primary_key, table.partition_by
        )

    def _added_to(self) -> Ground:
        """A file for a new table is shown even while its code is taken."""
        return self._ground() if self.order.mode in ADDING else Ground()

    def _land(self, stage: writing.Staging, reading: Reading, ground: Ground) -> Landed:
        self._check(reading, ground.base)
        order = self.order
        landing = Landing(stage, order, f"{self.project_code}.{order.code}", ground.key)
        if ground.base:
            return landing.add(reading, content_of(ground.base))
        if order.mode in ("upsert", "partitions"):
            return landing.add(reading, writing.Content(reading.fields, [], order.partition_by or []))
        return landing.replace(reading, ground.partition_by)

    def _commit(self, content: writing.Content, ground: Ground) -> Version:
        project, table = projects.ensure_project(self.user, self.project_code), ground.table
        if table is None:
            code = self.order.code
            codes.take(project, code, codes.LOADED_TABLE)
            table = Dataset.objects.create(
                project=project, code=code, name=self.order.name or code, owner=self.user
            )
        verb = "Loaded" if not ground.base else "Appended" if self.order.mode == "append" else "Merged"
        cause = f"{verb} {self.filename}" + (f" and {len(self.more):,} more" if self.more else "")
        audit.record(self.user, project, f"{cause} into {table}")
        return writing.commit(self.user, table, content, cause)


def site_limits() -> ReadLimits:
    return ReadLimits(
        settings.UPLOAD_BYTES, settings.UNPACKED_BYTES, settings.UPLOAD_COLUMNS, settings.WORKBOOK_BYTES
    )


def _taken(reading: Reading) -> list[intakes.Taken]:
    return [intakes.Taken(*each) for each in reading.prints]


def outcome(user: User, version: Version) -> str:
    """Someone who may only write a table does not learn its size."""
    size = (
        ngettext(" The table has {rows:,} row.", " The table has {rows:,} rows.", version.rows).format(
            rows=version.rows
        )
        if access.can(user, Action.READ, version.dataset)
        else ""
    )
    return gettext("{cause} as version {number} of {dataset}.{size}").format(
        cause=version.cause, number=version.number, dataset=version.dataset, size=size
    )
