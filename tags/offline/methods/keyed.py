"""What Table Mapping and SQL share: their rows must be one for each ID already."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TypeVar

from django.utils.translation import gettext

from scheduling import parameters
from scheduling.context import RunContext
from scheduling.functions.calling import macros_of_run, with_functions
from scheduling.kinds import Output, Sources
from scheduling.misfits import explain
from scheduling.usage import Phase
from tags.offline.definitions import Chosen, MappingDefinition, QueryDefinition
from tags.offline.fields import check_lookup
from tags.offline.lowering import check_entity
from tags.offline.methods.base import Method
from workbench.catalog import datasets, reading
from workbench.catalog.datasets import Note
from workbench.catalog.models import Dataset
from workbench.catalog.writing import Content
from workbench.engine.errors import Finding, Invalid, UserError
from workbench.engine.lineage import Flow, trace
from workbench.engine.macros import Macros
from workbench.engine.relation import Relation
from workbench.engine.types import Field
from workbench.engine.withholding import fields_needed
from workbench.projects.models import Project
from workbench.ui.words import term

Keyed = MappingDefinition | QueryDefinition
K = TypeVar("K", bound=Keyed)


@dataclass(frozen=True)
class Lowered:
    relation: Relation
    passed: Mapping[str, tuple[str, str]]
    """For each field that is a source's, unchanged: that source's reference, and its name there."""
    misdated: Relation | None = None
    """The dates that do not fit their format."""
    undated: Relation | None = None
    """The rows that have no date."""


class KeyedMethod(Method[K]):
    keeps_unlisted: bool
    """Whether the result has the fields that the definition does not list, if it lists any."""

    @abstractmethod
    def lower(self, definition: K, inputs: Mapping[str, Relation], macros: Macros) -> Lowered:
        """All the fields that there are to choose from. Raises `Invalid`."""

    def offered(
        self, definition: K, project: Project, inputs: Mapping[str, Relation], macros: Macros | None = None
    ) -> Lowered:
        """Without `macros`, it is good for its structure alone."""
        macros = with_functions(macros or self._usual_macros(definition), definition)
        if macros.parameters is not None:
            macros = replace(macros, parameters={**macros.parameters, "catalog": project.code})
        return self.lower(definition, inputs, macros)

    def result(
        self, definition: K, project: Project, inputs: Mapping[str, Relation], macros: Macros | None = None
    ) -> tuple[Lowered, list[Chosen]]:
        """Its relation has the chosen fields, the ID first. Raises `Invalid`."""
        lowered = self.offered(definition, project, inputs, macros)
        findings = [each.under("entity") for each in check_entity(definition.entity.field, lowered.relation)]
        chosen = self._chosen(definition, lowered.relation.names)
        if findings := [*findings, *_check_listed(definition.fields, chosen, lowered.relation)]:
            raise Invalid(findings)
        relation = lowered.relation.select({each.name or each.field: each.field for each in chosen})
        return replace(lowered, relation=relation), chosen

    def _usual_macros(self, definition: K) -> Macros:
        """Values decide types, so they are used where all are known. The date decides nothing."""
        declared = self.declared(definition)
        macros = parameters.macros_to_check(date(2000, 12, 28), declared)
        is_pending = parameters.unset_in(self.expandable(definition), declared)
        return replace(macros, parameters=None) if is_pending else macros

    def _chosen(self, definition: K, names: Sequence[str]) -> list[Chosen]:
        listed, id = {each.field: each for each in definition.fields}, definition.entity.field
        wanted = names if self.keeps_unlisted or not listed else listed
        return [listed.get(name) or Chosen(field=name) for name in dict.fromkeys([id, *wanted])]

    def check(self, definition: K, project: Project, sources: Sources) -> list[Finding]:
        try:
            lowered, chosen = self.result(definition, project, structures(sources))
        except Invalid as invalid:
            return invalid.findings
        types = {each.field: field.type for each, field in zip(chosen, lowered.relation.fields, strict=True)}
        return [
            finding.under("fields", at)
            for at, each in enumerate(definition.fields)
            for finding in check_lookup(each.lookup, types[each.field], project)
        ]

    def structure(
        self, definition: K, project: Project, sources: Sources
    ) -> tuple[tuple[Field, ...], dict[str, Note]]:
        lowered, chosen = self.result(definition, project, structures(sources))
        known = {reference: datasets.notes_of(source) for reference, source in sources.items()}
        tables = {lookup.code: lookup for lookup in project.lookup_tables.all()}
        notes = {}
        for each, name in zip(chosen, lowered.relation.names, strict=True):
            reference, field = lowered.passed.get(each.field, ("", ""))
            note = known.get(reference, {}).get(field, Note())
            is_identifier = each is chosen[0] or note.is_identifier
            lookup = tables.get(each.lookup or "", note.lookup)
            notes[name] = Note(each.description or note.comment, is_identifier, lookup)
        return lowered.relation.fields, notes

    def lineage(self, definition: K, project: Project, sources: Sources) -> Iterable[Flow]:
        lowered, _ = self.result(definition, project, inputs := structures(sources))
        return trace([(definition.code, lowered.relation)], inputs.items())

    def fields_read(self, definition: K, project: Project, sources: Sources) -> dict[str, set[str]]:
        lowered, _ = self.result(definition, project, inputs := structures(sources))
        parts = (lowered.relation, lowered.misdated, lowered.undated and lowered.undated.select({}))
        return fields_needed([part.plan for part in parts if part], inputs.items())

    def run(self, definition: K, context: RunContext) -> Output:
        from tags.offline.surveys import survey  # Only work on rows imports the data stack.

        project = context.run.job.project
        read = {use.reference: context.read(use.reference) for use in self.inputs(definition)}
        sources = list({snapshot.dataset: None for snapshot in read.values()})
        inputs = {reference: snapshot.relation for reference, snapshot in read.items()}
        try:
            lowered, _ = self.result(definition, project, inputs, macros_of_run(definition, context))
            if findings := list(_lost_tags(project, definition.code, lowered.relation)):
                raise Invalid(findings)
        except Invalid as invalid:
            raise UserError(explain(sources, invalid.findings) if sources else str(invalid)) from None
        found = survey(lowered, context.engine, context.stage.budget)
        if found.repeats:
            raise UserError(found.repeats)
        context.end_step(Phase.CHECK, found.count)
        files = context.stage.write(lowered.relation.fields, found.batches())
        return Output(definition.code, Content(lowered.relation.fields, files, report=found.notes), sources)


def structures(sources: Sources) -> dict[str, Relation]:
    return {reference: reading.structure(source) for reference, source in sources.items()}


def _check_listed(listed: Sequence[Chosen], chosen: Sequence[Chosen], rows: Relation) -> Iterator[Finding]:
    names = [(each.name or each.field).casefold() for each in chosen]
    seen = set()
    for at, each in enumerate(listed):
        try:
            rows.column(each.field)
        except UserError as error:
            yield Finding(("fields", at, "field"), str(error))
        if each.field in seen:
            yield Finding(
                ("fields", at, "field"), gettext("“{field}” is listed twice.").format(field=each.field)
            )
        elif each.name and names.count(each.name.casefold()) > 1:
            yield Finding(
                ("fields", at, "name"),
                gettext("Another field is named “{name}”. Choose another name.").format(name=each.name),
            )
        seen.add(each.field)


def _lost_tags(project: Project, code: str, result: Relation) -> Iterator[Finding]:
    """A definition that takes all the fields loses one when its source does."""
    for view in Dataset.objects.filter(view_of__project=project, view_of__code=code, retired=False):
        for name in (name for name in view.view_fields if name not in result.names):
            noun = "logical table" if view.logical_type else "tag"
            yield Finding(
                (),
                gettext("There is no field “{name}”, which a {noun} shows.").format(
                    name=name, noun=term(noun)
                ),
            )
