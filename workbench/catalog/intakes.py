"""Which files a table has taken, and how the last of them was read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.catalog import writing
from workbench.catalog.models import Dataset, Intake, Version
from workbench.catalog.orders import ADDING, LoadOrder
from workbench.engine.reading.options import Ambiguous

_CHOICES = [("on", "Load it again")]


class Taken(NamedTuple):
    name: str
    digest: str
    size: int = 0
    modified: int = 0
    """With the size, it spares reading a file in a folder again."""


def new_intake(order: LoadOrder, files: Iterable[Taken]) -> Intake:
    return Intake(order=order.dump(), files=list(files))


def history(version: Version | None) -> Iterator[Intake]:
    """The loads that led to it, the latest first."""
    if version and version.intake_id:
        known, id = version.dataset.intakes.in_bulk(), version.intake_id
        while intake := known.get(id):
            yield intake
            id = intake.previous_id or 0


def files_of(intake: Intake) -> list[Taken]:
    return [Taken(*each) for each in intake.files]


def last_order(table: Dataset) -> LoadOrder:
    version = writing.current_version(table)
    return LoadOrder.parse(version.intake.order if version and version.intake else {})


def check_new(files: Iterable[Taken], version: Version | None) -> None:
    """Asks about a file whose very bytes are in the table since it was last replaced, or come twice."""
    seen: dict[str, str] = {}
    for intake in history(version):
        for old in files_of(intake):
            seen.setdefault(
                old.digest, f"was already loaded on {intake.created_at:%Y-%m-%d}, as “{old.name}”"
            )
        if intake.order.get("mode") not in ADDING:
            break
    for file in files:
        if file.digest in seen:
            message = f"“{file.name}” {seen[file.digest]}. Say so if you want it twice (--again)."
            raise Ambiguous(message, "again", _CHOICES)
        seen[file.digest] = f"is a copy of “{file.name}”"
