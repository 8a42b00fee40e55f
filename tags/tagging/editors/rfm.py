import re
from datetime import date

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scheduling.models import Job
from tags.tagging import previews, rfm
from tags.tagging.editors.base import Values
from tags.tagging.editors.sourced import WindowedForm
from workbench.engine.budget import Budget
from workbench.projects import codes
from workbench.projects.models import Project, User

_SCORES = {"r": _("recency"), "f": _("frequency"), "m": _("spend")}
_USUAL = {
    "order": r"(order|invoice|receipt|订单)[ _-]?(id|no|number|编号|号)?",
    "amount": r"amount|revenue|total|sales|spend|金额",
}


class RfmForm(WindowedForm):
    method, title, icon = "rfm", "RFM", "grid-dots"
    about = _(
        "Scores how recently, how often and how much each one buys, and names segments such as Champions."
    )

    order = forms.ChoiceField(label=_("Order Number"), required=False)
    amount = forms.ChoiceField(
        label=_("Amount"), error_messages={"required": _("Choose the field with the amount.")}
    )
    bands = forms.IntegerField(label=_("Scores from 1 to"), min_value=2, max_value=10)

    @classmethod
    def begin(cls, user: User, project: Project) -> Values:
        code = codes.first_free("rfm", codes.taken_codes(project))
        return super().begin(user, project) | {"bands": "5", "name": "RFM", "code": code}

    def build(self, values: Values) -> None:
        super().build(values)
        self.offer_fields("order", gettext("Each row is one order"))
        self.offer_fields("amount", numbers=True)

    def after(self, action: str) -> Values:
        values, names = super().after(action), [field.name for field in self.table.source_fields]
        for key, pattern in _USUAL.items():
            if action == "source" and values.get(key) not in names:
                values[key] = next((name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)), "")
        return values

    @property
    def segments(self) -> list[tuple[str, str]]:
        said = [
            (
                name,
                gettext("High {scores}").format(
                    scores=gettext(" and ").join(str(_SCORES[each]) for each in high)
                ),
            )
            for name, high in rfm.SEGMENTS
        ]
        return [*said, (rfm.OTHERS, gettext("No high score"))]

    def clean(self) -> None:
        super().clean()
        if self.table.table and not self.initial.get("date_field"):
            self.table.add_error(
                "date_field", gettext("Recency needs the date of each order. Choose its field.")
            )

    def parse(self, header: Values) -> rfm.Rfm:
        data = self.cleaned_data
        own = {"order": data["order"] or None, "amount": data["amount"], "bands": data["bands"]}
        names = {key: header[key] for key in ("code", "name") if key in header}
        self.details = {key: value for key, value in header.items() if key not in names}
        return rfm.Rfm.parse(self.stated() | own | names)

    def preview(self, day: date | None, budget: Budget) -> previews.Preview:
        return previews.preview_rfm(self.user, self.project, self.parsed, day, budget)

    def publish(self) -> Job:
        return rfm.publish(self.user, self.project, self.parsed, self.details)[-1]
