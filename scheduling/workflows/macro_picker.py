"""The parameters and time macros that a node can use, each with its value for one business date."""

from datetime import date
from typing import Any

from scheduling import parameters
from scheduling.models import GlobalParameter
from scheduling.workflows.sight import Sight
from workbench.engine.errors import UserError

TIME_MACROS = {
    "${bizdate}": "The business date",
    "${yyyy-MM-dd}": "The business date, with hyphens",
    "${yyyy-MM-dd-1}": "The day before it",
    "${yyyy-MM-dd-6}": "The first of the 7 days that end on it",
    "${yyyy-MM-dd-29}": "The first of the 30 days that end on it",
    "${yyyy-MM}-01": "The first of its month",
    "${yyyyMM-1}": "The month before",
    "$[yyyy-MM-dd HH:mi:ss]": "The planned run time",
    "$[yyyy-MM-dd HH:mi:ss-1/24]": "An hour before that",
}


def offers(sight: Sight, day: date, node_id: str, typed: str) -> dict[str, Any]:
    definition, zone = sight.definition, sight.workflow.project.zone
    step = next((step for step in definition.steps() if step.id == node_id), None)
    planned_at = (first := sight.first_time(day)) and first.astimezone(zone).replace(tzinfo=None)
    macros = parameters.macros_for(day, planned_at, declared=definition.declared(step))

    def offer(text: str, about: str = "") -> dict[str, str]:
        try:
            return {"text": text, "about": about, "value": macros.expand(text)}
        except UserError as error:
            return {"text": text, "about": about, "error": str(error)}

    groups = {
        "Node parameters": dict.fromkeys(step.settings.parameters if step else (), ""),
        "Workflow parameters": dict.fromkeys(definition.parameters, ""),
        "Global parameters": dict(GlobalParameter.objects.values_list("name", "description")),
    }
    offered = {title: [offer(f"${{{name}}}", each[name]) for name in each] for title, each in groups.items()}
    offered["Time macros"] = [offer(text, about) for text, about in TIME_MACROS.items()]
    return {"groups": offered, "typed": offer(typed)}
