"""The sections of an audience's page. Each adds to what `browse` gives of the chosen result."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from django.core.paginator import Paginator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from tags.audiences import comparing, crossing, exporting, sizes
from tags.audiences.definition import HELD_OUT
from tags.entities.definition import governing
from tags.entities.inputs import Reader
from tags.entities.references import tags_in
from workbench.catalog import reading
from workbench.catalog.views.browsing import with_grid
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.projects.pages import Request
from workbench.ui.budgets import preview_budget
from workbench.ui.cells import Heading
from workbench.ui.grid import build_grid
from workbench.ui.words import Words

Context = dict[str, Any]
DATES_AT_ONCE = 10


def _changes(request: Request, page: Context) -> Context:
    dates, day, snapshot = page["dates"], page["version"].business_date, page["snapshot"]
    onward = dates[dates.index(day) :]
    context: Context = {"side": "left" if request.GET.get("side") == "left" else "entered"}
    if earlier := onward[1:2]:
        before = reading.read(request.user, page["dataset"], earlier[0])
        ours, theirs = (before, snapshot) if context["side"] == "left" else (snapshot, before)
        grid = build_grid(
            request, crossing.kept(ours, theirs, "anti").sort("id"), page["headings"], Macros(day), ""
        )
        context |= {"grid": grid, "before": earlier[0]}
    if not request.htmx:
        days = Paginator(dates, DATES_AT_ONCE).get_page(dates.index(day) // DATES_AT_ONCE + 1)
        start, end = days.start_index() - 1, days.end_index()
        context["changes"] = crossing.changes(
            request.user, page["dataset"], dates[start : end + 1], preview_budget(request)
        )
        context["later"] = dates[start - 1] if start else None
        context["earlier"] = dates[end] if end + 1 < len(dates) else None
    return context


def _overlap(request: Request, page: Context) -> Context:
    found = crossing.overlaps(request.user, page["snapshot"], page["type_code"], preview_budget(request))
    return {"overlaps": sorted(found, key=lambda pair: -getattr(pair[1], "both", -1))}


def _compare(request: Request, page: Context) -> Context:
    definition, tags = page["job"].shown.definition, {tag.reference: tag for tag in page["tags"]}
    own = {use.reference for use in tags_in(definition.when)}
    # The tags that chose the members say nothing new of them.
    ranked = sorted(tags.values(), key=lambda each: each.reference in own)
    reader = Reader(request.user, request.project, page["version"].business_date)
    readable = (each for each in ranked if _has_result(reader, each.reference))
    tag = tags.get(request.GET.get("tag", "")) or next(chain(readable, ranked), None)
    if tag is None:
        return {}
    page["tag"], page["population"] = tag, governing(definition).population
    found = comparing.compare(
        page["snapshot"].relation, tag, page["population"], reader, preview_budget(request)
    )
    return {"lines": found}


def _has_result(reader: Reader, tag: str) -> bool:
    try:
        reader.rows(tag)
    except UserError:
        return False
    return True


def _groups(request: Request, page: Context) -> Context:
    groups = exporting.groups_of(request.user, page["snapshot"]).relation
    headings = [*page["headings"], Heading("group", groups.fields[1].type)]
    found = sorted(sizes.of_groups(groups, preview_budget(request)), key=lambda each: each[0] == HELD_OUT)
    total = sum(size for _, size in found)
    return {
        "groups": [(name, comparing.Share(size, total)) for name, size in found],
        "grid": build_grid(request, groups, headings, Macros(page["version"].business_date), ""),
    }


SECTIONS: dict[str, tuple[Words, Callable[[Request, Context], Context]]] = {
    "members": (_("Members"), with_grid),
    "changes": (_("Entered and left"), _changes),
    "overlap": (_("Overlap"), _overlap),
    "compare": (_("Compare"), _compare),
    "groups": (pgettext_lazy("audience", "Groups"), _groups),
}
