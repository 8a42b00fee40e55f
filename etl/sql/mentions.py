"""The tables that a script names, told from its text alone."""

from collections.abc import Iterable
from dataclasses import dataclass

from etl.sql.definition import SqlDefinition
from etl.sql.parsing import parse_script
from etl.sql.statements import Create, Insert, Name
from scheduling.kinds import Use
from workbench.engine.errors import Finding
from workbench.engine.language.tokens import Span


@dataclass(frozen=True)
class Mention(Use):
    definition: SqlDefinition
    span: Span

    def finding(self, message: str) -> Finding:
        return self.definition.finding(message, self.span)


class Mentions:
    """Each list has a reference once, where it first stands."""

    def __init__(self, definition: SqlDefinition) -> None:
        self._definition = definition
        statements = parse_script(definition.script).statements
        creates = [each for each in statements if isinstance(each, Create)]
        renewed = [each.table for each in creates if each.renews]
        own = {spelled for name in renewed for spelled in (name.text, _code(name).text)}
        reads, early, writes = list[Name](), list[Name](), list[Name]()
        filled = set(own)
        for statement in statements:
            reads += statement.reads
            early += [name for name in statement.reads if name.text not in filled]
            if isinstance(statement, Create | Insert):
                writes.append(statement.table)
            if isinstance(statement, Insert):
                filled.add(statement.table.text)
        self.outputs = self._uses(map(_code, renewed))
        self.created = self._uses(each.table for each in creates)
        self.targets = self._uses(name for name in writes if name.text not in own)
        # A table that is given the node's own code is better refused where it is created than as missing.
        self.inputs = self._uses(
            name for name in (*reads, *writes) if name.text not in {*own, definition.code}
        )
        self.awaited = self._uses(early)
        """Those that it reads before it has written them."""

    def _uses(self, names: Iterable[Name]) -> list[Use]:
        uses: dict[str, Use] = {}
        for name in names:
            uses.setdefault(name.text, Mention(name.text, ("sql",), self._definition, name.span))
        return list(uses.values())


def _code(name: Name) -> Name:
    """Only a table of the job's own project can be created, which its check makes sure of."""
    return Name(name.text.rpartition(".")[2], name.span)
