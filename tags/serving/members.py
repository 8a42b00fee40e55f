"""An audience's members. A cursor names its versions, so that all pages are of one result."""

from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any

from django.core import signing

from tags.entities.evaluation import parse_id
from tags.serving import keys, results
from tags.serving.errors import Refusal
from tags.serving.models import Key
from tags.serving.results import Result
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import UserError
from workbench.projects.access import NotFound

if TYPE_CHECKING:
    from workbench.engine.indexes import Ids

Answer = dict[str, Any]


def membership(key: Key, code: str, id: str, day: date | None) -> Answer:
    keys.require(key, Key.Ability.MEMBERSHIP)
    result = _served(key, code, day)
    is_member = _has(ids := result.ids(), id)
    result.require_known(parse_id(id, ids.type), is_member)
    return _heading(result) | {"id": id, "member": is_member}


def members(key: Key, code: str, day: date | None, cursor: str, limit: int) -> Answer:
    keys.require(key, Key.Ability.MEMBERS)
    walk = _Walk.resume(key, code, "members", cursor) if cursor else _Walk(_served(key, code, day), "members")
    ids, paging = walk.page(walk.result.ids(), limit)
    return _heading(walk.result) | paging | {"ids": ids}


def changes(key: Key, code: str, since: date | None, cursor: str, limit: int) -> Answer:
    """Against every result released for that date, since the caller may hold any of them."""
    from workbench.engine.indexes import differing  # Only work on rows imports the data stack.

    keys.require(key, Key.Ability.MEMBERS)
    if cursor:
        walk = _Walk.resume(key, code, "changes", cursor)
    else:
        walk = _Walk(result := _served(key, code, None), "changes", _earlier(result, since))
    now, earlier = walk.result.ids(), [each.ids() for each in walk.earlier]
    moved = results.kept().get(
        ("changes", *(each.rows_key for each in (walk.result, *walk.earlier))),
        lambda: differing(now, earlier, results.budget()),
    )
    ids, paging = walk.page(moved, limit)
    is_member = {id: _has(now, id) for id in ids}
    split = {"joined": [id for id in ids if is_member[id]], "left": [id for id in ids if not is_member[id]]}
    return _heading(walk.result) | paging | split | {"since": walk.earlier[0].day}


def _has(ids: "Ids", id: str) -> bool:
    return (parsed := parse_id(id, ids.type)) is not None and bool(ids.find(parsed))


def _audience(key: Key, code: str, day: date | None = None) -> Any:
    audiences = key.reach().filter(kind_name="audience", code=code)
    found = Dataset.objects.filter(code=code, links__declares=True, links__job__in=audiences)
    if (dataset := results.with_served(found.select_related("project"), day).first()) is None:
        raise NotFound(f"This key reaches no audience “{code}”.")
    return dataset


def _served(key: Key, code: str, day: date | None) -> Result:
    limits = reading.limits_for(key.maker, audience := _audience(key, code, day))
    if audience.served is None:
        raise results.no_result(audience, day)
    result = Result(key.maker, audience, results.versions_by_id([audience.served])[audience.served], limits)
    result.refuse_if_withdrawn()
    return result


def _earlier(result: Result, since: date | None) -> tuple[Result, ...]:
    if since is None:
        raise UserError("since: Give the business date of the result that you have.")
    versions = results.released().filter(dataset=result.dataset, business_date=since)
    if since > result.day or not versions:
        raise results.no_result(result.dataset, since)
    return tuple(replace(result, version=each) for each in versions)


def _heading(result: Result) -> Answer:
    newest = result.dataset.versions.order_by("business_date", "number").last()
    is_held = newest and newest.held and not newest.withdrawn
    held_back = {"business_date": newest.business_date, "reason": newest.held} if newest and is_held else None
    return {"audience": result.dataset.code, "business_date": result.day, "held_back": held_back}


@dataclass(frozen=True)
class _Walk:
    result: Result
    listing: str
    earlier: tuple[Result, ...] = ()
    last: int | str | None = None
    """An ID and not a count, so that a changed grant makes it skip nobody."""

    @classmethod
    def resume(cls, key: Key, code: str, listing: str, cursor: str) -> "_Walk":
        limits = reading.limits_for(key.maker, audience := _audience(key, code))
        try:
            *ids, last = signing.loads(cursor, salt=f"{listing} of {audience.pk}")
        except signing.BadSignature:
            raise UserError("cursor: This is not one that this address gave.") from None
        versions = results.versions_by_id(ids)
        if versions.keys() != set(ids) or versions[ids[0]].withdrawn:
            raise Refusal(410, "cursor_gone", "Its result is no longer served. Start again with no cursor.")
        result, *earlier = (Result(key.maker, audience, versions[id], limits) for id in ids)
        return cls(result, listing, tuple(earlier), last)

    def page(self, ids: "Ids", limit: int) -> tuple[list[str], Answer]:
        start = 0 if self.last is None else ids.after(self.last)
        page, cursor = ids.sorted[start : start + limit].to_pylist(), None
        if start + limit < len(ids.sorted):
            versions = [each.version.pk for each in (self.result, *self.earlier)]
            cursor = signing.dumps([*versions, page[-1]], salt=f"{self.listing} of {self.result.dataset.pk}")
        return list(map(str, page)), {"total": len(ids.sorted), "next_cursor": cursor}
