"""What a stored result has for one ID."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import gettext

from tags.entities.evaluation import parse_id
from tags.entities.tag_conditions import TagChoice, tag_choices
from workbench.catalog.reading import Snapshot, side_by_side
from workbench.engine.budget import Budget
from workbench.engine.execution import rows
from workbench.engine.expressions import Compare, Or
from workbench.engine.relation import Relation
from workbench.engine.values import Value
from workbench.projects.access import Action, Forbidden
from workbench.projects.models import Project, User
from workbench.ui.cells import Heading


@dataclass(frozen=True)
class Inquiry:
    """One user's question about one entity."""

    user: User
    project: Project
    type_code: str
    id: str
    budget: Budget
    _fetched: dict[tuple[int, int], list[tuple[Any, ...]]] = field(default_factory=dict, init=False)

    @cached_property
    def tags(self) -> list[TagChoice]:
        return tag_choices(self.user, self.project, self.type_code, Action.VIEW)

    def only(self, relation: Relation, field: str = "id") -> Relation:
        column = relation.column(field)
        id = parse_id(self.id, column.type)
        return relation.where(Or(()) if id is None else Compare("eq", column, id))

    def fetch_together(self, views: Sequence[Snapshot]) -> None:
        """Metric tags that are read whole, and show one version, take one query between them."""
        stored = side_by_side(views)
        found = rows(self.only(stored, views[0].dataset.view_fields[0]).plan, budget=self.budget)
        for view in views:
            places = [stored.names.index(name) for name in view.dataset.view_fields]
            self._fetched[view.dataset.pk, view.version.pk] = [
                tuple(row[at] for at in places) for row in found
            ]

    def rows_in(self, snapshot: Snapshot) -> list[tuple[Any, ...]]:
        """Under a grant for some rows, finding none does not mean that there is none."""
        if (key := (snapshot.dataset.pk, snapshot.version.pk)) in self._fetched:
            return self._fetched[key]
        found = rows(self.only(snapshot.for_plans().relation).plan, budget=self.budget)
        if snapshot.limits.rows and not found:
            raise Forbidden(
                gettext("Your grant is for some rows of {dataset}, and this ID is not among them.").format(
                    dataset=snapshot.dataset
                )
            )
        return found

    def values_in(self, snapshot: Snapshot) -> list[Value]:
        return [value for _, value in self.rows_in(snapshot) if value is not None]


def said(values: list[Value], heading: Heading) -> str:
    """With their lookup names. Empty if there are none."""
    cells = map(heading.cell, values)
    return ", ".join(f"{c.label} ({c.text})" if c.label else c.text or gettext("(empty text)") for c in cells)
