"""A change, by the sections of the Submitting Log."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from scheduling.yaml_text import difference

CODE = "Compute Code"
SECTIONS = {
    "Basic Information": ("kind", "code", "name", "description", "owner"),
    CODE: (),
    "Runtime Parameters": ("parameters", "passes"),
    "Scheduling Configuration": ("schedule",),
    "Scheduling Dependencies": ("depends",),
    "Runtime Configuration": ("running", "data"),
    "Alerts": ("alerts",),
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
    return "New" if old is None else "Unchanged" if repr(old) == repr(new) else "Modified"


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
