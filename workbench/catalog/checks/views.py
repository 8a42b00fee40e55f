"""A dataset's Checks tab: its rules, their history, and the rows that failed."""

from contextlib import suppress
from typing import Any

import pyarrow as pa
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from workbench.catalog import datasets, reading
from workbench.catalog.checks import history, rules
from workbench.catalog.checks.forms import RuleForm, initial_for
from workbench.catalog.checks.models import Examination, Result
from workbench.catalog.models import Dataset
from workbench.catalog.views.browsing import open_dataset
from workbench.engine.arrow import result_schema
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros, escape
from workbench.engine.plan import Held
from workbench.engine.profiles import suggest
from workbench.engine.relation import Relation
from workbench.engine.values import value_text
from workbench.projects import access
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget
from workbench.ui.grid import Grid, Rows, build_grid
from workbench.ui.htmx import go_to, page_or_part
from workbench.ui.lists import PAGE_SIZE

STRIP, SUGGESTED = 10, 100


@project_page(None)
def checks(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code)
    context: dict[str, Any] = {"dataset": dataset, "can": access.abilities(request.user, dataset)}
    if "attempt" in request.GET:
        return _attempt(request, dataset, context)
    found = dataset.examinations.select_related("author")
    results = Result.objects.filter(examination__in=list(found[:STRIP])).defer("rows")
    recent = list(results.select_related("examination__dataset__project").order_by("-pk"))
    context |= {
        "rules": [
            (rule, [each for each in recent if each.rule_id == rule.pk]) for rule in dataset.rules.all()
        ],
        "open": history.open_to(request.user, [each.examination for each in recent]),
        "page": Paginator(found, PAGE_SIZE).get_page(request.GET.get("page")),
    }
    return render(request, "checks/rules.html", context)


def _attempt(request: Request, dataset: Dataset, context: dict[str, Any]) -> HttpResponse:
    try:
        examination = get_object_or_404(dataset.examinations, pk=int(request.GET["attempt"]))
    except ValueError:
        raise Http404 from None
    results = list(examination.results.defer("rows"))
    context |= {"examination": examination, "results": results}
    context["may_count"] = bool(history.open_to(request.user, [examination]))
    with_rows = [each for each in results if each.failing] if context["may_count"] else []
    with_rows.sort(key=lambda each: each.outcome != "blocked")
    asked = [each for each in with_rows if str(each.pk) == request.GET.get("result")]
    if shown := next(iter(asked or with_rows), None):
        context |= {"shown": shown, "grid": shown.rows and _grid(request, examination, shown)}
    return page_or_part(request, "checks/attempt.html", "catalog/_grid.html", context)


def _grid(request: Request, examination: Examination, result: Result) -> Grid:
    dataset, empty = examination.dataset, Relation.scan(examination.fields)
    headings, columns = datasets.headings(dataset, examination.fields), empty.plan.columns
    values = Rows.from_texts(headings, result.rows or []).values
    table = pa.table(list(map(list, zip(*values, strict=True))), schema=result_schema(columns))
    relation = Relation(Held(table, columns, table.nbytes), empty.names)
    macros = Macros(examination.business_date or dataset.project.yesterday())
    return build_grid(request, relation, headings, macros, dataset.url("dataset_values"))


@project_page(None)
def edit_rule(request: Request, project: Project, code: str, rule_id: int | None = None) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.WRITE)
    access.require(request.user, Action.READ, dataset)
    old = get_object_or_404(dataset.rules, pk=rule_id) if rule_id else None
    if "suggest" in request.POST:
        form = RuleForm(None, dataset, {"allowed_values_field": request.POST.get("allowed_values_field")})
    else:
        form = RuleForm(request.POST or None, dataset, initial_for(old.definition) if old else {})
    context: dict[str, Any] = {"form": form, "old": old}
    if form.is_valid():
        with form.catching():
            if "try" in request.POST:
                context["tried"] = rules.try_rule(
                    request.user, dataset, form.definition(), preview_budget(request)
                )
            else:
                rules.save_rule(request.user, dataset, form.definition(), old)
                _check_now(request, dataset, gettext("The rule is saved, but could not be checked now."))
                return go_to(request, dataset.url("dataset_checks"))
    if name := form["allowed_values_field"].value():
        with suppress(UserError):  # Values can still be typed.
            relation = reading.read(request.user, dataset).relation
            found = suggest(relation, name, "", SUGGESTED, preview_budget(request))
            form.suggest([escape(value_text(value)) for value, _ in found])
    return render(request, "checks/_rule.html", context)


@project_page(None)
def delete_rule(request: Request, project: Project, code: str, rule_id: int) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.WRITE)
    rule = get_object_or_404(dataset.rules, pk=rule_id)
    if request.method != "POST":
        return render(request, "checks/_delete.html", {"rule": rule})
    rules.delete_rule(request.user, rule)
    return go_to(request, dataset.url("dataset_checks"))


@require_POST
@project_page(None)
def check_now(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code, Action.READ)
    return redirect(
        _check_now(request, dataset, gettext("Nothing was checked.")) or dataset.url("dataset_checks")
    )


def _check_now(request: Request, dataset: Dataset, otherwise: str) -> Examination | None:
    try:
        return rules.check_now(request.user, dataset, preview_budget(request))
    except UserError as error:
        messages.warning(request, f"{otherwise} {error}")
        return None
