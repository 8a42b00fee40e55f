"""What a tag means, in words."""

from dataclasses import dataclass, field
from itertools import pairwise

from scheduling.models import Job
from tags.entities.tag_conditions import TagChoice, tags_in_words
from tags.offline import windows
from tags.offline.metric_form import FUNCTIONS
from tags.tagging.definition import BandsTag, FormulaTag, ListTag, MetricTag, PreferenceTag, RulesTag
from tags.tagging.histograms import edge_in_words
from workbench.engine.values import value_text
from workbench.ui.conditions import in_words


@dataclass(frozen=True)
class Meaning:
    sentence: str
    values: list[tuple[str, str]] = field(default_factory=list)
    """Each value, and who gets it."""
    formula: str = ""


def meaning_of(tag: Job, noun: str, maker: Job | None, tags: list[TagChoice]) -> Meaning:
    """`maker` is the offline dataset of a metric tag, if the user may see it."""
    match definition := tag.shown.definition:
        case MetricTag():
            return Meaning(_metric(definition, noun, maker))
        case RulesTag(layers=layers, default=default):
            values = [(value_text(layer.value), tags_in_words(layer.when, tags)) for layer in layers]
            values += [] if default is None else [(value_text(default), "Everyone else")]
            rest = " The rest get no value." * (default is None)
            return Meaning(f"Each {noun} gets the first of these that fits.{rest}", values)
        case BandsTag():
            cut = next((each.name for each in tags if each.reference == definition.tag), definition.tag)
            return _bands(definition, cut)
        case FormulaTag(formula=formula):
            return Meaning(f"Worked out for each {noun} from their other tags.", formula=formula)
        case PreferenceTag(top=top):
            which = f"The {top} values" if top > 1 else "The value"
            rank = f"the greatest sum of {definition.sum}" if definition.sum else "the most rows"
            window = f", {windows.describe_in_sentence(definition.window)}" if definition.date else ""
            where = f", where {in_words(definition.filter, {})}" if definition.filter else ""
            return Meaning(
                f"{which} of {definition.field} with {rank} in {definition.source}, "
                f"for each {noun}{window}{where}."
            )
    assert isinstance(definition, ListTag)
    given = (
        f"their {definition.field}"
        if definition.value is None
        else f"the value {value_text(definition.value)}"
    )
    return Meaning(f"Each {noun} who is listed in {definition.source} gets {given}.")


def _metric(definition: MetricTag, noun: str, maker: Job | None) -> str:
    logic = maker.shown.definition if maker else None
    metrics = logic.metrics if logic and logic.method == "form" else []
    source = f"{definition.metric} of {maker.name if maker else definition.dataset}"
    if logic and (metric := next((each for each in metrics if each.name == definition.metric), None)):
        window = f", {windows.describe_in_sentence(metric.window)}" if logic.date else ""
        return (
            f"{FUNCTIONS[metric.function]} of {metric.field}{window}, for each {noun}: the metric {source}."
        )
    return f"The field {source}, for each {noun}."


def _bands(definition: BandsTag, cut: str) -> Meaning:
    labels = [value_text(value) for value in definition.values]
    if definition.quantiles:
        return Meaning(
            f"{cut}, in {definition.count} groups of about one size, from the lowest up: "
            f"{', '.join(labels)}. Equal values are in one group."
        )
    edges = [edge_in_words(edge) for edge in definition.edges]
    ranges = [f"Under {edges[0]}", *(f"{a} to under {b}" for a, b in pairwise(edges)), f"From {edges[-1]}"]
    return Meaning(f"{cut}, in {definition.count} bands.", list(zip(labels, ranges, strict=True)))
