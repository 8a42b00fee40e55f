"""The queries of a canvas's SQL operators."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from etl.canvas.definition import Node
from etl.canvas.resolution import feeding_outputs
from scheduling.code import Code, Query
from workbench.engine.errors import Finding, Invalid


@dataclass(frozen=True)
class OperatorCode(Code):
    id: str
    tables: Mapping[str, str]
    writes: bool

    def faults(self) -> list[Finding]:
        from workbench.engine.language.parsing import shared_tree  # It imports the data stack.

        try:
            shared_tree(self.text)
        except Invalid as invalid:
            return [self.finding(each.message, each.span or (0, 0)) for each in invalid.findings]
        return []

    def queries(self) -> list[Query]:
        return [Query(self.text, 0, self.tables, self.writes)]

    def finding(self, message: str, span: tuple[int, int]) -> Finding:
        return super().finding(message, span).in_node(self.id)


def code_in(nodes: Sequence[Node]) -> Iterator[Code]:
    working = feeding_outputs(nodes)
    datasets = {node.id: str(node.settings.get("dataset")) for node in nodes if node.op == "input"}
    written = {id for node in nodes if node.op == "output" for id in node.inputs}
    for at, node in enumerate(nodes):
        text = node.settings.get("sql")
        if node.op == "sql" and node.id in working and isinstance(text, str) and text.strip():
            tables = {id.lower(): datasets[id] for id in node.inputs if id and id in datasets}
            yield OperatorCode(("nodes", at, "sql"), text, node.id, tables, node.id in written)
