"""A function, published or not, on arguments that someone types."""

from collections.abc import Sequence
from dataclasses import replace

from scheduling import parameters
from scheduling.functions import rights
from scheduling.functions.definition import FunctionDefinition
from scheduling.models import Job
from workbench.engine.budget import Budget
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.values import value_text
from workbench.projects.models import User
from workbench.ui.budgets import Gate

_GATE = Gate(2, "functions")


def try_out(
    user: User, job: Job, definition: FunctionDefinition, arguments: Sequence[str], budget: Budget
) -> tuple[str | None, str]:
    """The value and its type. Each argument is SQL, and an empty one is NULL."""
    from workbench.engine.execution import rows  # Only work on rows imports the data stack.
    from workbench.engine.language.parsing import parse_formula
    from workbench.engine.language.queries import compile_query

    rights.require_usable(definition, job.project, [user])
    if findings := job.kind.check(definition, job.project, {}):
        raise UserError(findings[0].message)
    terms = [text.strip() or "NULL" for text in arguments]
    for name, term in zip(definition.parameters, terms, strict=False):
        try:
            parse_formula(term, "value")
        except Invalid as invalid:
            raise Invalid([Finding((), f"{name}: {invalid}")]) from None
    macros = parameters.macros_for(job.project.yesterday())
    macros = replace(macros, functions=((definition.code, definition.function),))
    listed = ", ".join(f"{term}\n" for term in terms)
    relation = compile_query(f"SELECT {definition.code}({listed}) AS result", {}, macros).relation
    with _GATE:
        [(value,)] = rows(relation.limit(1).plan, budget=budget) or [(None,)]
    return None if value is None else value_text(value), str(relation.fields[0].type)
