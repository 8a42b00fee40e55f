"""The lookup table editor, which has a page of its own and also opens over other forms."""

from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from workbench.catalog import lookups
from workbench.catalog.models import LookupTable
from workbench.engine.errors import Finding
from workbench.engine.names import DESCRIPTION_LENGTH, suggest_code
from workbench.engine.types import Type
from workbench.projects.codes import first_free
from workbench.projects.models import Project, User
from workbench.ui.forms import Form, TextArea

TYPES = ("integer", "decimal(38,0)", "text", "boolean")


@dataclass
class Row:
    texts: lookups.Pair
    errors: list[str] = field(default_factory=lambda: ["", ""])
    focus: int | None = None


class LookupForm(Form):
    source = forms.ChoiceField(
        label=_("Lookup Table Source"), choices=[("manual", _("Manual Configuration"))]
    )
    name = forms.CharField(label=_("Lookup Table Name"), max_length=lookups.NAME_LENGTH)
    description = forms.CharField(
        label=_("Lookup Table Description"), max_length=DESCRIPTION_LENGTH, required=False, widget=TextArea
    )
    type = forms.ChoiceField(label=_("Value Type"))
    batch = forms.CharField(
        label=_("Batch Input Code Information"),
        required=False,
        widget=TextArea({"rows": 5, "placeholder": "1:Bronze\n2:Silver"}),
        help_text=_("One pair a line, with a colon between the code value and its name."),
    )
    stamp = forms.IntegerField(widget=forms.HiddenInput)
    codes = forms.Field(label=_("Code Information"), required=False)

    def __init__(self, data: QueryDict | None, lookup: LookupTable | None, type: Type | None = None) -> None:
        """With `type`, the codes must be values of it. Only the OK button's data is validated."""
        self.lookup = lookup
        self.action = data.get("action", "") if data else ""
        initial: dict[str, Any] = (
            dict(vars(lookup)) if lookup else {"stamp": 0, "type": str(type or TYPES[0])}
        )
        super().__init__(data if self.action == "save" else None, initial=initial, auto_id="lookup_%s")
        self.offer(
            "type", [(name, name) for name in dict.fromkeys([initial["type"], *(() if type else TYPES)])]
        )
        self.rows = [Row((code, name)) for code, name in (lookup.pairs if lookup else [("", "")])]
        self.notice = ""
        if data:
            self.initial.update(data.dict())
            self.rows = [
                Row(pair) for pair in zip_longest(data.getlist("value"), data.getlist("label"), fillvalue="")
            ]
            self._edit_rows(data.get("batch", ""))

    def _edit_rows(self, batch: str) -> None:
        verb, _, row = self.action.partition(":")
        filled = [row for row in self.rows if any(row.texts)]
        if verb == "purge":
            self.rows = []
        elif verb == "delete":
            self.rows = [kept for at, kept in enumerate(self.rows) if str(at) != row]
        elif verb in ("add", "detect"):
            added = [Row(("", ""), focus=0)] if verb == "add" else list(map(Row, lookups.split_batch(batch)))
            rows = (self.rows if verb == "add" else filled) + added
            if len(rows) > lookups.MAX_PAIRS:
                self.notice = gettext(
                    "A lookup table has at most {max_pairs} codes; this would make {count:,}."
                ).format(max_pairs=lookups.MAX_PAIRS, count=len(rows))
            else:
                self.rows = rows
                self.initial["batch"] = "" if verb == "detect" else batch

    def show(self, finding: Finding) -> None:
        match finding.place:
            case ("codes", int(row), int(side)):
                if not self.has_error("codes"):
                    self.add_error(
                        "codes", gettext("Row {row} is the first that needs mending.").format(row=row + 1)
                    )
                    self.rows[row].focus = side
                self.rows[row].errors[side] = finding.message
            case _:
                super().show(finding)

    def save(self, user: User, project: Project) -> LookupTable | None:
        if not self.is_valid():
            return None
        data = self.cleaned_data
        if data["batch"]:
            self.add_error("batch", gettext("Choose Click To Detect to add these lines, or clear them."))
            return None
        taken = project.lookup_tables.values_list("code", flat=True)
        with self.catching():
            definition = lookups.LookupDefinition(
                kind="lookup",
                code=self.lookup.code
                if self.lookup
                else first_free(suggest_code(data["name"], "lookup"), taken),
                name=data["name"],
                description=data["description"],
                type=data["type"],
                codes=[row.texts for row in self.rows],
            )
            return lookups.save_lookup(user, project, definition, data["stamp"])
        return None
