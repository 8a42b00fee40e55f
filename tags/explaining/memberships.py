"""Why an entity is in an audience, or is not."""

from django.utils.translation import gettext

from tags.audiences.definition import HELD_OUT, AudienceDefinition, IdSet, groups_code
from tags.entities.definition import governing
from tags.explaining.explanations import Explanation, Reason, Truth
from tags.explaining.judging import Judge, settled
from workbench.catalog import reading
from workbench.engine.errors import UserError

_OPPOSITE: dict[Truth | None, Truth] = {Truth.YES: Truth.NO, Truth.NO: Truth.YES, Truth.UNKNOWN: Truth.NO}


def explain(why: Explanation, definition: AudienceDefinition, judge: Judge) -> None:
    """Each reason is worded so that a member has Yes to it."""
    entity, reasons = governing(definition), why.reasons
    if entity.population:
        reasons.append(judge.population(entity.population))
    ways = [judge.condition(definition.when)] if definition.when else []
    ways += [_in_set(each, judge, is_included=True) for each in definition.include]
    if len(ways) > 1:
        ways = [
            Reason(gettext("Any of these"), settled((each.truth for each in ways), Truth.YES), reasons=ways)
        ]
    reasons += ways
    reasons += [_in_set(each, judge, is_included=False) for each in definition.exclude]
    if entity.suppress:
        rule = judge.condition(entity.suppress)
        fact = gettext("Those for whom the rule cannot be told are suppressed too") * (
            rule.truth is Truth.UNKNOWN
        )
        truth = _OPPOSITE.get(rule.truth, Truth.HIDDEN)
        reasons.append(Reason(gettext("Not suppressed by this rule of the entity type"), truth, fact, [rule]))
    if definition.split and settled((each.truth for each in reasons), Truth.NO) in (Truth.YES, Truth.HIDDEN):
        reasons += _split(why, definition, judge)
    verdict = settled((each.truth for each in reasons), Truth.NO)
    if verdict is not Truth.HIDDEN and (verdict is Truth.YES) != why.is_member:
        why.disagree()


def _in_set(id_set: IdSet, judge: Judge, is_included: bool) -> Reason:
    inputs, reference = judge.inputs, id_set.reference
    place = (gettext("the audience {name}") if id_set.audience else gettext("the list {name}")).format(
        name=inputs.name(reference)
    )
    if not is_included and id_set.audience and inputs.has_read(groups_code(reference)):
        reason = judge.listed(
            gettext("Not in {place}, nor held out of it").format(place=place), groups_code(reference)
        )
    else:
        said = gettext("In {place}") if is_included else gettext("Not in {place}")
        reason = judge.listed(said.format(place=place), reference, id_set.field or "id")
    if id_set.audience and reason.truth is not Truth.HIDDEN:
        reason.unfolds = inputs.full_name(reference)
    if not is_included:
        reason.truth = _OPPOSITE.get(reason.truth, Truth.HIDDEN)
    return reason


def _split(why: Explanation, definition: AudienceDefinition, judge: Judge) -> list[Reason]:
    assert definition.split
    share = definition.split.holdout
    text = (
        gettext("Not among the {share} who are held out at random").format(share=f"{share:g}%")
        if share
        else gettext("Drawn into a group")
    )
    written = judge.inputs.run.written.filter(dataset__code=groups_code(definition.code))
    try:
        if (version := written.select_related("dataset__project").first()) is None:
            raise reading.NoRows(gettext("The groups of this result are no longer kept."))
        groups = judge.inquiry.values_in(
            reading.read_version(judge.inquiry.user, version.dataset, version.pk)
        )
    except UserError as error:
        return [Reason(text, Truth.HIDDEN, str(error))]
    if groups == [HELD_OUT]:
        why.answer += gettext(": held out")
        return [Reason(text, Truth.NO)]
    return [
        Reason(
            text, Truth.YES, gettext("In the group {each}").format(each=each) * bool(definition.split.groups)
        )
        for each in groups
    ]
