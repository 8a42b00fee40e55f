"""The dataset that a tag has in the catalog, and the traits that go with it."""

from dataclasses import replace

from django.utils.translation import gettext

from scheduling.kinds import Sources
from tags.entities.checks import record_traits
from tags.entities.inputs import Structures
from tags.offline.definitions import FormDefinition, OfflineDefinition
from tags.tagging.definition import ListTag, MetricTag, PreferenceTag, TagDefinition
from tags.tagging.lowering import lower
from tags.tagging.references import entity_type_of, maker_of
from workbench.catalog import datasets, lookups
from workbench.catalog.datasets import Declaration, Note
from workbench.engine.errors import UserError, placed
from workbench.engine.plan import Function
from workbench.engine.types import Type
from workbench.projects.models import Project

_COUNTING = (Function.COUNT, Function.COUNT_DISTINCT, Function.SUM)


def check_lookup(definition: TagDefinition, project: Project, type: Type) -> None:
    if definition.lookup:
        with placed("lookup"):
            if (lookup := project.lookup_tables.filter(code=definition.lookup).first()) is None:
                raise UserError(
                    gettext("There is no lookup table “{lookup}” in {code}.").format(
                        lookup=definition.lookup, code=project.code
                    )
                )
            lookups.check_fits(lookup, type)


def declare(definition: TagDefinition, project: Project, sources: Sources) -> list[Declaration]:
    type_code = entity_type_of(definition, project)
    record_traits(
        definition,
        project,
        type_code,
        method=definition.method,
        category=definition.category,
        retired=definition.is_retired,
        counts=isinstance(definition, MetricTag) and _counts(definition, project),
        several=isinstance(definition, PreferenceTag) and definition.top > 1,
    )
    named = Declaration(
        definition.code, definition.title, definition.description, (), per_date=True, id_of=type_code
    )
    if definition.is_retired:
        return _as_it_is(named, project)
    if isinstance(definition, MetricTag):
        source = sources[definition.dataset]
        shown = [source.fields[0].name, definition.metric]
        named = replace(named, view_of=source, view_fields=shown)
        id, value = (datasets.notes_of(source).get(name, Note()) for name in shown)
    else:
        id, value = Note(f"The ID of the {type_code}", is_identifier=True), _value_note(definition, sources)
    if definition.lookup:
        value = replace(value, lookup=project.lookup_tables.get(code=definition.lookup))
    fields = lower(definition, Structures(project, sources)).fields
    return [replace(named, fields=fields, notes={"id": id, "value": value})]


def _counts(definition: MetricTag, project: Project) -> bool:
    maker = maker_of(definition, project)
    return bool(maker and is_count(maker.shown.definition, definition.metric))


def is_count(dataset: OfflineDefinition, name: str) -> bool:
    """Whether that metric is 0 over no rows."""
    metrics = dataset.metrics if isinstance(dataset, FormDefinition) else []
    return any(metric.name == name and metric.function in _COUNTING for metric in metrics)


def _value_note(definition: TagDefinition, sources: Sources) -> Note:
    if isinstance(definition, PreferenceTag | ListTag) and definition.field:
        return datasets.notes_of(sources[definition.source]).get(definition.field, Note())
    return Note(is_identifier=False)


def _as_it_is(named: Declaration, project: Project) -> list[Declaration]:
    """A retired tag keeps its results. One that never was active has none."""
    return [
        replace(
            named,
            fields=kept.fields,
            notes=datasets.notes_of(kept),
            view_of=kept.view_of,
            view_fields=kept.view_fields,
        )
        for kept in project.datasets.filter(code=named.code)
    ]
