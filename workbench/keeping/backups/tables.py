"""Every table of every app, as lines of JSON that either database can take."""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection
from django.db.models import Model

from workbench.catalog import records

_BEGIN = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"}


def models_of(apps: Apps) -> list[type[Model]]:
    found = apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


@contextmanager
def one_moment() -> Iterator[None]:
    """Every query inside sees the database as the first did, and holds up no writer."""
    if connection.in_atomic_block:
        yield
        return
    # Django's own transaction would take the write lock.
    with connection.cursor() as cursor:
        cursor.execute(_BEGIN[connection.vendor])
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(apps: Apps, folder: Path) -> None:
    """A file for each table. Its first line names the columns."""
    for model in models_of(apps):
        names = [field.attname for field in records.fields_of(model)]
        rows = model._base_manager.order_by("pk").values_list(*names).iterator(records.AT_ONCE)
        with gzip.open(_file(folder, model), "wt", compresslevel=3, encoding="utf-8", newline="\n") as out:
            out.write(f"{records.to_json(names)}\n")
            out.writelines(f"{records.to_json(row)}\n" for row in rows)


def load(apps: Apps, folder: Path) -> None:
    """In the caller's transaction. Content types and permissions come along, so grants keep their meaning."""
    models = models_of(apps)
    names = [model._meta.db_table for model in models]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), names))
    for model in models:
        by_name = {field.attname: field for field in records.fields_of(model)}
        with gzip.open(_file(folder, model), "rt", encoding="utf-8", newline="\n") as lines:
            fields = [by_name[name] for name in json.loads(next(lines))]
            records.insert(model, fields, map(json.loads, lines))
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def drop(apps: Apps) -> None:
    """With the record of migrations, so that they can be applied up to any point."""
    ours = {"django_migrations", *(model._meta.db_table for model in models_of(apps))}
    with connection.schema_editor() as editor:
        for table in ours.intersection(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _file(folder: Path, model: type[Model]) -> Path:
    return folder / f"{model._meta.db_table}.jsonl.gz"
