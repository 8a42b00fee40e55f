"""Tags and filters that every template has."""

import json
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from django import forms, template
from django.conf import settings
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext

register = template.Library()


@cache
def _icons() -> dict[str, list[tuple[str, dict[str, str]]]]:
    return json.loads(
        Path(settings.PAGES, "static/vendor/tabler-icons/tabler-nodes-outline.json").read_bytes()
    )


@register.simple_tag
@cache
def icon(name: str, classes: str = "") -> str:
    shapes = format_html_join("", "<{}{}/>", ((shape, flatatt(attrs)) for shape, attrs in _icons()[name]))
    return format_html(
        '<svg class="icon glyph {}" viewBox="0 0 24 24" aria-hidden="true">{}</svg>', classes, shapes
    )


@register.simple_tag
def control(field: forms.BoundField, **attrs: str) -> str:
    """A field's input alone. Underscores in attribute names stand for hyphens."""
    widget = field.field.widget
    if isinstance(widget, forms.CheckboxInput):
        style = "form-check-input"
    else:
        style = "form-select" if isinstance(widget, forms.Select) else "form-control"
    classes = [style, widget.attrs.get("class"), attrs.pop("class", ""), "is-invalid" if field.errors else ""]
    named = {name.replace("_", "-"): value for name, value in attrs.items()}
    return field.as_widget(attrs={"class": " ".join(filter(None, classes)), **named})


@register.inclusion_tag("ui/field.html")
def field(field: forms.BoundField, classes: str = "mb-3", help: str = "", **attrs: str) -> dict[str, Any]:
    """A field with its label, help and errors."""
    return {
        "field": field,
        "classes": classes,
        "help": help or field.help_text,
        "control": control(field, **attrs),
    }


@register.inclusion_tag("ui/tab.html", takes_context=True)
def tab(context: template.RequestContext, label: str, url: str) -> dict[str, Any]:
    return {"label": label, "url": url, "active": context.request.path == url}


@register.simple_block_tag
def empty_state(content: str, glyph: str, title: str) -> str:
    """What a page with nothing to list says, and the next step that it offers."""
    return format_html(
        '<div class="empty"><div class="empty-icon">{}</div><h2 class="empty-title">{}</h2>{}</div>',
        icon(glyph),
        title,
        content,
    )


@register.simple_block_tag
def phrase(content: str) -> str:
    """With `as`, names a piece of markup, so that a translated sentence can take it as a placeholder."""
    return content


@register.filter
def url_of(asset: Any, view: str) -> str:
    return asset.url(view)


@register.filter
def duration(span: timedelta | None) -> str:
    if span is None:
        return "—"
    if (seconds := span.total_seconds()) < 60:
        return gettext("{seconds:.1f} s").format(seconds=seconds)
    minutes, rest = divmod(round(seconds), 60)
    return (
        gettext("{minutes} min {rest} s").format(minutes=minutes, rest=rest)
        if minutes < 60
        else gettext("{hours} h {minutes} min").format(hours=minutes // 60, minutes=minutes % 60)
    )
