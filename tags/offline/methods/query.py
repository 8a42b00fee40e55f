"""SQL Processing: one SELECT that gives one row for each ID."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling import parameters
from scheduling.code import Code, Query
from scheduling.kinds import Sources, Use
from tags.offline.definitions import QueryDefinition
from tags.offline.methods.keyed import KeyedMethod, Lowered
from workbench.engine.errors import Finding, Invalid
from workbench.engine.language.references import bare, references_in
from workbench.engine.language.tokens import Span, macros_in_force
from workbench.engine.macros import Macros
from workbench.engine.relation import Relation
from workbench.engine.words import cache_by_language
from workbench.projects.models import Project


@dataclass(frozen=True)
class _Read:
    text: str
    tables: Mapping[str, tuple[str, Span]]
    faults: tuple[Finding, ...] = ()


@cache_by_language(maxsize=64)
def _read(sql: str) -> _Read:
    try:
        return _Read(text := bare(sql), references_in(text))
    except Invalid as invalid:
        return _Read(sql, {}, tuple(invalid.findings))


@dataclass(frozen=True)
class QueryCode(Code):
    assigned: tuple[str, ...]

    @classmethod
    def of(cls, definition: QueryDefinition) -> "QueryCode":
        return cls(("sql",), definition.sql, (*definition.parameters, *definition.receives))

    def placed(self, finding: Finding) -> Finding:
        return self.finding(finding.message, finding.span) if finding.span else finding.under(*self.place)

    def faults(self) -> list[Finding]:
        return [self.placed(fault) for fault in _read(self.text).faults]

    def queries(self) -> list[Query]:
        read = _read(self.text)
        return [Query(read.text, 0, {spelled: name for spelled, (name, _) in read.tables.items()}, True)]

    def unassigned(self) -> dict[str, Finding]:
        """One that is listed with no value is left to each run."""
        first = dict(reversed(macros_in_force(self.text)))
        return {
            name: self.finding(
                gettext("The parameter ${{{name}}} has no value. Give it one under Parameters.").format(
                    name=name
                ),
                first[f"${{{name}}}"],
            )
            for name in parameters.unset_in(list(first), dict.fromkeys(self.assigned, ""))
        }


@dataclass(frozen=True)
class _Mention(Use):
    code: Code
    span: Span

    def finding(self, message: str) -> Finding:
        return self.code.finding(message, self.span)


class QueryMethod(KeyedMethod[QueryDefinition]):
    label = _("SQL Processing")
    keeps_unlisted = True

    def inputs(self, definition: QueryDefinition) -> list[Use]:
        uses: dict[str, Use] = {}
        for reference, span in _read(definition.sql).tables.values():
            uses.setdefault(reference, _Mention(reference, ("sql",), QueryCode.of(definition), span))
        return list(uses.values())

    def lower(self, definition: QueryDefinition, inputs: Mapping[str, Relation], macros: Macros) -> Lowered:
        from workbench.engine.language.queries import compile_query  # It imports the data stack.

        read = _read(definition.sql)
        references = {spelled: reference for spelled, (reference, _) in read.tables.items()}
        try:
            if read.faults:
                raise Invalid(read.faults)
            query = compile_query(read.text, {key: inputs[each] for key, each in references.items()}, macros)
        except Invalid as invalid:
            raise Invalid(map(QueryCode.of(definition).placed, invalid.findings)) from None
        passed = {name: (references[spelled], field) for name, (spelled, field) in query.passed.items()}
        return Lowered(query.relation, passed)

    def check(self, definition: QueryDefinition, project: Project, sources: Sources) -> list[Finding]:
        findings = super().check(definition, project, sources)
        blamed = {finding.span for finding in findings}
        return findings + [f for f in QueryCode.of(definition).unassigned().values() if f.span not in blamed]

    def code(self, definition: QueryDefinition) -> list[Code]:
        return [QueryCode.of(definition)]

    def expandable(self, definition: QueryDefinition) -> object:
        return [text for text, _ in macros_in_force(definition.sql)]

    def declared(self, definition: QueryDefinition) -> dict[str, str]:
        return definition.values
