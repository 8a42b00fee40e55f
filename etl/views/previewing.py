from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from etl.canvas import answers, long_previews
from etl.canvas.previews import NodePreview, Question
from etl.models import LongPreview
from scheduling.drawn.exchange import exchange, open_drawn
from scheduling.models import Job
from workbench.projects.access import Action
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import Gate, preview_budget

PREVIEWS = Gate(3, "previews")


@exchange(Action.VIEW)
def preview(request: Request, canvas: Job, posted: object, part: str) -> dict[str, Any]:
    question = Question.parse(posted)
    if part == "on-worker":
        return {"url": long_previews.start(request.user, canvas, question).get_absolute_url()}
    if part not in answers.PARTS:
        raise Http404
    with PREVIEWS:
        return answers.answer(
            answers.PARTS[part], NodePreview(request.user, canvas, question, preview_budget(request))
        )


@project_page(None)
def long_preview(
    request: Request, project: Project, model: type[Job], code: str, preview_id: UUID
) -> HttpResponse:
    wanted = get_object_or_404(
        LongPreview, pk=preview_id, job=open_drawn(request, model, code), user=request.user
    )
    if request.method == "DELETE":
        wanted.delete()
        return JsonResponse({})
    done = wanted.state == LongPreview.State.DONE
    return JsonResponse(long_previews.collect(wanted) if done else {"state": wanted.state})
