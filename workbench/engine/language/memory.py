"""Remembers what texts compiled to, since the editor compiles a whole canvas again after each edit."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from workbench.engine.errors import Finding, Invalid
from workbench.engine.language.refusals import TOO_DEEP
from workbench.engine.macros import MACRO, Macros
from workbench.engine.words import cache_by_language, gettext

Schema = TypeVar("Schema", bound=Hashable)
Result = TypeVar("Result")


class _MacroValues:
    """Equal for all macros that give a text the same values."""

    def __init__(self, text: str, macros: Macros) -> None:
        parameters = macros.parameters
        self.macros = macros
        given = None if parameters is None else frozenset(parameters.items())
        key = (macros.business_date, macros.planned_at, given, macros.withheld, macros.pending)
        self._key = (key if MACRO.search(text) else None, macros.functions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _MacroValues) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def remembered(
    compile: Callable[[str, Schema, Macros], Result], text: str, schema: Schema, macros: Macros
) -> Result:
    result, findings = _outcome(compile, text, schema, _MacroValues(text, macros))
    if findings:
        raise Invalid(findings)
    return result


@cache_by_language(maxsize=4096)
def _outcome(
    compile: Callable[..., Any], text: str, schema: Hashable, values: _MacroValues
) -> tuple[Any, list[Finding]]:
    try:
        return compile(text, schema, values.macros), []
    except Invalid as error:
        return None, error.findings
    except RecursionError:
        return None, [Finding((), gettext(TOO_DEEP))]
