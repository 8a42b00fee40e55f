"""Giving a development twin its own copy of a production table."""

import os
import uuid
from dataclasses import replace

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from workbench.catalog import datasets, reading, writing
from workbench.catalog.checks.rules import copy_rules
from workbench.catalog.checks.verdicts import Occasion
from workbench.catalog.files import checksum_of
from workbench.catalog.models import Dataset
from workbench.catalog.restriction import closed_sources
from workbench.engine.errors import UserError
from workbench.engine.plan import DataFile
from workbench.projects import access, audit
from workbench.projects.models import Project, Role, TakenCode, User
from workbench.ui.budgets import work_budget


def uncopied(development: Project) -> QuerySet[Dataset]:
    """Production's tables that the twin lacks. A job's own outputs come with the job."""
    taken = TakenCode.objects.filter(project=development).values("code")
    return development.home.datasets.filter(derived=False).exclude(code__in=taken).order_by("code")


def copy_table(user: User, table: Dataset, with_rows: bool) -> Dataset:
    """Rows come along only if every developer may read them."""
    development = table.project.development
    access.require_role(user, development, Role.DEVELOPER)
    if table.derived:
        raise UserError(gettext("{table} is made by a job. Run that job in development.").format(table=table))
    with_rows = with_rows and not closed_sources(development, [table])
    if copy := development.datasets.filter(code=table.code, derived=False).first():
        if with_rows:
            _copy_rows(user, table, copy)
        return copy
    with transaction.atomic():
        copy = _register(user, table)
        if with_rows:
            _copy_rows(user, table, copy)
        copy_rules(table, copy)
        return copy


def _copy_rows(user: User, table: Dataset, copy: Dataset) -> None:
    version = reading.read(user, table).version
    if copy.primary_key not in ([], table.primary_key):
        raise UserError(
            gettext("{copy} has a primary key that {table} does not have.").format(copy=copy, table=table)
        )
    access.require(user, access.Action.WRITE, copy)
    with writing.staging(work_budget()) as stage:
        stage.files += map(_linked, reading.data_files(version))
        content = writing.Content(version.fields, stage.files, version.partition_by)
        content = writing.examined(copy, content, stage.budget, Occasion())
        with transaction.atomic():
            writing.commit(user, copy, content, f"Copied from {version}")
            audit.record(user, copy.project, f"Copied the rows of {table}")


def _register(user: User, table: Dataset) -> Dataset:
    development = table.project.development
    lookups = {each.code: each for each in development.lookup_tables.all()}
    notes = {
        name: replace(note, lookup=note.lookup and lookups.get(note.lookup.code))
        for name, note in datasets.notes_of(table).items()
    }
    return datasets.register(
        development,
        table.owner if access.can(table.owner, access.Action.OWN, table) else user,
        table.code,
        table.name,
        table.folder,
        table.fields,
        notes,
        table.partition_by,
        table.primary_key,
        f"The structure of {table}",
    )


def _linked(file: DataFile) -> DataFile:
    """Stored files never change, so a second name is as good as a copy."""
    os.link(file.path, path := str(settings.DATA_ROOT / f"{uuid.uuid4().hex}.parquet"))
    return replace(file, path=path, marks=(), checksum=checksum_of(path))
