"""The condition builder: one widget for every place that takes a condition."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext, ngettext, pgettext
from django.utils.translation import gettext_lazy as _

from workbench.engine.conditions import AllOf, Node, Op, Test, check_depth, members, parse_condition
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.macros import escape
from workbench.engine.types import TEXT, Field, Kind, Type
from workbench.engine.values import Value, value_text
from workbench.ui.cells import Heading

_VERBS = (Op.CONTAINS, Op.NOT_CONTAINS, Op.STARTS_WITH, Op.ENDS_WITH)
_DAYS_AGO = re.compile(r"\$\{yyyy-MM-dd-([0-9]{1,6})\}")
_RELATIVE = {
    Op.LT: _("{field} is more than {days} ago"),
    Op.LE: _("{field} is at least {days} ago"),
    Op.GT: _("{field} is within the last {days}"),
}


class ConditionWidget(forms.Widget):
    use_fieldset = True

    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[Heading] = ()
        self.suggestions_url = ""
        self.findings: tuple[Finding, ...] = ()
        self.config: dict[str, Any] = {}
        """`noun`, for what a field is called, and `relativeDates`."""
        self.details: dict[str, dict[str, Any]] = {}
        """By field: its `label`, its `group`, its own `valuesUrl`, and the `labels` of its values."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        config = builder_config() | {
            **self.config,
            "fields": [field_config(each) | self.details.get(each.name, {}) for each in self.headings],
            "suggestionsUrl": self.suggestions_url,
            "errors": [{"place": finding.place, "message": finding.message} for finding in self.findings],
        }
        return format_html(
            '<tl-condition data-config="{}"><input type="hidden" name="{}" value="{}"></tl-condition>',
            json.dumps(config),
            name,
            value or "",
        )


def builder_config() -> dict[str, Any]:
    return {"ops": {kind: _ops(Type(kind)) for kind in Kind}, "maxDepth": settings.CONDITION_DEPTH}


def field_config(field: Field | Heading) -> dict[str, str]:
    return {"name": field.name, "kind": field.type.kind, "type": str(field.type)}


def _ops(type: Type) -> list[dict[str, str]]:
    return [{"op": op, "label": op.label(type), "takes": op.takes} for op in Op if op.accepts(type)]


class ConditionField(forms.Field):
    """Cleans to a condition, or to None if there is none."""

    widget: ConditionWidget

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=ConditionWidget, required=False, **options)

    def offer(self, headings: Sequence[Heading], suggestions_url: str) -> None:
        self.widget.headings, self.widget.suggestions_url = headings, suggestions_url

    def mark(self, finding: Finding) -> str:
        """Shows a finding beside its test, and returns what to say of the whole field."""
        self.widget.findings += (Finding(finding.place[1:], finding.message),)
        return gettext("Mend the marked conditions.")

    def to_python(self, value: Any) -> Node | None:
        if not value:
            return None
        try:
            check_depth(data := json.loads(value), settings.CONDITION_DEPTH)
            return parse_condition(data)
        except Invalid as error:
            raise forms.ValidationError(list({self.mark(finding) for finding in error.findings})) from None
        except UserError as error:
            raise forms.ValidationError(str(error)) from None
        except (ValueError, RecursionError):
            raise forms.ValidationError(
                gettext("This condition could not be read. Build it again.")
            ) from None


def suggestions(heading: Heading, counted: Iterable[tuple[Value, int]]) -> list[dict[str, Any]]:
    """`value` is as a condition takes it, and `plain` as a setting that expands no macros does."""
    return [
        {
            "value": escape(value_text(v)),
            "plain": value_text(v),
            "label": heading.cell(v).label,
            "count": count,
        }
        for v, count in counted
    ]


def condition_json(condition: Node | None) -> str:
    """What the widget edits. Values travel as text, since JavaScript would round long numbers."""

    def spell(node: Node) -> dict[str, Any]:
        if not isinstance(node, Test):
            key, children = members(node)
            return {key: [spell(child) for child in children]}
        value = node.texts if isinstance(node.value, list) else next(iter(node.texts), None)
        return {"field": node.field, "op": node.op, "value": value}

    return json.dumps(spell(condition)) if condition else ""


def _days_back(text: str) -> str:
    found = _DAYS_AGO.fullmatch(text)
    return (
        ngettext("{count:,} day", "{count:,} days", int(found[1])).format(count=int(found[1]))
        if found
        else ""
    )


def in_words(condition: Node, types: dict[str, Type], nested: bool = False) -> str:
    if isinstance(condition, Test):
        return _test_in_words(condition, types.get(condition.field, TEXT))
    parts = [in_words(child, types, nested=True) for child in members(condition)[1]]
    joined = (
        pgettext("between conditions", " and ")
        if isinstance(condition, AllOf)
        else pgettext("between conditions", " or ")
    ).join(parts)
    return f"({joined})" if nested and len(parts) > 1 else joined


def _test_in_words(test: Test, type: Type) -> str:
    if test.op in _RELATIVE and (days := _days_back(test.texts[0])):
        return _RELATIVE[test.op].format(field=test.field, days=days)
    said = [
        gettext("{days} ago").format(days=days) if (days := _days_back(text)) else text for text in test.texts
    ]
    values = (pgettext("between the ends of a range", " to ") if test.op.takes == "range" else ", ").join(
        said
    )
    sentence = "{field} {test} {values}" if test.op in _VERBS else gettext("{field} is {test} {values}")
    return sentence.format(field=test.field, test=test.op.label(type).lower(), values=values).strip()
