from typing import Any

from django import template

from scheduling.models import Job
from tags.serving import hold_back

register = template.Library()


@register.inclusion_tag("serving/_standing.html", takes_context=True)
def standing(context: template.RequestContext, audience: Job) -> dict[str, Any]:
    found = hold_back.standing(context["user"], audience)
    return {"job": audience, "standing": found, "csrf_token": context.get("csrf_token")}
