"""What the builder shows while one edits: first the count, and then a closer look."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext

from tags.audiences import id_lists, services, sizes
from tags.audiences.builder import AudienceForm, spell
from tags.audiences.columns import with_tags
from tags.audiences.counting import Effect
from tags.audiences.definition import AudienceDefinition
from tags.audiences.lowering import SUPPRESS, WHEN
from tags.audiences.references import id_sets
from tags.entities import populations
from tags.entities.definition import governing
from tags.entities.references import tags_in
from tags.entities.tag_conditions import tags_in_words
from tags.explaining.links import linked
from workbench.engine.budget import Budget
from workbench.engine.conditions import Test
from workbench.engine.errors import Place, UserError
from workbench.engine.execution import rows
from workbench.engine.names import check_code
from workbench.ui.cells import Heading
from workbench.ui.conditions import ConditionField
from workbench.ui.grid import Rows

SAMPLE = 10
SAMPLE_TAGS = 8
_UNNAMED = "unnamed_audience"


def unnamed(form: AudienceForm) -> AudienceDefinition:
    """Under the code that was typed, which seeds the split, if it is one yet."""
    try:
        check_code(code := form.values.get("code", ""))
    except UserError:
        code = _UNNAMED
    return form.definition({"code": code})


def _evaluate(form: AudienceForm) -> services.Evaluation:
    return services.evaluate(form.user, form.project, unnamed(form), form.cleaned_data["business_date"])


def count(form: AudienceForm, budget: Budget) -> dict[str, Any]:
    """If there is no count, the form has the errors."""
    context: dict[str, Any] = {}
    notes: list[dict[str, Any]] = []
    if form.is_valid():
        edited = form.cleaned_data["when"]
        with form.catching():
            found = _evaluate(form)
            counted, definition = found.count(budget), found.definition
            context = {"count": counted, "day": found.reader.day, "split": definition.split}
            context["sets"] = list(_sets(form, definition, dict(counted.effects)))
            context["older"] = sorted(
                (snapshot.dataset.name, day)
                for snapshot in found.reader.snapshots.values()
                if (day := snapshot.version.business_date) and day != found.reader.day
            )
            notes = [
                {"place": place[1:], "text": _effect(place, effect)}
                for place, effect in counted.effects.items()
                if place[0] == "when" and (place != WHEN or isinstance(definition.when, Test))
            ]
        if form.needs_population:
            context["offer"] = populations.offer(form.project, tags_in(edited))
    when = form.fields["when"]
    assert isinstance(when, ConditionField)
    notes += [{"place": each.place, "text": each.message, "fault": True} for each in when.widget.findings]
    return context | {"notes": json.dumps(notes)}


def _effect(place: Place, effect: Effect) -> str:
    if place[-2:-1] == ("any",):
        return gettext("Matches {matches:,} · adds {adds:,} whom the others miss").format(
            matches=effect.matches, adds=effect.adds
        )
    unknown = (
        " · " + gettext("leaves out {unknown:,} of them for having no value").format(unknown=effect.unknown)
        if effect.unknown
        else ""
    )
    return gettext("Matches {matches:,} · removes {removes:,}{unknown}").format(
        matches=effect.matches, removes=effect.removes, unknown=unknown
    )


def _sets(
    form: AudienceForm, definition: AudienceDefinition, effects: dict[Place, Effect]
) -> Iterator[tuple[str, str]]:
    for place, each in id_sets(definition):
        name, effect = form.set_names.get(spell(each), each.reference), effects[place]
        if place[0] == "include":
            yield (
                gettext("Including {name}").format(name=name),
                gettext("adds {adds:,}").format(adds=effect.adds),
            )
        else:
            yield (
                gettext("Excluding {name}").format(name=name),
                gettext("removes {removes:,}").format(removes=effect.removes),
            )
    if rule := governing(definition).suppress:
        effect = effects[SUPPRESS]
        unknown = (
            gettext(", {unknown:,} of them for having no value").format(unknown=effect.unknown)
            if effect.unknown
            else ""
        )
        yield (
            gettext("Suppression ({rule})").format(rule=tags_in_words(rule, form.tags)),
            gettext("removes {removes:,}{unknown}").format(removes=effect.removes, unknown=unknown),
        )


def closer_look(form: AudienceForm, budget: Budget) -> dict[str, Any]:
    """A sample of members with the tags that chose them, the groups' sizes, and the lists' unknown IDs."""
    if not form.is_valid():
        return {}
    with form.catching():
        found = _evaluate(form)
        definition, known = found.definition, {tag.reference: tag for tag in form.tags}
        named = dict.fromkeys(use.reference for use in tags_in(definition.when) if use.reference in known)
        tags = [known[reference] for reference in named][:SAMPLE_TAGS]
        sample = with_tags(
            found.members().sort("id").limit(SAMPLE), [tag.reference for tag in tags], found.reader
        )
        id = linked(
            Heading("id", sample.fields[0].type), form.project.code, form.type_code, date=found.reader.day
        )
        headings = [id, *(replace(tag.heading, name=tag.name) for tag in tags)]
        population = governing(definition).population
        unknown = [
            (form.set_names.get(spell(each), each.reference), *result)
            for _, each in id_sets(definition)
            if each.list
            and (result := id_lists.unknown_ids(each, form.type_code, population, found.reader, budget))
        ]
        return {
            "sample": Rows(headings, rows(sample.sort("id").plan, budget=budget)),
            "groups": sizes.of_groups(found.groups(), budget) if definition.split else [],
            "is_unnamed": definition.code == _UNNAMED,
            "unknown": unknown,
            "has_population": bool(population),
        }
    return {}
