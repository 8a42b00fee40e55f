"""What a kind whose SQL calls project functions needs: the parts to pin, and macros that know them."""

from dataclasses import replace

from scheduling.context import RunContext
from scheduling.definitions import JobDefinition
from scheduling.functions.definition import KIND, functions_of
from scheduling.functions.rights import require_usable
from scheduling.kinds import Part
from workbench.engine.language.tokens import names_called
from workbench.engine.macros import Macros


def parts_in(sql: str) -> list[Part]:
    return [Part(KIND, name) for name in names_called(sql)]


def with_functions(macros: Macros, definition: JobDefinition) -> Macros:
    return replace(macros, functions=functions_of(definition))


def macros_of_run(definition: JobDefinition, context: RunContext) -> Macros:
    """Every run asks anew, so that revoking a grant takes effect."""
    job = context.run.job
    require_usable(definition, job.project, [context.user, job.owner] if context.run.pk else [context.user])
    return with_functions(context.macros, definition)
