from django import forms
from django.utils.translation import gettext_lazy as _

from tags.models import OfflineDataset
from tags.tagging.definition import MetricTag
from tags.tagging.editors.base import MethodForm, Values
from workbench.catalog import discovery
from workbench.projects.models import Project
from workbench.ui.forms import Picker


class MetricForm(MethodForm):
    method, title, icon = "metric", _("From a metric"), "sum"
    about = _("A metric or field of an offline dataset as it is, such as spend in the last 30 days.")

    metric = forms.ChoiceField(
        label=_("Metric"), widget=Picker, error_messages={"required": _("Choose a metric.")}
    )

    @classmethod
    def spell(cls, definition: MetricTag, project: Project) -> Values:
        return {"metric": f"{definition.dataset}:{definition.metric}"}

    def build(self, values: Values) -> None:
        made = discovery.usable(self.user).filter(
            project=self.project, links__writes=True, links__job__in=OfflineDataset.objects.all()
        )
        choices = {
            f"{dataset.code}:{field.name}": f"{dataset.name} · {field.name}"
            for dataset in made.order_by("name")
            for field in dataset.fields[1:]
        }
        if chosen := values.get("metric"):
            choices.setdefault(chosen, chosen.replace(":", " · ", 1))
        self.has_choices = bool(choices)
        self.offer("metric", [("", ""), *choices.items()])

    @property
    def inputs(self) -> list[str]:
        return [chosen.partition(":")[0]] if (chosen := self.initial.get("metric")) else []

    def stated(self) -> Values:
        dataset, _, metric = self.cleaned_data["metric"].partition(":")
        return {"dataset": dataset, "metric": metric}
