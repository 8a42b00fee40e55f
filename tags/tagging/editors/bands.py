import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from tags.entities.tag_conditions import tag_choices
from tags.tagging import histograms
from tags.tagging.definition import MAX_BANDS, BandsTag
from tags.tagging.editors.base import MethodForm, Row, Values, rearranged, row_keys
from workbench.engine.definitions import natural
from workbench.engine.errors import Finding, UserError
from workbench.engine.values import value_text
from workbench.projects.models import Project, User
from workbench.ui.forms import Picker


class BandRow(Row):
    noun = _("Band")

    edge = forms.CharField(label=pgettext_lazy("band", "Edge"), required=False)
    value = forms.CharField(label=_("Value"), required=False)


class BandsForm(MethodForm):
    method, title, icon = "bands", _("Bands"), "chart-histogram"
    about = _("Cuts a number or a date into ranges, by edges that you set or into groups of equal size.")

    tag = forms.ChoiceField(
        label=_("Tag to cut"), widget=Picker, error_messages={"required": _("Choose a tag.")}
    )
    way = forms.ChoiceField(
        label=_("Cut by"), choices=[("edges", _("Fixed edges")), ("quantiles", _("Equal groups"))]
    )
    quantiles = forms.IntegerField(
        label=pgettext_lazy("count", "Groups"), required=False, min_value=2, max_value=MAX_BANDS
    )

    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        return {"way": "edges", "quantiles": "4"}

    @classmethod
    def spell(cls, definition: BandsTag, project: Project) -> Values:
        way = "quantiles" if definition.quantiles else "edges"
        edges = [histograms.edge_in_words(edge) for edge in definition.edges]
        values = {"tag": definition.tag, "way": way, "quantiles": str(definition.count)}
        return values | _rows(definition.count, edges, [value_text(label) for label in definition.labels])

    def build(self, values: Values) -> None:
        self.tags = {
            tag.reference: tag
            for tag in tag_choices(self.user, self.project)
            if not (tag.several or (self.job and tag.reference == self.job.code))
        }
        choices = {
            reference: tag.name
            for reference, tag in self.tags.items()
            if tag.heading.type.is_number or tag.heading.type.is_temporal
        }
        if chosen := values.get("tag"):
            choices.setdefault(chosen, chosen)
        self.offer("tag", [("", ""), *choices.items()])
        self.by_edges = values.get("way") != "quantiles"
        keys = row_keys(values)[:MAX_BANDS]
        self.parts = [BandRow(key, at, values, self.is_bound) for at, key in enumerate(keys)]

    @cached_property
    def histogram(self) -> histograms.Histogram | None:
        """None if it cannot be drawn. The preview says why."""
        if tag := self.tags.get(self.initial.get("tag", "")):
            with suppress(UserError):
                return histograms.of(self.user, self.project, tag, over_population=self.by_edges)
        return None

    @property
    def histogram_config(self) -> str:
        return json.dumps(self.histogram.config() if self.histogram else None)

    def after(self, action: str) -> Values:
        values, labels = self.initial, [row.initial["value"] for row in self.parts]
        edges = [row.initial["edge"] for row in self.parts[1:]]
        if action.startswith("remove:"):
            return rearranged(values, action)
        if not self.by_edges:
            typed = str(values.get("quantiles", ""))
            count = int(typed) if re.fullmatch(r"[0-9]{1,3}", typed) else 0
            if not 2 <= count <= MAX_BANDS:
                return values
        elif action == "add":
            edges.append(self.histogram.edge_after(edges[-1]) if self.histogram and edges else "")
            labels.append(f"Band {len(labels) + 1}" if any(labels) else "")
            count = len(labels)
        else:
            if action == "tag" or not (edges and all(edges)):
                edges = self.histogram.thirds() if self.histogram else [""]
                is_dated = self.histogram and self.histogram.day
                usual = ["Long ago", "A while ago", "Recent"] if is_dated else ["Low", "Middle", "High"]
                labels = usual if len(edges) == 2 else usual[::2]
            count = len(edges) + 1
        rest = {name: value for name, value in values.items() if not re.match(r"r[0-9]+-", name)}
        return rest | _rows(count, edges if self.by_edges else [], labels if len(labels) == count else [])

    @property
    def inputs(self) -> list[str]:
        return [chosen] if (chosen := self.initial.get("tag")) else []

    def clean(self) -> None:
        if self.by_edges:
            self.errors.pop("quantiles", None)
        elif self.cleaned_data.get("quantiles", 0) is None:
            self.add_error("quantiles", gettext("Enter how many groups."))
        is_named = any(row["value"].value() for row in self.parts)
        for at, row in enumerate(self.parts):
            if at and self.by_edges and not (row["edge"].value() or "").strip():
                row.add_error("edge", gettext("Enter the least value of this band."))
            if is_named and not (row["value"].value() or "").strip():
                row.add_error("value", gettext("Name every band, or none."))

    def stated(self) -> Values:
        saved = self.saved.labels if self.saved else []
        texts = [row.cleaned_data["value"] for row in self.parts]
        keys: dict[str, Any] = {"labels": [self.constant(text, saved) for text in texts if text]}
        if self.by_edges:
            keys["edges"] = [natural(histograms.edge_of(row.cleaned_data["edge"])) for row in self.parts[1:]]
        else:
            keys["quantiles"] = self.cleaned_data["quantiles"]
        return keys | {"tag": self.cleaned_data["tag"]}

    def show(self, finding: Finding) -> None:
        match finding.place:
            case ("edges", int(at), *_):
                self.parts[at + 1].show(Finding(("edge",), finding.message))
            case ("labels", int(at), *_):
                self.parts[at].show(Finding(("value",), finding.message))
            case _:
                super().show(finding)


def _rows(count: int, edges: list[str], labels: list[str]) -> Values:
    values = {f"r{at}-value": labels[at] if labels else "" for at in range(count)}
    return values | {f"r{at}-edge": edge for at, edge in enumerate(edges, 1)}
