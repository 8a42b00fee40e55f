"""The tags of entities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db.models import F

from tags.entities.evaluation import parse_id
from tags.serving import keys, results
from tags.serving.models import Key
from tags.serving.results import Result
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.values import Value, value_text
from workbench.projects import access
from workbench.projects.access import Forbidden, NotFound

EXACT_INTEGERS = 2**53


@dataclass
class Found:
    entities: list[dict[str, Any]]
    tag_dates: dict[str, date] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)

    @property
    def business_date(self) -> date:
        return max(self.tag_dates.values())


def tags_of(key: Key, entity_type: str, ids: Sequence[str], codes: Sequence[str], day: date | None) -> Found:
    """A tag that is asked for is there, or it is an error. With no `codes`, all that the key may read."""
    keys.require(key, Key.Ability.TAGS)
    tags = _tags(key, entity_type, codes, day)
    limits = reading.limits_for_each(key.maker, tags)
    versions = results.versions_by_id(tag.served for tag in tags)
    if codes or not limits:
        _require_all(key, entity_type, codes, [tag for tag in tags if tag in limits])
    found = Found([{"id": id, "known": False, "tags": {}} for id in ids])
    places: dict[object, list[tuple[Value | None, Sequence[int]]]] = {}
    for tag in (tag for tag in tags if tag in limits):
        try:
            if tag.served is None:
                raise results.no_result(tag, day)
            result = Result(key.maker, tag, versions[tag.served], limits[tag])
            values = result.values()
        except (reading.NoRows, Forbidden) as error:
            if codes:
                raise
            found.unavailable[tag.code] = str(error)
            continue
        if (rows := result.rows_key) not in places:
            index = result.ids()
            parsed = (parse_id(id, index.type) for id in ids)
            places[rows] = [(id, () if id is None else index.find(id)) for id in parsed]
        found.tag_dates[tag.code] = result.day
        for entity, (id, own) in zip(found.entities, places[rows], strict=True):
            result.require_known(id, bool(own), tag.several)
            held = [_as_json(values[at].as_py()) for at in own]
            entity["tags"][tag.code] = held if tag.several or len(held) > 1 else next(iter(held), None)
            entity["known"] |= bool(held)
    if not found.tag_dates:
        raise reading.NoRows(next(iter(found.unavailable.values())))
    return found


def _tags(key: Key, entity_type: str, codes: Sequence[str], day: date | None) -> list[Any]:
    tags = Dataset.objects.filter(
        links__declares=True,
        links__job__project=key.project_id,
        links__job__kind_name="tag",
        links__job__traits__entity_type__code=entity_type,
        links__job__traits__retired=False,
        **({"links__job__in": key.reach()} if key.is_limited else {}),
        **({"code__in": codes} if codes else {}),
    )
    tags = tags.only("code", "project", "view_of", "view_fields", "logical_type").order_by("code")
    return list(results.with_served(tags.annotate(several=F("links__job__traits__several")), day))


def _require_all(key: Key, entity_type: str, codes: Sequence[str], readable: Sequence[Dataset]) -> None:
    for code in sorted(set(codes) - {tag.code for tag in readable}):
        for tag in _tags(key, entity_type, [code], None):
            if access.can(key.maker, access.Action.VIEW, tag):
                reading.limits_for(key.maker, tag)  # It raises, and says why.
        raise NotFound(f"This key reaches no tag “{code}” of the entity type “{entity_type}”.")
    if not readable:
        raise NotFound(f"This key may read no tag of an entity type “{entity_type}”.")


def _as_json(value: Value | None) -> object:
    """What a JSON reader would round, or could not read, goes as text."""
    if value is None or (isinstance(value, int) and abs(value) < EXACT_INTEGERS):
        return value
    return value if isinstance(value, float) and math.isfinite(value) else value_text(value)
