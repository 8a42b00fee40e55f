"""Why a tag has its value: the layer, the band, the formula or the rows."""

from django.utils.translation import gettext

from tags.explaining import sources
from tags.explaining.explanations import Explanation, Reason, Truth
from tags.explaining.judging import Judge
from tags.tagging.constants import literals
from tags.tagging.definition import BandsTag, FormulaTag, ListTag, PreferenceTag, RulesTag, TagDefinition
from tags.tagging.references import named_tags, population_of
from workbench.engine.conditions import Op, Test
from workbench.engine.values import Value, value_text


def explain(
    why: Explanation, definition: TagDefinition, values: list[Value], judge: Judge, page: str
) -> None:
    match definition:
        case PreferenceTag():
            return sources.of_preference(why, definition, judge, page)
        case ListTag():
            why.how = gettext("It comes from the list {name}.").format(
                name=judge.inputs.name(definition.source)
            )
            return sources.of_table(why, definition.source, definition.entity.field, judge, page)
    population = population_of(definition)
    if population and not values and (known := judge.population(population)).truth is not Truth.YES:
        why.reasons.append(known)
        if known.truth is Truth.NO:
            return None
    match definition:
        case RulesTag():
            _layers(why, definition, values, judge)
        case BandsTag():
            _band(why, definition, values, judge)
        case FormulaTag():
            why.how, why.code = gettext("It is this formula over other tags."), definition.formula
            why.reasons += [judge.value(use.reference) for use in named_tags(definition)]
    return None


def _layers(why: Explanation, definition: RulesTag, values: list[Value], judge: Judge) -> None:
    why.how = gettext("Layers are tried in order, and the first that matches gives the value.")
    *given, default = literals([*(layer.value for layer in definition.layers), definition.default])
    expected = default.value
    for number, (layer, value) in enumerate(zip(definition.layers, given, strict=True), 1):
        rule = judge.condition(layer.when)
        why.reasons.append(
            Reason(
                gettext("Layer {number}: {layer}").format(number=number, layer=value_text(layer.value)),
                rule.truth,
                reasons=[rule],
            )
        )
        if rule.truth is Truth.YES:
            expected = value.value
            break
    if any(each.truth is Truth.HIDDEN for each in why.reasons):
        return
    if why.reasons[-1].truth is not Truth.YES:
        if not (judge.has_row or population_of(definition)):
            why.reasons.append(Reason(gettext("It has any of the tags that the layers name"), Truth.NO))
            expected = None
        elif expected is None:
            why.reasons.append(Reason(gettext("No layer matches, and there is no default")))
        else:
            why.reasons.append(
                Reason(gettext("Everyone else: {expected}").format(expected=value_text(expected)), Truth.YES)
            )
    if values != ([] if expected is None else [expected]):
        why.disagree()


def _band(why: Explanation, definition: BandsTag, values: list[Value], judge: Judge) -> None:
    labels = [each.value for each in literals(definition.values)]
    if definition.quantiles:
        count = definition.count
        why.how = gettext(
            "Entities are ranked into {count} bands of equal size. Equal values share a band."
        ).format(count=count)
        if values and labels.count(values[0]) == 1:
            at = labels.index(values[0])
            why.how += " " + gettext(
                "This is band {number}: {low:.0%} to {high:.0%} of them lie below."
            ).format(number=at + 1, low=at / count, high=(at + 1) / count)
        why.reasons.append(judge.value(definition.tag))
        return
    why.how = gettext("The bands have the edges {names}.").format(
        names=", ".join(map(value_text, definition.edges))
    )
    lower: list[Reason] = []
    for edge in definition.edges if values else ():
        reached = judge.test(Test(field=definition.tag, op=Op.GE, value=edge))
        if reached.truth is not Truth.YES:
            why.reasons += [*lower, judge.test(Test(field=definition.tag, op=Op.LT, value=edge))]
            return
        lower = [reached]
    why.reasons += lower or [judge.value(definition.tag)]
