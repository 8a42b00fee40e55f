"""What a tag's definition names."""

from scheduling.kinds import Use
from scheduling.models import Job
from tags.entities.definition import Population, governing
from tags.entities.references import first_type, population_use, tags_in
from tags.models import OfflineDataset
from tags.tagging.definition import (
    BandsTag,
    FormulaTag,
    ListTag,
    MetricTag,
    PreferenceTag,
    RulesTag,
    TagDefinition,
)
from workbench.engine.errors import UserError
from workbench.projects.codes import split_reference
from workbench.projects.models import Project


def named_tags(definition: TagDefinition) -> list[Use]:
    match definition:
        case RulesTag(layers=layers):
            return [use for at, each in enumerate(layers) for use in tags_in(each.when, "layers", at, "when")]
        case BandsTag(tag=tag):
            return [Use(tag, ("tag",))]
        case FormulaTag(formula=formula):
            return [Use(name, ("formula",)) for name in tags_in_formula(formula)]
    return []


def tags_in_formula(formula: str) -> list[str]:
    """None if it cannot be read, which its check reports."""
    from sqlglot import exp  # It is slow to import.

    from workbench.engine.language.parsing import parse_formula

    try:
        columns = parse_formula(formula).find_all(exp.Column, bfs=False)
    except UserError:
        return []
    return list(dict.fromkeys(column.name.lower() for column in columns if not column.table))


def takes_population(definition: TagDefinition) -> bool:
    """Quantiles rank only the entities that their tag has."""
    is_ranged = isinstance(definition, RulesTag | FormulaTag | ListTag)
    return not definition.is_retired and (is_ranged or bool(getattr(definition, "edges", None)))


def population_of(definition: TagDefinition) -> Population | None:
    return governing(definition).population if takes_population(definition) else None


def inputs_of(definition: TagDefinition) -> list[Use]:
    if isinstance(definition, MetricTag):
        return [Use(definition.dataset, ("dataset",))]
    own = named_tags(definition)
    if isinstance(definition, PreferenceTag | ListTag):
        own = [Use(definition.source, ("source",))]
    return own + (population_use(governing(definition)) if takes_population(definition) else [])


def maker_of(definition: MetricTag, project: Project) -> Job | None:
    """The offline dataset whose metric it shows."""
    home, code = split_reference(definition.dataset, project)
    return OfflineDataset.objects.filter(project__code=home, code=code).exclude(published=None).first()


def entity_type_of(definition: TagDefinition, project: Project) -> str:
    """Its code, or nothing if what the tag names does not tell."""
    if isinstance(definition, PreferenceTag | ListTag):
        return definition.entity.type
    if isinstance(definition, MetricTag):
        maker = maker_of(definition, project)
        return maker.shown.definition.entity.type if maker else ""
    return first_type(project, named_tags(definition))
