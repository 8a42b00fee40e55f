"""A preview's parts as the page takes them: HTML to show, or why there is none."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from etl.canvas.previews import PAST_LIMIT, NodePreview
from etl.canvas.running import NodeFailed
from workbench.engine.errors import UserError
from workbench.ui.conditions import suggestions

Answer = dict[str, Any]

CHARTS_AT_ONCE = 12
SUGGESTIONS = 20


def _rows(preview: NodePreview) -> Answer:
    return {"rows": render_to_string("ui/rows.html", {"rows": preview.first_rows()})}


def _facts(preview: NodePreview) -> Answer:
    context = {"facts": preview.facts(), "shown": settings.PREVIEW_ROWS}
    return {"facts": render_to_string("etl/_facts.html", context)}


def _profiles(preview: NodePreview, count: int = CHARTS_AT_ONCE) -> Answer:
    start = preview.question.start
    html = render_to_string("etl/_profiles.html", {"charts": preview.charts(start, count)})
    return {"profiles": html, "next": start + count if start + count < len(preview.headings) else None}


def _values(preview: NodePreview) -> Answer:
    return {"values": suggestions(*preview.values(SUGGESTIONS))}


def _all_values(preview: NodePreview) -> Answer:
    heading, found = preview.values(settings.PIVOT_COLUMNS + 1)
    values = suggestions(heading, sorted(found[: settings.PIVOT_COLUMNS]))
    return {"values": values, "more": len(found) > settings.PIVOT_COLUMNS}


def everything(preview: NodePreview) -> Answer:
    return _rows(preview) | _facts(preview) | _profiles(preview, len(preview.headings))


PARTS = {"rows": _rows, "facts": _facts, "profiles": _profiles, "values": _values, "all-values": _all_values}


def answer(part: Callable[[NodePreview], Answer], preview: NodePreview) -> Answer:
    try:
        return part(preview)
    except NodeFailed as failure:
        return {"error": failure.cause, "failed": failure.node_id}
    except PAST_LIMIT as error:
        return {"error": str(error), "pastLimit": True}
    except UserError as error:
        return {"error": str(error)}
