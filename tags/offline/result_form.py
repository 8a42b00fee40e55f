"""What the form of every method asks: whose rows the result has, and the date to preview."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from scheduling.runs import check_business_date
from tags.offline.metric_form import field_choices
from workbench.engine.names import suggest_code
from workbench.engine.types import INTEGER, TEXT, Field
from workbench.projects.models import Project, User
from workbench.ui.forms import DateInput, Form, OpenChoiceField


class ResultForm(Form):
    entity_type = OpenChoiceField(
        label=_("Entity Type"), help_text=_("What an ID stands for. Type to add one.")
    )
    entity_field = forms.ChoiceField(
        label=_("Entity ID - Value Type"),
        error_messages={"required": _("Choose the field that holds the ID.")},
    )
    business_date = forms.DateField(label=_("Business date"), widget=DateInput, required=False)

    def __init__(self, user: User, project: Project, values: dict[str, Any], validate: bool) -> None:
        values = dict(values)
        super().__init__(values if validate else None, initial=values)
        self.user, self.project = user, project
        self.offer("entity_type", [(kind.code, kind.code) for kind in project.entity_types.all()])
        self.offer_ids(())

    @staticmethod
    def usual_entity_type(project: Project) -> str:
        known = [each.code for each in project.entity_types.all()]
        return known[0] if known and "customer" not in known else "customer"

    def offer_ids(self, fields: Sequence[Field]) -> None:
        self.ids = [field for field in fields if field.type in (TEXT, INTEGER)]
        self.offer("entity_field", field_choices(self.ids, self.initial.get("entity_field")))

    def usual_id(self) -> str:
        """The present choice, if it stands. A bare `id` may number the rows, so it comes last."""
        names = [field.name for field in self.ids]
        if self.initial.get("entity_field") in names:
            return self.initial["entity_field"]
        entity = rf"{re.escape(self.initial.get('entity_type', ''))}|customer|user|member|客户|用户|会员"
        patterns = (rf"({entity})[ _-]?(id|no|number|key|code|编号|编码|号)?", r"u?id")
        return next((n for pattern in patterns for n in names if re.fullmatch(pattern, n, re.IGNORECASE)), "")

    def clean_business_date(self) -> date | None:
        if day := self.cleaned_data["business_date"]:
            with self.catching():
                check_business_date(self.project, day)
        return day

    def entity(self) -> dict[str, str]:
        type = self.cleaned_data.get("entity_type", "")
        return {"type": suggest_code(type, type), "field": self.cleaned_data.get("entity_field", "")}
