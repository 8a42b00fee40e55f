"""What the editors of workflows and of SQL nodes ask alike, about trial runs and macros."""

from datetime import date
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext

from scheduling import runs
from scheduling.drawn.exchange import open_drawn
from scheduling.models import Errand, Job
from scheduling.workflows.trials import Question, report
from workbench.engine.errors import UserError
from workbench.projects.models import Project
from workbench.projects.pages import Request, project_page


class Choosing(Question):
    business_date: date = date.min
    node: str = ""
    op: str = ""
    typed: str = ""

    def chosen_date(self) -> date:
        if not runs.EARLIEST <= self.business_date < date(3000, 1, 1):
            raise UserError(gettext("Choose a business date."))
        return self.business_date


@project_page(None)
def trial(
    request: Request, project: Project, model: type[Job], errand: type[Errand], code: str, trial_id: UUID
) -> HttpResponse:
    wanted = get_object_or_404(errand, pk=trial_id, job=open_drawn(request, model, code), user=request.user)
    if request.method == "DELETE":
        wanted.delete()
        return JsonResponse({})
    return JsonResponse(report(wanted) if wanted.state == Errand.State.DONE else {"state": wanted.state})
