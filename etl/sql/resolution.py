"""Looks up a script's tables, statement by statement, and lowers its queries to plans."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date

from django.utils.translation import gettext

from etl.sql.definition import SqlDefinition
from etl.sql.inserting import field_named, fixed_values, lined_up
from etl.sql.parsing import parse_script
from etl.sql.statements import Create, Fault, Insert, Name, Set, Statement, blaming
from scheduling import parameters
from scheduling.functions.calling import with_functions
from scheduling.kinds import Sources
from workbench.catalog import reading
from workbench.catalog.models import Dataset
from workbench.engine.errors import Finding
from workbench.engine.language.tokens import macros_in_force
from workbench.engine.macros import Macros, parameters_in
from workbench.engine.relation import Relation
from workbench.engine.values import Value
from workbench.projects import access
from workbench.projects.codes import check_free, split_reference
from workbench.projects.models import Project


@dataclass(frozen=True)
class Resolved:
    statement: Statement
    target: Dataset | None
    """Not saved if the script is yet to make it, or makes it anew. A SELECT has none."""
    relation: Relation | None
    """The rows, under the names of the target's fields. Those that it lacks are NULL."""
    scans: Mapping[str, Relation]
    """What it reads, by each dataset's full name, which may be that of an earlier statement's target."""
    sources: frozenset[Dataset]
    """The stored datasets whose rows have reached the target so far, directly or not."""
    fixed: Mapping[str, Value | None]
    """The partition fields that the statement gives a value."""


def resolve(
    definition: SqlDefinition, project: Project, sources: Sources
) -> tuple[list[Resolved], list[Finding]]:
    """On structures alone: the statements that hold, and what is wrong with the others."""

    def find(reference: str) -> Dataset:
        if reference not in sources:
            raise access.NotFound(
                gettext("There is no dataset {name} yet. Create it first.").format(
                    name=name_in(project, reference)
                )
            )
        return sources[reference]

    script = parse_script(definition.script)
    resolver = Resolver(
        definition, project, with_functions(_usual_macros(definition), definition), find, reading.structure
    )
    resolved, faults, failed = [], list(script.faults), set[str]()
    for statement in script.statements:
        written = [statement.table] if isinstance(statement, Create | Insert) else []
        try:
            if failed.isdisjoint(name_in(project, name.text) for name in (*statement.reads, *written)):
                resolved.append(resolver.resolve(statement))
                continue
        except Fault as fault:
            faults.append(fault)
        if isinstance(statement, Create):
            failed.add(name_in(project, statement.table.text))
    return resolved, [definition.finding(str(fault), fault.span) for fault in faults]


def name_in(project: Project, reference: str) -> str:
    return ".".join(split_reference(reference, project))


def _usual_macros(definition: SqlDefinition) -> Macros:
    """Values decide types, so they are used where all are known. The date decides nothing."""
    macros = parameters.macros_to_check(date(2000, 12, 28), definition.values)
    used = [text for text, _ in macros_in_force(definition.script)]
    received = (definition.receives.keys() - definition.values.keys()).intersection(parameters_in(used))
    return (
        replace(macros, parameters=None)
        if received or parameters.unset_in(used, definition.values)
        else macros
    )


class Resolver:
    """Each statement finds the tables that those before it make. `scan` gives a table's rows."""

    def __init__(
        self,
        definition: SqlDefinition,
        project: Project,
        macros: Macros,
        find: Callable[[str], Dataset],
        scan: Callable[[Dataset], Relation],
    ) -> None:
        if macros.parameters is not None:
            macros = replace(macros, parameters={**macros.parameters, "catalog": project.code})
        self.project, self.macros, self.find, self.scan = project, macros, find, scan
        self.definition = definition
        self.tables: dict[str, Dataset] = {}
        self.sources: dict[str, set[Dataset]] = defaultdict(set)
        self.written_with: dict[str, set[str]] = defaultdict(set)
        """The parameters whose values may have reached each table so far."""
        creates = (each for each in parse_script(definition.script).statements if isinstance(each, Create))
        self.renewed = {name_in(project, each.table.text) for each in creates if each.renews}

    def resolve(self, statement: Statement) -> Resolved:
        """Raises `Fault`."""
        scans: dict[str, Relation] = {}
        table, fixed = None, {}
        if isinstance(statement, Set):
            self._check_passing(statement)
        with blaming(statement.span):
            relation = self._lower(statement, scans)
            if isinstance(statement, Set) and relation and len(relation.names) > 1:
                raise Fault(gettext("A parameter has one value. Select one field."), statement.parameter.span)
            if isinstance(statement, Create):
                table = self._create(statement, relation)
                relation = relation if relation and relation.names == reading.structure(table).names else None
            elif isinstance(statement, Insert) and relation:
                table = self._writable(statement.table)
                fixed = fixed_values(statement, table, self.macros)
                relation = lined_up(statement, relation, table, fixed)
        sources = self.sources[str(table)] if table else set()
        for name in scans:
            sources |= self.sources[name] | ({self.tables[name]} if self.tables[name].pk else set())
        if table and statement.query:
            own: list[str | None] = [text for text, _ in macros_in_force(statement.query.text)]
            own += statement.static.values() if isinstance(statement, Insert) else ()
            self.written_with[str(table)].update(parameters_in(own), *(self.written_with[n] for n in scans))
        return Resolved(statement, table, relation, scans, frozenset(sources), fixed)

    def _check_passing(self, statement: Set) -> None:
        definition, given, query = self.definition, statement.parameter, statement.query
        if given.text not in definition.passes:
            raise Fault(
                gettext(
                    "A script has no settings, and SET gives a value only to a cross-node parameter. "
                    "Add “{text}” to those that the node passes."
                ).format(text=given.text),
                given.span,
            )
        if not query:
            return
        carriers = [
            (parameters_in(text), (query.start + start, query.start + end))
            for text, (start, end) in macros_in_force(query.text)
        ]
        carriers += [
            (list(self.written_with[name_in(self.project, name.text)]), name.span) for name in statement.reads
        ]
        for names, span in carriers:
            if secrets := parameters.secrets_among(
                set(names).difference(definition.values, definition.receives)
            ):
                message = gettext(
                    "{text} is restricted, and whoever receives a parameter sees it. Leave it out."
                ).format(text=secrets[0])
                raise Fault(message, span)

    def _lower(self, statement: Statement, scans: dict[str, Relation]) -> Relation | None:
        from workbench.engine.language.queries import compile_query  # It imports the data stack.

        if (query := statement.query) is None:
            return None
        inputs = {}
        for spelled, name in query.tables.items():
            with blaming(name.span):
                if str(table := self._table(name)) not in scans:
                    scans[str(table)] = self.scan(table)
                inputs[spelled] = scans[str(table)]
        with blaming(statement.span, query.start):
            return compile_query(
                query.text, inputs, self.macros, named=isinstance(statement, Create)
            ).relation

    def _table(self, name: Name) -> Dataset:
        if (key := name_in(self.project, name.text)) not in self.tables:
            if key in self.renewed:
                raise Fault(
                    gettext("This script makes {key} anew, and cannot use it before it has.").format(key=key),
                    name.span,
                )
            self.tables[key] = self.find(name.text)
        return self.tables[key]

    def _writable(self, name: Name) -> Dataset:
        with blaming(name.span):
            table = self._table(name)
        if table.derived:
            raise Fault(
                gettext("{table} is the output of a job, which rewrites it. Write another table.").format(
                    table=table
                ),
                name.span,
            )
        return table

    def _create(self, statement: Create, relation: Relation | None) -> Dataset:
        name = statement.table
        home, code = split_reference(name.text, self.project)
        if home != self.project.code:
            raise Fault(
                gettext("A script creates tables only in its own project, {code}.").format(
                    code=self.project.code
                ),
                name.span,
            )
        table = Dataset(project=self.project, code=code, name=code)
        table.fields = relation.fields if relation else statement.fields
        table.partition_by = [field_named(each, table).name for each in statement.partition_by]
        if statement.if_exists == "refuse" and str(table) in self.tables:
            raise Fault(
                gettext("{table} exists already. Add IF NOT EXISTS, or OR REPLACE.").format(table=table),
                name.span,
            )
        if not statement.renews:
            try:
                self._table(name)
            except access.NotFound:
                with blaming(name.span):
                    check_free(self.project, code)
            else:
                return self._writable(name)
        self.tables[str(table)] = table
        return table
