import re
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import render

from scheduling.lineages.graph import Graph, Wishes
from scheduling.lineages.paths import OPPOSITE, Spot
from scheduling.lineages.sight import Sight
from scheduling.views.jobs import job_header, open_job
from workbench.catalog.views.browsing import open_dataset
from workbench.projects import access
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page


@project_page(None)
def dataset_lineage(request: Request, project: Project, code: str) -> HttpResponse:
    dataset = open_dataset(request, project, code)
    header = {"dataset": dataset, "can": access.abilities(request.user, dataset)}
    context = header | _explored(request, Sight(request.user), [dataset.pk])
    return render(request, "lineages/dataset.html", context)


@project_page(None)
def job_lineage(request: Request, project: Project, code: str) -> HttpResponse:
    job, sight = open_job(request, project, code), Sight(request.user)
    outputs = sight.datasets.filter(pk__in=job.outputs().values("pk")).order_by("pk")
    context = job_header(request, job) | _explored(request, sight, list(outputs.values_list("pk", flat=True)))
    context["outside"] = job.kind.outside_flows(job, request.user) if job.published else []
    return render(request, "lineages/job.html", context)


def _explored(request: Request, sight: Sight, starts: list[int]) -> dict[str, Any]:
    """The address holds all that has been chosen and opened, so a view can be passed on."""
    ids = {key: sorted(set(map(_id, request.GET.getlist(key)))) for key in (*OPPOSITE, "unfold")}
    dataset, _, column = request.GET.get("column", "").partition(".")
    chosen = Spot(_id(dataset), column) if dataset else None
    graph = Graph(sight, starts, Wishes(chosen, {side: ids[side] for side in OPPOSITE}, ids["unfold"]))
    kept = ids | ({"column": [str(chosen)]} if chosen else {})
    return {"graph": graph, "unchosen": urlencode(ids, doseq=True), "kept": urlencode(kept, doseq=True)}


def _id(text: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", text):
        raise BadRequest
    return int(text)
