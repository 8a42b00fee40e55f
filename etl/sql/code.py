from dataclasses import dataclass

from django.utils.translation import gettext

from etl.sql.definition import SqlDefinition
from etl.sql.parsing import parse_script
from etl.sql.statements import Create, Insert
from scheduling import parameters
from scheduling.code import Code, Query
from workbench.engine.errors import Finding
from workbench.engine.language.tokens import macros_in_force


@dataclass(frozen=True)
class ScriptCode(Code):
    definition: SqlDefinition

    def finding(self, message: str, span: tuple[int, int]) -> Finding:
        return self.definition.finding(message, span)

    def faults(self) -> list[Finding]:
        return [self.finding(str(fault), fault.span) for fault in parse_script(self.text).faults]

    def queries(self) -> list[Query]:
        return [
            Query(
                query.text,
                query.start,
                {spelled: name.text for spelled, name in query.tables.items()},
                isinstance(statement, Create | Insert),
            )
            for statement in parse_script(self.text).statements
            if (query := statement.query)
        ]

    def unassigned(self) -> dict[str, Finding]:
        """One that the node lists with no value is left to each run, or to a workflow."""
        if self.faults():
            return {}  # The Syntax Check has more to say, and its upstream jobs are not known yet.
        first, definition = dict(reversed(macros_in_force(self.text))), self.definition
        known = dict.fromkeys([*definition.parameters, *definition.values, *definition.receives], "")
        return {
            name: self.finding(
                gettext("The parameter ${{{name}}} has no value. Add it to the node's parameters.").format(
                    name=name
                ),
                first[f"${{{name}}}"],
            )
            for name in parameters.unset_in(list(first), known)
        }
