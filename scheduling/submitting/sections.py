"""A change, by the sections of the Submitting Log."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.utils.translation import gettext_noop

from scheduling.yaml_text import difference

CODE = gettext_noop("Compute Code")
SECTIONS = {
    gettext_noop("Basic Information"): ("kind", "code", "name", "description", "owner"),
    CODE: (),
    gettext_noop("Runtime Parameters"): ("parameters", "passes"),
    gettext_noop("Scheduling Configuration"): ("schedule",),
    gettext_noop("Scheduling Dependencies"): ("depends",),
    gettext_noop("Runtime Configuration"): ("running", "data"),
    gettext_noop("Alerts"): ("alerts",),
}
CONTEXT_LINES = 3


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[tuple[str, str]]
    """None, if it has not changed."""

    @property
    def added(self) -> int:
        return sum(sign == "+" for sign, _ in self.lines)

    @property
    def removed(self) -> int:
        return sum(sign == "-" for sign, _ in self.lines)


def sections(old: dict[str, Any] | None, new: dict[str, Any]) -> list[Section]:
    return [Section(title, _changed(_part(old or {}, title), _part(new, title))) for title in SECTIONS]


def change_type(old: dict[str, Any] | None, new: dict[str, Any]) -> str:
    return (
        gettext_noop("New")
        if old is None
        else gettext_noop("Unchanged")
        if repr(old) == repr(new)
        else gettext_noop("Modified")
    )


def _part(data: dict[str, Any], title: str) -> dict[str, Any]:
    def title_of(key: str) -> str:
        return next((title for title, keys in SECTIONS.items() if key in keys), CODE)

    return {key: value for key, value in data.items() if title_of(key) == title}


def _changed(old: dict[str, Any], new: dict[str, Any]) -> list[tuple[str, str]]:
    """With a few lines around each change."""
    lines = difference(old, new)
    changed = [at for at, (sign, _) in enumerate(lines) if sign != " "]
    near = {at + offset for at in changed for offset in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
    shown: list[tuple[str, str]] = []
    for is_near, run in groupby(enumerate(lines), lambda line: line[0] in near):
        shown += [line for _, line in run] if is_near else [(" ", "…")]
    return shown if changed else []
