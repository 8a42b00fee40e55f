"""A distinct name for each column, and the type that is asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from workbench.engine.appending import find_name
from workbench.engine.errors import UserError
from workbench.engine.reading.report import listed, quoted
from workbench.engine.reading.source import Source
from workbench.engine.types import Type


@dataclass(frozen=True)
class Header:
    name: str
    written: str
    """As in the file, where it may be blank or repeated."""
    wanted: Type | None = None
    chosen: bool = False
    """Whether the user chose `wanted`. If not, it is the stored field's type, which may still grow."""
    is_string: bool = False
    """Whether the file itself says that it is no number."""


def read_headers(written: Sequence[str], source: Source) -> list[Header]:
    names = _distinct(written)
    chosen = {}
    for name, spelled in source.options.types.items():
        if (at := find_name(name, names)) is not None:
            chosen[at] = Type.parse(spelled)
        elif not source.options.spare_types:
            raise UserError(
                f"There is no column {quoted(name)} to give a type. The file has {listed(names)}."
            )
    stored = {field.name.casefold(): field.type for field in source.existing}
    return [
        Header(name, written[at], chosen.get(at) or stored.get(name.casefold()), at in chosen)
        for at, name in enumerate(names)
    ]


def renaming_notes(headers: Sequence[Header]) -> list[str]:
    renamed = [header.name for header in headers if header.name != header.written]
    return [f"Blank or repeated headers were named {listed(renamed)}."] if renamed else []


def _distinct(written: Sequence[str]) -> list[str]:
    """Letter case does not tell names apart, either in SQL or when appending."""
    reserved = {name.casefold() for name in written}
    taken: set[str] = set()
    names = []
    for at, given in enumerate(written, 1):
        name = stem = given if given.strip() else f"column_{at}"
        suffixes = count(2)
        while name.casefold() in taken or (name != given and name.casefold() in reserved):
            name = f"{stem}_{next(suffixes)}"
        taken.add(name.casefold())
        names.append(name)
    return names
