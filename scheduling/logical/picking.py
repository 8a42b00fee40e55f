"""What a source picker offers of logical tables: sections, types, subject areas and associations."""

from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext_lazy as _

from scheduling.logical import joining
from scheduling.logical.definition import TYPES
from scheduling.logical.models import Placement
from workbench.catalog import datasets, discovery, reading
from workbench.catalog.models import Dataset
from workbench.projects import access
from workbench.projects.models import Project, User
from workbench.ui.cells import Heading

STEPS = ("source_section", "source_type", "source_area")
_ANY = (_("None: any table"), _("All types"), _("All subject areas"))


def narrow(
    tables: dict[str, Dataset], values: MutableMapping[str, Any]
) -> tuple[dict[str, Dataset], dict[str, Any]]:
    """The tables that the steps leave, and each step's choices. A step that does not stand is cleared."""
    logical = [table.pk for table in tables.values() if table.logical_type]
    placed = Placement.objects.filter(dataset__in=logical).select_related("area__section", "dataset")
    left = {each.dataset.code: _steps(each) for each in placed}
    if STEPS[0] not in values and values.get("source") in left:
        values.update(zip(STEPS, (code for code, _ in left[values["source"]]), strict=True))
    choices: dict[str, Any] = {}
    for at, step in enumerate(STEPS):
        offered = dict(sorted((steps[at] for steps in left.values()), key=lambda pair: pair[1]))
        choices[step] = [("", _ANY[at]), *offered.items()]
        if values.get(step) in offered and (at == 0 or values[STEPS[0]]):
            left = {code: steps for code, steps in left.items() if steps[at][0] == values[step]}
        else:
            values[step] = ""
    kept = {code: table for code, table in tables.items() if code in left or not values[STEPS[0]]}
    return kept, choices


def _steps(placed: Placement) -> list[tuple[str, str]]:
    type, area = placed.dataset.logical_type, placed.area
    return [(area.section.code, area.section.name), (type, str(TYPES[type])), (area.code, area.name)]


@dataclass(frozen=True)
class Switch:
    """An association, as one user finds it."""

    name: str
    is_on: bool
    dimension: Dataset | None
    """None if they may not know of it."""
    request_url: str


class Switches:
    """The associations of the chosen table. Each that is on has `association_NAME` among the values."""

    def __init__(self, user: User, project: Project, table: Dataset, values: Mapping[str, Any]) -> None:
        source, definition = table.reference_from(project), joining.published(table)
        self._tables, self.all = {source: table}, []
        for each in joining.Star.of(definition, source, True).associations:
            try:
                dimension = self._tables[each.dimension] = reading.find_dataset(user, project, each.dimension)
            except access.NotFound:
                dimension = None
            is_locked = dimension and access.limits_on(user, dimension) is None
            url = discovery.reading_request(user, dimension, project) if dimension and is_locked else ""
            is_on = values.get(f"association_{each.name}") or values.get("every_association")
            self.all.append(Switch(each.name, bool(is_on), dimension, url))
        known = [each.name for each in self.all if each.is_on and each.dimension]
        self._star = joining.Star.of(definition, source, known)
        self.widened = self._star.widened(self._tables)

    @property
    def chosen(self) -> list[str]:
        return [each.name for each in self.all if each.is_on]

    def headings(self) -> list[Heading]:
        return datasets.headings(self._tables[self._star.source]) + [
            replace(heading, name=each.prefixed(heading.name))
            for each in self._star.associations
            for heading in datasets.headings(self._tables[each.dimension])
        ]
