"""Takes records out of the database with all that hangs on them, and puts them back as they were.

So no query need know of the bin. What describes stored rows stays, out of sight behind its dataset, where
backups, erasure and migrations still reach it.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.apps import apps
from django.db.models import CASCADE, Field, ForeignKey, Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from workbench.catalog import records

STAYING = {
    *(f"catalog.{name}" for name in ("Dataset", "Intake", "StoredFile", "Version", "VersionFile", "Write")),
    *(f"checks.{name}" for name in ("Examination", "Result", "Rule")),
    "catalog.BinEntry",
    "erasing.IdField",
    "projects.AuditEntry",
    "projects.Project",
    "staleness.Fingerprint",
}
Found = dict[type[Model], set[Any]]
Row = dict[str, Any]


def freeze(roots: Iterable[QuerySet]) -> str:
    """In the caller's transaction. A model that says `is_passing` is not worth bringing back."""
    found, tables, cuts = _reach(roots), {}, list[tuple[str, str, list]]()
    for model, ids in found.items():
        for field in filter(_is_optional, _keys_to(model)):
            pairs = _values(field.model, field.attname, ids, "pk", field.attname)
            if outside := [pair for pair in pairs if pair[0] not in found.get(field.model, ())]:
                cuts.append((field.model._meta.label, field.attname, outside))
                for rows in _among(field.model, "pk", [pk for pk, _ in outside]):
                    rows.update(**{field.attname: None})
    for model, ids in found.items():
        if model._meta.label not in STAYING:
            if not getattr(model, "is_passing", False):
                names = [field.attname for field in records.fields_of(model)]
                tables[model._meta.label] = [names, *_values(model, "pk", ids, *names)]
            for rows in _among(model, "pk", ids):
                rows._raw_delete(rows.db)  # The walk has found all that would cascade.
    return records.to_json({"tables": tables, "cuts": cuts})


def thaw(frozen: str) -> None:
    """A reference to what has gone meanwhile fares as it would have at that deletion."""
    stored = json.loads(frozen)
    known = {model._meta.label: model for model in apps.get_models(include_auto_created=True)}
    tables = {
        known[label]: [dict(zip(names, row, strict=True)) for row in rows]
        for label, (names, *rows) in stored["tables"].items()
        if label in known
    }
    while _drop_dangling(tables):
        pass
    for model, rows in tables.items():
        fields = records.fields_of(model)
        records.insert(model, fields, ([_value(row, field) for field in fields] for row in rows))
    for label, name, pairs in stored["cuts"]:
        by_target = defaultdict(list)
        for pk, target in pairs if label in known else ():
            by_target[target].append(pk)
        for target, ids in by_target.items():
            for cut in _among(known[label], "pk", ids):
                cut.filter(**{name: None}).update(**{name: target})


def _value(row: Row, field: Field) -> Any:
    """An upgrade may have added the field since."""
    return row[field.attname] if field.attname in row else field.get_default()


def _reach(roots: Iterable[QuerySet]) -> Found:
    found: Found = defaultdict(set)
    queue = [(each.model._meta.concrete_model, set(each.values_list("pk", flat=True))) for each in roots]
    for model, ids in queue:
        if ids and (new := ids - found[model]):
            found[model] |= new
            for field in (each for each in _keys_to(model) if not _is_optional(each)):
                queue.append((field.model, {pk for (pk,) in _values(field.model, field.attname, new, "pk")}))
    return dict(found)


def _drop_dangling(tables: dict[type[Model], list[Row]]) -> bool:
    dropped = False
    for model, rows in tables.items():
        for field in (each for each in records.fields_of(model) if isinstance(each, ForeignKey)):
            target = field.target_field.model
            wanted = {row.get(field.attname) for row in rows} - {None}
            wanted -= {row.get(target._meta.pk.attname) for row in tables.get(target, ())}
            for ids in records.in_batches(list(wanted)):
                present = target._default_manager.filter(pk__in=ids).values_list("pk", flat=True)
                wanted -= set(json.loads(records.to_json(list(present))))
            if wanted and _is_optional(field):
                rows[:] = [
                    row | {field.attname: None} if row[field.attname] in wanted else row for row in rows
                ]
            elif wanted:
                rows[:], dropped = [row for row in rows if row[field.attname] not in wanted], True
    return dropped


def _keys_to(model: type[Model]) -> list[ForeignKey]:
    return [relation.field for relation in get_candidate_relations_to_delete(model._meta)]  # type: ignore[attr-defined]


def _is_optional(field: ForeignKey) -> bool:
    return field.null and field.remote_field.on_delete is not CASCADE


def _among(model: type[Model], name: str, values: Collection[Any]) -> Iterator[QuerySet]:
    for batch in records.in_batches(sorted(values)):
        yield model._base_manager.filter(**{f"{name}__in": batch}).order_by("pk")


def _values(model: type[Model], name: str, values: Collection[Any], *wanted: str) -> list[tuple[Any, ...]]:
    return [row for rows in _among(model, name, values) for row in rows.values_list(*wanted)]
