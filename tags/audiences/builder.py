"""The form in which an audience is built."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tags.audiences import id_lists
from tags.audiences.definition import AudienceDefinition, HoldBack, IdSet
from tags.audiences.references import entity_type_of
from tags.entities.populations import PopulationRequired
from tags.entities.tag_conditions import offer_tags, tag_choices
from tags.models import Audience
from workbench.engine.errors import Finding
from workbench.projects import access
from workbench.projects.models import Project, User
from workbench.ui.conditions import ConditionField, condition_json
from workbench.ui.forms import DateInput, Form
from workbench.ui.words import Words

Values = dict[str, Any]
NEEDS_POPULATION = _("An ID with no row at all would meet this, so a population is required.")
_LISTS = ("include", "exclude", "group_name", "group_percent")


def values_in(posted: QueryDict) -> Values:
    return posted.dict() | {key: posted.getlist(key) for key in _LISTS}


def spell(each: IdSet) -> str:
    return f"audience:{each.audience}" if each.audience else f"list:{each.list}:{each.field}"


def _read(spelled: str) -> dict[str, str]:
    kind, _, rest = spelled.partition(":")
    reference, _, field = rest.partition(":")
    return {"audience": reference} if kind == "audience" else {"list": reference, "field": field}


class SetsField(forms.MultipleChoiceField):
    """The definition's checks judge what is chosen."""

    def __init__(self, label: Words, help_text: Words) -> None:
        attrs = {"data-picker": True, "data-placeholder": _("Choose audiences or lists…")}
        super().__init__(label=label, help_text=help_text, required=False, widget=forms.SelectMultiple(attrs))

    def valid_value(self, value: str) -> bool:
        return True


class AudienceForm(Form):
    entity = forms.ChoiceField(label=_("Entity type"))
    when = ConditionField(label=_("Conditions"))
    include = SetsField(_("Also include"), _("They are members whether or not they meet the conditions."))
    exclude = SetsField(_("Exclude"), _("They are never members."))
    holdout = forms.FloatField(label=_("Hold-out (%)"), required=False, min_value=0, max_value=99.99)
    split = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    """It holds the seed, and the errors of the whole split."""
    hold_back_enabled = forms.BooleanField(label=_("Hold back a result whose size jumps"), required=False)
    hold_back_min_size = forms.IntegerField(label=_("From this many members"), required=False)
    hold_back_shrink = forms.IntegerField(label=_("If it shrinks by (%)"), required=False)
    hold_back_grow = forms.IntegerField(label=_("Or grows by (%)"), required=False)
    business_date = forms.DateField(label=_("Business date"), required=False, widget=DateInput)

    def __init__(self, user: User, project: Project, values: Values, validate: bool) -> None:
        super().__init__(values if validate else None, initial=values)
        self.user, self.project, self.values = user, project, values
        self.needs_population = False
        self.types = list(project.entity_types.values_list("code", flat=True))
        self.offer("entity", [(code, code) for code in self.types])
        self.type_code = values.get("entity", "")
        self.tags = tag_choices(user, project, self.type_code)
        offer_tags(self.fields["when"], self.tags)
        for key in ("include", "exclude"):
            # Only a form that is drawn needs them, and the live count's is not.
            self.fields[key].choices = partial(self._choices, key)  # type: ignore[attr-defined]

    @cached_property
    def _offered(self) -> list[tuple[str, list[tuple[str, str]]]]:
        return list(self._sets())

    @cached_property
    def set_names(self) -> dict[str, str]:
        return {value: name for _, choices in self._offered for value, name in choices}

    def _choices(self, key: str) -> list[tuple[str, Any]]:
        others = [(each, each.partition(":")[2]) for each in self.values[key] if each not in self.set_names]
        return [*self._offered, *others]

    @staticmethod
    def values_of(definition: AudienceDefinition | None, project: Project) -> Values:
        hold_back = definition.hold_back if definition else HoldBack()
        values = {f"hold_back_{key}": value for key, value in hold_back}
        if definition is None:
            types = project.entity_types.order_by("pk")
            first = types.filter(traits__isnull=False).first() or types.first()
            return values | {"entity": first.code if first else ""} | {key: [] for key in _LISTS}
        split, groups = definition.split, definition.split.groups if definition.split else []
        return values | {
            "entity": entity_type_of(definition, project),
            "when": condition_json(definition.when),
            "include": [spell(each) for each in definition.include],
            "exclude": [spell(each) for each in definition.exclude],
            "holdout": _percent(split.holdout) if split and split.holdout else "",
            "split": split.seed if split else "",
            "group_name": [group.name for group in groups],
            "group_percent": [_percent(group.percent) for group in groups],
        }

    @property
    def groups(self) -> list[tuple[str, str]]:
        return list(zip(self.values["group_name"], self.values["group_percent"], strict=False))

    def _sets(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        found = Audience.objects.filter(project=self.project, traits__entity_type__code=self.type_code)
        found = access.restrict(
            found.exclude(code=self.values.get("code", "")), self.user, access.Action.VIEW
        )
        yield gettext("Audiences"), [(f"audience:{each.code}", each.name) for each in found.order_by("name")]
        lists = id_lists.offered(self.user, self.project, self.tags)
        yield gettext("Lists: a table and its ID field"), [(spell(each), name) for each, name in lists]

    def clean(self) -> None:
        data = self.cleaned_data
        if not (data.get("when") or data.get("include") or self.has_error("when")):
            self.add_error("when", gettext("Add a condition, or include an audience or a list."))
        data["groups"] = []
        for name, percent in self.groups:
            share = 0.0
            with suppress(ValueError):
                share = float(percent)
            if name.strip() and 0 < share <= 100:
                data["groups"].append({"name": name.strip(), "percent": share})
            elif (name or percent) and not self.has_error("split"):
                self.add_error(
                    "split", gettext("Give each group a name, and a percentage above 0 and up to 100.")
                )

    def definition(self, header: Values) -> AudienceDefinition:
        """Of a valid form. Raises `Invalid`."""
        data = self.cleaned_data
        keys = {key: [_read(each) for each in data[key]] for key in ("include", "exclude")}
        split = {"holdout": data["holdout"] or 0, "groups": data["groups"], "seed": data["split"]}
        is_told = data["when"] or any("audience" in each for listed in keys.values() for each in listed)
        hold_back = {key: data[f"hold_back_{key}"] for key in HoldBack.model_fields}
        stated = {
            "hold_back": {key: value for key, value in hold_back.items() if value is not None},
            "kind": "audience",
            "entity": None if is_told else data["entity"],
            "when": data["when"],
            "split": split if split["holdout"] or split["groups"] else None,
        }
        return AudienceDefinition.parse(header | stated | keys)

    def show(self, finding: Finding) -> None:
        if isinstance(finding, PopulationRequired):
            self.needs_population, finding = True, Finding(finding.place, str(NEEDS_POPULATION))
        super().show(finding)


def _percent(share: float) -> str:
    return str(share).removesuffix(".0")
