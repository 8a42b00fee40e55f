"""What a tag means, in words."""

from dataclasses import dataclass, field
from itertools import pairwise

from django.utils.translation import gettext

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
            values += [] if default is None else [(value_text(default), gettext("Everyone else"))]
            rest = (" " + gettext("The rest get no value.")) * (default is None)
            return Meaning(
                gettext("Each {noun} gets the first of these that fits.{rest}").format(noun=noun, rest=rest),
                values,
            )
        case BandsTag():
            cut = next((each.name for each in tags if each.reference == definition.tag), definition.tag)
            return _bands(definition, cut)
        case FormulaTag(formula=formula):
            return Meaning(
                gettext("Worked out for each {noun} from their other tags.").format(noun=noun),
                formula=formula,
            )
        case PreferenceTag(top=top):
            which = gettext("The {top} values").format(top=top) if top > 1 else gettext("The value")
            rank = (
                gettext("the greatest sum of {sum}").format(sum=definition.sum)
                if definition.sum
                else gettext("the most rows")
            )
            window = (
                gettext(", {window}").format(window=windows.describe_in_sentence(definition.window))
                if definition.date
                else ""
            )
            where = (
                gettext(", where {condition}").format(condition=in_words(definition.filter, {}))
                if definition.filter
                else ""
            )
            return Meaning(
                gettext("{which} of {field} with {rank} in {source}, for each {noun}{window}{where}.").format(
                    which=which,
                    field=definition.field,
                    rank=rank,
                    source=definition.source,
                    noun=noun,
                    window=window,
                    where=where,
                )
            )
    assert isinstance(definition, ListTag)
    given = (
        gettext("their {field}").format(field=definition.field)
        if definition.value is None
        else gettext("the value {definition}").format(definition=value_text(definition.value))
    )
    return Meaning(
        gettext("Each {noun} who is listed in {source} gets {given}.").format(
            noun=noun, source=definition.source, given=given
        )
    )


def _metric(definition: MetricTag, noun: str, maker: Job | None) -> str:
    logic = maker.shown.definition if maker else None
    metrics = logic.metrics if logic and logic.method == "form" else []
    source = gettext("{metric} of {dataset}").format(
        metric=definition.metric, dataset=maker.name if maker else definition.dataset
    )
    if logic and (metric := next((each for each in metrics if each.name == definition.metric), None)):
        window = (
            gettext(", {window}").format(window=windows.describe_in_sentence(metric.window))
            if logic.date
            else ""
        )
        return gettext("{function} of {field}{window}, for each {noun}: the metric {source}.").format(
            function=FUNCTIONS[metric.function], field=metric.field, window=window, noun=noun, source=source
        )
    return gettext("The field {source}, for each {noun}.").format(source=source, noun=noun)


def _bands(definition: BandsTag, cut: str) -> Meaning:
    labels = [value_text(value) for value in definition.values]
    if definition.quantiles:
        return Meaning(
            gettext(
                "{cut}, in {count} groups of about one size, from the lowest up: {labels}. "
                "Equal values are in one group."
            ).format(cut=cut, count=definition.count, labels=", ".join(labels))
        )
    edges = [edge_in_words(edge, gettext("{days} days ago")) for edge in definition.edges]
    ranges = [
        gettext("Under {edge}").format(edge=edges[0]),
        *(gettext("{low} to under {high}").format(low=a, high=b) for a, b in pairwise(edges)),
        gettext("From {edge}").format(edge=edges[-1]),
    ]
    return Meaning(
        gettext("{cut}, in {count} bands.").format(cut=cut, count=definition.count),
        list(zip(labels, ranges, strict=True)),
    )
