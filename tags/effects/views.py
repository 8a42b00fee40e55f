from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from scheduling import errands
from scheduling.models import Revision
from scheduling.submitting import reviews
from tags.effects import services
from tags.effects.models import LongEffect
from workbench.projects import access
from workbench.projects.models import Project, Role
from workbench.projects.pages import Request, project_page
from workbench.ui.budgets import preview_budget


@require_POST
@project_page(None)
def effect(request: Request, project: Project, of: str, number: int) -> HttpResponse:
    """Of a proposal, or of a revision in development once it is released to this project."""
    if of == "revision":
        access.require_role(request.user, project, Role.VISITOR)
        revision = get_object_or_404(Revision, pk=number, job__project__production=project)
        change = revision.job.kind.definition.parse(revision.data)
    else:
        own = project.proposals.filter(author=request.user, pk=number).first()
        change = (own or get_object_or_404(reviews.visible_to(request.user, project), pk=number)).definition
    return _show(request, services.ask(request.user, project, change, preview_budget(request)))


@project_page(None)
def long_effect(request: Request, project: Project, effect_id: UUID) -> HttpResponse:
    wanted = LongEffect.objects.filter(pk=effect_id, job__project=project, user=request.user).first()
    if wanted is None:
        access.require_role(request.user, project, Role.VISITOR)
        return _show(
            request, {"error": gettext("You have asked for another effect since. Open this one again.")}
        )
    is_done = wanted.state == LongEffect.State.DONE
    return _show(request, errands.collect(wanted, [request.user]) if is_done else wanted)


def _show(request: Request, found: errands.Answer | LongEffect) -> HttpResponse:
    if isinstance(found, LongEffect):
        return render(request, "effects/_working.html", {"errand": found})
    return render(request, "effects/_effect.html", {"effect": found})
