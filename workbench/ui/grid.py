"""The data grid: rows that can be sorted, filtered and paged, by the query string."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django import forms
from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from workbench.engine.budget import Budget
from workbench.engine.errors import Invalid, UserError
from workbench.engine.execution import rows
from workbench.engine.macros import Macros
from workbench.engine.plan import Aggregate, Function, Measure, Plan, Project, Scan
from workbench.engine.predicates import bind
from workbench.engine.relation import Relation
from workbench.engine.trees import chain, stored_rows
from workbench.engine.types import FLOAT, Type
from workbench.engine.values import Value, parse_value
from workbench.ui.budgets import preview_budget
from workbench.ui.cells import Cell, Heading
from workbench.ui.conditions import ConditionField
from workbench.ui.forms import Form

PAGE_SIZE = 50


@dataclass(frozen=True)
class Rows:
    headings: Sequence[Heading]
    values: Iterable[Sequence[Value | None]]

    @classmethod
    def from_texts(cls, headings: Sequence[Heading], texts: list[list[str | None]]) -> "Rows":
        """From values that were kept as JSON, spelled by `value_text`."""

        def read(text: str | None, type: Type) -> Value | None:
            # An infinite float can be stored, but not typed.
            return None if text is None else float(text) if type == FLOAT else parse_value(text, type)

        return cls(headings, [list(map(read, row, (heading.type for heading in headings))) for row in texts])

    def cells(self) -> list[list[Cell]]:
        return [
            [heading.cell(v) for heading, v in zip(self.headings, row, strict=True)] for row in self.values
        ]


class GridForm(Form):
    filter = ConditionField(label=_("Filter"))
    sort = forms.CharField(required=False, strip=False)
    descending = forms.BooleanField(required=False)


@dataclass(frozen=True)
class Grid:
    form: GridForm
    rows: Rows
    page: Page | None = None


def build_grid(
    request: HttpRequest,
    relation: Relation,
    headings: Sequence[Heading],
    macros: Macros,
    suggestions_url: str,
) -> Grid:
    form = GridForm(request.GET, auto_id="grid_%s")
    condition_field = form.fields["filter"]
    assert isinstance(condition_field, ConditionField)
    condition_field.offer(headings, suggestions_url)
    if not form.is_valid():
        return Grid(form, Rows(headings, []))
    budget = preview_budget(request)
    try:
        if condition := form.cleaned_data["filter"]:
            relation = relation.where(bind(condition, relation, macros))
        total = _count(relation.plan, budget)
        page = Paginator(range(total), PAGE_SIZE).get_page(request.GET.get("page"))
        if form.cleaned_data["sort"] in relation.names:
            relation = relation.sort(form.cleaned_data["sort"], form.cleaned_data["descending"])
        found = rows(relation.limit(PAGE_SIZE, (page.number - 1) * PAGE_SIZE).plan, budget=budget)
        return Grid(form, Rows(headings, found), page)
    except Invalid as error:
        for finding in error.findings:
            form.show(finding.under("filter"))
    except UserError as error:
        form.add_error(None, str(error))
    return Grid(form, Rows(headings, []))


def _count(plan: Plan, budget: Budget) -> int:
    if isinstance(chain(plan, Project)[1], Scan):
        return stored_rows(plan)
    return rows(Aggregate(plan, (), (Measure.of(Function.COUNT, None),)), budget=budget)[0][0]
