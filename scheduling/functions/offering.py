"""The functions that an editor completes."""

from typing import Any

from scheduling.functions.rights import usable
from scheduling.models import Job
from workbench.engine.language.functions import function_help
from workbench.projects.models import Project, User


def for_completion(user: User, project: Project) -> list[dict[str, Any]]:
    return [*(_offer(each, project) for each in usable(user, project)), *function_help()]


def _offer(function: Job, project: Project) -> dict[str, Any]:
    name = function.reference_from(project)
    signature = f"{name}({', '.join(function.shown.definition.parameters)})"
    return {"name": name, "signature": signature, "summary": function.description, "example": ""}
