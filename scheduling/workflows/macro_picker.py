"""The parameters and time macros that a node can use, each with its value for one business date."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import parameters
from scheduling.definitions import JobDefinition
from scheduling.models import GlobalParameter, Job
from scheduling.workflows.sight import Sight, first_time
from workbench.engine.errors import UserError
from workbench.engine.macros import Macros
from workbench.projects.models import User

TIME_MACROS = {
    "${bizdate}": _("The business date"),
    "${yyyy-MM-dd}": _("The business date, with hyphens"),
    "${yyyy-MM-dd-1}": _("The day before it"),
    "${yyyy-MM-dd-6}": _("The first of the 7 days that end on it"),
    "${yyyy-MM-dd-29}": _("The first of the 30 days that end on it"),
    "${yyyy-MM}-01": _("The first of its month"),
    "${yyyyMM-1}": _("The month before"),
    "$[yyyy-MM-dd HH:mi:ss]": _("The planned run time"),
    "$[yyyy-MM-dd HH:mi:ss-1/24]": _("An hour before that"),
}


def offers(sight: Sight, day: date, node_id: str, typed: str) -> dict[str, Any]:
    definition = sight.definition
    step = next((step for step in definition.steps() if step.id == node_id), None)
    own = {
        gettext("Node parameters"): step.settings.parameters if step else (),
        gettext("Workflow parameters"): definition.parameters,
    }
    macros = macros_on(day, sight.workflow, definition, definition.declared(step), sight.user)
    return offers_of(macros, own, typed)


def macros_on(
    day: date, job: Job, definition: JobDefinition, declared: Mapping[str, str], reader: User
) -> Macros:
    first = first_time(job, definition, day)
    planned_at = first and first.astimezone(job.project.zone).replace(tzinfo=None)
    return parameters.macros_for(day, planned_at, declared=declared, readers=[reader])


def offers_of(macros: Macros, own: Mapping[str, Iterable[str]], typed: str) -> dict[str, Any]:
    """`own` has the names of the job's parameters, under their headings."""
    groups = {title: dict.fromkeys(names, "") for title, names in own.items()}
    groups[gettext("Global parameters")] = dict(GlobalParameter.objects.values_list("name", "description"))
    offered = {
        title: [offer(macros, f"${{{name}}}", each[name]) for name in each] for title, each in groups.items()
    }
    offered[gettext("Time macros")] = [offer(macros, text, str(about)) for text, about in TIME_MACROS.items()]
    return {"groups": offered, "typed": offer(macros, typed)}


def offer(macros: Macros, text: str, about: str = "") -> dict[str, str]:
    try:
        return {"text": text, "about": about, "value": macros.expand(text)}
    except UserError as error:
        return {"text": text, "about": about, "error": str(error)}
